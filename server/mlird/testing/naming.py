"""Finds the names in a tool's output, what each stands for, and what the test's source calls that."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator
from functools import partial
from operator import attrgetter

from mlird.ide.mlir.cursor import Name, Role, declaration_of, names_in
from mlird.ir.form import Kind
from mlird.ir.tree import Op, Tree
from mlird.sema.analysis import MlirAnalysis
from mlird.skeleton.code import comment_start
from mlird.skeleton.patterns import OPEN_STRING, SUFFIX_ID
from mlird.testing.patterns import Line, Mention
from mlird.text.regex import regex
from mlird.view.operations import View, Viewer

_NAME = regex(rf"{OPEN_STRING}|(?<![\w%])[%^#!]({SUFFIX_ID})")


class Names:
    """Of one output."""

    def __init__(self, output: MlirAnalysis, *, keeps_comments: bool = False) -> None:
        self._output = output
        self._keeps_comments = keeps_comments
        self._originals: dict[Hashable, str] = {}
        """The source's name for a value, a block or an alias of the output."""
        self._viewer = Viewer(output.registry)
        self._views: dict[Tree, View] = {}
        self._read: dict[Op, dict[int, Name]] = {}

    def learn_function(self, source: MlirAnalysis, original: Op, result: Op) -> None:
        """Ops match if they mean the same and are as many on both sides; the rest, if each side has one of a name."""
        self._learn(original, result)
        left = [
            [op for op in each.walk() if op is not each and (op.names or op.form.kind is Kind.LABEL)]
            for each in (original, result)
        ]
        views = self._view(source, original), self._view(self._output, result)
        for is_exact in (True, False):
            before = _grouped(left[0], partial(_meaning, views[0]) if is_exact else attrgetter("name"))
            after = _grouped(left[1], partial(_meaning, views[1]) if is_exact else attrgetter("name"))
            for key in before.keys() & after.keys():
                if len(before[key]) == len(after[key]) and (is_exact or len(after[key]) == 1):
                    for pair in zip(before.pop(key), after.pop(key), strict=True):
                        self._learn(*pair)
            left = [[op for ops in each.values() for op in ops] for each in (before, after)]

    def learn_aliases(self, source: MlirAnalysis, original: int, result: int) -> None:
        """Of the chunks at two offsets."""
        names = {alias.value.text: name for name, alias in reversed(source.tree_at(original).aliases.items())}
        for alias in self._output.tree_at(result).aliases.values():
            self._originals[alias.op, None] = names.get(alias.value.text, "")

    def line(self, start: int, *, is_global: bool) -> Line:
        """The line at an offset. Outside functions, variables must outlive the next label."""
        buffer = self._output.buffer
        text = buffer.slice(start, buffer.line_end(start)).rstrip()
        if text.lstrip().startswith("^") and not self._keeps_comments:
            text = text[: comment_start(text)].rstrip()
        return Line(text, list(self._mentions(text, start, is_global)))

    def _view(self, analysis: MlirAnalysis, op: Op) -> View:
        tree = analysis.tree_at(op.offset)
        if tree not in self._views:
            self._views[tree] = View(tree, analysis.text_of(tree.chunk), self._viewer)
        return self._views[tree]

    def _mentions(self, text: str, base: int, is_global: bool) -> Iterator[Mention]:
        for found in _NAME.finditer(text):
            if not found[1]:
                continue
            declaration = self._declaration(base + found.start(), found[0])
            if declaration is None and found[0][0] == "%":
                # As the parameters of a declaration, or in text that is not MLIR.
                key: Hashable = found[0]
                wish = found[1]
            elif declaration is not None:
                key = declaration.op, declaration.part
                wish = self._wish(declaration, key)
            else:
                continue
            wish = re.sub(r"[^A-Z0-9]+", "_", wish.upper()).strip("_")
            wish = wish if wish[:1].isalpha() else f"V{wish}"
            yield Mention(*found.span(1), key, f"${wish}" if is_global or found[0][0] in "#!" else wish)

    def _declaration(self, offset: int, text: str) -> Name | None:
        if text[0] in "#!":
            alias = self._output.tree_at(offset).aliases.get(text)
            return Name(Role.ALIAS, alias.op, None, offset, offset + len(text)) if alias else None
        op = self._output.op_at(offset)
        if op not in self._read:
            self._read[op] = {each.start: each for each in names_in(op)} if op.block else {}
        name = self._read[op].get(offset)
        return declaration_of(self._output, name) if name and name.text == text else None

    def _wish(self, declaration: Name, key: Hashable) -> str:
        for name in (self._originals.get(key, ""), declaration.text):
            if name and not name[1:].isdigit():
                return name[1:]
        return declaration.op.name.rpartition(".")[2] if declaration.op.form.kind is Kind.OP else "arg"

    def _learn(self, original: Op, result: Op) -> None:
        if result.form.kind is Kind.LABEL:
            self._originals[result, None] = original.name
        if len(original.form.result_counts) == len(result.form.result_counts):
            self._originals |= {(result, slot): original.names[slot] for slot in range(len(result.form.result_counts))}
        before, after = _arguments(original), _arguments(result)
        if len(before) == len(after):
            self._originals |= {(result, slot): original.names[own] for own, slot in zip(before, after, strict=True)}


def _arguments(op: Op) -> list[int]:
    """The slots in which an op or a label declares arguments."""
    blocks = (
        [op.block] if op.form.kind is Kind.LABEL and op.block else [each for r in op.regions for each in r.blocks[:1]]
    )
    return [each.slot for block in blocks for each in block.arguments if each.holder is op]


def _meaning(view: View, op: Op) -> str:
    return "^" if op.form.kind is Kind.LABEL else view.aliases.expand(view.meaning(op).shape)


def _grouped(ops: list[Op], key: Callable[[Op], str]) -> dict[str, list[Op]]:
    groups = defaultdict(list)
    for op in ops:
        groups[key(op)].append(op)
    return groups
