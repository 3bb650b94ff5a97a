"""Rules for the ops that move data to and from a device, and for the recipes that make private copies."""

from __future__ import annotations

from mlird.dialects.hooks import Hooks
from mlird.dialects.shared.atomics import add_atomic_rules
from mlird.dialects.shared.matching import mismatch
from mlird.dialects.shared.origins import alternatives, check_symbol
from mlird.ir.attributes import IntegerAttr
from mlird.ir.equality import differ
from mlird.ir.form import Form, Unknown
from mlird.ir.tree import Op
from mlird.ir.types import DialectType, MemRefType, Type
from mlird.sema.context import Context, entry_block
from mlird.sema.problems import Problem

hooks = Hooks()

_ALWAYS = "always alwaysin alwaysout capture"
# For each op, the clauses that it may stand for, and the modifiers that it takes.
_INTENTS = {
    "acc.attach": ("attach", ""),
    "acc.cache": ("cache cache_readonly", "readonly"),
    "acc.copyin": ("copyin copyin_readonly copy reduction", f"readonly {_ALWAYS}"),
    "acc.copyout": ("copyout copyout_zero copy reduction", f"zero {_ALWAYS}"),
    "acc.create": ("create create_zero copyout copyout_zero", f"zero {_ALWAYS}"),
    "acc.declare_device_resident": ("declare_device_resident", ""),
    "acc.declare_link": ("declare_link", ""),
    "acc.delete": (
        "delete create create_zero copyin copyin_readonly present no_create declare_device_resident declare_link",
        f"zero readonly {_ALWAYS}",
    ),
    "acc.detach": ("detach attach", ""),
    "acc.deviceptr": ("deviceptr", ""),
    "acc.firstprivate": ("firstprivate", ""),
    "acc.firstprivate_map": ("firstprivate", ""),
    "acc.nocreate": ("no_create", ""),
    "acc.present": ("present", ""),
    "acc.private": ("private", ""),
    "acc.reduction": ("reduction", ""),
    "acc.update_device": ("update_device", ""),
    "acc.update_host": ("update_host update_self", ""),
    "acc.use_device": ("use_device", ""),
}
_WITH_RECIPE = ("acc.private", "acc.firstprivate", "acc.reduction")
_WITH_HOST_VARIABLE = [name for name in _INTENTS if name not in ("acc.delete", "acc.detach")]
# For each region of a recipe, how many arguments it needs at least, and how many of those have the recipe's type.
_RECIPE_ARGUMENTS = {"init": (1, 1), "copy": (2, 1), "combiner": (2, 2), "destroy": (1, 1)}

add_atomic_rules(hooks, "acc")


def _pointer(form: Form) -> Type:
    """The variable's type, if it is surely only a pointer. Other types may know how to map and copy themselves."""
    found = form.type("var")
    if not isinstance(found, MemRefType) and not (isinstance(found, DialectType) and found.name == "llvm.ptr"):
        raise Unknown
    return found


@hooks.rule("acc.bounds")
def bounds_have_an_end(form: Form) -> str | None:
    return None if form.count("extent") or form.count("upperbound") else "expects an 'extent' or an 'upperbound'"


@hooks.rule(*_INTENTS)
def clause_fits_op(form: Form) -> str | None:
    found, allowed = form.keyword("dataClause"), [f"acc_{each}" for each in _INTENTS[form.name][0].split()]
    implicit = form.attributes.get("implicit")
    if found in allowed or (form.name == "acc.copyin" and isinstance(implicit, IntegerAttr) and implicit.value):
        return None
    return f"expects the data clause {alternatives(allowed)}, but found '{found}'"


@hooks.rule(*_INTENTS)
def modifiers_fit_op(form: Form) -> str | None:
    allowed = ["none", *_INTENTS[form.name][1].split()]
    wrong = [each for each in form.keyword("modifiers").split("|") if each not in allowed]
    return f"expects the modifier {alternatives(allowed)}, but found '{wrong[0]}'" if wrong else None


@hooks.rule(*_WITH_HOST_VARIABLE)
def variable_type_is_pointee(form: Form) -> str | None:
    pointer = _pointer(form)
    if form.type_attribute("varType", Type) is not pointer:
        return None
    return f"expects 'varType' to be what the variable points to, but found its own type {pointer}"


@hooks.rule(*(name for name in _WITH_HOST_VARIABLE if name not in (*_WITH_RECIPE, "acc.firstprivate_map")))
def host_and_device_types_agree(form: Form) -> str | None:
    host, device = form.type("var"), form.type("accVar")
    return f"expects the type {host} on the device as on the host, but found {device}" if differ(host, device) else None


@hooks.context_rule(*_WITH_RECIPE)
def recipe_is_defined(op: Op, context: Context) -> str | Problem | None:
    kind = f"{op.name}.recipe"
    _pointer(op.form)
    if "recipe" not in op.form.attributes:
        return f"expects a 'recipe' clause that names an '{kind}'"
    return check_symbol(op, context, op.form.attributes["recipe"], kind)


@hooks.context_rule(*(f"{name}.recipe" for name in _WITH_RECIPE))
def recipe_regions_take_its_type(op: Op, context: Context) -> str | None:
    assert op.form.definition is not None
    own = op.form.type_attribute("type", Type)
    for declared, region in zip(op.form.definition.regions, op.regions, strict=False):
        name = declared.name.removesuffix("Region")
        if not region.blocks and region.closed:
            if name == "destroy":
                continue
            return f"expects its '{name}' region to have a block, but it is empty"
        least, typed = _RECIPE_ARGUMENTS[name]
        expected = [own if index < typed else None for index in range(least)]
        found = entry_block(region).argument_types[:least]
        if message := mismatch(found, expected, f"'{name}' argument", "the recipe's type"):
            return message
        endings = [block.ops[-1].form for block in region.blocks if block.ops] if name == "combiner" else []
        for values in (last.operand_types for last in endings if last.name == "acc.yield" and last.certain):
            if message := mismatch(values, [own], "combined value", "the recipe's type"):
                return message
    return None
