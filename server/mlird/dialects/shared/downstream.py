"""Directives that many projects outside MLIR share, and whose names say what they read."""

from __future__ import annotations

from mlird.dialects.hooks import Hooks
from mlird.ir.types import FunctionType
from mlird.syntax.op_format import NeedsCpp
from mlird.syntax.op_parser import OpParser

hooks = Hooks()


@hooks.directive("SameOperandsAndResultType")
def one_type_or_signature(p: OpParser, *groups: str) -> None:
    """`T` for all of the groups, or `(A, B) -> C`, as in StableHLO and its kin. The result is the last group."""
    declared = {group.name: group.arity.value for group in (*p.definition.operands, *p.definition.results)}
    if not p.at_type() or any(declared.get(name) != "one" for name in groups):
        raise NeedsCpp
    written = p.type()
    types = [*written.inputs, *written.results] if isinstance(written, FunctionType) else [written] * len(groups)
    if len(types) != len(groups):
        raise NeedsCpp
    p.typed.update({name: [each] for name, each in zip(groups, types, strict=True)})
