"""Affine expressions, maps and sets."""

from __future__ import annotations

from collections.abc import Callable

from mlird.ir.affine import AffineMap, Dim, Expr, IntegerSet, Symbol, combine, is_symbolic
from mlird.syntax.scanner import ParseError, Scanner, Unsupported
from mlird.text.limits import MAX_NESTING

Leaf = Callable[[], Expr]
"""Reads a dimension or a symbol, however the context spells those."""

_DIVISIONS = ("floordiv", "ceildiv", "mod")


def affine_map(p: Scanner) -> AffineMap:
    """`(dims)[symbols] -> (expressions)`"""
    dims, symbols, leaf = _inputs(p)
    p.expect("->")
    return AffineMap(dims, symbols, tuple(p.bracketed("(", lambda: expression(p, leaf))))


def integer_set(p: Scanner) -> IntegerSet:
    """`(dims)[symbols] : (constraints)`"""
    dims, symbols, leaf = _inputs(p)
    p.expect(":")

    def constraint() -> tuple[Expr, bool]:
        left = expression(p, leaf)
        relation = next((sign for sign in "><=" if p.accept(sign)), None)
        if relation is None or not p.accept("="):
            p.expected("'>=', '<=' or '=='")
        right = expression(p, leaf)
        larger, smaller = (right, left) if relation == "<" else (left, right)
        return combine("+", larger, combine("*", smaller, -1)), relation == "="

    return IntegerSet(dims, symbols, tuple(p.bracketed("(", constraint)) or ((0, True),))


def expression(p: Scanner, leaf: Leaf) -> Expr:
    """`term ((+|-) term)*`"""
    depth = p.depth
    total = _term(p, leaf)
    while (adds := p.accept("+")) or p.accept("-"):
        _lengthen_chain(p)
        term = _term(p, leaf)
        total = combine("+", total, term if adds else combine("*", term, -1))
    p.depth = depth
    return total


def _lengthen_chain(p: Scanner) -> None:
    """A chain makes a tree as deep as it is long. MLIR sets it no limit, so a longer one is left unread."""
    if p.depth >= MAX_NESTING // 2:
        raise Unsupported
    p.descend()


def _term(p: Scanner, leaf: Leaf) -> Expr:
    product = _factor(p, leaf)
    while True:
        start = p.pos
        operator = "*" if p.accept("*") else p.optional_keyword(_DIVISIONS)
        if operator is None:
            return product
        _lengthen_chain(p)
        right = _factor(p, leaf)
        if not is_symbolic(right) and not (operator == "*" and is_symbolic(product)):
            side = "one side" if operator == "*" else "the right side"
            message = f"this is not affine: {side} of '{operator}' must be free of dimensions"
            raise ParseError(start, start + len(operator), message)
        product = combine(operator, product, right)


def _factor(p: Scanner, leaf: Leaf) -> Expr:
    if p.accept("("):
        p.descend()
        inner = expression(p, leaf)
        p.depth -= 1
        p.expect(")")
        return inner
    if p.accept("-"):
        p.descend()
        return combine("*", _factor(p, leaf), -1)
    start, number = p.pos, p.optional_integer()
    if number is not None and number >= 2**63:
        raise ParseError(start, p.end, "this constant does not fit in 64 bits with a sign", "invalid-literal")
    return leaf() if number is None else number


def _inputs(p: Scanner) -> tuple[int, int, Leaf]:
    names: dict[str, Expr] = {}

    def declare(make: Callable[[int], Expr], first: int) -> None:
        start, name = p.pos, p.keyword()
        if name in names:
            p.fail(f"'{name}' is declared twice", start)
        names[name] = make(len(names) - first)

    def leaf() -> Expr:
        if not p.peek_keyword():
            p.expected("an affine expression")
        start, name = p.pos, p.keyword()
        if name not in names:
            p.fail(f"'{name}' is not one of the dimensions or symbols declared here", start)
        return names[name]

    dims = len(p.bracketed("(", lambda: declare(Dim, 0)))
    if p.at("["):
        p.bracketed("[", lambda: declare(Symbol, dims))
    return dims, len(names) - dims, leaf
