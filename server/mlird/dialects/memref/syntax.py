"""The hand-written syntax of memref ops, and the types that it leaves out."""

from __future__ import annotations

from collections.abc import Sequence

from mlird.dialects.hooks import Hooks
from mlird.dialects.shared.clauses import read_prefetch_hints
from mlird.ir import types
from mlird.ir.attributes import UNIT, AffineMapAttr, TypeAttr, UnitAttr
from mlird.ir.form import Form
from mlird.ir.types import INDEX, MemRefType, Type, UnknownType
from mlird.syntax import affine
from mlird.syntax.op_parser import OpParser

hooks = Hooks()


@hooks.syntax("memref.alloca_scope")
def alloca_scope(p: OpParser) -> None:
    """`-> (types) { body } {...}`"""
    p.typed["results"] = p.optional_arrow_types()
    p.region("bodyRegion")
    p.attr_dict()


@hooks.syntax("memref.generic_atomic_rmw")
def generic_atomic_rmw(p: OpParser) -> None:
    """`%memref[indices] : type { body } {...}`"""
    memref = p.operand()
    p.add("indices", p.operands("["))
    p.add("memref", [memref], p.colon_type())
    p.region("atomic_body")
    p.attr_dict()


@hooks.syntax("memref.dma_start")
def dma_start(p: OpParser) -> None:
    """`%source[indices], %target[indices], %count, %tag[indices], %stride, %per_stride : type, type, type`"""
    source = [p.operand(), *p.operands("[")]
    p.expect(",")
    target = [p.operand(), *p.operands("[")]
    p.expect(",")
    target.append(p.operand())
    p.expect(",")
    tag = [p.operand(), *p.operands("[")]
    if p.accept(","):
        tag.append(p.operand())
        p.expect(",")
        tag.append(p.operand())
    p.expect(":")
    start, memrefs = p.pos, p.types()
    if len(memrefs) != 3:
        p.fail(f"expected the 3 types of the source, the target and the tag, but found {len(memrefs)}", start)
    typed: list[Type] = []
    for memref, uses in zip(memrefs, (source, target, tag), strict=True):
        typed += [memref, *[INDEX] * (len(uses) - 1)]
    p.add("operands", source + target + tag, typed)


@hooks.syntax("memref.prefetch")
def prefetch(p: OpParser) -> None:
    """`%memref[indices], read, locality<3>, data : type`"""
    memref = p.operand()
    p.add("indices", p.operands("["))
    read_prefetch_hints(p)
    p.add("memref", [memref], p.colon_type())


@hooks.syntax("memref.transpose")
def transpose(p: OpParser) -> None:
    """`%memref (i, j) -> (j, i) {...} : type to type`"""
    source = p.operand()
    p.attributes["permutation"] = AffineMapAttr(affine.affine_map(p))
    p.attr_dict()
    p.add("in", [source], p.colon_type())
    p.expect("to")
    p.typed[p.definition.results[0].name] = [p.type()]


@hooks.directive("GlobalMemrefOpTypeAndInitialValue")
def type_and_initial_value(p: OpParser, type_name: str, value_name: str) -> None:
    """`type`, `type = uninitialized` or `type = dense<...>`"""
    start, memref = p.pos, p.type()
    p.attributes[type_name] = TypeAttr(memref)
    if isinstance(memref, MemRefType) and memref.is_static:
        contents: Type = types.tensor(memref.shape, memref.element)
    elif isinstance(memref, UnknownType):
        contents = memref
    else:
        p.fail(f"expected a memref with a static shape, but found {memref}", start)
    if not p.accept("="):
        return
    if p.accept("uninitialized"):
        p.attributes[value_name] = UNIT
        return
    start, value = p.pos, p.attribute(contents)
    if isinstance(value, UnitAttr):
        p.fail("expected 'uninitialized' or a literal such as 'dense<0>'", start)
    p.attributes[value_name] = value


@hooks.infers("memref.distinct_objects")
def same_as_operands(form: Form) -> Sequence[Type | None]:
    return form.operand_types
