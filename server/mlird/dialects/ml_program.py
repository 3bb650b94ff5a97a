"""The ml_program dialect."""

from __future__ import annotations

from itertools import islice

from mlird.dialects.func import declaration_is_not_public, return_matches_function
from mlird.dialects.hooks import Hooks
from mlird.dialects.shared.functions import read_function
from mlird.dialects.shared.matching import blame
from mlird.ir.attributes import StringAttr, SymbolRefAttr, TypeAttr
from mlird.ir.equality import differ
from mlird.ir.form import Form
from mlird.ir.tree import Op
from mlird.sema.context import Context, declared_here
from mlird.sema.problems import Problem
from mlird.sema.symbols import symbol_scopes
from mlird.skeleton.patterns import VISIBILITIES
from mlird.syntax.op_parser import OpParser

hooks = Hooks()

_LOADS = ("ml_program.global_load", "ml_program.global_load_const", "ml_program.global_load_graph")
_STORES = ("ml_program.global_store", "ml_program.global_store_graph")
_LOOK_IN_OUTER_TABLES = ("ml_program.global_load", "ml_program.global_store")

hooks.syntax("ml_program.func", "ml_program.subgraph")(read_function)
hooks.context_rule("ml_program.func", "ml_program.subgraph")(declaration_is_not_public)
hooks.context_rule("ml_program.return", "ml_program.output")(return_matches_function)


@hooks.directive("SymbolVisibility")
def symbol_visibility(p: OpParser, name: str) -> None:
    p.attributes[name] = StringAttr(p.keyword(VISIBILITIES))


@hooks.directive("TypedInitialValue")
def typed_initial_value(p: OpParser, type: str, value: str) -> None:
    """`(value) : type`"""
    if p.accept("("):
        p.attributes[value] = p.attribute()
        p.expect(")")
    p.attributes[type] = TypeAttr(p.colon_type())


@hooks.directive("TokenOrdering")
def token_ordering(p: OpParser, consumed: str, produced: str) -> None:
    """`ordering(%a, %b -> type)` or `ordering(() -> type)`"""
    p.expect("ordering")
    p.expect("(")
    if p.accept("("):
        p.expect(")")
    else:
        p.add(consumed, p.operands())
    p.expect("->")
    p.typed[produced] = [p.type()]
    p.expect(")")


@hooks.rule("ml_program.global")
def constant_has_a_value(form: Form) -> str | None:
    return None if {"is_mutable", "value"} & form.attributes.keys() else "is not mutable, so it needs an initial value"


@hooks.context_rule(*_LOADS, *_STORES)
def access_matches_global(op: Op, context: Context) -> Problem | None:
    reference = op.form.attribute("global", SymbolRefAttr)
    tables = islice(symbol_scopes(op), None if op.name in _LOOK_IN_OUTER_TABLES else 1)
    candidates = (context.symbol(op, reference.path, table) for table in tables)
    found = next((each for each in candidates if each and each.name == "ml_program.global"), None)
    if found is None:
        return context.undefined_symbol(op, reference, "global")
    is_mutable, note = "is_mutable" in found.form.attributes, declared_here(found)
    if op.name in _STORES and not is_mutable:
        return blame(op, f"expects a mutable global, but '{reference.text}' is not", note=note)
    if op.name == "ml_program.global_load_const" and is_mutable:
        return blame(op, f"expects a constant global, but '{reference.text}' is mutable", note=note)
    declared = found.form.attribute("type", TypeAttr).value
    used = op.form.type("value" if op.name in _STORES else "result")
    message = f"expects the type {declared} of '{reference.text}', but found {used}"
    return blame(op, message, note=note) if differ(declared, used) else None
