"""The rules of emitc's functions, globals and fields."""

from __future__ import annotations

from mlird.dialects.emitc.expressions import check_no_array_result, is_opaque
from mlird.dialects.emitc.syntax import initializer_type
from mlird.dialects.emitc.types import inside, is_supported
from mlird.dialects.func import declaration_is_not_public, return_matches_function
from mlird.dialects.hooks import Hooks
from mlird.dialects.shared.functions import call_rule, find_callee
from mlird.dialects.shared.matching import blame
from mlird.dialects.shared.origins import find_referent
from mlird.dialects.shared.types import is_a
from mlird.ir.attributes import ElementsAttr, FloatAttr, IntegerAttr, SymbolRefAttr, TypeAttr, type_of
from mlird.ir.equality import differ
from mlird.ir.form import Form
from mlird.ir.tree import Op
from mlird.ir.types import FunctionType
from mlird.sema.context import Context, declared_here
from mlird.sema.problems import Problem
from mlird.sema.traits import shown

hooks = Hooks()

hooks.context_rule("emitc.func")(declaration_is_not_public)
hooks.context_rule("emitc.call")(call_rule("emitc.func"))
hooks.context_rule("emitc.return")(return_matches_function)


@hooks.rule("emitc.func")
def signature_exists_in_c(form: Form) -> str | None:
    signature = form.type_attribute("function_type", FunctionType)
    if len(signature.results) > 1:
        return f"expects at most 1 result, but found {len(signature.results)}"
    if lvalue := next((each for each in signature.inputs if is_a(each, "emitc.lvalue")), None):
        return f"expects parameters that are values, but found {lvalue}"
    return check_no_array_result(signature.results)


@hooks.context_rule("emitc.declare_func")
def declared_function_exists(op: Op, context: Context) -> Problem | None:
    found = find_callee(op, context, "emitc.func", "sym_name")
    return found if isinstance(found, Problem) else None


@hooks.rule("emitc.global", "emitc.field")
def type_exists_in_c(form: Form) -> str | None:
    declared = form.attribute("type", TypeAttr).value
    return None if is_supported(declared) else f"expects a type that C has, but found {declared}"


@hooks.rule("emitc.global")
def global_can_be_defined(form: Form) -> str | None:
    declared, value = form.attribute("type", TypeAttr).value, form.attributes.get("initial_value")
    if "static_specifier" in form.attributes and "extern_specifier" in form.attributes:
        return "expects 'static' or 'extern', but found both"
    if value is None or is_opaque(value):
        return None
    expected, kinds = (
        initializer_type(declared),
        ElementsAttr if is_a(declared, "emitc.array") else IntegerAttr | FloatAttr,
    )
    if isinstance(value, kinds) and not differ(type_of(value), expected):
        return None
    return f"expects an initial value of type {expected}, or an #emitc.opaque, but found {shown(value)}"


@hooks.context_rule("emitc.get_global")
def result_matches_global(op: Op, context: Context) -> Problem | None:
    name = op.form.attribute("name", SymbolRefAttr)
    found = find_referent(op, context, name, "emitc.global")
    if isinstance(found, Problem):
        return found
    declared, result = found.form.attribute("type", TypeAttr).value, op.form.type("result")
    if is_a(declared, "emitc.array"):
        fits, expected = not differ(declared, result), declared.text
    else:
        fits, expected = (
            is_a(result, "emitc.lvalue") and not differ(declared, inside(result)),
            f"!emitc.lvalue<{declared}>",
        )
    message = f"expects a result of {expected} for '{name.text}', but found {result}"
    return None if fits else blame(op, message, note=declared_here(found))


@hooks.context_rule("emitc.field")
def field_stands_in_class(op: Op, context: Context) -> str | None:
    parent = context.parent(op)
    return None if parent.name == "emitc.class" else f"must stand directly in 'emitc.class', not in '{parent.name}'"


@hooks.context_rule("emitc.get_field")
def result_matches_field(op: Op, context: Context) -> Problem | None:
    found = find_referent(op, context, op.form.attributes.get("field_name"), "emitc.field")
    if isinstance(found, Problem):
        return found
    declared, result = found.form.attribute("type", TypeAttr).value, op.form.type("result")
    message = f"expects a result of the field's type {declared}, but found {result}"
    return blame(op, message, note=declared_here(found)) if differ(declared, result) else None
