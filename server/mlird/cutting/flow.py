"""What feeds an op, and what it feeds: through values, regions, branches and memory, within its function."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property

from mlird.cutting.memory import Memory, carried, destinations
from mlird.cutting.program import Program, arguments_of
from mlird.ir.tree import Argument, Block, Op
from mlird.sema.names import successors_of


class Flow:
    """It answers one question. An op with regions counts with all inside it."""

    def __init__(self, program: Program, target: Op) -> None:
        self._program, self._target = program, target
        self._scope = program.function_around(target) or target.parent or program.root
        self._memory = Memory(program, self._scope)
        self.needs_order = False
        """The answer rests on memory or on a branch, so the blocks around its ops matter."""

    def feeding(self, depth: int | None = None) -> set[Op]:
        """Of an op around those, only the operands count, such as the bounds of a loop."""
        return self._spread(self._sources, depth)

    def fed(self, depth: int | None = None) -> set[Op]:
        return self._spread(self._sinks, depth)

    def _spread(self, step: Callable[[Op], Iterable[tuple[Op, bool]]], depth: int | None) -> set[Op]:
        """A step gives ops, and whether those inside each count too."""
        found, wholes, front, distance = set[Op](), set[Op](), [(self._target, True)], 0
        while front and (depth is None or distance <= depth):
            fresh = []
            for op, is_whole in front:
                inner = self._program.inside(op) if is_whole and op.regions and op not in wholes else []
                wholes.update([op, *inner] if is_whole else ())
                fresh += [each for each in (op, *inner) if each not in found]
                found.update([op, *inner])
            front, distance = [each for op in fresh for each in step(op)], distance + 1
        self.needs_order |= any(op.form.successors and op.parent is self._scope for op in found)
        return found

    def _sources(self, op: Op) -> Iterator[tuple[Op, bool]]:
        program = self._program
        for value in program.used_by(op):
            if not isinstance(value.owner, Argument):
                yield value.owner, True
            elif (block := value.owner.block) is not block.region.blocks[0]:
                yield from ((each.ops[-1], True) for each in self.predecessors.get(block, ()))
            elif block.region.op is not self._scope and value in carried(program, arguments_of(block)):
                yield from ((each, True) for each in program.terminators(block.region.op))
        if op.parent and op.parent is not self._scope:
            yield op.parent, False
        yield from self._through_memory(self._memory.take_writers(op))

    def _sinks(self, op: Op) -> Iterator[tuple[Op, bool]]:
        program, values = self._program, self._program.results(op)
        if program.is_terminator(op):
            values += destinations(program, op)
            if op.parent and op.parent is not self._scope and not op.form.successors:
                yield op.parent, False
        yield from ((user, True) for value in values for user in program.users(value))
        yield from self._through_memory(self._memory.take_readers(op))

    def _through_memory(self, ops: Iterable[Op]) -> Iterator[tuple[Op, bool]]:
        for op in ops:
            self.needs_order = True
            yield op, True

    @cached_property
    def predecessors(self) -> dict[Block, list[Block]]:
        found: dict[Block, list[Block]] = {}
        for op in self._program.inside(self._scope):
            if op.form.successors and op.block:
                for target in successors_of(op.block):
                    found.setdefault(target, []).append(op.block)
        return found
