"""Renames a value, block, symbol or alias, unless that would or might change what the file means."""

from __future__ import annotations

import re

from mlird.ide.mlir.check_patterns import symbol_edits
from mlird.ide.mlir.cursor import Name, Role, bare_parameters, declaration_of, name_at
from mlird.ide.mlir.rename_checks import conflict, doubt
from mlird.ide.mlir.search import occurrences
from mlird.ide.results import RenameTarget, TextEdit
from mlird.ir.attributes import name_text, quoted
from mlird.sema.analysis import MlirAnalysis
from mlird.skeleton.patterns import BARE_ID, STRING, SUFFIX_ID, unescape
from mlird.text.buffer import Buffer
from mlird.text.diagnostics import Refusal
from mlird.text.regex import regex

_RENAMEABLE = (Role.VALUE, Role.BLOCK, Role.SYMBOL, Role.ALIAS)
_NAME_CHARACTER = regex(r"[A-Za-z0-9_$.-]")


def prepare_rename(analysis: MlirAnalysis, offset: int) -> RenameTarget | None:
    name = name_at(analysis, offset)
    if name is None or name.role not in _RENAMEABLE:
        return None
    _certain_uses(analysis, name)
    return RenameTarget(name.start, name.end, _spelling(name, name.text))


def rename(analysis: MlirAnalysis, offset: int, new_name: str) -> list[TextEdit]:
    """The new name may come with or without its sigil."""
    name = name_at(analysis, offset)
    if name is None or name.role not in _RENAMEABLE:
        raise Refusal("there is no value, block, symbol or alias here to rename", offset, offset)
    declaration, uses = _certain_uses(analysis, name)
    new = _validated(name, new_name)
    if new == name.text:
        return []
    if name.part in bare_parameters(name.op):
        reason = f"'{new}' is already a parameter of this function" if new in name.op.names else None
    else:
        reason = conflict(analysis, declaration, uses, new)
    if reason:
        raise Refusal(reason, name.start, name.end)
    edits = [_edit(analysis.buffer, each, new) for each in uses]
    if name.role is Role.SYMBOL:
        tree = analysis.tree_at(name.start)
        edits += symbol_edits(analysis.directives, tree.start, tree.end, name.text[1:], new[1:])
    return edits


def _certain_uses(analysis: MlirAnalysis, name: Name) -> tuple[Name, list[Name]]:
    """The declaration, and all its occurrences in the order of the text."""
    if name.part in bare_parameters(name.op):
        return name, [name]
    declaration = declaration_of(analysis, name)
    if declaration is None:
        raise Refusal(f"'{name.text}' has no definition, so it can't be renamed", name.start, name.end)
    uses = sorted({each.start: each for each in occurrences(analysis, declaration)}.values(), key=lambda n: n.start)
    if reason := doubt(analysis, declaration, uses):
        raise Refusal(f"'{name.text}' can't be renamed safely: {reason}", name.start, name.end)
    return declaration, uses


def _validated(name: Name, new_name: str) -> str:
    """As `Name.text` would give it."""
    sigil = name.text[0]
    body = new_name.removeprefix(sigil)
    if name.role is Role.SYMBOL:
        rule = "a letter or '_', then letters, digits or any of '_$.'; any other name needs quotes"
        if re.fullmatch(BARE_ID, body):
            return sigil + body
        if re.fullmatch(STRING, body) and len(body) > len('""'):
            try:
                return sigil + unescape(body[1:-1])
            except ValueError:
                rule = 'a string in which a backslash is followed by n, t, ", \\ or two hexadecimal digits'
    else:
        punctuation = "_$-" if name.role is Role.ALIAS else "_$.-"
        rule = f"digits alone, or letters, digits and any of '{punctuation}' with no digit first"
        if re.fullmatch(SUFFIX_ID, body) and (name.role is not Role.ALIAS or "." not in body):
            return sigil + body
    raise Refusal(f"'{new_name}' is not a valid {name.role.value} name: that is {rule}", name.start, name.end)


def _spelling(name: Name, text: str) -> str:
    return f"@{name_text(text[1:])}" if name.role is Role.SYMBOL else text


def _edit(buffer: Buffer, name: Name, new: str) -> TextEdit:
    old = buffer.slice(name.start, name.end)
    if old.startswith('"'):
        return TextEdit(name.start, name.start + old.rindex('"') + 1, quoted(new[1:]))
    # In `%0-1` the name ends at the digit, but a new one would run on.
    runs_on = name.role is not Role.SYMBOL and _NAME_CHARACTER.match(buffer.slice(name.end, name.end + 1))
    return TextEdit(name.start, name.end, _spelling(name, new) + (" " if runs_on else ""))
