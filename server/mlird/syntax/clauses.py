"""Finds the clauses that another version of MLIR may have added to an op, and reads those that name its attributes."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, field

from mlird.ir.attributes import UNIT, Attribute
from mlird.ir.definitions import OpDef, Spelling, per_definition
from mlird.ir.form import Mark
from mlird.ir.formats import Literal, flattened
from mlird.skeleton.patterns import BARE_ID, STRING, SUFFIX_ID
from mlird.syntax.builtin_attributes import ATTRIBUTE_WORDS
from mlird.syntax.builtin_types import starts_type
from mlird.syntax.literals import NUMBER
from mlird.syntax.novelties import Pace
from mlird.syntax.op_parser import OpParser
from mlird.syntax.scanner import CLOSERS, ParseError, Unsupported
from mlird.text.regex import regex
from mlird.text.spelling import near_miss

_WORD = regex(r"[A-Za-z_]\w*+(?![.$])")
_START = regex(rf"(?<=\s)(?:<\s*+\{{?\s*+)?{BARE_ID}|(?<=\s)<\{{")
_KEY_LIST = regex(rf"<\s*+{BARE_ID}\s*+[=,>]")
_SIMPLE_VALUE = regex(rf"{NUMBER}|{STRING}|[%#!]{SUFFIX_ID}|@?{BARE_ID}")
_VALUE_NAME = regex(rf"{STRING}|(%)")
_SHORTEST_BARE_WORD = 3
_REACH_BACK = 200


@dataclass(slots=True)
class Clause:
    start: int
    end: int
    keys: list[str]
    """Its word, or the keys in its `<...>`."""
    is_bare: bool = False
    attributes: dict[str, Attribute] | None = None
    """What it says, if all of that is among the op's declared attributes."""
    marks: list[Mark] = field(default_factory=list)
    has_values: bool = False
    stand_in: str | None = None
    """Not a clause, but a part that the op has in another shape: what is read in its place, perhaps nothing."""


def clause_starts(p: OpParser, failure: int) -> list[int]:
    """Where a clause may start that made the op's syntax fail: there, after a comma there, or just before."""
    head_end = p.origin + p.form.name_end
    if p.text.startswith(",", failure):
        return [match.start() for match in [_START.search(p.text, failure, failure + _REACH_BACK)] if match]
    earlier = [match.start() for match in _START.finditer(p.text, max(failure - _REACH_BACK, head_end), failure + 1)]
    return list(dict.fromkeys([failure, *reversed(earlier[-2:])]))


def clauses_at(reader: Callable[[], OpParser]) -> Iterator[Clause]:
    """The ways to read a clause, the best first. `reader` gives a new parser that stands at its start."""
    for read in (_declared, _undeclared, _with_typed_value):
        p = reader()
        start, marks = p.pos, len(p.marks)
        try:
            clause = read(p)
        except (ParseError, Unsupported):
            continue
        if clause is not None:
            clause.marks = p.marks[marks:]
            clause.has_values = any(match[1] for match in _VALUE_NAME.finditer(p.text, start, p.end))
            yield clause


def reshaped_parts(p: OpParser, pace: Pace) -> Iterator[Clause]:
    """The ways in which what `p` stands at may be an added item of a list, or another way to write one of the op's."""
    text, start = p.text, p.pos
    is_listed, is_added = text.endswith(",", 0, p.end), p.accept(",") or (pace is Pace.INTRINSICS and p.accept("->"))
    first = p.peek()
    with suppress(ParseError, Unsupported):
        _skip_item(p)
        if is_added or is_listed:
            yield Clause(start if is_added else text.rindex(",", 0, start), p.end, [], has_values=True, stand_in="")
        # Intrinsics trade operands for attributes, and numbers for words. Anywhere else, that is a common mistake.
        stand_ins = ["[]"] if first == "*" else ["%_", "#_"] if pace is Pace.INTRINSICS else []
        for each in () if is_added else stand_ins:
            if (begin := min(start, p.end - len(each))) == start or text[begin].isspace():
                yield Clause(begin, p.end, [], has_values=True, stand_in=each)


def _skip_item(p: OpParser) -> None:
    """A value, a type, an attribute, `*` with the value that holds a list, or words that may have flags."""
    if p.accept("*"):
        if p.at("("):
            p.balanced()
        elif p.at_operand():
            p.operand()
    elif p.at_operand():
        p.operand()
    elif p.at_type():
        p.type()
    elif p.at("<") or p.at("["):
        p.balanced()
    elif p.at_statement() or not p.take(_SIMPLE_VALUE):
        raise Unsupported
    elif p.pos == p.end and p.at("<"):
        p.balanced()
    while p.accept("|"):
        _word(p)


def is_slip(clause: Clause, definition: OpDef, wanted: Collection[str]) -> bool:
    """Whether it is the op's own syntax gone wrong. `wanted` has the keywords that were looked for at its start."""
    keywords = {*wanted, *_keywords(definition)}
    for key in clause.keys:
        is_listed = len(clause.keys) > 1 or clause.attributes is not None
        if key in wanted or (key in keywords and not is_listed):
            return True
        if clause.attributes is None and key not in definition.fields:
            is_half_typed = clause.is_bare and any(keyword.startswith(key) for keyword in wanted)
            if is_half_typed or near_miss(key, [*keywords, *definition.fields]):
                return True
    return False


@per_definition
def _keywords(definition: OpDef) -> frozenset[str]:
    return frozenset(each.text for each in flattened(definition.format or ()) if isinstance(each, Literal))


def _word(p: OpParser) -> str:
    match = None if p.at_statement() else p.take(_WORD)
    if match is None or starts_type(match[0]) or match[0] in ATTRIBUTE_WORDS:
        raise Unsupported
    return match[0]


def _declared(p: OpParser) -> Clause | None:
    """`<key = value, flag>`, `<{...}>`, `word = value`, `word<value>`, `word(value)`, `word value` or `flag`."""
    start, fields = p.pos, p.definition.fields
    if p.at("<"):
        entries = p.properties()
        keys = list(entries)
    else:
        keys = [_word(p)]
        name = _field_for(p.definition, keys[0])
        entries = {name: _value_of(p, name)}
    if all(name in fields and fields[name].constraint.check(value) is not False for name, value in entries.items()):
        return Clause(start, p.end, keys, p.end == start + len(keys[0]) if keys else False, entries)
    return None


def _field_for(definition: OpDef, word: str) -> str:
    """A clause bears the name of its attribute, or the mnemonic of that attribute's kind."""
    fields, plain = definition.fields.values(), word.replace("_", "").lower()
    named = [each.name for each in fields if each.name.replace("_", "").lower() == plain]
    named = named or [each.name for each in fields if (each.constraint.definition or "").endswith(f".{word}")]
    if len(named) != 1:
        raise Unsupported
    return named[0]


def _value_of(p: OpParser, name: str) -> Attribute:
    spelling = p.definition.fields[name].spelling
    if p.accept("="):
        return p.field_value(name)
    if spelling is Spelling.UNIT:
        return UNIT
    if spelling is Spelling.DIALECT_ATTRIBUTE and p.at("<") and p.at_field(name):
        return p.field_value(name)
    opener = p.peek()
    if opener not in ("<", "("):
        if p.on_new_line() or not p.at_field(name):
            raise Unsupported
        return p.field_value(name)
    p.expect(opener)
    value = p.field_value(name)
    if p.accept(":"):
        p.type()
    p.expect(CLOSERS[opener])
    return value


def _undeclared(p: OpParser) -> Clause | None:
    start = p.pos
    if p.at("<"):
        if p.text.startswith("<{", start):
            keys = list(p.properties())
        elif _KEY_LIST.match(p.text, start):
            keys = re.findall(rf"(?:^<|,)\s*({BARE_ID})\s*(?==|,|>$)", p.balanced())
        else:
            return None
        return Clause(start, p.end, keys)
    word = _word(p)
    if p.on_new_line() or p.peek() not in ("=", "<", "(", "["):
        return Clause(start, p.end, [word], is_bare=True) if len(word) >= _SHORTEST_BARE_WORD else None
    if p.accept("=") and p.peek() not in CLOSERS:
        if not p.take(_SIMPLE_VALUE):
            return None
        if p.pos > p.end or p.peek() not in CLOSERS:
            return Clause(start, p.end, [word])
    p.balanced()
    return Clause(start, p.end, [word])


def _with_typed_value(p: OpParser) -> Clause | None:
    """`word = 4 : i64`, where that type is not the op's; or a bare word before a bracket of the op's own."""
    start, word = p.pos, _word(p)
    if not p.accept("="):
        is_apart = p.pos > p.end and p.peek() in CLOSERS and len(word) >= _SHORTEST_BARE_WORD
        return Clause(start, p.end, [word], is_bare=True) if is_apart else None
    p.attribute()
    return Clause(start, p.end, [word])
