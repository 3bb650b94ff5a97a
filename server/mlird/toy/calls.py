"""Connects calls to functions, and finds recursion."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from mlird.text.plurals import counted
from mlird.toy.findings import ToyFinding, earlier_chapter, misspelled, redefinition
from mlird.toy.model import BUILTINS, Function, Op
from mlird.toy.tree import Call, Token


class CallGraph:
    """Building it sets each function's callees, and drops the specializations that rest on a changed callee."""

    def __init__(self, functions: list[Function], doubts: frozenset[str]) -> None:
        self.by_name: dict[str, Function] = {}
        self.findings: list[ToyFinding] = []
        self._doubts = doubts
        for function in functions:
            if function.name:
                first = self.by_name.setdefault(function.name.text, function)
                if first is not function and first.name and not function.header.piece.is_damaged:
                    self.findings.append(redefinition("function", function.name, first.name))
        edges = {function: self._resolve(function) for function in functions}
        self._cycle_of = _components(edges)
        self.callees_first = list(self._cycle_of)
        changed: set[Function] = set()
        for function in self.callees_first:
            callees = {op: callee for call, op in function.calls if op and (callee := self._check(function, call, op))}
            if callees != function.callees or not changed.isdisjoint(callees.values()):
                function.callees = callees
                function.specializations.clear()
                changed.add(function)

    def _resolve(self, function: Function) -> list[Function]:
        reached = []
        for call, op in function.calls:
            callee = self.by_name.get(call.callee.text)
            if callee is None:
                function.names.pop(call.callee, None)
                continue
            function.names[call.callee] = callee
            if op:
                reached.append(callee)
        return reached

    def _check(self, caller: Function, call: Call, op: Op) -> Function | None:
        """The callee, if the call is sound enough for shape inference to follow it."""
        name = call.callee
        callee = self.by_name.get(name.text)
        if callee is None:
            if name.text not in self._doubts:
                message, candidates = f"unknown function '{name.text}'", self._callable_names()
                self.findings.append(misspelled(name, "toy-unknown-function", message, candidates, len(self.findings)))
            return None
        if self._cycle_of[callee] is self._cycle_of[caller]:
            # Every cycle has a call that does not go upwards, and that is the one that toyc refuses.
            if callee.start >= caller.start:
                how = "itself" if callee is caller else f"'{name.text}', which leads back to it"
                message = f"'{caller.title}' calls {how}: Toy has no recursion, and a definition must come first"
                self._refuse(name, callee, "toy-recursion", message)
            return None
        if callee.start > caller.start:
            what = "a call above the function's definition: in chapter 7 the definition must come first"
            self.findings.append(earlier_chapter(name, what, (callee.name or callee.header, "defined here")))
        if callee.header.piece.is_damaged:
            return None
        if len(op.operands) != len(callee.parameters):
            wanted = counted(len(callee.parameters), "argument")
            message = f"'{name.text}' takes {wanted}, but is given {len(op.operands)}"
            self._refuse(name, callee, "toy-argument-count", message)
            return None
        if not callee.may_return_value:
            message = f"'{name.text}' returns nothing, and toyc can only call a function that returns a value"
            self._refuse(name, callee, "toy-no-value", message)
        return callee

    def _callable_names(self) -> Iterable[str]:
        yield from BUILTINS
        yield from self.by_name

    def _refuse(self, name: Token, callee: Function, code: str, message: str) -> None:
        self.findings.append(ToyFinding(name, code, message, related=((callee.name or callee.header, "defined here"),)))


def _components(edges: Mapping[Function, list[Function]]) -> dict[Function, Function]:
    """Each function, callees first, with one member of its strongly connected component (Kosaraju's method)."""
    callers: dict[Function, list[Function]] = {function: [] for function in edges}
    for function, callees in edges.items():
        for callee in callees:
            callers[callee].append(function)
    seen: set[Function] = set()
    finished = [each for function in reversed(list(edges)) for each in _postorder(function, callers, seen)]
    seen.clear()
    return {each: leader for leader in reversed(finished) for each in _postorder(leader, edges, seen)}


def _postorder(root: Function, edges: Mapping[Function, list[Function]], seen: set[Function]) -> list[Function]:
    if root in seen:
        return []
    seen.add(root)
    order = []
    path = [(root, iter(edges[root]))]
    while path:
        following = next((each for each in path[-1][1] if each not in seen), None)
        if following:
            seen.add(following)
            path.append((following, iter(edges[following])))
        else:
            order.append(path.pop()[0])
    return order
