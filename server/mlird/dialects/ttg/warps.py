"""Barriers, and regions that run on warps of their own."""

from __future__ import annotations

from mlird.dialects.hooks import Hooks
from mlird.dialects.shared.matching import blame, mismatch
from mlird.dialects.tt.layouts import is_power_of_two
from mlird.ir import types
from mlird.ir.attributes import DenseArrayAttr
from mlird.ir.form import Unknown
from mlird.ir.tree import Op
from mlird.sema.context import Context, declared_here, entry_block
from mlird.sema.problems import Problem
from mlird.syntax.op_parser import OpParser
from mlird.text.plurals import counted

hooks = Hooks()

_PARTITIONS = "ttg.warp_specialize.partitions"


@hooks.syntax("ttg.barrier")
def barrier(p: OpParser) -> None:
    """`local|global_read`"""
    p.field("addrSpace")
    p.attr_dict()


@hooks.syntax("ttg.warp_specialize")
def warp_specialize(p: OpParser) -> None:
    """`(%a) attributes {...} default {...} partition0(%b: type) num_warps(4) {...} : (types) -> results`"""
    captures, warps = p.operands("("), list[int]()
    p.attr_dict_with_keyword()
    p.expect("default")
    p.region("defaultRegion")
    while p.accept(f"partition{len(warps)}"):
        arguments = p.bracketed("(", p.typed_argument)
        p.expect("num_warps")
        p.expect("(")
        warps.append(p.integer())
        p.expect(")")
        p.region("partitionRegions", arguments)
    p.expect(":")
    start, signature = p.pos, p.function_type()
    p.match_counts(len(captures), len(signature.inputs), start)
    p.add("explicitCaptures", captures, signature.inputs)
    p.typed["defaultPassthrough"] = signature.results
    p.attributes["partitionNumWarps"] = DenseArrayAttr(types.I32, warps)


hooks.implied_holder("ttg.warp_specialize", _PARTITIONS)


@hooks.context_rule("ttg.warp_specialize")
def partitions_get_warps_and_captures(op: Op, context: Context) -> str | Problem | None:
    holder, regions, warps = op, op.regions[1:], op.form.integers("partitionNumWarps")
    if op.form.generic:
        inside = entry_block(regions[0]).ops if regions else ()
        if len(inside) != 1 or inside[0].name != _PARTITIONS:
            raise Unknown
        holder, regions = inside[0], inside[0].regions
    if len(regions) != len(warps):
        return f"has {counted(len(regions), 'partition')}, but 'partitionNumWarps' is for {len(warps)}"
    if "warpGroupStartIds" in op.form.attributes and len(starts := op.form.integers("warpGroupStartIds")) != len(warps):
        return f"has {counted(len(warps), 'partition')}, but 'warpGroupStartIds' is for {len(starts)}"
    if any(each.name == op.name for each in op.ancestors() if each is not op):
        return f"can't stand inside another '{op.name}'"
    captures = holder.form.operand_types or op.form.operand_types
    for index, (region, count) in enumerate(zip(regions, warps, strict=True)):
        if not is_power_of_two(count):
            return f"expects a power of two as the warps of partition {index}, but found {count}"
        arguments = entry_block(region).argument_types
        if message := mismatch(arguments, captures, "block argument", f"what partition {index} captures"):
            return blame(op, message, "block-arguments")
    return None


@hooks.context_rule("ttg.warp_yield")
def yield_gives_the_results(op: Op, context: Context) -> Problem | None:
    parent = context.parent(op)
    message = mismatch(op.form.operand_types, parent.form.result_types, "operand", f"the results of '{parent.name}'")
    return blame(op, message, "yield-mismatch", declared_here(parent, f"'{parent.name}' is here"))
