"""The scf dialect."""

from __future__ import annotations

from collections.abc import Sequence

from mlird.dialects.hooks import Hooks
from mlird.dialects.shared.clauses import read_case_regions
from mlird.dialects.shared.index_lists import read_index_list
from mlird.dialects.shared.loops import (
    bind,
    carried_values_match,
    check_arguments,
    check_branches,
    check_yields,
    read_branches,
    read_carried_values,
    read_induction_variables,
)
from mlird.dialects.shared.matching import blame, check_yield, is_plainly_foreign, mismatch
from mlird.ir.attributes import UNIT, ArrayAttr, DenseArrayAttr, DialectAttr, UnknownAttr
from mlird.ir.form import Form, Unknown
from mlird.ir.tree import Argument, Op, Region
from mlird.ir.types import DYNAMIC, I64, INDEX
from mlird.sema.context import Context, declared_here, entry_block, sound
from mlird.sema.problems import Note, Problem
from mlird.syntax.op_parser import OpParser
from mlird.text.plurals import counted

hooks = Hooks()

_RANGE = (("=", "lowerBound"), ("to", "upperBound"), ("step", "step"))
_FORALL_RANGE = (("=", "LowerBound"), ("to", "UpperBound"), ("step", "Step"))
_LOOP_VALUES = "its induction variables and the values that it carries"

hooks.checks_own_terminator("scf.while", "scf.reduce")


@hooks.syntax("scf.for")
def for_loop(p: OpParser) -> None:
    """`unsigned %i = %lower to %upper step %step iter_args(...) -> types : type { body } {...}`"""
    if p.accept("unsigned"):
        p.attributes["unsignedCmp"] = UNIT
    variable = p.argument()
    for token, group in _RANGE:
        p.expect(token)
        p.uses[group] = [p.operand()]
    carried = read_carried_values(p, "iter_args", "initArgs")
    variable.type = p.type() if p.accept(":") else INDEX
    p.typed["lowerBound"] = p.typed["upperBound"] = p.typed["step"] = [variable.type]
    p.region("region", [variable, *carried])
    p.attr_dict()


@hooks.syntax("scf.if")
def conditional(p: OpParser) -> None:
    """`%condition -> types { ... } else { ... } {...}`"""
    p.add("condition", [p.operand()])
    read_branches(p)


@hooks.syntax("scf.execute_region")
def execute_region(p: OpParser) -> None:
    """`-> types no_inline { body } {...}`"""
    p.typed[p.definition.results[0].name] = p.optional_arrow_types()
    if p.accept("no_inline"):
        p.attributes["no_inline"] = UNIT
    p.region("region")
    p.attr_dict()


@hooks.syntax("scf.while")
def while_loop(p: OpParser) -> None:
    """`(%argument = %initial, ...) : type { before } do { after } attributes {...}`"""
    arguments, uses = p.assignments() if p.at("(") else ([], [])
    p.expect(":")
    signature = p.function_type()
    bind(p, "inits", arguments, uses, signature.inputs)
    p.typed["results"] = signature.results
    p.region("before", arguments)
    p.expect("do")
    p.region("after")
    p.attr_dict_with_keyword()


@hooks.syntax("scf.parallel")
def parallel_loop(p: OpParser) -> None:
    """`(%i, ...) = (lowers) to (uppers) step (steps) init (values) -> types { body } {...}`"""
    variables = read_induction_variables(p)
    for token, group in _RANGE:
        p.expect(token)
        start, uses = p.pos, p.operands("(")
        if len(uses) != len(variables):
            expected = counted(len(variables), "value")
            p.fail(f"expected {expected}, one for each induction variable, but found {len(uses)}", start)
        p.add(group, uses)
    initial = p.operands("(") if p.accept("init") else []
    p.typed["results"] = types = p.optional_arrow_types()
    p.add("initVals", initial, types)
    p.region("region", variables)
    p.attr_dict()


@hooks.syntax("scf.forall")
def forall_loop(p: OpParser) -> None:
    """`(%i, ...) in (uppers) shared_outs(...) -> types { body } {...}`, or with `= (...) to (...) step (...)`."""
    variables = read_induction_variables(p)
    if p.accept("in"):
        read_index_list(p, "dynamicUpperBound", "staticUpperBound", "(")
        p.attributes["staticLowerBound"] = DenseArrayAttr(I64, [0] * len(variables))
        p.attributes["staticStep"] = DenseArrayAttr(I64, [1] * len(variables))
    else:
        if not p.at("="):
            p.expected("'in' or '='")
        for token, part in _FORALL_RANGE:
            p.expect(token)
            read_index_list(p, f"dynamic{part}", f"static{part}", "(")
    p.region("region", variables + read_carried_values(p, "shared_outs", "outputs"))
    p.attr_dict()


@hooks.syntax("scf.forall.in_parallel")
def in_parallel(p: OpParser) -> None:
    """`{ body } {...}`"""
    p.region("region")
    p.attr_dict()


hooks.directive("SwitchCases")(read_case_regions)


@hooks.implied_terminator("scf.forall")
def empty_in_parallel(op: Op) -> Sequence[str]:
    return ['"scf.forall.in_parallel"() ({', "^bb0:", "}) : () -> ()"]


@hooks.rule("scf.for")
def for_results_match(form: Form) -> str | None:
    return carried_values_match(form, "initArgs")


@hooks.context_rule("scf.for")
def for_body_matches(op: Op, context: Context) -> Problem | None:
    form = op.form
    # Custom syntax gives the arguments their types itself.
    problem = form.generic and check_arguments(op.regions[0], [form.operand_types[0], *form.result_types], _LOOP_VALUES)
    return problem or check_yields(op)


hooks.context_rule("scf.if")(check_branches)


@hooks.rule("scf.index_switch")
def cases_are_distinct(form: Form) -> str | None:
    seen = set()
    for case in form.integers("cases"):
        if case in seen:
            return f"expects each case once, but found {case} twice"
        seen.add(case)
    return None


@hooks.context_rule("scf.index_switch")
def cases_give_results(op: Op, context: Context) -> str | Problem | None:
    cases, regions = len(op.form.integers("cases")), len(op.regions) - 1
    if cases != regions:
        return f"expects a region for each of {counted(cases, 'case')}, but found {regions}"
    # The custom syntax adds a terminator to the default region alone.
    return _check_endings(op.regions[1:], "scf.yield", "each case") or check_yields(op)


@hooks.context_rule("scf.execute_region")
def region_stands_alone(op: Op, context: Context) -> str | None:
    if op.regions[0].closed and not op.regions[0].blocks:
        return "expects a block in its region, but it is empty"
    count = len(entry_block(op.regions[0]).arguments)
    return f"expects no block arguments, but found {count}" if count else None


@hooks.context_rule("scf.execute_region")
def exits_give_results(op: Op, context: Context) -> Problem | None:
    exits = (block for block in op.regions[0].blocks if block.ops and block.ops[-1].name == "scf.yield")
    source = "the results of 'scf.execute_region'"
    return next(filter(None, (check_yield(block, op.form.result_types, source) for block in exits)), None)


@hooks.context_rule("scf.while")
def while_regions_match(op: Op, context: Context) -> Problem | None:
    form, (before, after) = op.form, op.regions
    problem = _check_endings([before], "scf.condition", "its first region")
    if problem := problem or _check_endings([after], "scf.yield", "its second region"):
        return problem
    condition = before.blocks[0].ops[-1]
    passed = mismatch(condition.form.types("args"), form.result_types, "forwarded value", "the results of 'scf.while'")
    return (
        check_arguments(before, form.operand_types, "its initial values")
        or blame(condition, passed, "yield-mismatch", declared_here(op, "'scf.while' is here"))
        or check_arguments(after, form.result_types, "the values that 'scf.condition' forwards")
        or check_yield(after.blocks[0], form.operand_types, "the initial values of 'scf.while'")
    )


@hooks.rule("scf.parallel")
def parallel_ranges_match(form: Form) -> str | None:
    # Only the custom syntax compares the number of bounds with that of the steps.
    return carried_values_match(form, "initVals") if form.count("step") else "expects at least 1 step, but found 0"


@hooks.context_rule("scf.parallel")
def parallel_body_matches(op: Op, context: Context) -> Problem | None:
    return check_arguments(op.regions[0], [INDEX] * op.form.count("step"), "its bounds") or check_yields(op)


@hooks.context_rule("scf.parallel")
def steps_are_positive(op: Op, context: Context) -> str | None:
    for value in context.values(op, "step"):
        source = value.defining_op
        if source and source.name in ("arith.constant", "index.constant") and source.form.integer("value") <= 0:
            return f"expects positive steps, but '{value.name}' is {source.form.integer('value')}"
    return None


@hooks.context_rule("scf.reduce")
def reductions_match_operands(op: Op, context: Context) -> str | Problem | None:
    types = op.form.operand_types
    if len(op.regions) != len(types):
        return f"expects a region for each of {counted(len(types), 'operand')}, but found {len(op.regions)}"
    problem = _check_endings(op.regions, "scf.reduce.return", "each region")
    for region, type in zip(op.regions, types, strict=True):
        problem = (
            problem
            or check_arguments(region, [type, type], "the value that it reduces")
            or check_yield(region.blocks[0], [type], "the value being reduced")
        )
    return problem


def _check_endings(regions: Sequence[Region], ending: str, subject: str) -> Problem | None:
    for region in regions:
        ops = entry_block(region).ops if region.blocks else []
        if not region.closed:
            raise Unknown
        if not ops:
            return blame(region.op, f"expects {subject} to end with '{ending}', but it is empty", "wrong-terminator")
        if is_plainly_foreign(ops[-1]) or sound(ops[-1]).name != ending:
            if any(each.name == ending for each in ops):
                raise Unknown  # That op has its own error.
            message = f"expects {subject} to end with '{ending}', not '{ops[-1].name}'"
            if region.op.name == "scf.reduce" and ops[-1].form.definition and not ops[-1].form.has_trait("Terminator"):
                return Problem("missing-terminator", f"'scf.reduce' {message}", ops[-1])
            return blame(region.op, message, "wrong-terminator", Note(ops[-1], None, "it ends here"))
    return None


@hooks.rule("scf.forall")
def forall_ranges_match(form: Form) -> str | None:
    rank = len(form.integers("staticLowerBound"))
    for noun, part in (("lower bound", "LowerBound"), ("upper bound", "UpperBound"), ("step", "Step")):
        numbers = form.integers(f"static{part}")
        if len(numbers) != rank:
            return f"expects {counted(rank, noun)}, one for each induction variable, but found {len(numbers)}"
        if (dynamic := numbers.count(DYNAMIC)) != form.count(f"dynamic{part}"):
            return f"expects {counted(dynamic, f'dynamic {noun}')}, but found {form.count(f'dynamic{part}')}"
    return carried_values_match(form, "outputs")


@hooks.rule("scf.forall")
def mapping_covers_loops(form: Form) -> str | None:
    mapping, rank = form.attribute("mapping", ArrayAttr).elements, len(form.integers("staticLowerBound"))
    for each in mapping:
        if not isinstance(each, (DialectAttr, UnknownAttr)) or each.text.startswith("#gpu.address_space"):
            return f"expects a mapping such as #gpu.thread<x>, but found {each.text}"
    # A mask maps no loop, and an attribute that we don't know may be one.
    masks = sum(not each.text.startswith("#gpu.") or each.text.startswith("#gpu.mask") for each in mapping)
    if sum(each.text.startswith("#gpu.mask") for each in mapping) > 1:
        return "expects at most one #gpu.mask in its mapping, but found several"
    if not mapping or len(mapping) - masks <= rank <= len(mapping):
        return None
    return f"expects a mapping for each of {counted(rank, 'loop')}, but found {len(mapping)}"


@hooks.context_rule("scf.forall")
def forall_arguments_match(op: Op, context: Context) -> Problem | None:
    expected = [INDEX] * len(op.form.integers("staticLowerBound")) + list(op.form.types("outputs"))
    return check_arguments(op.regions[0], expected, "its bounds and shared outputs")


@hooks.context_rule("scf.forall.in_parallel")
def only_updates_outputs(op: Op, context: Context) -> Problem | None:
    loop = context.parent(op)
    for inner in entry_block(op.regions[0]).ops if loop.name == "scf.forall" else ():
        definition = inner.form.definition
        if definition is None or not definition.bundled or not inner.form.certain:
            continue
        if "ParallelCombiningOpInterface" not in definition.traits:
            return blame(inner, f"can't stand in '{op.name}', which holds ops such as 'tensor.parallel_insert_slice'")
        if inner.name == "tensor.parallel_insert_slice":
            target = context.values(inner, "dest")[0]
            if not (isinstance(target.owner, Argument) and target.owner.block.region.op is loop):
                return blame(
                    inner, f"expects to insert into a shared output of 'scf.forall', but found '{target.name}'"
                )
    return None
