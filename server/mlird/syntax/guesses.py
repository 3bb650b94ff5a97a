"""Guesses the result types of an op whose syntax is unknown. A wrong type is worse than none."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Final, NamedTuple, TypeVar

from mlird.ir.types import INDEX, FloatType, FunctionType, IntegerType, Type
from mlird.skeleton.patterns import SUFFIX_ID
from mlird.syntax.dialect_parser import DialectParser
from mlird.syntax.op_parser import OpParser
from mlird.syntax.scanner import ParseError, Unsupported
from mlird.text.regex import regex

_T = TypeVar("_T")

_TIED: Final = regex(rf"%{SUFFIX_ID}(?:#[0-9]++)?")
_NUMBER_TYPE: Final = regex(r"i(?:1|8|16|32|64)|bf16|f(?:16|32|64)")
_WORD: Final = regex(r"[a-z]++")
# An op with such a word in its name tends to spell the type of what it looks at, and to give another.
_COMPARES: Final = frozenset(
    {"cmp", "cmpf", "cmpi", "icmp", "fcmp", "compare", "eq", "ne", "lt", "le", "gt", "ge", "is", "isnan", "parity"}
)
_LOOKS_INSIDE: Final = frozenset(
    {"load", "read", "get", "extract", "field", "size", "dim", "rank", "length", "len", "count", "reduce", "reduction"}
)
_JOINS: Final = frozenset({"concat", "create", "pack", "tuple", "array", "struct"})


class Sign(NamedTuple):
    """What stands outside all brackets of an op: `:`, `->`, `=>`, `=`, `to`, a value as `%`, or a region as `}`.

    A value in brackets that has no type of its own is `(`.
    """

    token: str
    end: int


def guess_results(p: OpParser, signs: Sequence[Sign]) -> Sequence[Type | None]:
    """Of the op that `p` has just read; empty if there is no good guess."""
    count, last = sum(p.form.result_counts), list[Type | None]()
    if signs and signs[-1].token == "=>":
        # It marks one more result, such as the time at which the others are ready.
        last, signs = _results_at(p, signs[-1].end), signs[:-1]
    found = last if len(last) == count else [*_signature(p, signs), *last]
    return found if len(found) == count else ()


def tried(p: OpParser, read: Callable[[], _T], position: int) -> _T | None:
    """Reads at an earlier position of the op, and leaves no trace."""
    state, marks = (p.pos, p.end, p.depth), len(p.marks)
    found = None
    with suppress(ParseError, Unsupported):
        p.advance(position)
        found = read()
    if p.end > state[1]:
        found = None
    p.pos, p.end, p.depth = state
    del p.marks[marks:]
    return found


def _signature(p: OpParser, signs: Sequence[Sign]) -> list[Type | None]:
    tokens = [sign.token for sign in signs]
    colons = [index for index, token in enumerate(tokens) if token == ":"]
    arrows = [index for index, token in enumerate(tokens) if token == "->"]
    if arrows and not (colons and colons[-1] > arrows[-1]):
        return _results_at(p, signs[arrows[-1]].end)
    if not colons:
        return _named_type(p)
    if "}" in tokens[colons[-1] :] or colons[-1] - 1 in arrows:
        return []
    has_operands = "%" in tokens[: colons[0]]
    if not has_operands and "=" in tokens[colons[0] : colons[-1]]:
        return _results_at(p, signs[colons[0]].end)  # As in `: T = dense<1> : U`.
    if "%" in tokens[colons[0] : colons[-1]] and tokens[colons[-1] - 1] == "%":
        return []  # Each value has its own type.
    after = tokens[colons[-1] :]
    if "to" in after and (converted := _results_at(p, signs[colons[-1] + after.index("to")].end)):
        return converted
    found = _results_at(p, signs[colons[-1]].end)
    if found and isinstance(found[0], FunctionType):
        return list(found[0].results)
    may_type_operands = has_operands or "(" in tokens[: colons[-1]]
    return [] if may_type_operands and _may_be_of_operands(p.form.name, found) else found


def _named_type(p: OpParser) -> list[Type | None]:
    """As in `vm.const.i32 1`."""
    words = p.form.name.split(".")
    named = filter(_NUMBER_TYPE.fullmatch, words) if "const" in words or "constant" in words else ()
    return [DialectParser(word, p.source).type() for word in named]


def _may_be_of_operands(name: str, found: Sequence[Type | None]) -> bool:
    """In `op %a : T`, the result mostly has the operand's type."""
    words = _WORD.findall((name.partition(".")[2] or name).lower())
    if not _COMPARES.isdisjoint(words) or not _JOINS.isdisjoint(words):
        return True
    is_scalar = len(found) == 1 and (found[0] is INDEX or isinstance(found[0], (IntegerType, FloatType)))
    return not is_scalar and not _LOOKS_INSIDE.isdisjoint(words)


def _results_at(p: OpParser, position: int) -> list[Type | None]:
    def results() -> list[Type | None]:
        return p.bracketed("(", lambda: _result(p, True)) if p.at("(") else p.separated(lambda: _result(p, False))

    return tried(p, results, position) or []


def _result(p: OpParser, is_listed: bool) -> Type | None:
    """`%tied as T{%sizes} in U {attributes}`, where most parts are optional. It is what holds the value that counts."""
    found = None
    if not p.at("%") or (p.take(_TIED) and p.accept("as")):
        found = p.type()
    while p.at("{") and (is_listed or p.pos == p.end):
        p.balanced()
    if p.at("as"):
        return None
    return _result(p, is_listed) if p.accept("in") else found
