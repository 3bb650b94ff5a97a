"""What the loops and conditionals of scf and affine have in common."""

from __future__ import annotations

from collections.abc import Sequence

from mlird.dialects.shared.matching import Types, blame, check_yield, mismatch
from mlird.ir.form import Form
from mlird.ir.tree import Argument, Op, Region
from mlird.ir.types import INDEX, Type
from mlird.sema.context import Context, entry_block
from mlird.sema.problems import Problem
from mlird.syntax.op_parser import OpParser
from mlird.text.plurals import counted


def read_induction_variables(p: OpParser) -> list[Argument]:
    """`(%i, %j)`"""
    return p.bracketed("(", lambda: p.argument(INDEX))


def read_carried_values(p: OpParser, keyword: str, group: str) -> list[Argument]:
    """`keyword(%argument = %initial, ...) -> types`, if it is there. The types are also those of the results."""
    p.typed["results"] = ()
    if not p.accept(keyword):
        return []
    arguments, uses = p.assignments()
    if (uses or keyword == "iter_args") and not p.at("->"):
        p.expected("'->' and the types of these values")
    types = p.optional_arrow_types()
    bind(p, group, arguments, uses, types)
    p.typed["results"] = types
    return arguments


def bind(p: OpParser, group: str, arguments: Sequence[Argument], uses: Sequence[int], types: Sequence[Type]) -> None:
    """Gives each operand, and the argument that it is assigned to, its type."""
    p.match_counts(len(uses), len(types))
    p.add(group, uses, types)
    for argument, type in zip(arguments, types, strict=True):
        argument.type = type


def read_branches(p: OpParser) -> None:
    """`-> types { ... } else { ... } {...}`"""
    p.typed["results"] = p.optional_arrow_types()
    p.region("thenRegion")
    if p.accept("else"):
        p.region("elseRegion")
    p.attr_dict()


def carried_values_match(form: Form, group: str) -> str | None:
    return mismatch(form.result_types, form.types(group), "result", "its initial values")


def check_arguments(region: Region, expected: Types, source: str) -> Problem | None:
    message = mismatch(entry_block(region).argument_types, expected, "block argument", source)
    return blame(region.op, message, "block-arguments")


def check_branches(op: Op, context: Context) -> str | Problem | None:
    """The rule of a conditional."""
    otherwise = op.regions[1]
    if op.form.result_types and not otherwise.blocks and (op.form.generic or not otherwise.width):
        return f"has {counted(len(op.form.result_types), 'result')}, so it needs an 'else' region"
    return check_yields(op)


def check_yields(op: Op) -> Problem | None:
    """Each region of the op, which has one block at most, yields the op's results."""
    results = op.form.result_types
    for region in op.regions:
        if region.blocks:
            ops = region.blocks[0].ops
            if ops and ops[-1].form.operand_types == results and ops[-1].form.has_trait("Terminator"):
                continue
            if problem := check_yield(region.blocks[0], results, f"the results of '{op.name}'"):
                return problem
        elif results and region.width and region.closed and not op.form.generic:
            message = f"needs its region to yield {counted(len(results), 'value')}, but it is empty"
            return blame(op, message, "yield-mismatch")
    return None
