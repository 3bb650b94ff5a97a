"""The x86vector dialect."""

from __future__ import annotations

from mlird.dialects.hooks import Hooks
from mlird.ir.attributes import type_of
from mlird.ir.equality import differ
from mlird.ir.form import Form

hooks = Hooks()


@hooks.rule("x86vector.avx512.mask.compress")
def has_one_source_of_its_type(form: Form) -> str | None:
    if form.count("src") and "constant_src" in form.attributes:
        return "expects either a source operand or 'constant_src', but found both"
    found = form.type("src") if form.count("src") else type_of(form.attributes.get("constant_src"))
    wanted = form.type("dst")
    return f"expects a source of the result's type {wanted}, but found {found}" if differ(wanted, found) else None
