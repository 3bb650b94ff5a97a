"""Prints a Toy program in the toy dialect, as `toyc -emit=mlir` does."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from mlird.text.diagnostics import Refusal, Severity
from mlird.toy import tree
from mlird.toy.analysis import ToyAnalysis
from mlird.toy.constants import attribute
from mlird.toy.model import Function, Kind, Op, Specialization
from mlird.toy.types import UNRANKED, StructType, Type, layout, spell

# Structs that nest each other twice over double in size with each line, and the dialect spells them out in full.
_MAX_STRUCT_LEAVES = 100_000

Line = tuple[str, tree.Node | None]
"""Of IR, with the part of the program that it comes from."""


def emit(analysis: ToyAnalysis, *, infer_shapes: bool = False, debuginfo: bool = False, path: str = "-") -> str:
    """The module's text. Raises `Refusal` at the program's first error."""
    return "".join(f"{text}\n" for text, _ in emit_lines(analysis, infer_shapes, path if debuginfo else None))


def emit_lines(analysis: ToyAnalysis, infer_shapes: bool, path: str | None = None) -> list[Line]:
    """With a path, each op has its location."""
    for diagnostic in analysis.diagnostics():
        if diagnostic.severity is Severity.ERROR:
            raise Refusal(diagnostic.message, diagnostic.start, diagnostic.end)
    locations = _Locations(analysis.buffer.text, path) if path is not None else None
    lines: list[Line] = [("module {", None)]
    for copy in _specialized(analysis) if infer_shapes else _as_written(analysis):
        lines += _FunctionPrinter(copy, locations).lines()
    return [*lines, ("} loc(unknown)" if locations else "}", None)]


@dataclass(frozen=True, slots=True)
class _Copy:
    """One `toy.func`."""

    function: Function
    name: str
    types: Mapping[Op, Type | None]
    callees: Mapping[Op, str]


def _as_written(analysis: ToyAnalysis) -> Iterator[_Copy]:
    """toyc knows a shape only where the text spells it out."""
    types: dict[Op, Type | None] = {}
    for function in analysis.calls.callees_first:
        for op in function.ops:
            inferred = function.generic.types[op]
            if op.kind is Kind.CALL:
                result = function.callees[op].result
                types[op] = types[result] if result else None
            elif op.kind is Kind.RESHAPE or (op.kind is Kind.CONSTANT and not isinstance(inferred, StructType)):
                types[op] = inferred
            else:
                types[op] = inferred and layout(inferred)
    for function in analysis.functions:
        yield _Copy(function, function.title, types, {op: callee.title for op, callee in function.callees.items()})


def _specialized(analysis: ToyAnalysis) -> Iterator[_Copy]:
    """A function's first specialization keeps its name. The others get a suffix that no Toy name can have."""
    names: dict[Specialization, str] = {}
    for function in analysis.functions:
        for number, specialization in enumerate(analysis.specializations(function)):
            names[specialization] = f"{function.title}.{number}" if number else function.title
    for specialization, name in names.items():
        callees = {op: names[callee] for op, callee in specialization.callees.items()}
        yield _Copy(specialization.function, name, specialization.types, callees)


class _Locations:
    def __init__(self, text: str, path: str) -> None:
        self._line_starts = [int(text.startswith("\ufeff")), *(match.end() for match in re.finditer("\n", text))]
        plain = set(range(0x20, 0x7F)) - set(b'"\\')
        encoded = path.encode(errors="surrogateescape")
        self._path = "".join(chr(byte) if byte in plain else f"\\{byte:02X}" for byte in encoded)

    def of(self, node: tree.Node) -> str:
        line = bisect_right(self._line_starts, node.start)
        return f' loc("{self._path}":{line}:{node.start - self._line_starts[line - 1] + 1})'


class _FunctionPrinter:
    def __init__(self, copy: _Copy, locations: _Locations | None) -> None:
        self._copy = copy
        self._locations = locations
        self._names: dict[Op, str] = {}

    def lines(self) -> Iterator[Line]:
        function, names = self._copy.function, self._names
        at_def = self._location(function.header)
        parameters = [parameter.value for parameter in function.parameters]
        names.update({op: f"%arg{op.position}" for op in parameters})
        signature = ", ".join(f"{names[op]}: {self._type(op)}{at_def}" for op in parameters)
        result = f" -> {self._type(function.result)}" if function.result else ""
        visibility = "" if self._copy.name == "main" else "private "
        yield f"  toy.func {visibility}@{self._copy.name}({signature}){result} {{", function.header
        results = 0
        for op in function.ops[len(parameters) :]:
            if op.kind is Kind.EXPECT_STRUCT:
                names[op] = names[op.operands[0]]
                continue
            text = self._operation(op)
            if op.kind is not Kind.PRINT:
                names[op] = f"%{results}"
                results += 1
                text = f"{names[op]} = {text}"
            # toyc places a binary operation at its right operand.
            yield f"    {text}{self._location(op.node.right if isinstance(op.node, tree.Binary) else op.node)}", op.node
        returned = f" {self._typed(function.result)}" if function.result else ""
        yield f"    toy.return{returned}{self._location(function.exit or function.header)}", function.exit
        yield f"  }}{at_def}", None

    def _operation(self, op: Op) -> str:
        if op.kind is Kind.PRINT:
            return f"toy.print {self._typed(op.operands[0])}"
        result = self._type(op)
        operands = ", ".join(self._names[operand] for operand in op.operands)
        types = [self._type(operand) for operand in op.operands]
        functional = f"({', '.join(types)}) -> {result}"
        match op.kind:
            case Kind.CONSTANT if isinstance(op.type, StructType):
                return f"toy.struct_constant {attribute(op.node, op.type)} : {result}"
            case Kind.CONSTANT if op.type:
                return f"toy.constant {attribute(op.node, op.type)}"
            case Kind.ADD | Kind.MUL:
                return f"toy.{op.kind.name.lower()} {operands} : {result if set(types) == {result} else functional}"
            case Kind.TRANSPOSE | Kind.RESHAPE:
                return f"toy.{op.kind.name.lower()}({self._typed(op.operands[0])}) to {result}"
            case Kind.ACCESS:
                return f"toy.struct_access {operands}[{op.position}] : {types[0]} -> {result}"
        return f"toy.generic_call @{self._copy.callees[op]}({operands}) : {functional}"

    def _typed(self, op: Op) -> str:
        return f"{self._names[op]} : {self._type(op)}"

    def _type(self, op: Op) -> str:
        found = self._copy.types[op] or UNRANKED
        if isinstance(found, StructType) and found.leaves > _MAX_STRUCT_LEAVES:
            message = f"this struct holds more than {_MAX_STRUCT_LEAVES} tensors, too many to print its type"
            raise Refusal(message, op.node.start, op.node.end)
        return spell(found, None)

    def _location(self, node: tree.Node) -> str:
        return self._locations.of(node) if self._locations else ""
