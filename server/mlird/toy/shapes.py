"""Shape inference. Each function is evaluated once for every list of argument types that reaches it."""

from __future__ import annotations

from collections.abc import Callable, Generator, Iterable
from math import prod

from mlird.text.plurals import counted
from mlird.toy import tree
from mlird.toy.findings import ToyFinding
from mlird.toy.model import Arguments, Function, Kind, Op, Specialization
from mlird.toy.types import UNRANKED, StructType, TensorType, Type, layout, spell

# Calls that shuffle many parameters can reach exponentially many lists of types. Beyond this many for one
# function, a call gets what holds for every caller.
MAX_SPECIALIZATIONS = 500

_Evaluation = Generator[tuple[Function, Arguments], Specialization, Specialization]


class ShapeInference:
    def __init__(self) -> None:
        self.evaluations = 0
        self._overflowed = False

    def run(self, callees_first: list[Function], tick: Callable[[], None]) -> None:
        # Which calls go over the limit depends on what is remembered, so then only a clean start is repeatable.
        if not self._overflowed:
            self._run(callees_first, tick)
        if self._overflowed:
            for function in callees_first:
                function.specializations.clear()
            self._overflowed = False
            self._run(callees_first, tick)

    def _run(self, callees_first: list[Function], tick: Callable[[], None]) -> None:
        for function in callees_first:
            if not function.specializations:
                self._specialize(function, tick)

    def _specialize(self, root: Function, tick: Callable[[], None]) -> None:
        """Calls wait on a stack of generators, so that a chain of calls may be of any length."""
        stack = [_evaluate(root, root.generic_arguments)]
        answer: Specialization | None = None
        while stack:
            tick()
            try:
                function, arguments = stack[-1].send(answer) if answer else next(stack[-1])
            except StopIteration as finished:
                done: Specialization = finished.value
                answer = done.function.specializations[done.arguments] = done
                self.evaluations += 1
                stack.pop()
                continue
            answer = function.specializations.get(arguments)
            if answer is None and len(function.specializations) >= MAX_SPECIALIZATIONS:
                answer, self._overflowed = function.generic, True
            elif answer is None:
                stack.append(_evaluate(function, arguments))


def in_use(functions: Iterable[Function]) -> dict[Function, list[Specialization]]:
    """The specializations that `main` and the uncalled functions lead to, in the order of their first calls."""
    found: dict[Function, list[Specialization]] = {function: [] for function in functions}
    called = {callee for function in found for callee in function.callees.values()}
    pending = [function.generic for function in reversed(found) if function not in called or function.title == "main"]
    seen: set[Specialization] = set()
    while pending:
        current = pending.pop()
        if current not in seen:
            seen.add(current)
            found[current.function].append(current)
            pending += reversed(current.callees.values())
    return found


def _evaluate(function: Function, arguments: Arguments) -> _Evaluation:
    state = Specialization(function, arguments)
    for op in function.ops:
        callee = function.callees.get(op)
        if callee is None:
            state.types[op] = _infer(state, op)
            continue
        target = state.callees[op] = yield callee, _passed(state, op, callee)
        state.types[op] = target.result
        _blame_arguments(state, op, target)
    return state


def _infer(state: Specialization, op: Op) -> Type | None:
    match op.kind:
        case Kind.PARAMETER:
            return state.arguments[op.position]
        case Kind.ADD | Kind.MUL:
            return _elementwise(state, op)
        case Kind.TRANSPOSE | Kind.PRINT:
            assert isinstance(op.node, tree.Call)
            operand = _tensor(state, op, 0, op.node.callee, f"'{op.node.callee.text}'")
            if op.kind is Kind.PRINT:
                return None
            return TensorType(operand.shape[::-1]) if operand and operand.shape else operand
        case Kind.RESHAPE:
            _check_reshape(state, op)
        case Kind.ACCESS:
            struct = state.types.get(op.operands[0])
            return struct.members[op.position] if isinstance(struct, StructType) else None
        case Kind.EXPECT_STRUCT:
            return _expect_struct(state, op)
    return op.type


def _tensor(state: Specialization, op: Op, index: int, place: tree.Node, user: str) -> TensorType | None:
    operand = state.types.get(op.operands[index])
    if isinstance(operand, StructType):
        state.faults[op] = ToyFinding(place, "toy-type-mismatch", f"{user} needs a tensor, but is given a struct")
        return None
    return operand


def _elementwise(state: Specialization, op: Op) -> Type | None:
    assert isinstance(op.node, tree.Binary)
    operator = op.node.operator
    left, right = (_tensor(state, op, index, operator, f"'{operator.text}'") for index in (0, 1))
    if left is None or right is None:
        return None
    if left.shape is None or right.shape is None or left == right:
        return right if left.shape is None else left
    message = f"the operands of '{operator.text}' differ in shape: {spell(left)} and {spell(right)}"
    if len(left.shape) != len(right.shape):
        message += " (Toy does not broadcast)"
    state.faults[op] = ToyFinding(operator, "toy-shape-mismatch", message)
    return None


def _check_reshape(state: Specialization, op: Op) -> None:
    assert isinstance(op.node, tree.Declaration) and op.node.shape
    source = _tensor(state, op, 0, op.node.shape, "a declaration with a shape")
    if source and source.shape is not None and isinstance(op.type, TensorType) and op.type.shape is not None:
        given, wanted = prod(source.shape), prod(op.type.shape)
        # One element fills any shape.
        if given not in (1, wanted):
            message = (
                f"'{op.node.name.text}' is declared as {spell(op.type)}, which holds {counted(wanted, 'element')}, "
                f"but is given {counted(given, 'element')} ({spell(source)})"
            )
            state.faults[op] = ToyFinding(op.node.shape, "toy-element-count", message)


def _expect_struct(state: Specialization, op: Op) -> Type | None:
    assert isinstance(op.node, tree.Declaration) and op.node.struct
    given = state.types.get(op.operands[0])
    if given is None or op.type is None:
        return op.type
    if layout(given) == op.type:
        return given
    message = f"struct '{op.node.struct.text}' is {spell(op.type)}, but its initializer is {spell(given)}"
    state.faults[op] = ToyFinding(op.node.struct, "toy-type-mismatch", message)
    return op.type


def _passed(state: Specialization, op: Op, callee: Function) -> Arguments:
    """The argument types of a call. One that is unknown or does not fit gives way to the parameter's own."""
    assert isinstance(op.node, tree.Call)
    passed: list[Type | None] = []
    for argument, operand, parameter in zip(op.node.arguments, op.operands, callee.parameters, strict=True):
        given, wanted = state.types.get(operand), parameter.value.type
        fits = given is not None and layout(given) == wanted
        passed.append(given if fits else wanted)
        if given and wanted and not fits and op not in state.faults:
            needed = "a tensor" if wanted == UNRANKED or not parameter.struct else f"a '{parameter.struct.title}'"
            message = f"parameter '{parameter.name.text}' of '{callee.title}' is {needed}, but is given {spell(given)}"
            related = ((parameter.name, "the parameter"),)
            state.faults[op] = ToyFinding(argument, "toy-type-mismatch", message, related=related)
    return tuple(passed)


def _blame_arguments(state: Specialization, op: Op, target: Specialization) -> None:
    """A fault that the callee has only with these arguments is the call's fault."""
    if not target.faults or op in state.faults:
        return
    always = target.function.generic.faults
    inner = next((each for each in target.faults if each not in always), None)
    if inner is None:
        return
    assert isinstance(op.node, tree.Call)
    cause = state.causes[op] = target.causes.get(inner, target.faults[inner])
    message = f"in this call of '{target.function.title}', {cause.message}"
    related = [(cause.node, cause.message)]
    if inner in target.causes:
        related.append((target.faults[inner].node, "reached through this call"))
    state.faults[op] = ToyFinding(op.node, cause.code, message, related=tuple(related))
