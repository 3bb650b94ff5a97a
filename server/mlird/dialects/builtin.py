"""The builtin dialect."""

from __future__ import annotations

from mlird.dialects.hooks import Hooks
from mlird.dialects.shared.annotations import op_is_annotated_well
from mlird.ir.form import Form
from mlird.syntax.op_parser import OpParser

hooks = Hooks()

hooks.rule("builtin.module")(op_is_annotated_well)


@hooks.syntax("builtin.module")
def module(p: OpParser) -> None:
    """`@name attributes {...} { body }`"""
    if p.at("@"):
        p.symbol_name()
    p.attr_dict_with_keyword()
    p.region(p.definition.regions[0].name)


@hooks.rule("builtin.module")
def attributes_have_a_dialect(form: Form) -> str | None:
    stray = next((key for key in form.attributes if "." not in key and key not in ("sym_name", "sym_visibility")), None)
    return stray and f"expects its attributes to start with a dialect's name, but found '{stray}'"


@hooks.rule("builtin.unrealized_conversion_cast")
def cast_has_a_result(form: Form) -> str | None:
    return None if form.result_types else "expects at least one result, but found none"
