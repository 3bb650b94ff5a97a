"""What an op says, apart from its values and regions, as a text that is equal just when the meanings are."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from typing import Final

from mlird.ir.attributes import UNIT, ArrayAttr, Attribute, DictionaryAttr, IntegerAttr, StringAttr
from mlird.ir.definitions import OpDef, Spelling
from mlird.ir.form import Form, Kind, MarkKind, Unknown
from mlird.ir.tree import Op
from mlird.sema.rules import IMPLIED_ATTRIBUTES
from mlird.skeleton.aliases import digest
from mlird.skeleton.code import aliases_in, squeezed, without_comments, without_locations
from mlird.syntax.models import Library
from mlird.text.diagnostics import Severity
from mlird.text.regex import regex
from mlird.view.attributes import default_attributes, split_attributes, unknown_attribute
from mlird.view.spelling import Speller

_RESULT_NUMBER: Final = regex(r"[ \t]*+#[0-9]++")
_BLOB: Final = regex(r'"0x[0-9a-fA-F]*+"')
_MOST_REMEMBERED: Final = 50_000


class Meaning:
    __slots__ = ("depends_on_chunk", "is_text", "shape", "symbol", "type")

    def __init__(self, shape: str, type: str, symbol: str, is_text: bool) -> None:
        self.shape = shape
        self.type = type
        """Of its results, or a guess at that."""
        self.symbol = symbol
        """The one that it defines, or may define."""
        self.is_text = is_text
        """It could not be read in full, so its shape is its words: another spelling of it has another shape."""
        self.depends_on_chunk = "distinct[" in shape or bool(aliases_in(shape))


class Meanings:
    """Works each out once for all the ops that share a form."""

    def __init__(self, library: Library) -> None:
        self.speller = Speller(library.source.registry)
        self._library = library
        self._known: dict[Form, Meaning] = {}
        self._defaults: dict[OpDef, dict[str, Attribute]] = {}

    def of(self, op: Op, form: Form, text: str, start: int) -> Meaning:
        """The op stands at `start` in the text."""
        key = form.original or form
        found = self._known.get(key)
        if found is None:
            if len(self._known) > _MOST_REMEMBERED:
                self._known.clear()
            found = self._known[key] = self._read(form) if is_read(form) else self._words(op, text, start)
        return found

    def defaults(self, form: Form) -> Mapping[str, Attribute]:
        """The attributes that it has where its text leaves them out."""
        definition = form.definition
        if definition is None:
            return {}
        if definition not in self._defaults:
            self._defaults[definition] = default_attributes(definition, self._library)
        if hook := definition.hooks.one(IMPLIED_ATTRIBUTES):
            with suppress(Unknown):
                return {**self._defaults[definition], **hook(form)}
        return self._defaults[definition]

    def _beyond_defaults(self, form: Form, attributes: Mapping[str, Attribute]) -> dict[str, Attribute]:
        found, spell, defaults = (
            dict[str, Attribute](),
            self.speller.attribute,
            self.defaults(form) if attributes else {},
        )
        for name, value in attributes.items():
            field = form.definition.fields.get(name) if form.definition else None
            # The generic form may write a flag that is a native property as a boolean.
            if field and field.spelling is Spelling.UNIT and isinstance(value, IntegerAttr):
                found.update({name: UNIT} if value.value else {})
            elif name in ("arg_attrs", "res_attrs") and _has_only_empty_dictionaries(value):
                continue
            elif name not in defaults or spell(value) != spell(defaults[name]):
                found[name] = value
        return found

    def _read(self, form: Form) -> Meaning:
        speller, (properties, attributes) = self.speller, split_attributes(form)
        if form.definition and isinstance(properties, DictionaryAttr):
            said = self._beyond_defaults(form, properties.entries)
            properties = DictionaryAttr(said) if said else None
        attributes = self._beyond_defaults(form, attributes)
        results, name = speller.types(form.result_types), form.attributes.get("sym_name")
        head = f"{form.name}<{speller.attribute(properties) if properties else ''}>{speller.entries(attributes)}"
        shape = f"{head}({speller.types(form.operand_types)}){len(form.successors)}:{results}"
        return Meaning(shape, results, name.value if isinstance(name, StringAttr) else "", False)

    def _words(self, op: Op, text: str, start: int) -> Meaning:
        form, results = op.form, sum(op.form.result_counts)
        holes = [(place, place + len(name), name[0]) for place, name in zip(op.places(), op.names, strict=True)]
        holes += [(region.start, region.start + region.width, "{}") for region in op.regions if region.width]
        parts, position = [], form.name_end
        for first, last, filler in sorted(holes):
            if first >= position:
                parts += [text[start + position : start + first], filler]
                number = _RESULT_NUMBER.match(text, start + last) if form.numbers and filler == "%" else None
                position = number.end() - start if number else last
        code = without_comments("".join([*parts, text[start + position : start + op.width]]))
        code = _BLOB.sub(lambda blob: digest(blob[0].upper()), squeezed(without_locations(f"_ {code}")))
        name = "" if form.kind is Kind.LABEL else form.name
        symbol = form.symbol.value if form.symbol else ""
        symbol = symbol if isinstance(symbol, str) else symbol[-1]
        return Meaning(f"{name} {results}={code}", self.speller.types(form.result_types), symbol, True)


def _has_only_empty_dictionaries(value: Attribute) -> bool:
    return isinstance(value, ArrayAttr) and all(
        isinstance(each, DictionaryAttr) and not each.entries for each in value.elements
    )


def is_read(form: Form) -> bool:
    """Whether the form holds all that the text says."""
    if form.kind is not Kind.OP or not form.certain or form.broken or form.has_unread_clause:
        return False
    for mark in form.marks:
        if mark.kind is MarkKind.FAULT and (not form.generic or mark.value.severity is Severity.ERROR):
            return False
    is_typed = None not in form.operand_types and None not in form.result_types
    is_counted = not form.result_counts or sum(form.result_counts) == len(form.result_types)
    return is_counted and is_typed and unknown_attribute(form) is None
