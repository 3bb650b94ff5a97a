"""Affine maps, sets and strides, which versions after 22 encode in binary."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Final

from mlird.bytecode.entries import Entry, Reader

_OPERATORS: Final = ("+", "*", "mod", "floordiv", "ceildiv")
_DYNAMIC: Final = -(1 << 63)
_IDENTITY, _PERMUTATION, _PROJECTION, _GENERAL = range(4)


def _dimensions(numbers: Iterable[int]) -> str:
    return ", ".join(f"d{each}" for each in numbers)


def identity_text(rank: int) -> str:
    return f"affine_map<({_dimensions(range(rank))}) -> ({_dimensions(range(rank))})>"


def _header(r: Reader, dimensions: int, symbols: int) -> str:
    r.entries.budget.reserve(32 * (dimensions + symbols))
    return f"({_dimensions(range(dimensions))})" + f"[{', '.join(f's{each}' for each in range(symbols))}]" * bool(
        symbols
    )


def _expression(r: Reader, is_nested: bool = False) -> str:
    """An operator stands before its two operands."""
    kind = r.number()
    if kind < 3:
        return str(r.signed()) if kind == 2 else f"{'ds'[kind]}{r.number()}"
    operator = r.pick(_OPERATORS, "operator", kind - 3)
    with r.entries.budget:
        text = f"{_expression(r, operator != '+')} {operator} {_expression(r, True)}"
    return f"({text})" if is_nested else text


def affine_map(r: Reader) -> Entry:
    dimensions, form = divmod(r.number(), 4)
    header = _header(r, dimensions, r.number() if form == _GENERAL else 0)
    if form == _GENERAL:
        results = ", ".join(r.listed(lambda: _expression(r)))
    elif form == _IDENTITY:
        results = _dimensions(range(dimensions))
    else:
        results = _dimensions(r.number() for _ in range(r.bounded(dimensions if form == _PERMUTATION else r.number())))
    return Entry(f"affine_map<{header} -> ({results})>", "AffineMap")


def affine_set(r: Reader) -> Entry:
    header, sides = _header(r, r.number(), r.number()), r.listed(lambda: _expression(r))
    constraints = ", ".join(f"{each} {'==' if r.byte() else '>='} 0" for each in sides)
    return Entry(f"affine_set<{header} : ({constraints})>", "IntegerSet")


def strided(r: Reader) -> Entry:
    offset, *strides = ("?" if each == _DYNAMIC else str(each) for each in (r.signed(), *r.numbers()))
    return Entry(f"strided<[{', '.join(strides)}]{f', offset: {offset}' * (offset != '0')}>", "Strided")
