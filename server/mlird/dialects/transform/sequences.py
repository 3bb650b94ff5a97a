"""The transform ops that hold or call other transform ops."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from difflib import get_close_matches

from mlird.dialects.hooks import Hooks
from mlird.dialects.shared.functions import check_return, signature_of
from mlird.dialects.shared.matching import blame, mismatch
from mlird.ir.attributes import ArrayAttr, Attribute, DictionaryAttr, SymbolRefAttr
from mlird.ir.equality import differ
from mlird.ir.form import Form, Kind, Unknown, known
from mlird.ir.tree import Argument, Block, Op, real_ops
from mlird.ir.types import DialectType, Type, UnknownType
from mlird.sema.context import Context, declared_here, entry_block, sound, symbol_mark, terminator
from mlird.sema.problems import Note, Problem
from mlird.sema.symbols import is_symbol_table
from mlird.text.plurals import counted

hooks = Hooks()

OPS, VALUES, PARAMETERS, PLAIN = "an op handle", "a value handle", "a parameter", "no transform type"
_KINDS = {"any_op": OPS, "op": OPS, "any_value": VALUES}
_KINDS |= dict.fromkeys(("affine_map", "any_param", "param", "type"), PARAMETERS)
_CONSUMED, _READ_ONLY = "transform.consumed", "transform.readonly"
_LIBRARY = "transform.with_named_sequence"
_ALLOWED_INSIDE = {
    "transform.apply_patterns": ("PatternDescriptorOpInterface", "ops that name patterns"),
    "transform.apply_conversion_patterns": ("ConversionPatternDescriptorOpInterface", "ops that name conversions"),
    "transform.func.cast_and_call": ("TypeConverterBuilderOpInterface", "ops that name type conversions"),
    "transform.match.structured": ("MatchOpInterface", "match ops"),
    "transform.foreach": ("TransformOpInterface", "transform ops"),
    "transform.sequence": ("TransformOpInterface", "transform ops"),
}
# How many leading operands an op consumes, where its traits don't tell.
_CONSUMES = {"split_handle": 0, "alternatives": 1, "apply_registered_pass": 1, "foreach_match": 1}
_CONSUMES |= {f"structured.{name}": 1 for name in ("fuse", "fuse_into_containing_op", "pack", "pack_greedily", "pad")}
_CONSUMES |= {f"structured.{name}": 1 for name in ("pad_tiling_interface", "split", "vectorize")}
_CONSUMES |= {"structured.tile_using_for": 1, "structured.tile_using_forall": 1}
_CONSUMES |= {"apply_conversion_patterns": 1, "func.replace_func_signature": 1, "loop.promote_if_one_iteration": 1}
_CONSUMES |= {"affine.simplify_min_max_affine_ops": 1}

hooks.checks_own_terminator("transform.named_sequence")


def kind_of(subject: Type | None) -> str:
    """What a value of this type stands for in the payload."""
    if subject is None or isinstance(subject, UnknownType):
        raise Unknown
    if not isinstance(subject, DialectType):
        return PLAIN
    dialect, _, mnemonic = subject.name.partition(".")
    if dialect != "transform" or mnemonic not in _KINDS:
        raise Unknown
    return _KINDS[mnemonic]


def _kinds_mismatch(
    found: Sequence[Type | None], expected: Sequence[Type | None], what: str, source: str
) -> str | None:
    if len(found) != len(expected):
        return mismatch(found, expected, what, source)
    for index, (ours, theirs) in enumerate(zip(found, expected, strict=True)):
        if ours is not theirs and kind_of(ours) != kind_of(theirs):
            return f"expects {what} #{index} to be {kind_of(theirs)} to match {source}, but found {ours}"
    return None


def _sound_ops(block: Block) -> Iterator[Op]:
    """Those of the block's ops that are certain to be what their definitions say, less its terminator."""
    for op in block.ops:
        form = op.form
        if form.kind is Kind.OP and form.certain and form.definition and not form.has_trait("Terminator"):
            yield op


@hooks.context_rule(*_ALLOWED_INSIDE)
def body_holds_right_ops(op: Op, context: Context) -> Problem | None:
    interface, what = _ALLOWED_INSIDE[op.name]
    for inner in _sound_ops(entry_block(op.regions[0])):
        # A project may attach the interface to its own op in C++.
        if not inner.form.has_trait(interface) and inner.form.definition and inner.form.definition.bundled:
            message = f"'{op.name}' may hold only {what}, but holds '{inner.name}'"
            return Problem("op-rule", message, op, None, [Note(inner, None, "it is here")])
    return None


@hooks.context_rule("transform.apply_conversion_patterns")
def type_converter_is_one_op(op: Op, context: Context) -> str | None:
    for region in op.regions[1:]:
        ops = real_ops(entry_block(region).ops) if region.blocks else []
        if not region.closed or any(each.form.broken for each in ops):
            raise Unknown
        if len(ops) != 1:
            return f"expects 1 op after 'with type_converter', but found {len(ops)}"
    return None


@hooks.context_rule("transform.named_sequence")
def named_sequence_stands_in_library(op: Op, context: Context) -> Problem | str | None:
    for outer in op.ancestors():
        if outer.form.has_trait("TransformOpInterface"):
            return f"can't be defined inside another transform op, but stands in '{outer.name}'"
    table = context.parent(op)
    if not is_symbol_table(table) or _LIBRARY in table.form.attributes:
        return None
    if misspelt := get_close_matches(_LIBRARY, table.form.attributes, 1, 0.8):
        message = f"'{table.name}' holds named sequences, so it expects '{_LIBRARY}', but found '{misspelt[0]}'"
        return Problem("op-rule", message, table, cause=(_LIBRARY, table))
    message = f"'{op.name}' needs the module around it to have the attribute '{_LIBRARY}'"
    return Problem("op-rule", message, op, cause=(_LIBRARY, table))


@hooks.context_rule("transform.named_sequence")
def named_sequence_ends_with_yield(op: Op, context: Context) -> Problem | None:
    block = entry_block(op.regions[0])
    last = sound(block.ops[-1]) if block.ops else None
    if last and last.name == "transform.yield":
        return check_return(last, op, signature_of(op).results)
    if any(each.name == "transform.yield" for each in block.ops):
        return None  # That one is reported as misplaced.
    note = Note(last, None, "it ends with this op") if last else None
    return blame(op, "must end with 'transform.yield'", "missing-terminator", note)


def _annotations(sequence: Op) -> list[set[str]]:
    """For each argument, which of the marks that tell its fate it has."""
    if "arg_attrs" not in sequence.form.attributes:
        return [set() for _ in signature_of(sequence).inputs]
    dictionaries = sequence.form.attribute("arg_attrs", ArrayAttr).elements
    if not all(isinstance(each, DictionaryAttr) for each in dictionaries):
        raise Unknown
    return [each.entries.keys() & {_CONSUMED, _READ_ONLY} for each in dictionaries if isinstance(each, DictionaryAttr)]


def _unmarked_argument(sequence: Op) -> str | None:
    marks = _annotations(sequence)
    return f"argument #{marks.index(set())} marked {{{_CONSUMED}}} or {{{_READ_ONLY}}}" if set() in marks else None


def consumed_by(op: Op) -> range:
    """Only the operands that are certain: C++ may override the trait, so it proves nothing for a project's own op."""
    form = op.form
    if not (form.certain and form.definition and form.definition.bundled) or "preserve_handles" in form.attributes:
        return range(0)
    by_trait = len(form.operands) if form.has_trait("FunctionalStyleTransformOpTrait") else 0
    return range(min(_CONSUMES.get(op.name.removeprefix("transform."), by_trait), len(form.operands)))


def consumed_by_include(op: Op, context: Context) -> list[int]:
    target = _find_sequence(op, context, op.form.attributes.get("target"))
    return [
        index
        for index, marks in enumerate(_annotations(target) if isinstance(target, Op) else ())
        if _CONSUMED in marks
    ]


def _consumed_operands(block: Block) -> Iterator[tuple[Op, int]]:
    return ((op, index) for op in _sound_ops(block) for index in consumed_by(op))


@hooks.context_rule("transform.named_sequence")
def arguments_tell_their_fate(op: Op, context: Context) -> Problem | str | None:
    marks, region = _annotations(op), op.regions[0]
    if {_CONSUMED, _READ_ONLY} in marks:
        return f"marks argument #{marks.index({_CONSUMED, _READ_ONLY})} as both consumed and read-only"
    if not region.blocks and region.closed:
        return (lack := _unmarked_argument(op)) and f"has no body, so it needs its {lack}"
    block = entry_block(region)
    for inner, index in _consumed_operands(block):
        value = context.value(inner, index)
        owner = value.owner
        if isinstance(owner, Argument) and owner.block is block and marks[value.index :][:1] == [{_READ_ONLY}]:
            message = f"'{op.name}' marks argument #{value.index} as read-only, but '{inner.name}' consumes it"
            return Problem("op-rule", message, op, None, [Note(inner, None, "consumed here")])
    return None


def _find_sequence(op: Op, context: Context, reference: Attribute | None) -> Op | Problem:
    if not isinstance(reference, SymbolRefAttr):
        raise Unknown
    found, mark = context.symbol(op, reference.path), symbol_mark(op.form, reference.path)
    if found is None:
        return Problem("undefined-symbol", f"no named sequence '{reference.text}' is defined here", op, mark)
    if found.name != "transform.named_sequence":
        if found.form.has_trait("TransformOpInterface"):
            raise Unknown
        message = f"'{op.name}' expects '{reference.text}' to be a named sequence, but it is a '{found.name}'"
        return Problem("symbol-kind", message, op, mark, [declared_here(found)])
    return found


@hooks.context_rule("transform.include")
def include_matches_sequence(op: Op, context: Context) -> Problem | None:
    form = op.form
    target = _find_sequence(op, context, form.attributes.get("target"))
    if isinstance(target, Problem):
        return target
    signature, name = signature_of(target), f"'{form.attributes['target'].text}'"
    message = mismatch(form.operand_types, signature.inputs, "operand", f"the arguments of {name}")
    message = message or _kinds_mismatch(form.result_types, signature.results, "result", f"the results of {name}")
    if message is None and (lack := _unmarked_argument(target)):
        return blame(target, f"is included, so it needs its {lack}", note=Note(op, None, "included here"))
    return blame(op, message, "call-mismatch", declared_here(target))


@hooks.context_rule("transform.collect_matching")
def collector_matches_matcher(op: Op, context: Context) -> Problem | None:
    form = op.form
    matcher = _find_sequence(op, context, form.attributes.get("matcher"))
    if isinstance(matcher, Problem):
        return matcher
    signature, name = signature_of(matcher), f"'{form.attributes['matcher'].text}'"
    message = _kinds_mismatch(form.result_types, signature.results, "result", f"the results of {name}")
    if list(map(kind_of, signature.inputs)) != [OPS] or _READ_ONLY not in _annotations(matcher)[0]:
        message = f"expects {name} to take one op handle, marked {{{_READ_ONLY}}}"
    return blame(op, message, "call-mismatch", declared_here(matcher))


@hooks.rule("transform.foreach_match")
def each_matcher_has_one_action(form: Form) -> str | None:
    matchers, actions = (form.attribute(name, ArrayAttr).elements for name in ("matchers", "actions"))
    if len(matchers) != len(actions) or not matchers:
        return f"expects an action for each matcher, at least 1, but found {len(actions)} for {len(matchers)}"
    return None


@hooks.context_rule("transform.foreach_match")
def matchers_feed_actions(op: Op, context: Context) -> Problem | None:
    form = op.form
    for references in zip(*(form.attribute(name, ArrayAttr).elements for name in ("matchers", "actions")), strict=True):
        matcher, action = (_find_sequence(op, context, each) for each in references)
        if isinstance(matcher, Problem):
            return matcher
        if isinstance(action, Problem):
            return action
        first, second = (f"'{each.text}'" for each in references)
        for sequence in (matcher, action):
            if lack := _unmarked_argument(sequence):
                return blame(sequence, f"is called, so it needs its {lack}", note=Note(op, None, "called here"))
        matches, acts = signature_of(matcher), signature_of(action)
        message = (
            _kinds_mismatch(form.operand_types, matches.inputs, "operand", f"the arguments of {first}")
            or _kinds_mismatch(matches.results, acts.inputs, f"{first} result", f"the arguments of {second}")
            or _kinds_mismatch(form.result_types[1:], acts.results, "forwarded result", f"the results of {second}")
        )
        if message is None and {_CONSUMED} in _annotations(matcher):
            message = f"expects the matcher {first} to consume none of its arguments"
        if message:
            return blame(op, message, "call-mismatch", declared_here(matcher))
    return None


@hooks.context_rule("PossibleTopLevelTransformOpTrait")
def body_starts_from_root(op: Op, context: Context) -> Problem | str | None:
    if op.regions and op.regions[0].closed and not op.regions[0].blocks:
        return "expects a body whose first block argument is an op handle"
    if not op.regions:
        return "expects at least 1 region"
    arguments, operands = entry_block(op.regions[0]).argument_types, op.form.operand_types
    if not arguments or kind_of(arguments[0]) != OPS:
        found = arguments[0] if arguments else "none"
        return blame(op, f"expects an op handle as its first block argument, but found {found}", "block-arguments")
    if operands and differ(operands[0], arguments[0]):
        return blame(op, mismatch(arguments[:1], operands[:1], "block argument", "its root"), "block-arguments")
    if plain := next((each for each in arguments if kind_of(each) == PLAIN), None):
        return blame(op, f"expects handles or parameters as block arguments, but found {plain}", "block-arguments")
    outer = next((each for each in op.ancestors() if each.form.has_trait("PossibleTopLevelTransformOpTrait")), None)
    if outer and len(operands) != len(arguments):
        wanted = counted(len(arguments), "operand")
        return f"stands in '{outer.name}', so it expects {wanted} for its block arguments, but found {len(operands)}"
    return None


@hooks.context_rule("transform.sequence", "transform.alternatives", "transform.tune.alternatives", "transform.foreach")
def yields_match_results(op: Op, context: Context) -> Problem | None:
    for region in op.regions:
        last = terminator(entry_block(region))
        yielded = last.form.operand_types if last else ()
        message = mismatch(op.form.result_types, yielded, "result", "what its body yields")
        if problem := blame(op, message, "yield-mismatch", Note(last, None, "it yields here") if last else None):
            return problem
    return None


@hooks.context_rule("transform.sequence")
def handles_are_consumed_once(op: Op, context: Context) -> Problem | None:
    block, consumers = entry_block(op.regions[0]), dict[object, Op]()
    for inner, index in _consumed_operands(block):
        value = context.value(inner, index)
        if value.owner.block is block and (first := consumers.setdefault(value, inner)) is not inner:
            notes = [Note(first, None, "consumed here"), Note(inner, None, "consumed again here")]
            message = f"the handle '{value.name}' is consumed twice"
            return Problem("op-rule", message, value.defining_op or op, None, notes)
    return None


@hooks.context_rule("transform.foreach", "transform.sequence")
def block_arguments_match_operands(op: Op, context: Context) -> Problem | None:
    if op.name == "transform.sequence" and not op.form.operands:
        return None  # The interpreter binds them.
    arguments = entry_block(op.regions[0]).argument_types
    return blame(op, mismatch(arguments, op.form.operand_types, "block argument", "its operands"), "block-arguments")


@hooks.context_rule("transform.tune.alternatives")
def selected_region_exists(op: Op, context: Context) -> str | None:
    selected, count = op.form.integer("selected_region_attr"), len(op.regions)
    return None if 0 <= selected < count else f"selects region {selected}, but has {counted(count, 'region')}"


@hooks.context_rule("transform.match.structured")
def matcher_body_takes_one_op(op: Op, context: Context) -> Problem | None:
    arguments = known(entry_block(op.regions[0]).argument_types)
    fits = list(map(kind_of, arguments)) == [OPS]
    return blame(op, None if fits else "expects one block argument, an op handle", "block-arguments")


@hooks.context_rule("StructuredOpPredicateOpTrait")
def predicate_tests_matched_op(op: Op, context: Context) -> str | None:
    parent = context.parent(op)
    if parent.name != "transform.match.structured":
        return f"must stand directly in 'transform.match.structured', not in '{parent.name}'"
    arguments = entry_block(parent.regions[0]).arguments
    if arguments and op.form.operands and context.value(op, 0).owner is not arguments[0]:
        return f"expects the block argument '{arguments[0].name}' as its operand"
    return None


@hooks.context_rule("transform.with_pdl_patterns")
def patterns_have_one_transform(op: Op, context: Context) -> str | None:
    others = [each for each in _sound_ops(entry_block(op.regions[0])) if each.name != "pdl.pattern"]
    if len(others) > 1 or (others and not others[0].form.has_trait("PossibleTopLevelTransformOpTrait")):
        return f"may hold only patterns and one top-level transform op, but also holds '{others[-1].name}'"
    return None
