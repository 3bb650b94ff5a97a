"""Rules for the llvm dialect's functions, globals and calls."""

from __future__ import annotations

from collections.abc import Sequence

from mlird.dialects.hooks import Hooks
from mlird.dialects.llvm import types as llvm
from mlird.dialects.llvm.syntax import string_size
from mlird.dialects.shared.annotations import part_attributes
from mlird.dialects.shared.functions import check_call, check_return
from mlird.dialects.shared.matching import blame, mismatch
from mlird.dialects.shared.origins import alternatives, check_symbol, find_referent
from mlird.dialects.shared.types import is_a
from mlird.ir.attributes import (
    ArrayAttr,
    DialectAttr,
    FloatAttr,
    IntegerAttr,
    StringAttr,
    SymbolRefAttr,
    TypeAttr,
    UnknownAttr,
)
from mlird.ir.equality import differ
from mlird.ir.form import Form, Unknown, known
from mlird.ir.tree import Op, real_ops
from mlird.ir.types import I8, IntegerType, Type
from mlird.sema.context import Context, declared_here, entry_block, sound, terminator
from mlird.sema.problems import Problem
from mlird.text.plurals import counted

hooks = Hooks()

_ALIAS_LINKAGES = (
    "private", "internal", "linkonce", "weak", "linkonce_odr", "weak_odr", "external", "available_externally",
)  # fmt: skip
_POINTER_ATTRIBUTES = frozenset({
    "llvm.noalias", "llvm.readonly", "llvm.readnone", "llvm.writeonly", "llvm.nest", "llvm.nocapture", "llvm.nofree",
    "llvm.nonnull", "llvm.sret", "llvm.byval", "llvm.byref", "llvm.inalloca", "llvm.preallocated", "llvm.align",
    "llvm.dereferenceable", "llvm.dereferenceable_or_null",
})  # fmt: skip
_INTEGER_ATTRIBUTES = frozenset({"llvm.signext", "llvm.zeroext"})
_CATCHABLE = ("llvm.mlir.zero", "llvm.mlir.addressof", "llvm.bitcast")
_EFFECTS = ("llvm.load", "llvm.store", "llvm.call", "llvm.alloca", "llvm.atomicrmw", "llvm.cmpxchg", "llvm.fence")


def _signature(form: Form, attribute: str = "function_type") -> tuple[Sequence[Type], Sequence[Type], bool]:
    return llvm.function_parts(form.type_attribute(attribute, Type))


def _linkage(form: Form) -> str:
    return form.keyword("linkage") if "linkage" in form.attributes else "external"


def _find(op: Op, context: Context, attribute: str, *kinds: str) -> Op | Problem:
    noun = "function" if kinds[0] == "llvm.func" else "symbol"
    return find_referent(op, context, op.form.attributes.get(attribute), *kinds, noun=noun)


@hooks.rule("llvm.func")
def signature_is_llvm(form: Form) -> str | None:
    inputs, results, _ = _signature(form)
    # Only MLIR's parser of the custom form asks this.
    for each in () if form.generic else (*inputs, *results):
        if part := llvm.incompatible_part(each):
            return f"expects LLVM-compatible types in its signature, but found {part}"
    return "can't have a parameter of type !llvm.void" if llvm.VOID in inputs else None


@hooks.rule("llvm.func")
def function_linkage_fits(form: Form) -> str | None:
    return "can't have 'common' linkage" if _linkage(form) == "common" else None


@hooks.rule("llvm.func")
def parameter_attributes_fit(form: Form) -> str | None:
    inputs, results, _ = _signature(form)
    for name, typed in (("arg_attrs", inputs), ("res_attrs", results)):
        for entries, each in zip(part_attributes(form, name), typed, strict=False):
            for key in () if llvm.is_foreign(each) else entries:
                if key in _POINTER_ATTRIBUTES and not is_a(each, "llvm.ptr"):
                    return f"expects '{key}' on a pointer, but found it on {each}"
                if key in _INTEGER_ATTRIBUTES and not isinstance(each, IntegerType):
                    return f"expects '{key}' on an integer, but found it on {each}"
    return None


@hooks.context_rule("llvm.func")
def body_matches_declaration(op: Op, context: Context) -> str | Problem | None:
    form, body = op.form, op.regions[0]
    if body.blocks:
        if "no_inline" in form.attributes and "always_inline" in form.attributes:
            return "can't be both 'no_inline' and 'always_inline'"
        if "optimize_none" in form.attributes and "no_inline" not in form.attributes:
            return "needs 'no_inline' along with 'optimize_none'"
        message = mismatch(entry_block(body).argument_types, _signature(form)[0], "block argument", "its signature")
        return blame(op, message, "block-arguments")
    if body.closed and _linkage(form) not in ("external", "extern_weak"):
        return f"has no body, so its linkage must be 'external' or 'extern_weak', not '{_linkage(form)}'"
    return None


@hooks.context_rule("llvm.func", "llvm.mlir.global")
def comdat_is_selector(op: Op, context: Context) -> Problem | None:
    found = _find(op, context, "comdat", "llvm.comdat_selector") if "comdat" in op.form.attributes else None
    return found if isinstance(found, Problem) else None


@hooks.context_rule("llvm.return")
def return_matches_function(op: Op, context: Context) -> Problem | None:
    function = context.parent(op)
    return check_return(op, function, _signature(function.form)[1]) if function.name == "llvm.func" else None


@hooks.rule("llvm.call", "llvm.invoke")
def variadic_type_matches_call(form: Form) -> str | None:
    inputs, results, variadic = _signature(form, "var_callee_type")
    if not variadic:
        return "expects the type in 'vararg' to end with '...'"
    passed = form.types("callee_operands")["callee" not in form.attributes :]
    message = mismatch(passed[: len(inputs)], inputs, "argument", "the type in 'vararg'")
    return message or mismatch(form.result_types, results, "result", "the type in 'vararg'")


@hooks.rule("llvm.call")
def indirect_callee_is_pointer(form: Form) -> str | None:
    if "callee" in form.attributes:
        return None
    if not form.count("callee_operands"):
        return "needs a callee: a symbol, or a pointer as its first operand"
    callee = form.type("callee_operands")
    return None if is_a(callee, "llvm.ptr") else f"expects a pointer as its callee, but found {callee}"


@hooks.rule("llvm.call_intrinsic")
def intrinsic_is_llvm(form: Form) -> str | None:
    name = form.attribute("intrin", StringAttr).value
    return None if name.startswith("llvm.") else f"expects a name that starts with 'llvm.', but found {name!r}"


@hooks.context_rule("llvm.call")
def call_matches_callee(op: Op, context: Context) -> str | Problem | None:
    callee = _find(op, context, "callee", "llvm.func", "llvm.mlir.ifunc", "llvm.mlir.alias")
    if isinstance(callee, Problem):
        return callee
    if callee.name == "llvm.mlir.alias":
        return None  # Versions after 22 allow it.
    attribute = "function_type" if callee.name == "llvm.func" else "i_func_type"
    inputs, results, variadic = _signature(callee.form, attribute)
    passed = op.form.types("callee_operands")
    if variadic and "var_callee_type" not in op.form.attributes:
        return f"calls a variadic function, so it needs 'vararg({callee.form.type_attribute(attribute, Type)})'"
    return check_call(op, callee, passed[: len(inputs)] if variadic else passed, inputs, results)


@hooks.context_rule("llvm.mlir.addressof")
def address_matches_symbol(op: Op, context: Context) -> str | Problem | None:
    found = _find(op, context, "global_name", "llvm.mlir.global", "llvm.func", "llvm.mlir.alias", "llvm.mlir.ifunc")
    if isinstance(found, Problem):
        return found
    if found.name != "llvm.mlir.global":
        return None
    space = found.form.integer("addr_space") if "addr_space" in found.form.attributes else 0
    if llvm.address_space(op.form.type("res")) == space:
        return None
    message = f"expects {llvm.pointer(space)}, for the global's address space, but found {op.form.type('res')}"
    return blame(op, message, note=declared_here(found))


@hooks.context_rule("llvm.dso_local_equivalent")
def equivalent_is_function(op: Op, context: Context) -> str | Problem | None:
    found = _find(op, context, "function_name", "llvm.func", "llvm.mlir.alias")
    if isinstance(found, Problem):
        return found
    return "can't refer to a function with 'extern_weak' linkage" if _linkage(found.form) == "extern_weak" else None


@hooks.context_rule("llvm.blockaddress")
def block_is_in_function(op: Op, context: Context) -> Problem | None:
    parameters = op.form.attribute("block_addr", DialectAttr).parameters or {}
    return check_symbol(op, context, parameters.get("function"), "llvm.func")


@hooks.context_rule("llvm.mlir.ifunc")
def resolver_returns_pointer(op: Op, context: Context) -> str | Problem | None:
    found = _find(op, context, "resolver", "llvm.func", "llvm.mlir.alias")
    if isinstance(found, Problem):
        return found
    results = _signature(found.form)[1]
    return None if results and is_a(results[0], "llvm.ptr") else "expects its resolver to return a pointer"


@hooks.rule("llvm.mlir.global")
def global_type_fits(form: Form) -> str | None:
    held, value = form.type_attribute("global_type", Type), form.attributes.get("value")
    if isinstance(value, StringAttr) and differ(held, expected := llvm.array(string_size(value), I8)):
        return f"expects the type {expected} for this string, but found {held}"
    if _linkage(form) == "appending" and not is_a(held, "llvm.array"):
        return f"expects an array for 'appending' linkage, but found {held}"
    if _linkage(form) == "common" and isinstance(value, IntegerAttr | FloatAttr) and value.value:
        return f"expects the value 0 for 'common' linkage, but found {value.value}"
    if "alignment" in form.attributes and form.integer("alignment").bit_count() != 1:
        return f"expects a power of two as its alignment, but found {form.integer('alignment')}"
    return None


@hooks.rule("llvm.mlir.alias", "llvm.mlir.ifunc")
def alias_linkage_fits(form: Form) -> str | None:
    return None if _linkage(form) in _ALIAS_LINKAGES else f"can't have '{_linkage(form)}' linkage"


@hooks.rule("llvm.mlir.global", "llvm.mlir.alias")
def type_can_be_stored(form: Form) -> str | None:
    held = form.type_attribute("global_type" if form.name == "llvm.mlir.global" else "alias_type", Type)
    if llvm.is_incompatible(held) or is_a(held, "llvm.void", "llvm.token", "llvm.metadata", "llvm.label"):
        return f"expects a type that LLVM can keep in memory, but found {held}"
    return None


@hooks.context_rule("llvm.mlir.global", "llvm.mlir.alias")
def initializer_returns_value(op: Op, context: Context) -> str | Problem | None:
    block = entry_block(op.regions[0])
    last = terminator(block)
    if last is None:
        message = f"the initializer of '{op.name}' must end with 'llvm.return'"
        return Problem("missing-terminator", message, block.ops[-1] if block.ops else op)
    if not last.form.operands:
        return "expects its initializer to return a value"
    found = last.form.types("arg")[0] if last.name == "llvm.return" else None
    if op.name == "llvm.mlir.alias":
        fits = found is None or is_a(found, "llvm.ptr")
        return None if fits else f"expects its initializer to return a pointer, but found {found}"
    expected = op.form.attribute("global_type", TypeAttr).value
    if differ(found, expected):
        return f"expects its initializer to return {expected}, but found {found}"
    return "can't have both a value and an initializer" if "value" in op.form.attributes else None


@hooks.context_rule("llvm.mlir.global", "llvm.mlir.alias")
def initializer_has_no_effects(op: Op, context: Context) -> Problem | None:
    inner = next((each for each in entry_block(op.regions[0]).ops if each.name in _EFFECTS), None)
    return blame(inner, f"has side effects, so it can't stand in the initializer of '{op.name}'") if inner else None


@hooks.context_rule("llvm.linker_options", "llvm.module_flags")
def stands_outside_functions(op: Op, context: Context) -> str | None:
    parent = context.parent(op)
    return f"must stand in a module, not in '{parent.name}'" if parent.form.has_trait("FunctionOpInterface") else None


@hooks.rule("llvm.module_flags")
def flags_are_module_flags(form: Form) -> str | None:
    for each in form.attribute("flags", ArrayAttr).elements:
        if not isinstance(each, DialectAttr | UnknownAttr):
            return f"expects a list of #llvm.mlir.module_flag, but found {each.short_text}"
    return None


@hooks.context_rule("llvm.mlir.global_ctors", "llvm.mlir.global_dtors")
def structors_are_listed_alike(op: Op, context: Context) -> str | Problem | None:
    form = op.form
    functions = form.attribute(op.name.rpartition("_")[2], ArrayAttr).elements
    for name in ("priorities", "data"):
        if (count := len(form.attribute(name, ArrayAttr).elements)) != len(functions):
            return f"expects {counted(len(functions), 'entry', 'entries')} in '{name}', but found {count}"
    for each in form.attribute("data", ArrayAttr).elements:
        if not isinstance(each, SymbolRefAttr | DialectAttr | UnknownAttr):
            return f"expects a symbol or #llvm.zero in 'data', but found {each.short_text}"
    for each in functions:
        found = find_referent(op, context, each, "llvm.func", noun="function")
        if isinstance(found, Problem):
            return found
        if not any(region.blocks for region in found.regions):
            return f"expects {each.text} to have a body"
    return None


@hooks.context_rule("llvm.comdat")
def comdat_holds_selectors(op: Op, context: Context) -> Problem | None:
    for inner in real_ops(entry_block(op.regions[0]).ops):
        if sound(inner).name != "llvm.comdat_selector":
            return blame(inner, "can't stand in 'llvm.comdat', which holds only 'llvm.comdat_selector'")
    return None


@hooks.context_rule("llvm.landingpad")
def landingpad_has_purpose(op: Op, context: Context) -> str | None:
    if not op.form.operands and "cleanup" not in op.form.attributes:
        return "needs 'cleanup' or at least one clause"
    function = context.parent(op)
    if function.name != "llvm.func":
        raise Unknown
    return None if "personality" in function.form.attributes else "needs its function to have a 'personality'"


@hooks.context_rule("llvm.landingpad")
def caught_values_are_constants(op: Op, context: Context) -> str | None:
    for index, found in enumerate(known(op.form.operand_types)):
        value = context.value(op, index)
        source = value.defining_op
        if is_a(found, "llvm.array") or (source and sound(source).name in _CATCHABLE):
            continue
        return f"expects to catch a result of {alternatives(_CATCHABLE)}, but '{value.name}' is not one"
    return None
