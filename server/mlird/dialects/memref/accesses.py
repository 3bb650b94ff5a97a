"""Rules for the ops that allocate, read and write memrefs."""

from __future__ import annotations

from mlird.dialects.hooks import Hooks
from mlird.dialects.memref.layouts import has_identity_layout
from mlird.dialects.shared.matching import blame, check_yield, mismatch
from mlird.dialects.shared.origins import find_referent
from mlird.dialects.shared.shapes import check_dynamic_sizes, check_indices
from mlird.ir.attributes import (
    AffineMapAttr,
    DialectAttr,
    ElementsAttr,
    StridedAttr,
    SymbolRefAttr,
    UnitAttr,
    UnknownAttr,
)
from mlird.ir.equality import differ
from mlird.ir.form import Form, known
from mlird.ir.tree import Op
from mlird.ir.types import DYNAMIC, INDEX, FloatType, IntegerType, MemRefType, ShapedType, Type
from mlird.sema.context import Context, declared_here, entry_block
from mlird.sema.problems import Problem
from mlird.text.plurals import counted

hooks = Hooks()

_FLOAT_KINDS = frozenset(("addf", "maximumf", "minimumf", "mulf"))
_INTEGER_KINDS = frozenset(("addi", "maxs", "maxu", "mins", "minu", "muli", "ori", "xori", "andi"))
_ACCESSES = frozenset({
    "memref.load", "memref.store", "memref.alloc", "memref.alloca", "memref.dealloc", "memref.copy", "func.call",
    "affine.load", "affine.store", "vector.load", "vector.store",
})  # fmt: skip


@hooks.rule("memref.load", "memref.store", "memref.prefetch", "memref.atomic_rmw")
def has_all_indices(form: Form) -> str | None:
    return check_indices(form.type("memref"), form.count("indices"))


@hooks.rule("memref.dma_wait")
def tag_has_all_indices(form: Form) -> str | None:
    return check_indices(form.type("tagMemRef"), form.count("tagIndices"))


@hooks.rule("memref.dma_start")
def transfer_has_all_indices(form: Form) -> str | None:
    """Its operands are one list, in which each memref is followed by a run of indices."""
    operands = known(form.operand_types)
    starts = [index for index, each in enumerate(operands) if each is not INDEX]
    memrefs = [each for each in operands if isinstance(each, MemRefType) and each.shape is not None]
    if len(starts) != 3 or len(memrefs) != 3 or starts[0] != 0:
        return "expects a source, a target and a tag that are ranked memrefs, and indices otherwise"
    source, target, tag = memrefs
    after_tag = len(operands) - starts[2] - 1
    has_stride = after_tag == len(tag.shape or ()) + 2
    return (
        check_indices(source, starts[1] - 1)
        or check_indices(target, starts[2] - starts[1] - 2)
        or (None if has_stride else check_indices(tag, after_tag))
    )


@hooks.rule("memref.alloc", "memref.alloca")
def allocation_has_all_operands(form: Form) -> str | None:
    memref, found = form.type_as("memref", MemRefType), form.count("symbolOperands")
    if message := check_dynamic_sizes(memref, form.count("dynamicSizes")):
        return message
    layout = memref.layout
    if isinstance(layout, StridedAttr):
        wanted = (layout.offset, *layout.strides).count(DYNAMIC)
    elif isinstance(layout, AffineMapAttr):
        wanted = layout.value.symbols
    else:
        wanted = 0 if has_identity_layout(memref) else found
    if wanted != found:
        return f"expects {counted(wanted, 'symbol operand')} for the layout of {memref}, but found {found}"
    return None


@hooks.context_rule("memref.alloca")
def stands_in_allocation_scope(op: Op, context: Context) -> str | None:
    while op.block is not None:
        op = context.parent(op)
        if op.form.has_trait("AutomaticAllocationScope") or not (op.form.definition and op.form.definition.bundled):
            return None
    return "must stand inside a function or another op that frees stack memory"


@hooks.context_rule("memref.alloca_scope")
def scope_returns_results(op: Op, context: Context) -> Problem | None:
    if not op.regions[0].blocks and op.form.result_types:
        return blame(op, "has results, but its region returns none", "yield-mismatch")
    return check_yield(entry_block(op.regions[0]), op.form.result_types, "the results of 'memref.alloca_scope'")


@hooks.rule("memref.assume_alignment")
def alignment_is_power_of_two(form: Form) -> str | None:
    alignment = form.integer("alignment")
    return f"expects a power of 2 as the alignment, but found {alignment}" if alignment & (alignment - 1) else None


@hooks.rule("memref.distinct_objects")
def results_repeat_operands(form: Form) -> str | None:
    if not form.operand_types:
        return "expects at least 1 operand, but found none"
    return mismatch(form.result_types, form.operand_types, "result", "its operands")


@hooks.rule("memref.atomic_rmw")
def kind_suits_value(form: Form) -> str | None:
    kind, value = form.keyword("kind"), form.type("value")
    if kind in _FLOAT_KINDS and isinstance(value, IntegerType):
        return f"expects a float for '{kind}', but found {value}"
    if kind in _INTEGER_KINDS and isinstance(value, FloatType):
        return f"expects an integer for '{kind}', but found {value}"
    return None


@hooks.context_rule("memref.generic_atomic_rmw")
def body_updates_one_element(op: Op, context: Context) -> Problem | None:
    if op.regions[0].closed and not op.regions[0].blocks:
        return blame(op, "expects a block with 1 argument, but its region is empty", "block-arguments")
    block, element = entry_block(op.regions[0]), op.form.result_types
    if message := mismatch(block.argument_types, element, "block argument", "the memref's element"):
        return blame(op, message, "block-arguments")
    for inner in block.ops:
        if inner.name in _ACCESSES:
            return blame(inner, "has side effects, so it can't stand in 'memref.generic_atomic_rmw'")
    return check_yield(block, element, "the result of 'memref.generic_atomic_rmw'")


@hooks.rule("memref.global")
def initial_value_fits(form: Form) -> str | None:
    memref, value = form.type_attribute("type", MemRefType), form.attributes.get("initial_value")
    if not memref.is_static:
        return f"expects a memref with a static shape, but found {memref}"
    if value is None or isinstance(value, UnitAttr | UnknownAttr | DialectAttr):
        return None
    if not isinstance(value, ElementsAttr):
        return f"expects 'uninitialized' or a literal such as 'dense<0>', but found {value.short_text[:60]}"
    found = value.type
    if isinstance(found, ShapedType) and (found.shape != memref.shape or differ(found.element, memref.element)):
        return f"expects an initial value with the shape and element type of {memref}, but found {found}"
    return None


@hooks.context_rule("memref.get_global")
def result_matches_global(op: Op, context: Context) -> Problem | None:
    reference = op.form.attribute("name", SymbolRefAttr)
    target = find_referent(op, context, op.form.attributes.get("name"), "memref.global", noun="global")
    if isinstance(target, Problem):
        return target
    wanted, found = target.form.type_attribute("type", Type), op.form.type("result")
    if differ(wanted, found):
        return blame(
            op, f"expects the type of '{reference.text}', {wanted}, but found {found}", note=declared_here(target)
        )
    return None
