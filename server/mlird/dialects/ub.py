"""The ub dialect."""

from __future__ import annotations

from mlird.dialects.hooks import Hooks
from mlird.ir.attributes import DialectAttr, UnknownAttr
from mlird.ir.form import Form
from mlird.sema.traits import shown

hooks = Hooks()
hooks.implied_attributes("ub.poison")(lambda form: {"value": DialectAttr("ub.poison")})


@hooks.rule("ub.poison")
def value_describes_poison(form: Form) -> str | None:
    value = form.attributes.get("value")
    if value is None or isinstance(value, DialectAttr | UnknownAttr):
        return None
    return f"expects 'value' to be a poison attribute such as #ub.poison, but found {shown(value)}"
