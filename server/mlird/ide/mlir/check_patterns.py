"""What the text of a directive says about IR: the names of ops, and those of functions."""

from __future__ import annotations

import re
from collections.abc import Iterator

from mlird.directives.table import Directives
from mlird.ide.markdown import code_block, paragraphs
from mlird.ide.mlir import manual
from mlird.ide.results import CompletionItem, CompletionKind, Completions, Hover, TextEdit
from mlird.ir.registry import Registry
from mlird.skeleton.patterns import BARE_ID, DOTTED_ID
from mlird.text.regex import regex

_OP_NAME = regex(rf"(?<![\w%@#!^$.]){DOTTED_ID}")
_TYPED_OP = regex(r"(?<![\w%@#!^$.])(\w+)\.[\w.]*\Z")
_SYMBOL = regex(rf"@?({BARE_ID})")


def hover(table: Directives, registry: Registry, index: int, offset: int) -> Hover | None:
    base, row = table.start_of(index), table.rows[index]
    for name in _OP_NAME.finditer(row.text, row.check.end) if row.check else ():
        if name.start() <= offset - base <= name.end() and (definition := registry.op(name[0])):
            parts = code_block(manual.signature(definition)), manual.summary(definition), manual.description(definition)
            return Hover(base + name.start(), base + name.end(), paragraphs(*parts))
    return None


def completion(table: Directives, registry: Registry, index: int, offset: int) -> Completions:
    row, column = table.rows[index], offset - table.start_of(index)
    typed = _TYPED_OP.search(row.text, row.check.end, column) if row.check else None
    dialect = typed and registry.dialect(typed[1])
    if not (typed and dialect) or typed[0] in dialect.ops:
        return Completions()
    items = [
        CompletionItem(name, CompletionKind.FUNCTION, manual.signature(each), manual.summary(each))
        for name, each in dialect.ops.items()
    ]
    return Completions(offset - len(typed[0]), offset, items, is_incomplete=True)


def symbol_edits(table: Directives, start: int, end: int, old: str, new: str) -> Iterator[TextEdit]:
    """Renames a symbol in the directives of a stretch of the test. A label may leave out the `@`."""
    if not (re.fullmatch(BARE_ID, old) and re.fullmatch(BARE_ID, new)):
        return
    for base, row in table.between(start, end) if table.is_test else ():
        if (check := row.check) is None:
            continue
        for name in _SYMBOL.finditer(row.text, check.end):
            is_plain = not any(low <= name.start() < high for low, high in check.blocks)
            is_bare = check.suffix == "LABEL" and row.text[name.start() - 1] in ' \t":'
            if name[1] == old and is_plain and (name[0][0] == "@" or is_bare):
                yield TextEdit(base + name.start(1), base + name.end(1), new)
