"""The rocdl dialect."""

from __future__ import annotations

from mlird.dialects.hooks import Hooks
from mlird.ir import types
from mlird.ir.types import I32
from mlird.syntax.op_parser import OpParser
from mlird.syntax.scanner import Unsupported

hooks = Hooks()

_RESOURCE = types.vector([4], I32)
_ACCESSES = ("load", "store", "atomic.fadd", "atomic.fmax", "atomic.smax", "atomic.umin")


@hooks.syntax(*(f"rocdl.raw.buffer.{access}" for access in _ACCESSES))
def buffer_access(p: OpParser) -> None:
    """`%data, %resource, %offset, %soffset, %aux : type`; a load has no data, and the type is that of its result."""
    groups, uses = p.definition.operands, p.operands()
    data = p.colon_type()
    p.match_counts(len(uses), len(groups))
    for group, use in zip(groups, uses, strict=True):
        p.add(group.name, [use], {"vdata": data, "rsrc": _RESOURCE}.get(group.name, I32))
    if p.definition.results:
        p.typed["res"] = [data]


@hooks.syntax("rocdl.sched.barrier")
def scheduling_barrier(p: OpParser) -> None:
    """`mask {...}`"""
    if p.peek_keyword():
        raise Unsupported  # Later versions name the bits of the mask, and their `none` would be read as a type.
    p.field("mask")
    p.attr_dict()
