"""Prints a TableGen record for each op in torch-mlir's wheel, but for those named as arguments.

It runs in a Python that has the wheel, and imports nothing of mlird. The bindings name each op's operands and results.
What each of those admits is in C++ alone, so the wheel's verifier is asked about a sample of types.
"""

from __future__ import annotations

import re
import sys
from importlib import import_module
from typing import Any

_SCALARS = {"int", "float", "number"}
_TENSORS = {"vtensor", "tensor"}
_NONE = {"none", "optional<int>"}
_PLAIN = {"Bool": "bool", "Device": "Device", "Float": "float", "Generator": "Generator", "Int": "int", "Str": "str"}


def _lists(items: set[str]) -> set[str]:
    return {f"list<{each}>" for each in items}


def _constraints() -> dict[frozenset[str], str]:
    """The records of `types.td`, by the samples that they admit."""
    found = {f"T{name}": {word} for name, word in _PLAIN.items()}
    found |= {f"Maybe{name}": {word} | _NONE for name, word in _PLAIN.items()}
    found |= {f"{name}s": _lists({_PLAIN[name]}) for name in ("Bool", "Float", "Int", "Str")}
    found |= {"Tensor": _TENSORS, "TTensor": {"tensor"}, "TVtensor": {"vtensor"}, "Scalar": _SCALARS}
    found |= {f"Maybe{name}": found[name] | _NONE for name in ("Tensor", "Scalar", "Ints", "Floats")}
    found |= {"MaybeMutable": {"tensor"} | _NONE, "Tensors": _lists(_TENSORS), "Mutables": _lists({"tensor"})}
    found |= {f"Some{name}s": _lists(found[f"Maybe{name}"]) for name in ("Int", "Tensor", "Mutable")}
    found |= {"TDict": {"dict<str, int>"}, "TLinearParams": {"LinearParams"}, "TNumber": {"number"}, "TNone": {"none"}}
    samples = set[str]().union(*found.values())
    found |= {"Anything": samples, "TList": {each for each in samples if each.startswith("list<")}}
    return {frozenset(admitted): name for name, admitted in found.items()}


class _Verifier:
    def __init__(self, ir: Any) -> None:
        self._ir = ir
        self._constraints = _constraints()
        self._samples = {each: ir.Type.parse(f"!torch.{each}") for admitted in self._constraints for each in admitted}
        self._wrong = ir.IndexType.get()
        self._admitted: dict[str, frozenset[str]] = {}

    def constraints(self, name: str, operands: int, results: int) -> list[str]:
        """It complains of the first wrong type, so each is asked about with right ones before it."""
        right: list[Any] = []
        found = []
        for index in range(operands + results):
            rest = [self._wrong] * (operands + results - index - 1)
            place = f"operand #{index}" if index < operands else f"result #{index - operands}"

            def complaint(subject: Any, rest: list[Any] = rest, place: str = place) -> str:
                message = self._message(name, [*right, subject, *rest], operands)
                return match[1] if (match := re.search(rf"{place} must be (.*), but got", message)) else ""

            # The words for a list don't always tell what it holds.
            words = complaint(self._wrong) + complaint(self._samples["list<vtensor>"])
            if words not in self._admitted:
                self._admitted[words] = frozenset(key for key, each in self._samples.items() if not complaint(each))
            found.append(self._constraints[self._admitted[words]])
            right.append(self._samples[min(self._admitted[words])])
        return found

    def _message(self, name: str, types: list[Any], operands: int) -> str:
        """What the verifier says of such an op, if anything."""
        ir = self._ir
        module = ir.Module.create()
        with ir.InsertionPoint(module.body):
            source = ir.Operation.create("builtin.unrealized_conversion_cast", results=types[:operands])
            op = ir.Operation.create(name, results=types[operands:], operands=list(source.results))
        try:
            op.verify()
        except ir.MLIRError as error:
            return str(error.error_diagnostics[0].message)
        return ""


def _names(view: Any, kind: str) -> list[str]:
    """The properties that read the operation's operands or results, in their order."""
    readers = [(name, each.fget) for name, each in vars(view).items() if isinstance(each, property) and each.fget]
    return [name.removesuffix("_") for name, read in readers if kind in read.__code__.co_names]


def main() -> None:
    ir, torch = import_module("torch_mlir.ir"), import_module("torch_mlir.dialects.torch")
    views: list[Any] = [each for each in vars(torch).values() if isinstance(each, type) and issubclass(each, ir.OpView)]
    with ir.Context() as context, ir.Location.unknown():
        torch.register_dialect(context)
        verifier = _Verifier(ir)
        for view in views:
            if (name := view.OPERATION_NAME) not in sys.argv[1:]:
                operands, results = _names(view, "operands"), _names(view, "results")
                constraints = verifier.constraints(name, len(operands), len(results))
                parts = [f"{each}:${part}" for each, part in zip(constraints, operands + results, strict=True)]
                takes, gives = ", ".join(parts[: len(operands)]), ", ".join(parts[len(operands) :])
                print(f'def : Torch<"{name.removeprefix("torch.")}", (ins {takes}), (outs {gives})>;')


if __name__ == "__main__":
    main()
