"""Everything that mlird knows about one Toy file, kept up to date across edits."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from time import monotonic

from mlird.directives.table import Directives
from mlird.text.buffer import Buffer
from mlird.text.diagnostics import Diagnostic
from mlird.toy import tree
from mlird.toy.calls import CallGraph
from mlird.toy.findings import ToyFinding
from mlird.toy.functions import lower_function
from mlird.toy.model import Definition, Function, Specialization, Struct
from mlird.toy.pieces import Pieces
from mlird.toy.shapes import ShapeInference, in_use
from mlird.toy.structs import Structs
from mlird.toy.tree import Context, Piece

_SECONDS_BETWEEN_PAUSES = 0.004
_PARSING_SHARE = 0.8


@dataclass(slots=True)
class Stats:
    """How much work the last refresh did."""

    reparsed_pieces: int = 0
    """Statements, members, headers and closing braces."""
    reparsed_characters: int = 0
    lowered_functions: int = 0
    inferred_specializations: int = 0


class _Progress:
    def __init__(self, pause: Callable[[float], object] | None) -> None:
        self.fraction = 0.0
        self._pause = pause
        self._due = monotonic() + _SECONDS_BETWEEN_PAUSES

    def tick(self) -> None:
        if self._pause and monotonic() >= self._due:
            self._pause(self.fraction)
            self._due = monotonic() + _SECONDS_BETWEEN_PAUSES


class ToyAnalysis:
    """The attributes describe the text as of the last `refresh`."""

    def __init__(self, buffer: Buffer) -> None:
        self.buffer = buffer
        self.directives = Directives(buffer, "#")
        self.stats = Stats()
        self.definitions: list[Definition] = []
        self.functions: list[Function] = []
        self.structs = Structs([], frozenset())
        self.calls = CallGraph([], frozenset())
        self._pieces = Pieces()
        self._lowered: dict[Piece, Function] = {}
        self._shapes = ShapeInference()
        self._in_use: dict[Function, list[Specialization]] = {}
        self.changed: list[tuple[int, int]] = []
        """The stretches of text whose structure or meaning the last refresh may have changed."""
        self._meanings: dict[Definition, object] = {}
        self._is_current = False

    @property
    def pieces(self) -> list[Piece]:
        return self._pieces.all

    def edit(self, start: int, end: int, text: str) -> None:
        self.buffer.replace(start, end, text)
        self.directives.edit(start, end, len(text))
        self._pieces.edit(start, end, len(text))
        self._is_current = False

    def refresh(self, pause: Callable[[float], object] | None = None) -> None:
        """Catches up with the edits. If `pause` raises, the work so far is kept for the next refresh."""
        if self._is_current:
            return
        self.stats = Stats()
        progress = _Progress(pause)
        self._parse(progress)
        doubts = self._bind(progress)
        self.calls = CallGraph(self.functions, doubts)
        self._shapes.evaluations = 0
        self._shapes.run(self.calls.callees_first, progress.tick)
        self.stats.inferred_specializations = self._shapes.evaluations
        self._in_use = in_use(self.functions)
        self._note_changes()
        self._is_current = True

    def diagnostics(self) -> list[Diagnostic]:
        self.refresh()
        found = [finding.diagnostic() for finding in self._findings()] + self.directives.diagnostics()
        return sorted(found, key=lambda each: (each.start, each.end, each.severity, each.message))

    def piece_index(self, offset: int) -> int:
        """Which piece holds the character before `offset`."""
        return max(0, bisect_left(self.pieces, offset, key=lambda piece: piece.start) - 1)

    def piece_at(self, offset: int) -> Piece:
        return self.pieces[self.piece_index(offset)]

    def definition_at(self, offset: int) -> Definition | None:
        index = bisect_right(self.definitions, offset, key=lambda definition: definition.start) - 1
        found = self.definitions[index] if index >= 0 else None
        return found if found and (offset <= found.end or not found.is_closed) else None

    def specializations(self, function: Function) -> list[Specialization]:
        """Those that the program uses. For a function that nothing calls, that is the generic one."""
        return self._in_use[function]

    def _note_changes(self) -> None:
        """All the text but the definitions that are the same objects, with the same callees and specializations."""
        before, self._meanings = self._meanings, dict.fromkeys(self.structs.all)
        for function, used in self._in_use.items():
            resolved = [call.callee in function.names for call, _ in function.calls]
            self._meanings[function] = resolved, function.generic, used
        self.changed, start = [], 0
        for each in self.definitions:
            if each in before and before[each] == self._meanings[each]:
                if start < each.pieces[0].start:
                    self.changed.append((start, each.pieces[0].start))
                start = each.end
        self.changed.append((start, len(self.buffer)))

    def _parse(self, progress: _Progress) -> None:
        text = self.buffer.text

        def on_parsed(piece: Piece) -> None:
            self.stats.reparsed_pieces += 1
            self.stats.reparsed_characters += piece.length
            progress.fraction = _PARSING_SHARE * piece.end / (len(text) or 1)
            progress.tick()

        self._pieces.update(text, on_parsed)

    def _bind(self, progress: _Progress) -> frozenset[str]:
        """Lowers the definitions that changed, and returns the names that damaged headers leave in doubt."""
        groups, doubts = _group(self.pieces)
        struct_groups = [group for group in groups if isinstance(group[0].node, tree.StructHeader)]
        if doubts != self.structs.doubts or struct_groups != [struct.pieces for struct in self.structs.all]:
            self.structs = Structs(struct_groups, doubts)
            self._lowered.clear()
        definitions: list[Definition] = []
        structs_above = 0
        for index, group in enumerate(groups):
            if isinstance(group[0].node, tree.StructHeader):
                definitions.append(self.structs.all[structs_above])
                structs_above += 1
                continue
            function = self._lowered.get(group[0])
            if function is None or function.pieces != group or function.structs_above != structs_above:
                progress.fraction = _PARSING_SHARE + (1 - _PARSING_SHARE) * index / len(groups)
                function = self._lowered[group[0]] = lower_function(group, self.structs, structs_above, progress.tick)
                self.stats.lowered_functions += 1
            definitions.append(function)
        self.definitions = definitions
        self.functions = [definition for definition in definitions if isinstance(definition, Function)]
        self._lowered = {function.pieces[0]: function for function in self.functions}
        return doubts

    def _findings(self) -> Iterator[ToyFinding]:
        yield from (piece.fault for piece in self.pieces if piece.fault)
        yield from self.calls.findings
        for definition in self.definitions:
            yield from definition.findings
            yield from _unclosed(definition)
        for function in self.functions:
            yield from function.generic.faults.values()


def _group(pieces: list[Piece]) -> tuple[list[list[Piece]], frozenset[str]]:
    """The pieces of each definition, and the doubts of those that may define a function or struct."""
    groups: list[list[Piece]] = []
    doubts: set[str] = set()
    for piece in pieces[:-1]:
        if isinstance(piece.node, (tree.FunctionHeader, tree.StructHeader)):
            groups.append([piece])
            doubts |= piece.doubts
        elif piece.context is Context.TOP:
            doubts |= piece.doubts
        else:
            groups[-1].append(piece)
            if isinstance(piece.node, tree.NestedDefinition):
                doubts |= piece.doubts
    return groups, frozenset(doubts)


def _unclosed(definition: Definition) -> Iterator[ToyFinding]:
    last = definition.pieces[-1]
    # A last line that has an error of its own is being typed, or has swallowed the brace.
    if not definition.is_closed and not last.fault:
        kind = "struct" if isinstance(definition, Struct) else "function"
        place = tree.Node(last, last.length - 1, last.length)
        message = f"expected '}}' after this, to close {kind} '{definition.title}'"
        yield ToyFinding(place, "toy-syntax", message, related=((definition.header, "it starts here"),))
