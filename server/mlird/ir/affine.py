"""Affine expressions, maps and sets, kept in the normal form in which MLIR prints them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from math import gcd
from typing import Final, TypeAlias, TypeGuard

from mlird.ir.records import Record


class Dim(Record):
    __slots__ = ("position",)

    def __init__(self, position: int) -> None:
        self.position: Final = position

    def parts(self) -> tuple[object, ...]:
        return (self.position,)


class Symbol(Record):
    __slots__ = ("position",)

    def __init__(self, position: int) -> None:
        self.position: Final = position

    def parts(self) -> tuple[object, ...]:
        return (self.position,)


class Binary(Record):
    __slots__ = ("left", "operator", "right")

    def __init__(self, operator: str, left: Expr, right: Expr) -> None:
        self.operator: Final = operator
        """One of `+`, `*`, `mod`, `floordiv` and `ceildiv`."""
        self.left: Final = left
        self.right: Final = right

    def parts(self) -> tuple[object, ...]:
        return self.operator, self.left, self.right


Expr: TypeAlias = int | Dim | Symbol | Binary


class AffineMap(Record):
    __slots__ = ("dims", "results", "symbols")

    def __init__(self, dims: int, symbols: int, results: tuple[Expr, ...]) -> None:
        self.dims: Final = dims
        self.symbols: Final = symbols
        self.results: Final = results

    def parts(self) -> tuple[object, ...]:
        return self.dims, self.symbols, self.results

    @staticmethod
    def identity(rank: int) -> AffineMap:
        return AffineMap(rank, 0, tuple(Dim(position) for position in range(rank)))

    @property
    def inputs(self) -> int:
        return self.dims + self.symbols

    @property
    def is_identity(self) -> bool:
        return self.dims == len(self.results) and all(expr == Dim(n) for n, expr in enumerate(self.results))

    @property
    def text(self) -> str:
        return f"{_inputs_text(self.dims, self.symbols)} -> ({', '.join(map(_result_text, self.results))})"


class IntegerSet(Record):
    __slots__ = ("constraints", "dims", "symbols")

    def __init__(self, dims: int, symbols: int, constraints: tuple[tuple[Expr, bool], ...]) -> None:
        self.dims: Final = dims
        self.symbols: Final = symbols
        self.constraints: Final = constraints
        """Each expression, and whether it equals zero (else it is at least zero)."""

    def parts(self) -> tuple[object, ...]:
        return self.dims, self.symbols, self.constraints

    @property
    def inputs(self) -> int:
        return self.dims + self.symbols

    @property
    def text(self) -> str:
        rows = (f"{expr_text(expr)} {'==' if equal else '>='} 0" for expr, equal in self.constraints)
        return f"{_inputs_text(self.dims, self.symbols)} : ({', '.join(rows)})"


def leaves(expr: Expr) -> Iterator[int | Dim | Symbol]:
    pending = [expr]
    while pending:
        node = pending.pop()
        if isinstance(node, Binary):
            pending += (node.right, node.left)
        else:
            yield node


def is_symbolic(expr: Expr) -> bool:
    """Whether the expression is free of dimensions."""
    return not any(isinstance(leaf, Dim) for leaf in leaves(expr))


def evaluate(expr: Expr, dims: Sequence[int], symbols: Sequence[int] = ()) -> int | None:
    """The value at one point, or None where it divides by zero."""
    if isinstance(expr, int):
        return expr
    if isinstance(expr, Dim):
        return dims[expr.position]
    if isinstance(expr, Symbol):
        return symbols[expr.position]
    left, right = evaluate(expr.left, dims, symbols), evaluate(expr.right, dims, symbols)
    return None if left is None or right is None else _fold(expr.operator, left, right)


def _fold(operator: str, left: int, right: int) -> int | None:
    if operator == "+":
        return left + right
    if operator == "*":
        return left * right
    if right == 0 or (operator == "mod" and right < 0):
        return None
    if operator == "mod":
        return left % right
    return left // right if operator == "floordiv" else -(-left // right)


def combine(operator: str, left: Expr, right: Expr) -> Expr:
    """`left operator right`, with constants folded and moved to the right."""
    if isinstance(left, int) and isinstance(right, int):
        folded = _fold(operator, left, right)
        return Binary(operator, left, right) if folded is None else folded
    if operator in "+*" and (isinstance(left, int) or (is_symbolic(left) and not is_symbolic(right))):
        left, right = right, left
    if operator == "+":
        return _add(left, right)
    if operator == "*":
        return _multiply(left, right)
    divided = _divide(operator, left, right) if isinstance(right, int) and right else None
    return Binary(operator, left, right) if divided is None else divided


def _divide(operator: str, left: Expr, right: int) -> Expr | None:
    """A simpler form of a quotient or remainder, if the divisor goes into the dividend or into a part of it."""
    if operator == "mod":
        return _remainder(left, right) if right > 0 else None
    term, factor = _scaled(left)
    if right == 1 or (factor != 1 and factor % right == 0):
        return combine("*", term, factor // right)
    if operator == "floordiv" and _is_sum(left) and 0 in (_divisor(left.left) % right, _divisor(left.right) % right):
        return combine("+", combine(operator, left.left, right), combine(operator, left.right, right))
    return None


def _remainder(left: Expr, right: int) -> Expr | None:
    if _divisor(left) % right == 0:
        return 0
    if _is_sum(left):
        for multiple, rest in ((left.left, left.right), (left.right, left.left)):
            if _divisor(multiple) % right == 0:
                return combine("mod", rest, right)
    if isinstance(left, Binary) and left.operator == "mod" and isinstance(left.right, int):
        return combine("mod", left.left, right) if left.right > 0 and left.right % right == 0 else None
    return None


def _divisor(expr: Expr) -> int:
    """The largest number that is known to go into every value of the expression."""
    if not isinstance(expr, Binary):
        return abs(expr) if isinstance(expr, int) else 1
    left = _divisor(expr.left)
    if expr.operator == "*":
        return left * _divisor(expr.right)
    if expr.operator in ("+", "mod"):
        return gcd(left, _divisor(expr.right))
    return abs(left // expr.right) if isinstance(expr.right, int) and expr.right and left % expr.right == 0 else 1


def _ordered(operator: str, left: Expr, right: Expr) -> Binary:
    """Two dimensions, or two symbols, stand in the order of their positions."""
    if isinstance(left, (Dim, Symbol)) and isinstance(right, type(left)) and right.position < left.position:
        left, right = right, left
    return Binary(operator, left, right)


def _scaled(expr: Expr) -> tuple[Expr, int]:
    if isinstance(expr, Binary) and expr.operator == "*" and isinstance(expr.right, int):
        return expr.left, expr.right
    return expr, 1


def _add(left: Expr, right: Expr) -> Expr:
    if right == 0:
        return left
    (term, factor), (other, other_factor) = _scaled(left), _scaled(right)
    if term == other:
        return combine("*", term, factor + other_factor)
    if _is_sum(left) and isinstance(left.right, int):
        if isinstance(right, int):
            return combine("+", left.left, left.right + right)
        return combine("+", combine("+", left.left, right), left.right)
    if other_factor < 0 and isinstance(other, Binary):
        # `a - (a floordiv b) * b`
        quotient, divisor = (other.left, other.right) if other.operator == "*" else (other, -other_factor)
        if quotient == Binary("floordiv", left, divisor) and (quotient is other or other_factor == -1):
            return combine("mod", left, divisor)
    is_multiple_of_quotient = other is not right and isinstance(other, Binary) and other.operator == "floordiv"
    if is_multiple_of_quotient and _is_sum(left):
        tail = combine("+", left.right, right)
        if tail != Binary("+", left.right, right):
            return combine("+", left.left, tail)
    return _ordered("+", left, right)


def _multiply(left: Expr, right: Expr) -> Expr:
    if right == 1:
        return left
    if right == 0:
        return 0
    term, factor = _scaled(left)
    if factor == 1:
        return _ordered("*", left, right)
    if isinstance(right, int):
        return combine("*", term, factor * right)
    return combine("*", combine("*", term, right), factor)


def expr_text(expr: Expr, tight: bool = False) -> str:
    """`tight` says that the expression is an operand of a product or a division."""
    if isinstance(expr, int):
        return str(expr)
    if isinstance(expr, Dim):
        return f"d{expr.position}"
    if isinstance(expr, Symbol):
        return f"s{expr.position}"
    if expr.operator == "+":
        text = expr_text(expr.left) + _addend_text(expr.right)
    elif expr.operator == "*" and expr.right == -1:
        text = f"-{expr_text(expr.left, True)}"
    else:
        text = f"{expr_text(expr.left, True)} {expr.operator} {expr_text(expr.right, True)}"
    return f"({text})" if tight else text


def _addend_text(expr: Expr) -> str:
    if isinstance(expr, int) and expr < 0:
        return f" - {-expr}"
    term, factor = _scaled(expr)
    if factor == -1:
        return f" - {expr_text(term, _is_sum(term))}"
    if factor < -1:
        return f" - {expr_text(term, True)} * {-factor}"
    # MLIR prints no brackets around a sum here, and may then read back something else.
    return f" + {expr_text(expr, _is_sum(expr))}"


def _result_text(expr: Expr) -> str:
    """`a + (b + c)` goes without its brackets, as in MLIR, where that changes nothing."""
    if _is_sum(expr) and _is_sum(expr.right):
        first, second, third = expr.left, expr.right.left, expr.right.right
        flat = Binary("+", Binary("+", first, second), third)
        is_plain = not _is_sum(second) and _scaled(second)[1] > 0
        if is_plain and combine("+", combine("+", first, second), third) == flat:
            return expr_text(flat)
    return expr_text(expr)


def _is_sum(expr: Expr) -> TypeGuard[Binary]:
    return isinstance(expr, Binary) and expr.operator == "+"


def _inputs_text(dims: int, symbols: int) -> str:
    text = f"({', '.join(f'd{n}' for n in range(dims))})"
    return f"{text}[{', '.join(f's{n}' for n in range(symbols))}]" if symbols else text
