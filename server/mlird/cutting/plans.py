"""What it takes to keep only some ops: what else must stay, and where the values that are cut off come from."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import count

from mlird.cutting.program import Program, arguments_of
from mlird.cutting.signatures import Signature, Typed, is_return, signature_of
from mlird.ir.tree import Argument, Block, Op, Region, Value
from mlird.sema.names import ancestor_in, block_named, meaning_of, region_of, result_names
from mlird.sema.rules import IMPLIED_REGION
from mlird.text.edits import TextEdit


@dataclass(frozen=True, slots=True)
class Cut:
    ops: Collection[Op]
    """One that is here without the op around it is hoisted into that op's place."""
    is_faithful: bool = False
    """What else must stay stays whole, and no value comes from a stand-in."""
    closes: bool = False
    """No result of an op is cut off."""
    spared: Collection[Argument] = ()
    """Arguments of functions that stay though nothing uses them."""
    shown: Collection[Op] = ()
    """Their results are returned, even if nothing used them before."""
    replaced: Mapping[Value, Value] = field(default_factory=dict)


@dataclass(slots=True)
class Run:
    """Blocks of a function that become one, since the branches between them go."""

    blocks: list[Block]
    ending: Op | None = None


class Plan:
    def __init__(self, program: Program, cut: Cut) -> None:
        self.program, self.cut = program, cut
        self.kept: set[Op] = set()
        """With the labels."""
        self.new_names: dict[tuple[Op, str], str] = {}
        """For the results of hoisted ops."""
        self.substitutes: dict[Value, str] = {}
        """The name that stands for each value that is cut off."""
        self.stand_ins: dict[Region, list[Typed]] = {}
        self.returns: dict[Block, str] = {}
        """The text of each new return, by the block after whose ops it stands."""
        self.edits: dict[Op, list[TextEdit]] = {}
        """Of the signature of each function."""
        self._signatures: dict[Op, Signature | None] = {}
        self._fixed: set[Op] = set()
        """The functions whose signature must stay."""
        self._ended: set[Op] = set()
        """Those whose blocks and results must."""
        self._initializers: set[Op] = set()
        """Those that stay whole."""
        self._isolated: dict[Op, bool] = {}
        self._pending: list[Op] = []
        self._complete()
        scopes: dict[Op | None, list[Op]] = {}
        for op in filter(self.kept.__contains__, program.ops):
            scopes.setdefault(program.function_around(op), []).append(op)
            if program.is_function(op):
                scopes.setdefault(op, [])
        self.kept.update(
            block.label
            for op in list(self.kept)
            if op in self._ended or not program.is_function(op)
            for region in op.regions
            for block in region.blocks
            if block.label
        )
        for function, ops in scopes.items():
            _Scope(self, function, ops).settle()

    def used_by(self, op: Op) -> list[Value]:
        return [self.cut.replaced.get(each, each) for each in self.program.used_by(op)]

    def name_of(self, value: Value) -> str:
        """At a use."""
        value = self.cut.replaced.get(value, value)
        if value in self.substitutes:
            return self.substitutes[value]
        name = self.new_names.get((value.holder, value.name), value.name)
        return f"{name}#{value.number}" if value.count > 1 else name

    def signature(self, function: Op) -> Signature | None:
        """None if it must stay as it is."""
        if function not in self._signatures:
            self._signatures[function] = signature_of(self.program, function)
        return None if function in self._fixed else self._signatures[function]

    def has_free_ends(self, function: Op) -> bool:
        return function in self._signatures and function not in self._ended

    def is_free_return(self, op: Op) -> bool:
        """It returns whatever is left, and so needs nothing."""
        return (
            is_return(op) and op.parent is not None and self.has_free_ends(op.parent) and self.program.is_terminator(op)
        )

    def home_of(self, value: Value) -> Region:
        """The outermost region in which a substitute can be defined."""
        region = region_of(value.owner)
        while region.op.block and not (region.op in self.kept and self._may_be_isolated(region.op)):
            region = region.op.block.region
        return region

    def runs(self, function: Op) -> list[Run]:
        region, found = function.regions[0], list[Run]()
        endings = {block: last for block in region.blocks if (last := self.program.terminator(block)) in self.kept}
        targets = {block_named(region, name) for last in endings.values() if last for name in last.successors}
        for block in region.blocks:
            is_open = bool(found) and found[-1].ending is None
            if is_open and block not in targets:
                found[-1].blocks.append(block)
                found[-1].ending = endings.get(block)
            elif not found or block in targets or any(each in self.kept for op in block.ops for each in op.walk()):
                found.append(Run([block], endings.get(block)))
        return found

    def _may_be_isolated(self, op: Op) -> bool:
        if op not in self._isolated:
            program = self.program
            if op.form.definition or program.is_function(op):
                self._isolated[op] = op.form.has_trait("IsIsolatedFromAbove") or program.is_function(op)
            else:
                used = (value for each in program.inside(op) for value in program.used_by(each))
                self._isolated[op] = all(op is each.holder or op in each.holder.ancestors() for each in used)
        return self._isolated[op]

    def _complete(self) -> None:
        program = self.program
        for op in self.cut.ops:
            if not program.is_terminator(op) or (op.parent and program.is_function(op.parent)):
                self._keep(op)
        # What is fixed or isolated late may change the answer for an op that was looked at early.
        state = None
        while state != (state := (len(self.kept), len(self._fixed), len(self._ended))):
            self._pending = list(self.kept)
            while self._pending:
                self._keep_needs(self._pending.pop())
            if self.cut.is_faithful:
                for function in list(filter(self.has_free_ends, self._signatures)):
                    self._keep_returned_values(function)

    def _keep(self, op: Op) -> None:
        if op in self.kept or op is self.program.root:
            return
        self.kept.add(op)
        self._pending.append(op)
        if function := self.program.function_around(op):
            self._keep(function)
        if not self.program.is_function(op):
            self._require(self.program.terminators(op) if op.regions else ())
            if self.cut.is_faithful and op.form.definition and op.form.definition.hooks.one(IMPLIED_REGION):
                self._require(self.program.inside(op))  # The op itself says what its body must be.
        elif (signature := self.signature(op)) is None or signature.model is None or len(op.regions) > 1:
            self._keep_ends(op)

    def _require(self, ops: Iterable[Op]) -> None:
        for op in ops:
            self._keep(op)
            if op.regions and self.cut.is_faithful:
                for each in self.program.inside(op):
                    self._keep(each)

    def _keep_ends(self, function: Op) -> None:
        if function not in self._ended:
            self._ended.add(function)
            self._require(self.program.terminators(function))

    def _keep_returned_values(self, function: Op) -> None:
        """With several exits, a function returns either what it did or nothing."""
        exits = [run.ending for run in self.runs(function) if run.ending is None or is_return(run.ending)]
        if len(exits) > 1 and any(each and self.program.mentions(each) for each in exits):
            self._keep_ends(function)

    def _keep_needs(self, op: Op) -> None:
        program = self.program
        for symbol in program.symbols_used(op):
            if program.is_function(symbol):
                if symbol in self._fixed:
                    continue
                self._fixed.add(symbol)
                self._keep_ends(symbol)
            is_table = (
                symbol.regions
                and not program.is_function(symbol)
                and any(each.form.symbol for each in _children(symbol))
            )
            self._keep(symbol) if is_table else self._require([symbol])
            for each in symbol.ancestors():
                self._keep(each)
            if self.cut.is_faithful:
                initializers = {each for each in program.initializers(symbol) if each not in self.cut.ops}
                self._require(initializers - self._initializers)
                self._initializers |= initializers
        if not self.is_free_return(op):
            for value in self.used_by(op):
                source = value.defining_op or region_of(value.owner).op
                if source not in self.kept and not self._can_cut(value):
                    self._require([source])

    def _can_cut(self, value: Value) -> bool:
        if self.cut.closes or self.program.type_text(value) is None:
            return False
        home = self.home_of(value).op
        return not self.cut.is_faithful or (self.program.is_function(home) and self.signature(home) is not None)


class _Scope:
    """Settles the names, the blocks and the signature of one function, or of what stands outside all."""

    def __init__(self, plan: Plan, function: Op | None, ops: list[Op]) -> None:
        self.plan, self.program, self.function, self.ops = plan, plan.program, function, ops
        self.signature = plan.signature(function) if function else None
        self.runs = plan.runs(function) if function and plan.has_free_ends(function) else []
        plan.kept.update(label for run in self.runs if (label := run.blocks[0].label))
        self.used = dict.fromkeys(value for op in ops if not plan.is_free_return(op) for value in plan.used_by(op))
        self.taken: set[str] = set()
        self.added: list[Typed] = []

    def settle(self) -> None:
        plan, function = self.plan, self.function
        exits = [run for run in self.runs if run.ending is None or is_return(run.ending)]
        returned = {value for run in exits if run.ending for value in plan.used_by(run.ending)}
        arguments = arguments_of(function.regions[0].blocks[0]) if function else []
        unused = {each.owner for each in arguments if each not in self.used and each not in returned}
        dropped = {each for each in unused if isinstance(each, Argument) and each not in plan.cut.spared}
        self._name_definitions(each.name for each in arguments if each.owner not in dropped or not self.signature)
        early = self._used_too_early()
        for value in self.used:
            if value in early or not self._is_defined(value):
                self._substitute(value)
        results = self._write_returns(exits) if self.runs else None
        if function and self.signature:
            plan.edits[function] = self.signature.edits(dropped, self.added, results)

    def _is_defined(self, value: Value) -> bool:
        return value.holder in self.plan.kept

    def _used_too_early(self) -> set[Value]:
        """In blocks that become one, and were not written in the order in which they run."""
        if len(self.runs) != 1 or len(self.runs[0].blocks) == 1:
            return set()
        uses = ((op, value) for op in self.ops for value in self.plan.used_by(op))
        early = {value for op, value in uses if value.holder.block is not op.block and value.holder.offset > op.offset}
        return set(filter(self.program.type_text, early))

    def _name_definitions(self, arguments: Iterable[str]) -> None:
        kept, self.taken = self.plan.kept, set(arguments)
        self.taken.update(each.name for run in self.runs[1:] for each in run.blocks[0].arguments)
        holders = [*self.ops, *([self.function] if self.function and not self.runs else [])]
        blocks = (block for op in holders for region in op.regions for block in region.blocks)
        declared = (each for block in blocks for each in block.arguments)
        self.taken.update(each.name for each in declared if meaning_of(each.holder, each).owner is each)
        hoisted = [op for op in self.ops if op.parent not in kept and op.parent is not self.program.root]
        self.taken.update(name for op in set(self.ops).difference(hoisted) for name in result_names(op))
        for op in hoisted:
            for name in result_names(op):
                if (new := self._free_name(name)) != name:
                    self.plan.new_names[op, name] = new

    def _free_name(self, wanted: str) -> str:
        stem = _with_letter(wanted)
        name = (
            wanted
            if wanted not in self.taken
            else next(each for number in count(1) if (each := f"{stem}_{number}") not in self.taken)
        )
        self.taken.add(name)
        return name

    def _substitute(self, value: Value) -> None:
        plan, type = self.plan, self.program.type_text(value)
        if type is None or value in plan.substitutes:
            return
        home = plan.home_of(value)
        takes_arguments = self.signature is not None and home.op is self.function
        alike = (each for each in arguments_of(home.blocks[0]) if self.program.type_text(each) == type)
        if not takes_arguments and (argument := next(alike, None)):
            plan.substitutes[value] = argument.name
            return
        name = self._free_name(f"{_with_letter(value.name)}_{value.number}" if value.count > 1 else value.name)
        plan.substitutes[value] = name
        (self.added if takes_arguments else plan.stand_ins.setdefault(home, [])).append(Typed(name, type))

    def _write_returns(self, exits: list[Run]) -> list[str] | None:
        """Gives the new types of the results, if those change."""
        assert self.signature is not None
        plan, old = self.plan, [self.program.used_by(run.ending) if run.ending else None for run in exits]
        values = self._returned(exits[0]) if len(exits) == 1 else []
        are_intact = all(each is not None and all(map(self._is_defined, each)) for each in old)
        if old == [values] or (len(exits) != 1 and are_intact):
            return None
        typed = [Typed(plan.name_of(each), type) for each in values if (type := self.program.type_text(each))]
        for run in exits:
            plan.kept.difference_update([run.ending])
            plan.returns[run.blocks[-1]] = self.signature.return_text(typed)
        return [each.type for each in typed]

    def _returned(self, exit: Run) -> list[Value]:
        """What it did and still has, and what has lost its users: a compiler would drop that unseen."""
        assert self.signature is not None
        values = list(filter(self._is_defined, self.plan.used_by(exit.ending))) if exit.ending else []
        if self.signature.may_return_values:
            values += self._loose_ends({*exit.blocks, *self.runs[0].blocks}, {*self.used, *values})
        return values[-1:] if self.signature.has_one_result_at_most else values

    def _loose_ends(self, blocks: set[Block], used: set[Value]) -> Iterator[Value]:
        assert self.function is not None
        plan, program = self.plan, self.program
        for op in self.ops:
            results = program.results(op)
            if results and used.isdisjoint(results):
                top = ancestor_in(op, self.function.regions[0])
                if (
                    top
                    and top.block in blocks
                    and next(filter(plan.kept.__contains__, op.ancestors())) is self.function
                ):
                    wanted = results if op in plan.cut.shown else filter(program.users, results)
                    yield from filter(program.type_text, wanted)


def _children(op: Op) -> Iterator[Op]:
    return (each for region in op.regions for block in region.blocks for each in block.ops)


def _with_letter(name: str) -> str:
    """A number can take no suffix."""
    return f"%v{name[1:]}" if name[1:2].isdigit() else name
