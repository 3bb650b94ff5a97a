"""Which ops of a function may write what another reads.

Values that may refer to one piece of memory form a class. All that the function has not allocated, or has handed to an
op whose effects are unknown, is one class.
"""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from mlird.cutting.program import Program, arguments_of
from mlird.ir.definitions import EffectKind
from mlird.ir.form import Form, Unknown
from mlird.ir.tree import Op, Value
from mlird.ir.types import DialectType, MemRefType, TensorType, Type, UnknownType
from mlird.sema.names import block_named
from mlird.skeleton.code import Span
from mlird.text.regex import regex

Place = Value | None
"""None is all memory outside the function."""

# For ops whose effects only C++ knows.
_ONLY_READS = regex(r"load(?!_to)|read|gather")
_ADDRESS = regex(r"(?:ptr|pointer)_?(?:to|as)_?in")
_POINTER = regex(r"ptr|pointer|ref|buffer|memdesc|^torch\.tensor$")
"""A `!torch.tensor` can be changed in place, unlike a `!torch.vtensor`."""
_CHANGES_A_CONTAINER = regex(r"^torch\.aten\.(?:append|pop|popitem|setdefault|_set_item|add_|mul_)\.")
"""Most ops only read a list, such as one of sizes."""


class _Access(NamedTuple):
    reads: Sequence[Place]
    writes: Sequence[Place]


class Memory:
    def __init__(self, program: Program, scope: Op, callers: frozenset[Op] = frozenset()) -> None:
        self._program, self._scope, self._callers = program, scope, callers | {scope}
        self._links: dict[Place, Place] = {}
        self._pure_callees: dict[Op, bool] = {}
        self._is_inert: dict[Form, bool] = {}
        self._loops: list[Span] = []
        self._writers: dict[Place, list[Op]] = {}
        self._readers: dict[Place, list[Op]] = {}
        self._accesses: dict[Op, _Access] | None = None

    def take_writers(self, reader: Op) -> Iterator[Op]:
        """Those that may run before it. Each is given only once."""
        if access := self._access_of(reader):
            horizon = self._loop_around(reader)[1]
            for place in self._classes(access.reads):
                writers = self._writers.get(place)
                while writers and writers[-1].offset < horizon:
                    yield writers.pop()

    def take_readers(self, writer: Op) -> Iterator[Op]:
        """Likewise for those that may run after it."""
        if access := self._access_of(writer):
            horizon = self._loop_around(writer)[0]
            for place in self._classes(access.writes):
                readers = self._readers.get(place)
                while readers and readers[-1].offset >= horizon:
                    yield readers.pop()

    def _access_of(self, op: Op) -> _Access | None:
        """The other ops are looked at only once one touches memory."""
        if self._accesses is None and not any(self._access(op)):
            return None
        return self._survey().get(op)

    def _survey(self) -> dict[Op, _Access]:
        if self._accesses is None:
            ops, entries = self._program.inside(self._scope), (each.blocks[:1] for each in self._scope.regions)
            self._accesses = {
                op: found for op in ops if not self._plainly_touches_none(op) and any(found := self._access(op))
            }
            self._join(
                [None, *self._references(each for blocks in entries for it in blocks for each in arguments_of(it))]
            )
            self._loops = _merged(span for op in ops if op.regions or op.form.successors for span in self._repeated(op))
            for op, access in self._accesses.items():
                for table, places in ((self._readers, access.reads), (self._writers, access.writes)):
                    for place in self._classes(places):
                        table.setdefault(place, []).append(op)
            for writers in self._writers.values():
                writers.reverse()
        return self._accesses

    def _plainly_touches_none(self, op: Op) -> bool:
        """A quick test for arithmetic and the branches between it."""
        form = op.form
        if form not in self._is_inert:
            is_pure = form.certain and form.definition is not None and form.definition.effects == [] and not op.regions
            ends_region = form.has_trait("Terminator") and not form.successors
            self._is_inert[form] = is_pure and not (
                ends_region or any(map(_may_refer, (*form.operand_types, *form.result_types)))
            )
        return self._is_inert[form]

    def _loop_around(self, op: Op) -> Span:
        """Empty if it runs only once."""
        index = bisect_right(self._loops, op.offset, key=lambda each: each[0]) - 1
        return self._loops[index] if index >= 0 and op.offset < self._loops[index][1] else (op.offset, op.offset)

    def _repeated(self, op: Op) -> Iterator[Span]:
        assert op.block is not None
        if op.regions and not op.name.endswith((".if", ".index_switch", ".case")):
            yield op.offset, op.offset + op.width
        for name in op.successors:
            target = block_named(op.block.region, name)
            if target and target.label and target.start < op.start:
                yield target.label.offset, op.offset + op.width

    def _access(self, op: Op) -> _Access:
        program, definition = self._program, op.form.definition
        operands, results = self._references(program.used_by(op)), self._references(program.results(op))
        inner = self._references(
            each for region in op.regions for block in region.blocks[:1] for each in arguments_of(block)
        )
        if program.is_terminator(op) and (definition or op.form.successors or op.name.endswith(("return", "yield"))):
            self._join([*operands, *self._references(destinations(program, op))])
            return _Access([], [])
        effects = definition.effects if definition else None
        if (results or inner) and not any(each.kind is EffectKind.ALLOCATE for each in effects or ()):
            self._join([*results, *inner, *operands] if operands else [None, *results, *inner])
        if operands and not results and op.form.result_counts and _ADDRESS.search(op.name):
            # A pointer that is made of that number may refer to it.
            self._join([None, *operands])
        if effects is not None:
            reads, writes = (
                [place for each in effects if each.kind is kind for place in self._places(op, each.on)]
                for kind in (EffectKind.READ, EffectKind.WRITE)
            )
            if stored := set(operands).difference(reads, writes):
                self._join([*writes, *stored] if writes else [])
            return _Access(reads, writes)
        if op.form.has_trait("DestinationStyleOpInterface"):
            outputs = [each for each in self._places(op, "outputs") if each in operands]
            return _Access(list(operands), outputs)
        if op.form.has_trait("MemoryEffectOpInterface"):
            self._join(list(operands))
            only_reads = op.form.result_counts and _ONLY_READS.search(op.name)
            is_store = not op.form.result_counts and op.name.endswith("store")
            return _Access([] if is_store else list(operands), [] if only_reads else list(operands))
        return self._unknown_access(op, operands, results)

    def _unknown_access(self, op: Op, operands: list[Value], results: list[Value]) -> _Access:
        """An op is taken to write if it has no other purpose, calls something, or is handed a pointer."""
        program = self._program
        self._join([None, *operands, *results])
        is_call = op.form.has_trait("CallOpInterface") or op.name.endswith("call")
        callees = program.symbols_used(op) if is_call else []
        if callees and all(map(self._is_pure, callees)):
            return _Access([], [])
        writes = is_call or not program.is_used(op) or any(_is_pointer(each.likely_type) for each in operands)
        return _Access([None], [None] if writes or _CHANGES_A_CONTAINER.match(op.name) else [])

    def _is_pure(self, callee: Op) -> bool:
        if callee not in self._pure_callees:
            can_tell = self._program.is_function(callee) and callee not in self._callers and len(self._callers) < 5
            self._pure_callees[callee] = can_tell and not Memory(self._program, callee, self._callers)._survey()
        return self._pure_callees[callee]

    def _places(self, op: Op, group: str | None) -> list[Place]:
        try:
            is_result, start, end = op.form.span(group or "")
        except (KeyError, Unknown):
            return [None, *self._references(self._program.used_by(op))]
        view = self._program.view
        return list((view.results(op) if is_result else view.operands(op))[start:end])

    def _references(self, values: Iterable[Value]) -> list[Value]:
        return [each for each in values if _may_refer(each.type)]

    def _classes(self, places: Iterable[Place]) -> list[Place]:
        return list(dict.fromkeys(map(self._class_of, places)))

    def _class_of(self, place: Place) -> Place:
        path = []
        while place in self._links:
            path.append(place)
            place = self._links[place]
        self._links.update(dict.fromkeys(path, place))
        return place

    def _join(self, places: Iterable[Place]) -> None:
        classes = self._classes(places)
        for other in classes[1:]:
            self._links[other] = classes[0]


def destinations(program: Program, terminator: Op) -> list[Value]:
    """The values that it may hand its operands to."""
    assert terminator.block is not None
    region = terminator.block.region
    if terminator.form.successors:
        targets = (block_named(region, name) for name in terminator.successors)
        return [each for block in targets if block for each in arguments_of(block)]
    if program.is_function(region.op):
        return []
    entries = (each.blocks[0] for each in region.op.regions if each.blocks)
    return [*program.results(region.op), *(each for block in entries for each in carried(program, arguments_of(block)))]


def carried(program: Program, arguments: list[Value]) -> list[Value]:
    """Those of an entry block that a terminator may set. In a loop of one region, they are the last."""
    holder = arguments[0].owner.block.region.op if arguments and arguments[0].owner.block else None
    if holder is None or len(holder.regions) > 1:
        return arguments
    yielded = max((len(program.mentions(each)) for each in program.terminators(holder)), default=0)
    return arguments[-yielded:] if yielded else []


def _may_refer(type: Type | None) -> bool:
    type = type.element if isinstance(type, TensorType) else type
    return type is None or isinstance(type, MemRefType | DialectType | UnknownType)


def _is_pointer(type: Type | None) -> bool:
    type = type.element if isinstance(type, TensorType) else type
    return isinstance(type, MemRefType) or (isinstance(type, DialectType) and _POINTER.search(type.name) is not None)


def _merged(spans: Iterable[Span]) -> list[Span]:
    found: list[Span] = []
    for start, end in sorted(spans):
        if found and start < found[-1][1]:
            found[-1] = found[-1][0], max(end, found[-1][1])
        else:
            found.append((start, end))
    return found
