"""Each `distinct[N]` of a chunk stands for one attribute."""

from __future__ import annotations

from collections.abc import Iterator

from mlird.ir.equality import attributes_differ
from mlird.ir.form import Mark, MarkKind
from mlird.ir.tree import Op, Tree
from mlird.sema.problems import Note, Problem

WORD = "distinct"


def find_clashes(tree: Tree) -> Iterator[Problem]:
    firsts: dict[int, tuple[Op, Mark]] = {}
    for op in tree.root.walk():
        for mark in op.form.marks:
            if mark.kind is MarkKind.DISTINCT:
                earlier, first = firsts.setdefault(mark.value.identity, (op, mark))
                if attributes_differ(first.value.value, mark.value.value):
                    message = f"'distinct[{mark.value.identity}]' already stands for {first.value.value.text}"
                    yield Problem("attribute-value", message, op, mark, [Note(earlier, first, "first used here")])
