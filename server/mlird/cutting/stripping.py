"""Leaves large constants, resources or locations out of a file. Only what is left is parsed."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from mlird.cutting.program import Program
from mlird.cutting.resources import with_resources
from mlird.ir.form import Kind
from mlird.skeleton.chunks import Splitting
from mlird.skeleton.cleaning import with_line_feeds
from mlird.skeleton.code import Span, aliases_in, locations, without_comments
from mlird.skeleton.patterns import ALIAS_USE, COMMENT, OPEN_STRING
from mlird.skeleton.statements import Skeleton
from mlird.syntax.metadata import OPENER, resources_at
from mlird.text.edits import TextEdit, edited
from mlird.text.regex import regex
from mlird.view.operations import Viewer

ELIDED = "dense_resource<__elided__>"
"""What MLIR itself prints for a constant that it leaves out."""
LONG_CONSTANT = 256

_LANDMARK = regex(rf'"|{COMMENT}|\{{-#|dense<|sparse<')
_STRING = regex(OPEN_STRING)
_WORD_END = regex(r"[\w.$#!@%]")
_LOCATION_ALIAS = regex(rf"({ALIAS_USE})\s*+=\s*+loc\b")
_MORE_OF_AN_OP = regex(r"[ \t]*+[{:]")
_LINE_END = regex(r"(?:[ \t]*+\r?\n)?+")


class Parts(NamedTuple):
    constants: int | None = None
    """Those whose literal has more characters than this."""
    resources: bool = False
    locations: bool = False


class Stripped(NamedTuple):
    text: str
    needed: int
    """How many large constants stay, because their ops are not valid without."""


def stripped(text: str, parts: Parts, viewer: Viewer) -> Stripped:
    pieces, needed = [], 0
    for chunk in Splitting().chunks(with_line_feeds(text)):
        piece = text[chunk.start : chunk.end]
        if chunk.role.is_mlir:
            clean = chunk.clean(piece)
            edits, constants = _edits(clean, parts)
            if constants:
                kept = _needed(clean, edits, constants, viewer)
                edits, needed = [*edits, *set(constants) - kept], needed + len(kept)
            piece = edited(piece, edits)
        pieces.append(piece)
    return Stripped("".join(pieces), needed)


def _edits(text: str, parts: Parts) -> tuple[list[TextEdit], list[TextEdit]]:
    """Those of constants come apart."""
    edits, constants = list(location_edits(text)) if parts.locations else [], []
    for start, end in weights(text) if parts.resources or parts.constants is not None else ():
        if not text.startswith(OPENER, start):
            length = end - text.index("<", start) - 2
            if parts.constants is not None and length > parts.constants and end - start > len(ELIDED):
                constants.append(TextEdit(start, end, ELIDED))
        elif parts.resources and (edit := with_resources(text, start, lambda each: each.owner != "builtin")):
            edits.append(edit)
    return edits, constants


def weights(text: str) -> Iterator[Span]:
    """Each `dense<...>` and `sparse<...>` without its type, and each section of resources."""
    position = 0
    while found := _LANDMARK.search(text, position):
        start, position = found.span()
        if found[0] == '"':
            position = _string_end(text, start)
        elif found[0] == OPENER:
            if section := resources_at(text, start):
                yield start, (position := section[1])
        elif found[0][0] != "/" and not (start and _WORD_END.match(text, start - 1)):
            while (end := text.find(">", position)) >= 0 and (quote := text.find('"', position, end)) >= 0:
                position = _string_end(text, quote)
            if end >= 0 and text.find("<", position, end) < 0:
                yield start, (position := end + 1)


def _string_end(text: str, start: int) -> int:
    # On megabytes of digits, `find` is many times as fast as a pattern.
    end = text.find('"', start + 1) + 1
    if end and text.find("\\", start, end) < 0 and text.find("\n", start, end) < 0:
        return end
    string = _STRING.match(text, start)
    assert string is not None
    return string.end()


def _needed(text: str, edits: list[TextEdit], constants: list[TextEdit], viewer: Viewer) -> set[TextEdit]:
    """The constants of the ops that have an error without them."""
    program = Program.read(edited(text, [*edits, *constants]), viewer)
    faulty = {op for op, code in program.errors() if not code.startswith(("undefined-", "redefined-"))}
    aliases = {name for op in faulty for name in aliases_in(program.own_text(op))}
    found, growth, position = set(), 0, 0
    for edit in sorted([*edits, *constants], key=lambda each: (each.start, each.end, each.text)) if faulty else ():
        if edit.start >= position:
            op = program.view.tree.op_at(edit.start + growth + 1)
            if edit.text == ELIDED and (op in faulty or (op.form.kind is Kind.ALIAS and op.name in aliases)):
                found.add(edit)
            growth, position = growth + len(edit.text) - (edit.end - edit.start), edit.end
    return found


def location_edits(text: str) -> Iterator[TextEdit]:
    """Those of ops and arguments go, and the aliases that nothing else needs."""
    if "loc" not in text:
        return
    code, trailing = without_comments(text), []
    for start, end in locations(code):
        if _MORE_OF_AN_OP.match(code, end):
            continue  # An attribute in custom syntax.
        while start and code[start - 1] in " \t":
            start -= 1
        trailing.append(TextEdit(start, end, ""))
    defined = {}
    for statement in Skeleton(code).statements() if "#" in code else ():
        if alias := _LOCATION_ALIAS.match(code, statement.start):
            defined[alias[1]] = TextEdit(statement.start, statement.end, "")
    pending = aliases_in(edited(code, [*trailing, *defined.values()])) if defined else []
    while pending:
        if needed := defined.pop(pending.pop(), None):
            pending += aliases_in(code[needed.start : needed.end])
    yield from trailing
    for unused in defined.values():
        line_end = _LINE_END.match(text, unused.end)
        yield TextEdit(unused.start, line_end.end() if line_end else unused.end, "")
