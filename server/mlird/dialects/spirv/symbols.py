"""Rules about the spirv dialect's modules, global variables and constants."""

from __future__ import annotations

from collections.abc import Sequence

from mlird.dialects.hooks import Hooks
from mlird.dialects.shared.matching import blame, mismatch
from mlird.dialects.shared.origins import check_symbol, find_referent
from mlird.dialects.shared.types import is_a
from mlird.dialects.spirv.types import inner, is_composite, length, member, part
from mlird.ir.attributes import ArrayAttr, Attribute, ElementsAttr, FloatAttr, IntegerAttr, UnknownAttr, type_of
from mlird.ir.equality import differ
from mlird.ir.form import Form, Kind, Unknown
from mlird.ir.tree import Op
from mlird.ir.types import IntegerType, ShapedType, Type
from mlird.sema.context import Context, declared_here
from mlird.sema.names import value_named
from mlird.sema.problems import Problem
from mlird.text.plurals import counted

hooks = Hooks()

_SPEC_CONSTANTS = ("spirv.SpecConstant", "spirv.SpecConstantComposite")


def _declared_type(symbol: Op) -> Type | None:
    if symbol.name == "spirv.SpecConstant":
        return type_of(symbol.form.attributes.get("default_value"))
    return symbol.form.type_attribute("type", Type)


@hooks.context_rule("spirv.module")
def module_holds_own_ops(op: Op, context: Context) -> Problem | None:
    for each in (each for block in op.regions[0].blocks for each in block.ops):
        form = each.form
        if form.kind is Kind.OP and not form.broken and "." in form.name and not form.name.startswith("spirv."):
            return blame(each, "can't stand in a 'spirv.module', which holds only spirv ops", "invalid-parent")
    return None


@hooks.context_rule("spirv.EntryPoint")
def entry_point_names_symbols(op: Op, context: Context) -> Problem | None:
    if context.parent(op).name != "spirv.module":
        return None
    variables = op.form.attribute("interface", ArrayAttr).elements
    problems = (check_symbol(op, context, each, "spirv.GlobalVariable") for each in variables)
    return check_symbol(op, context, op.form.attributes["fn"], "spirv.func") or next(filter(None, problems), None)


@hooks.rule("spirv.GlobalVariable")
def global_has_global_storage(form: Form) -> str | None:
    found = form.type_attribute("type", Type)
    if not is_a(found, "spirv.ptr"):
        return f"expects a !spirv.ptr, but found {found}"
    storage = part(found, "storage")
    return f"expects a global storage class, but found '{storage}'" if storage in ("Generic", "Function") else None


@hooks.context_rule("spirv.GlobalVariable")
def initializer_is_defined(op: Op, context: Context) -> Problem | None:
    return check_symbol(op, context, op.form.attributes.get("initializer"), *_SPEC_CONSTANTS)


def _check_reference(op: Op, context: Context, attribute: str, kinds: Sequence[str]) -> Problem | None:
    symbol = find_referent(op, context, op.form.attributes[attribute], *kinds)
    if isinstance(symbol, Problem):
        return symbol
    wanted, found = _declared_type(symbol), op.form.result_types[0]
    message = f"expects the type of '{op.form.attributes[attribute].text}', {wanted}, but found {found}"
    return blame(op, message, note=declared_here(symbol)) if differ(wanted, found) else None


@hooks.context_rule("spirv.mlir.addressof")
def address_matches_global(op: Op, context: Context) -> Problem | None:
    return _check_reference(op, context, "variable", ["spirv.GlobalVariable"])


@hooks.context_rule("spirv.mlir.referenceof")
def reference_matches_constant(op: Op, context: Context) -> Problem | None:
    return _check_reference(op, context, "spec_const", _SPEC_CONSTANTS)


@hooks.rule("spirv.SpecConstant")
def default_is_a_scalar(form: Form) -> str | None:
    value, identity = form.attributes["default_value"], form.attributes.get("spec_id")
    if isinstance(identity, IntegerAttr) and identity.value < 0:
        return f"expects a spec_id of 0 or more, but found {identity.value}"
    if not isinstance(value, IntegerAttr | FloatAttr | UnknownAttr):
        return f"expects a number, true or false as its default, but found {value.text}"
    found = type_of(value)
    if isinstance(found, IntegerType) and found.width not in (1, 8, 16, 32, 64):
        return f"expects an integer of 1, 8, 16, 32 or 64 bits, but found {found}"
    return None


@hooks.context_rule("spirv.SpecConstantComposite", "spirv.EXT.SpecConstantCompositeReplicate")
def constituents_match_type(op: Op, context: Context) -> str | Problem | None:
    form, whole = op.form, op.form.type_attribute("type", Type)
    if not is_composite(whole):
        return f"expects a composite type, but found {whole}"
    if op.name == "spirv.SpecConstantComposite":
        references, count = form.attribute("constituents", ArrayAttr).elements, length(whole)
    else:
        references, count = [form.attributes["constituent"]], 1 if length(whole) != 0 else None
    if count is None:
        return None
    if count != len(references):
        return f"expects {counted(count, 'constituent')} for {whole}, but found {len(references)}"
    found = []
    for reference in references:
        symbol = find_referent(op, context, reference, *_SPEC_CONSTANTS)
        if isinstance(symbol, Problem):
            return symbol
        found.append(_declared_type(symbol))
    return mismatch(found, [member(whole, index) for index in range(count)], "constituent", str(whole))


@hooks.rule("spirv.SpecConstantOperation")
def wrapped_op_is_usable(form: Form) -> str | None:
    if form.implied is None or form.implied.usable:
        return None
    return f"expects an op that may compute a specialization constant, but found '{form.implied.name}'"


@hooks.context_rule("spirv.SpecConstantOperation")
def wrapped_operands_are_defined(op: Op, context: Context) -> Problem | None:
    """They are not operands of the op itself, so nothing else looks at them."""
    wrapped, numbers = op.form.implied, op.form.numbers or {}
    if wrapped is None or context.tree.banner:
        return None
    context.asked.update(op.names[slot] for slot in wrapped.uses)
    for slot, wanted in zip(wrapped.uses, wrapped.signature.inputs, strict=True):
        name = op.names[slot]
        value = value_named(op, name, numbers.get(slot, 0))
        if value is None:
            return Problem("undefined-value", f"no value '{name}' is defined here", op, slot)
        if value.holder.form.certain and differ(wanted, value.type):
            return Problem(
                "type-mismatch", f"expected '{name}' to have type {wanted}, but it has {value.type}", op, slot
            )
    return None


def _check_constant(value: Attribute, wanted: Type) -> str | None:
    found = type_of(value)
    if isinstance(value, ArrayAttr):
        if not is_a(wanted, "spirv.array"):
            return f"expects a !spirv.array as the type of a list, but found {wanted}"
        return next(
            filter(None, (_check_constant(each, inner(wanted, "elementType")) for each in value.elements)), None
        )
    if isinstance(value, ElementsAttr) and value.kind == "dense_resource":
        return "expects the elements themselves, but found a resource"
    if isinstance(value, ElementsAttr) and isinstance(found, ShapedType) and is_a(wanted, "spirv.array"):
        count, element = 1, wanted
        while is_a(element, "spirv.array"):
            count, element = count * part(element, "length"), inner(element, "elementType")
        if differ(element, found.element) or count != found.element_count:
            return f"expects {counted(count, 'element')} of type {element} for {wanted}, but found {found}"
        return None
    if isinstance(value, IntegerAttr | FloatAttr | ElementsAttr):
        return f"expects a value of type {wanted}, but found {found}" if differ(wanted, found) else None
    if isinstance(value, UnknownAttr):
        raise Unknown
    return f"expects a number, an elements literal or a list, but found {value.text}"


@hooks.rule("spirv.Constant")
def constant_fits_type(form: Form) -> str | None:
    return _check_constant(form.attributes["value"], form.type("constant"))


@hooks.rule("spirv.EXT.ConstantCompositeReplicate")
def replicated_value_is_a_member(form: Form) -> str | None:
    value, whole = form.attribute("value", Attribute), form.type("replicated_constant")
    if not isinstance(value, IntegerAttr | FloatAttr | ElementsAttr):
        return None
    nested = whole
    while is_composite(nested):
        if length(nested) == 0:
            raise Unknown
        nested = member(nested, 0)
        if not differ(nested, value.type):
            return None
    return f"expects a value of a type that {whole} is made of, but found {value.type}"
