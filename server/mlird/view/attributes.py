"""An op's attributes as MLIR keeps them: properties apart from the rest, and what is there by default."""

from __future__ import annotations

from itertools import pairwise

from mlird.ir import types
from mlird.ir.attributes import Attribute, DenseArrayAttr, DialectAttr, DictionaryAttr, UnknownAttr
from mlird.ir.definitions import OpDef, Spelling
from mlird.ir.form import Form
from mlird.skeleton.patterns import ALIAS_NAME
from mlird.syntax.aliases import AliasScope
from mlird.syntax.models import Library
from mlird.syntax.op_parser import OpParser
from mlird.syntax.parser import Parser
from mlird.syntax.scanner import ParseError, Unsupported
from mlird.syntax.trees import TOP


def split_attributes(form: Form) -> tuple[Attribute | None, dict[str, Attribute]]:
    """What the generic form has in `<...>`, and in its dictionary."""
    definition, attributes = form.definition, dict(form.attributes)
    written = form.properties.entries if isinstance(form.properties, DictionaryAttr) else {}
    if definition is None or (form.properties is not None and not written):
        return form.properties, {key: value for key, value in attributes.items() if written.get(key) is not value}
    own = {key: attributes.pop(key) for key in list(attributes) if key in written or _is_inherent(form, key)}
    for kind, bounds in (("operand", form.operand_bounds), ("result", form.result_bounds)):
        if f"AttrSized{kind.title()}Segments" in definition.traits and bounds is not None:
            attributes.pop(f"{kind}SegmentSizes", None)
            attributes.pop(f"{kind}_segment_sizes", None)
            own.pop(f"{kind}_segment_sizes", None)
            own[f"{kind}SegmentSizes"] = DenseArrayAttr(types.I32, [end - start for start, end in pairwise(bounds)])
    return DictionaryAttr(own) if own else None, attributes


def unknown_attribute(form: Form) -> str | None:
    """The name of one whose value was not read."""
    for name, value in form.attributes.items():
        if isinstance(value, UnknownAttr) and not (value.type or ALIAS_NAME.fullmatch(value.spelling)):
            return name
    return None


def default_attributes(definition: OpDef, library: Library) -> dict[str, Attribute]:
    found = {}
    for name, field in definition.fields.items():
        if field.default is not None:
            outer = Parser(field.default, library, AliasScope(), int)
            p = OpParser(outer, outer.source, outer, TOP, 0)
            p.form.definition = definition
            try:
                found[name] = p.field_value(name)
            except (ParseError, Unsupported):
                continue
    return found


def _is_inherent(form: Form, name: str) -> bool:
    """An entry of the attribute dictionary does not set a native property, even one of its own name."""
    field = form.definition.fields.get(name) if form.definition else None
    if field is None or not field.is_property:
        return field is not None
    # Custom syntax stores an enum as an integer.
    return not form.generic and not (field.spelling is Spelling.ENUM and isinstance(form.attributes[name], DialectAttr))
