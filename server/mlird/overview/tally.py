"""Adds up the costs of ops, as often as calls and loops run them. What can't be added is noted with the reason."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from mlird.cutting.program import Program
from mlird.ir.attributes import SymbolRefAttr
from mlird.ir.form import Kind, Unknown
from mlird.ir.tree import Op, Region
from mlird.overview.costs import FREE, PARTLY_COUNTED, Cost, cost_of
from mlird.overview.kernels import is_kernel, kernel_cost
from mlird.overview.loops import is_loop, region_runs
from mlird.overview.sizes import Uncounted, at, bytes_of
from mlird.overview.weights import Key, is_resource, weights_in
from mlird.sema.symbols import find_symbol

_DEEPEST_CALL = 200


class Weight(NamedTuple):
    size: int
    is_resource: bool


@dataclass(slots=True)
class Tally:
    cost: Cost = FREE
    runs: Counter[Op] = field(default_factory=Counter)
    """Of each op that has a cost of its own."""
    weights: dict[Key, Weight] = field(default_factory=dict)
    uncounted: dict[Op, str] = field(default_factory=dict)

    @property
    def resource_bytes(self) -> int:
        return sum(each.size for each in self.weights.values() if each.is_resource)

    @property
    def weight_bytes(self) -> int:
        return sum(each.size for each in self.weights.values())

    def add(self, other: Tally, times: int = 1) -> None:
        self.weights.update(other.weights)
        if times:
            self.cost += other.cost * times
            self.uncounted.update(other.uncounted)
            for op, runs in other.runs.items():
                self.runs[op] += runs * times

    def leave_out(self, other: Tally, op: Op, reason: str) -> None:
        self.add(other, 0)
        if other.cost or other.uncounted:
            self.uncounted[op] = reason


class Accountant:
    def __init__(self, program: Program) -> None:
        self.program, self.view = program, program.view
        self.costs: dict[Op, Cost] = {}
        """Of one run of each op in a tally's `runs`."""
        self._functions: dict[Op, Tally] = {}
        self._callers: list[Op] = []
        self._called: set[Op] = set()

    def of(self, op: Op) -> Tally:
        """One run of an op, or one call of a function."""
        if self.program.is_function(op):
            return self._function(op)
        self._op(op, found := Tally())
        return found

    def whole(self) -> tuple[Tally, list[Op]]:
        """One call of each public function that no other calls, with those functions."""
        total, functions = Tally(), []
        for op in self._top_level(self.program.root):
            if self.program.is_function(op):
                self._function(op)
                functions.append(op)
            else:
                self._op(op, total)
        uncalled = [each for each in functions if each not in self._called]
        entries = [each for each in uncalled if not _is_private(each)] or uncalled
        for each in dict.fromkeys([*entries, *uncalled]):
            if each in entries:
                total.add(self._function(each))
            else:
                total.leave_out(self._function(each), each, "it is private, and no call of it is known")
        return total, entries

    def _top_level(self, module: Op) -> Iterator[Op]:
        for op in (op for region in module.regions for block in region.blocks for op in block.ops):
            if op.name == "builtin.module":
                yield from self._top_level(op)
            else:
                yield op

    def _function(self, function: Op) -> Tally:
        if function not in self._functions:
            self._callers.append(function)
            self._functions[function] = self.region(function.regions[0])
            self._callers.pop()
        return self._functions[function]

    def region(self, region: Region) -> Tally:
        """One run of it."""
        first, rest = Tally(), Tally()
        for block in region.blocks:
            for op in block.ops:
                self._op(op, first if block is region.blocks[0] else rest)
        first.leave_out(rest, region.op, "how often its blocks after the first run is not known")
        return first

    def _op(self, op: Op, into: Tally) -> None:
        self.view.viewer.pause()
        form = op.form
        if form.kind is Kind.JUNK:
            into.uncounted[op] = "it can't be read"
        if form.kind is not Kind.OP:
            return
        if op.regions and self.program.is_function(op):
            into.add(self._function(op))
            return
        try:
            if not form.certain or form.broken or not is_kernel(form):
                self._regions(op, into)
            self._own(op, into)
        except Unknown as cause:
            into.uncounted.setdefault(op, str(cause) or "its cost is not known")
        try:
            for key, each in weights_in(self.program, op) if form.attributes or not form.certain else ():
                into.weights[key] = Weight(bytes_of(each.type), is_resource(each))
        except Unknown:
            into.uncounted[op] = "the bytes of its constant are not known"

    def _own(self, op: Op, into: Tally) -> None:
        form = op.form
        if not form.certain or form.broken:
            raise Uncounted("it has a syntax error" if form.broken else "its syntax is not known")
        if form.has_trait("CallOpInterface") or form.name == "stablehlo.composite":
            into.add(self._function(self._callee(op)))
            return
        cost = kernel_cost(self.view, op, lambda: self._body(op, into)) if is_kernel(form) else cost_of(self.view, op)
        if cost.product_flops and form.has_unread_clause:
            raise Uncounted("it has a clause that mlird does not know")
        if cost:
            self.costs[op] = cost
            into.cost += cost
            into.runs[op] += 1
        if form.name in PARTLY_COUNTED:
            raise Uncounted(PARTLY_COUNTED[form.name])

    def _body(self, kernel: Op, into: Tally) -> Cost:
        region = at(self.view.regions(kernel), 0)
        into.add(found := self.region(region), 0)
        if found.uncounted or not region.blocks:
            raise Uncounted("the cost of its body is not known")
        return found.cost

    def _regions(self, op: Op, into: Tally) -> None:
        runs: Sequence[int] | None = region_runs(self.view, op) if op.regions else ()
        reason = "its length is not known" if is_loop(op) else "how often its regions run is not known"
        for index, region in enumerate(op.regions):
            if runs is None:
                into.leave_out(self.region(region), op, reason)
            else:
                into.add(self.region(region), runs[index])

    def _callee(self, call: Op) -> Op:
        name = call.form.attributes.get("callee") or call.form.attributes.get("decomposition")
        callee = find_symbol(call, name.path) if isinstance(name, SymbolRefAttr) else None
        if callee is None or not self.program.is_function(callee):
            raise Uncounted("the body of its callee is not known")
        if callee in self._callers:
            raise Uncounted("it is recursive")
        if len(self._callers) > _DEEPEST_CALL:
            raise Uncounted("calls are nested too deeply")
        self._called.add(callee)
        return callee


def _is_private(function: Op) -> bool:
    visibility = function.form.attributes.get("sym_visibility")
    return visibility is not None and visibility.text != '"public"'
