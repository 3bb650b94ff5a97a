"""From an op to the source lines that its location names, and from such a line to its ops."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping

from mlird.ide.mlir.cursor import Role, name_at
from mlird.ide.mlir.place import token_at
from mlird.ide.mlir.search import ops_between
from mlird.ide.results import FileLocation, Frame, InlayHint, Reference
from mlird.ir.attributes import LocationAttr
from mlird.ir.form import Kind, Mark
from mlird.ir.tree import Alias, Argument, Tree
from mlird.sema.analysis import MlirAnalysis
from mlird.skeleton.patterns import STRING, SUFFIX_ID, unescape
from mlird.text.printable import printable
from mlird.text.regex import regex

_PART = regex(
    rf"(?P<text>{STRING})(?:\s*:\s*(?P<line>\d{{1,10}})(?:\s*:\s*(?P<column>\d{{1,10}}))?|\s*(?P<wraps>\())?"
    rf"|(?P<alias>#{SUFFIX_ID})|(?P<metadata>fused\s*<(?:{STRING}|[^\"])*?>(?=\s*\[))|(?P<at>\bat\b)"
)
_LIBRARY = regex(r"(?:site|dist)-packages[/\\]|^<|[/\\]lib[/\\]python\d")
_MOST_FRAMES = 40
_DEEPEST_ALIAS = 100


class Stacks:
    """The frames of the locations in one chunk, the innermost first."""

    def __init__(self, aliases: Mapping[str, Alias]) -> None:
        self._aliases = aliases
        self._known: dict[str, list[Frame]] = {}

    def of(self, location: str | None, depth: int = 0) -> list[Frame]:
        if location and location not in self._known and depth < _DEEPEST_ALIAS:
            self._known[location] = []  # Aliases may name each other in a circle.
            self._known[location] = list(dict.fromkeys(self._frames(location, depth)))[:_MOST_FRAMES]
        return self._known.get(location or "", [])

    def _frames(self, location: str, depth: int) -> Iterator[Frame]:
        names: list[str] = []
        is_caller = False
        for part in _PART.finditer(location):
            found: list[Frame] = []
            if part["at"]:
                is_caller = True
            elif part["wraps"]:
                names.append(_text(part["text"]))
            elif part["line"]:
                line, column = max(int(part["line"]) - 1, 0), max(int(part["column"] or 1) - 1, 0)
                found = [Frame(FileLocation(_text(part["text"]), line, column))]
            elif part["text"]:
                found = [Frame(None, (_text(part["text"]),))]
            elif (alias := self._aliases.get(part["alias"] or "")) and isinstance(alias.value, LocationAttr):
                found = self.of(alias.value.body, depth + 1)
            for frame in found:
                yield Frame(frame.place, (*names, *frame.names), frame.is_caller or is_caller)
                names = []


def origins(analysis: MlirAnalysis, offset: int) -> list[Frame]:
    """Of the op, the value or the location at the cursor."""
    name, op = name_at(analysis, offset), analysis.op_at(offset)
    stacks = Stacks(analysis.tree_at(offset).aliases)
    if name is None:
        word = token_at(analysis, offset)
        return (
            stacks.of(op.name if op.form.kind is Kind.ALIAS else op.form.location)
            if word and word[1] in ("loc", "callsite", "fused")
            else []
        )
    if value := name.value:
        return stacks.of(value.owner.location if isinstance(value.owner, Argument) else value.owner.form.location)
    if name.role is Role.ALIAS:
        return stacks.of(name.text)
    if name.role is Role.FILE:
        return stacks.of(analysis.buffer.slice(name.start, name.end))
    return stacks.of(op.form.location) if name.role is Role.OP else []


def location_references(analysis: MlirAnalysis, offset: int) -> list[Reference] | None:
    """The ops from the same source line. None unless the cursor is on a location that names one."""
    name = name_at(analysis, offset)
    if name is not None and not (name.role is Role.ALIAS or (name.role is Role.FILE and isinstance(name.part, Mark))):
        return None
    place = next((each.place for each in origins(analysis, offset) if each.place), None)
    if place is None:
        return None
    return ops_from(analysis.tree_at(offset), lambda each: (each.path, each.line) == (place.path, place.line))


def ops_from(tree: Tree, is_wanted: Callable[[FileLocation], bool]) -> list[Reference]:
    stacks, verdicts, found = Stacks(tree.aliases), dict[str, bool](), []
    for op in tree.root.walk():
        if location := op.form.location:
            if location not in verdicts:
                verdicts[location] = any(each.place and is_wanted(each.place) for each in stacks.of(location))
            if verdicts[location]:
                found.append(Reference(*op.span()))
    return found


def own_place(frames: list[Frame]) -> FileLocation | None:
    """The innermost that is not in an installed package."""
    return next((each.place for each in frames if each.place and not _LIBRARY.search(each.place.path)), None)


def source_hints(analysis: MlirAnalysis, start: int, end: int) -> list[InlayHint]:
    """After each op, its own place."""
    hints, stacks = [], dict[Tree, Stacks]()
    for op, base in ops_between(analysis, start, end):
        if op.form.location and not op.regions and start <= base + op.width <= end:
            tree = analysis.tree_at(base)
            frames = stacks.setdefault(tree, Stacks(tree.aliases)).of(op.form.location)
            if place := own_place(frames):
                file = printable(re.split(r"[/\\]", place.path)[-1])
                hints.append(InlayHint(base + op.width, f"{file}:{place.line + 1}", pad_left=True))
    return hints


def _text(literal: str) -> str:
    try:
        return unescape(literal[1:-1])
    except ValueError:
        return literal[1:-1]
