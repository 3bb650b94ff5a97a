"""The irdl dialect."""

from __future__ import annotations

import re
from collections import Counter

from mlird.dialects.hooks import Hooks
from mlird.dialects.shared.clauses import read_named_operands
from mlird.dialects.shared.matching import blame
from mlird.ir.attributes import ArrayAttr, Attribute, DialectAttr, StringAttr, SymbolRefAttr
from mlird.ir.form import Form, Unknown
from mlird.ir.tree import Op
from mlird.sema.context import Context, entry_block
from mlird.sema.problems import Problem
from mlird.syntax.dialect_parser import DialectParser
from mlird.syntax.op_parser import OpParser
from mlird.text.plurals import counted
from mlird.text.regex import regex

hooks = Hooks()

_ARITIES = ("single", "optional", "variadic")
_NAMED_LISTS = ("irdl.operands", "irdl.parameters", "irdl.regions", "irdl.results")
_NAME = regex(r"\w+", re.ASCII)

hooks.implied_region("irdl.attribute", "irdl.dialect", "irdl.operation", "irdl.type")(lambda op, fresh: ["^bb0:"])


def _arities(words: list[str]) -> Attribute:
    return DialectAttr("irdl.variadicity_array", f"[{', '.join(words)}]", {"value": words})


@hooks.attribute_syntax("irdl.variadicity_array")
def arity_list(p: DialectParser) -> Attribute:
    def arity() -> str:
        if not p.at("#"):
            return p.keyword(_ARITIES)
        return p.attribute().text

    return _arities(p.bracketed("[", arity))


@hooks.directive("SingleBlockRegion")
def optional_body(p: OpParser, region: str) -> None:
    if p.at("{"):
        p.region(region)


@hooks.directive("AttributesOp")
def attribute_constraints(p: OpParser, group: str, names: str) -> None:
    read_named_operands(p, group, names)


@hooks.directive("NamedValueList", "NamedValueListWithVariadicity")
def named_constraints(p: OpParser, group: str, names: str, arities: str = "") -> None:
    """`(name: arity %constraint, ...)`"""

    def entry() -> tuple[Attribute, str, int]:
        name = StringAttr(p.keyword())
        p.expect(":")
        return name, (arities and p.optional_keyword(_ARITIES)) or "single", p.operand()

    entries = p.bracketed("(", entry)
    p.add(group, [use for _, _, use in entries])
    p.attributes[names] = ArrayAttr([name for name, _, _ in entries])
    if arities:
        p.attributes[arities] = _arities([arity for _, arity, _ in entries])


def _names(form: Form) -> list[str]:
    return [each.value for each in form.attribute("names", ArrayAttr).elements if isinstance(each, StringAttr)]


@hooks.rule(*_NAMED_LISTS)
def each_constraint_has_a_name(form: Form) -> str | None:
    found = len(form.attribute("names", ArrayAttr).elements)
    if found != len(form.operands):
        return f"expects {counted(len(form.operands), 'name')}, one for each constraint, but found {found}"
    for name, times in Counter(_names(form)).items():
        if not _NAME.fullmatch(name):
            return f"expects names made of letters, digits and underscores, but found '{name}'"
        if times > 1:
            return f"expects each name once, but found '{name}' again"
    return None


@hooks.rule("irdl.base")
def base_is_named_once(form: Form) -> str | None:
    if ("base_ref" in form.attributes) == ("base_name" in form.attributes):
        return "expects either a symbol or a name in quotes"
    name = form.attribute("base_name", StringAttr).value
    return None if name.startswith(("!", "#")) else f"expects a name that starts with '!' or '#', but found '{name}'"


@hooks.rule("irdl.region")
def region_has_blocks(form: Form) -> str | None:
    size = form.integer("numberOfBlocks")
    return None if size > 0 else f"expects a size of at least 1, but found {size}"


@hooks.context_rule("irdl.operation")
def parts_have_distinct_names(op: Op, context: Context) -> str | None:
    owners: dict[str, str] = {}
    for inner in entry_block(op.regions[0]).ops:
        for name in _names(inner.form) if inner.name in _NAMED_LISTS else ():
            if owners.setdefault(name, inner.name) != inner.name:
                return f"has the name '{name}' in both '{owners[name]}' and '{inner.name}'"
    return None


@hooks.context_rule("irdl.parametric", "irdl.base")
def base_is_defined(op: Op, context: Context) -> Problem | None:
    """The reference starts from the module around the op's dialect."""
    attribute = "base_type" if op.name == "irdl.parametric" else "base_ref"
    dialect = next((each for each in op.ancestors() if each.name == "irdl.dialect"), None)
    if dialect is None:
        raise Unknown
    reference = op.form.attribute(attribute, SymbolRefAttr)
    found = context.symbol(op, reference.path, context.parent(dialect))
    if found is None:
        return context.undefined_symbol(op, reference, "type or attribute")
    if found.name in ("irdl.type", "irdl.attribute"):
        return None
    return blame(op, f"expects an 'irdl.type' or 'irdl.attribute', but found '{found.name}'", "symbol-kind")
