"""Reads an op by its format, around the parts that only its project's C++ can read.

Such a gap ends wherever the rest of the format then fits. Each end is tried, and what all readings agree on is known.
This is done on demand and changes no tree, so no error rests on it.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Final

from mlird.ir.attributes import Attribute, StringAttr, SymbolRefAttr, UnknownAttr
from mlird.ir.definitions import Arity, Group, OpDef
from mlird.ir.form import Form
from mlird.ir.formats import ALL_OPERANDS, ALL_REGIONS, ALL_SUCCESSORS, Custom, Directive, Element, argument_name
from mlird.ir.tree import Op, Region, Setting
from mlird.ir.types import DialectType, Type, UnknownType, dialect_type
from mlird.skeleton.patterns import BARE_ID, SUFFIX_ID
from mlird.syntax.assemble import assemble
from mlird.syntax.op_format import Step, bridged_syntax
from mlird.syntax.op_parser import OpParser
from mlird.syntax.scanner import CLOSERS, ParseError, Scanner, TooDeep, Unsupported
from mlird.syntax.shared import Shared
from mlird.text.regex import regex

BODY: Final = "{^}"
"""Stands in the text for each region."""

_TOKEN: Final = regex(rf"{re.escape(BODY)}|[%^#!]{SUFFIX_ID}(?:#[0-9]++)?|{BARE_ID}|[0-9][\w.]*+|[-=]>|>=|.", re.DOTALL)
_SETTING: Final = Setting(None, 0, False, 0)
_MOST_ATTEMPTS: Final = 500
_MOST_RESULTS: Final = 10_000
_NO_SLOT: Final = -1


@dataclass(frozen=True, slots=True)
class _Gap:
    """One stretch of text that a directive may have."""

    end: int
    names: tuple[tuple[str, int], ...] = ()
    """Each `%name` and `^name`, and where it starts."""
    types: tuple[Type, ...] = ()
    """Those outside all brackets."""
    name: Attribute | None = None
    """A string or a symbol, if that is all."""


@dataclass(frozen=True, slots=True)
class _Parts:
    """What the arguments of a directive let it read."""

    operands: Sequence[str]
    types: Sequence[str]
    fields: Sequence[str]
    may_have_body: bool
    may_have_names: bool


def read_around_gaps(op: Op, text: str, source: Shared) -> Form | None:
    """`text` is what follows the op's name. In the form, None and `?` stand for what a gap hides."""
    definition = op.form.definition
    if definition is None or sum(op.form.result_counts) > _MOST_RESULTS:
        return None
    readings = _Search(op, definition, text, source).readings()
    if not readings:
        return None
    form = readings[0]
    for other in readings[1:]:
        form.result_types = _common(form.result_types, other.result_types)
        if (form.operands, form.operand_bounds) == (other.operands, other.operand_bounds):
            form.operand_types = _common(form.operand_types, other.operand_types)
        else:
            _forget_operands(form)
    return form


class _Search:
    def __init__(self, op: Op, definition: OpDef, text: str, source: Shared) -> None:
        self._op, self._definition, self._text, self._source = op, definition, text, source
        self._groups = {group.name: group for group in (*definition.operands, *definition.results)}
        self._pending: list[list[_Gap]] = [[]]
        """The gaps that each attempt to come starts with."""
        self._chosen: list[_Gap] = []
        self._passed = 0
        self._unplaced: set[str] = set()
        """Operand groups whose values can't be told apart."""

    def readings(self) -> list[Form]:
        """All of them, or none."""
        read, found = bridged_syntax(self._definition, self._bridge), list[Form]()
        for _ in range(_MOST_ATTEMPTS):
            if read is None or not self._pending:
                return found
            self._chosen, self._passed, self._unplaced = self._pending.pop(), 0, set()
            try:
                p = self._parser()
                read(p)
                found += self._finished(p)
            except (ParseError, Unsupported, TooDeep):
                continue
        return []

    def read_region(self, p: OpParser, braced: bool) -> Region:
        p.expect(BODY)
        return Region(_SETTING)

    def balance(self, position: int) -> int:
        return 0

    def _parser(self) -> OpParser:
        p = OpParser(Scanner(self._text), self._source, self, _SETTING, 0)
        p.form.copy_head(self._op.form)
        p.form.names = list(self._op.names[: len(p.form.result_counts)])
        return p

    def _finished(self, p: OpParser) -> list[Form]:
        form = p.form
        p.optional_location()
        if p.peek() or form.broken or form.names != list(self._op.names):
            return []
        p.uses.update({name: [_NO_SLOT] * len(p.typed.get(name, ())) for name in self._unplaced})
        assemble(p)
        if self._unplaced:
            _forget_operands(form)
        named = sum(form.result_counts)
        if named != len(form.result_types):
            if named and all(group.arity is Arity.ONE or group.name in p.typed for group in self._definition.results):
                return []
            form.result_types, form.result_bounds = [None] * named, None
        form.numbers, form.certain, form.has_unread_clause = self._op.form.numbers, True, True
        return [form]

    def _bridge(self, element: Element, step: Step) -> Step:
        def read(p: OpParser) -> object:
            end, slots = p.end, len(p.form.names)
            try:
                return step(p)
            except Unsupported:
                del p.form.names[slots:], p.form.spots[slots:]
                p.advance(end)
                return self._skip(p, element)

        return read

    def _skip(self, p: OpParser, element: Element) -> bool:
        """Tells whether the gap has any text."""
        parts, start = _parts_of(element, self._definition), p.end
        if self._passed == len(self._chosen):
            first, *others = self._gaps(start, parts)
            self._pending += [[*self._chosen, each] for each in reversed(others)]
            self._chosen = [*self._chosen, first]
        gap = self._chosen[self._passed]
        self._passed += 1
        p.advance(gap.end)
        self._take(p, gap, parts)
        return gap.end > start

    def _take(self, p: OpParser, gap: _Gap, parts: _Parts) -> None:
        slots = [p.slot(name, start) for name, start in gap.names]
        group = self._groups.get(parts.operands[0]) if len(parts.operands) == 1 else None
        if group and not parts.may_have_names and _fits(group, len(slots)):
            p.uses[group.name] = slots
        else:
            self._unplaced.update(parts.operands)
        for name in parts.types:
            p.typed.pop(name, None)
        group = self._groups.get(parts.types[0]) if len(parts.types) == 1 else None
        if group and gap.types and _fits(group, len(gap.types)) and all(_is_own(group, each) for each in gap.types):
            # One type may stand for several values.
            times = len(p.uses[group.name]) if group.name in p.uses and len(gap.types) == 1 else 1
            p.typed[group.name] = gap.types * times
        for name in parts.fields:
            p.attributes.setdefault(name, UnknownAttr("?"))
        if len(parts.fields) == 1 and (value := gap.name):
            field = self._definition.fields[parts.fields[0]]
            if field.storage == "String" and isinstance(value, SymbolRefAttr):
                value = StringAttr(value.path[-1])
            if field.constraint.check(value):
                p.attributes[field.name] = value

    def _gaps(self, start: int, parts: _Parts) -> Iterator[_Gap]:
        """From the empty one to the longest."""
        p, gap, depth = self._parser(), _Gap(start), 0
        p.advance(start)
        yield gap
        while (token := _TOKEN.match(p.text, p.pos)) and not (depth == 0 and token[0] in CLOSERS.values()):
            is_first, word = p.end == start, token[0]
            is_name = word[0] in "%^" and len(word) > 1
            if (is_name and not (parts.operands or parts.may_have_names)) or (word == BODY and not parts.may_have_body):
                return
            gap = replace(gap, name=None)
            try:
                if word in '"@':
                    value = p.symbol_ref() if word == "@" else StringAttr(p.string())
                    gap = replace(gap, name=value if is_first else None)
                elif depth == 0 and (found := self._type(p, parts)):
                    gap = replace(gap, types=(*gap.types, found))
                else:
                    gap = replace(gap, names=(*gap.names, (word.partition("#")[0], p.pos))) if is_name else gap
                    depth += (word in CLOSERS) - (word in CLOSERS.values())
                    p.advance(token.end())
            except (ParseError, Unsupported):
                return
            if depth == 0:
                yield replace(gap, end=p.end)

    def _type(self, p: OpParser, parts: _Parts) -> Type | None:
        """A dialect may write its own types with no prefix."""
        if not parts.types or p.at("("):
            return None
        own, before = p.registry.type(f"{self._definition.dialect}.{p.peek_keyword()}"), p.end
        found = p.type() if p.at_type() else None
        if own is None or (found and not isinstance(found, UnknownType)):
            return found
        p.advance(before)
        p.keyword()
        return p.stripped_type(own.name) if p.at("<") else dialect_type(own.name, "", {}, own.format == ())


def _parts_of(element: Element, definition: OpDef) -> _Parts:
    """What `ref(...)` names has been read before."""
    arguments = element.arguments if isinstance(element, Custom) else (element,)
    types = [argument_name(each) for each in arguments if isinstance(each, Directive) and each.name == "type"]
    others = [
        argument_name(each) for each in arguments if not (isinstance(each, Directive) and each.name in ("type", "ref"))
    ]
    operands = [group.name for group in definition.operands if group.name in others or ALL_OPERANDS in others]
    has_dictionary = any(name.endswith("-dict") for name in others)
    fields = [name for name in definition.fields if name in others or has_dictionary]
    has_body = not {ALL_REGIONS, *(each.name for each in definition.regions)}.isdisjoint(others)
    has_block = not {ALL_SUCCESSORS, *(each.name for each in definition.successors)}.isdisjoint(others)
    # A result may be tied to an operand by its name.
    refers = any(isinstance(each, Directive) and each.name == "ref" for each in arguments)
    return _Parts(
        operands, types, fields, has_body, has_body or has_block or (bool(types) and (refers or bool(fields)))
    )


def _fits(group: Group, count: int) -> bool:
    return group.arity is Arity.VARIADIC or count == 1 or (count == 0 and group.arity is Arity.OPTIONAL)


def _is_own(group: Group, written: Type) -> bool:
    """A directive may spell just a part of the type, such as the element of a pointer."""
    verdict = None if isinstance(written, UnknownType) else group.constraint.check(written)
    return isinstance(written, DialectType) if verdict is None else verdict


def _common(ours: Sequence[Type | None], theirs: Sequence[Type | None]) -> list[Type | None]:
    return [one if one is other else None for one, other in zip(ours, theirs, strict=True)]


def _forget_operands(form: Form) -> None:
    form.operands, form.operand_types, form.operand_bounds = (), (), None
