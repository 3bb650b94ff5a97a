"""Whose type a mnemonic with no dialect is, by the brackets and the op around it.

Only a dialect's C++ reads one, and to that the same word may be a keyword or another dialect's type.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from mlird.ir.definitions import Dialect, OpDef, ParametricDef, Spelling
from mlird.ir.formats import Custom, Directive, Element, Literal, OptionalGroup, Space, flattened
from mlird.syntax.builtin_types import starts_type
from mlird.text.regex import regex

WILDCARD = "\0"
"""Stands for a part of a check that may match any text."""

_ANGLE = regex(r"->|>|[!#]?[\w.]*+<?")
_DIMENSIONS = regex(r"\A(?:\d*+x)++")
_CLOSED = regex(r"\([^()]*+\)|\[[^\[\]]*+\]|\{[^{}]*+\}|<(?:->|[^<>])*+>")
_OP = regex(r"(?:[^=]*+=)??[\s\0]*+(\w++\.[\w$.]++)")
_TO_TYPES = regex(r"(?:::|[^:{(\[])*+:[^{=\0]*+")
_OF_TYPES = ("type", "qualified", "functional-type", "attr-dict", "attr-dict-with-keyword")


def hosts_of(name: str, dialect: Dialect) -> frozenset[str]:
    """The types, attributes and ops of a type's dialect in which its mnemonic before a `<` can be nothing else.

    An attribute has none: a keyword that is spelled like it often stands before its `<...>`.
    """
    mnemonic, own = name.partition(".")[2], dialect.types.get(name[1:]) if name[0] == "!" else None
    if own is None or own.format == ():
        return frozenset()
    hosts = {f"!{each.name}" for each in dialect.types.values() if not _has_keyword(each, mnemonic)}
    if own.name not in dialect.attributes:
        hosts |= {f"#{each.name}" for each in dialect.attributes.values() if not _has_keyword(each, mnemonic)}
    ops = (each.name for each in dialect.ops.values() if _ends_in_own_types(each) and not _has_keyword(each, mnemonic))
    return frozenset([*hosts, *ops])


def containers_of(name: str, dialect: Dialect) -> frozenset[str]:
    """The types of a type's dialect that hold nothing but types, so that its mnemonic needs no `<` there."""
    types = (each for each in dialect.types.values() if name[0] == "!" and each.parameters)
    plain = (each for each in types if not _has_keyword(each, name.partition(".")[2]))
    return frozenset(f"!{each.name}" for each in plain if all(it.spelling is Spelling.TYPE for it in each.parameters))


def _has_keyword(definition: OpDef | ParametricDef, word: str) -> bool:
    return Literal(word) in flattened(definition.format or ())


def _ends_in_own_types(op: OpDef) -> bool:
    """Only types follow the colon of its format, and none whose name may be left out is another dialect's."""
    elements = list(_in_order(op.format or ()))
    if op.has_custom_syntax or Literal(":") not in elements:
        return False
    named = (each.constraint.definition for each in (*op.operands, *op.results))
    is_own = all(each.partition(".")[0] == op.dialect for each in named if each)
    return is_own and all(map(_spells_types, elements[elements.index(Literal(":")) :]))


def _in_order(elements: tuple[Element, ...]) -> Iterator[Element]:
    for each in elements:
        yield from _in_order(each.present + each.absent) if isinstance(each, OptionalGroup) else [each]


def _spells_types(element: Element) -> bool:
    if isinstance(element, Custom):
        return bool(element.arguments) and all(map(_spells_types, element.arguments))
    return isinstance(element, Literal | Space) or (isinstance(element, Directive) and element.name in _OF_TYPES)


class Head(NamedTuple):
    word: str
    start: int


class Surroundings:
    """Of the end of `code`, which is the start of a line or of a check's pattern, with its strings emptied."""

    def __init__(self, code: str) -> None:
        self._code = code
        self.heads: list[Head] = []
        """The word before each `<` that is still open, the innermost first."""
        for token in _ANGLE.finditer(code):
            if token[0] == ">":
                del self.heads[:1]
            elif token[0].endswith("<"):
                self.heads.insert(0, Head(token[0][:-1], token.start()))
        self._named = next((each for each in self.heads if each.word.startswith(("!", "#"))), None)

    @property
    def owner(self) -> str | None:
        """The dialect of the innermost type or attribute that names one."""
        return self._named.word[1:].partition(".")[0] if self._named else None

    @property
    def op_dialect(self) -> str | None:
        op = _OP.match(self._code)
        return op[1].partition(".")[0] if op else None

    def is_among(self, hosts: frozenset[str], dialect: str) -> bool:
        """Whether nothing but `hosts` stands between it and a name that spells their dialect."""
        heads = self.heads[: self.heads.index(self._named)] if self._named else self.heads
        if self._named:
            is_rooted = self._named.word in hosts or self._named.word == f"!{dialect}"
        else:
            is_rooted = self._op_of_types() in hosts
            # An op may leave out the whole name of its own type.
            heads = heads[:-1] if heads and not heads[-1].word else heads
        root = self._named or (self.heads[-1] if self.heads else None)
        if not is_rooted or (root and WILDCARD in self._code[root.start :]):
            return False
        spellings = ((each.word, _DIMENSIONS.sub("", each.word)) for each in heads)
        return all(any(f"!{dialect}.{it}" in hosts and not starts_type(it) for it in each) for each in spellings)

    def _op_of_types(self) -> str | None:
        """The op that starts the line, if its colon has passed."""
        outer, count = self._code[: self.heads[-1].start] if self.heads else self._code, 1
        while count:
            outer, count = _CLOSED.subn(lambda it: WILDCARD * (WILDCARD in it[0]), outer)
        op = _OP.match(outer)
        return op[1] if op and _TO_TYPES.fullmatch(outer, op.end()) else None
