"""Where dialect modules register the syntax and inference that a declarative format can't express.

A hook reads with the methods of `OpParser` and never backtracks. It raises `Unsupported` for text that it can't judge.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar

from mlird.ir.attributes import Attribute, DialectAttr
from mlird.ir.definitions import OpDef
from mlird.ir.form import Form
from mlird.ir.types import Type

if TYPE_CHECKING:
    from mlird.syntax.dialect_parser import DialectParser
    from mlird.syntax.op_parser import OpParser

OpSyntax: TypeAlias = Callable[["OpParser"], None]
Inference: TypeAlias = Callable[[Form], Sequence[Type | None] | None]
_K = TypeVar("_K", bound=Hashable)
_F = TypeVar("_F")

OP_SYNTAX: dict[str, OpSyntax] = {}
PLAIN_HEADERS: set[str] = set()
"""Ops whose syntax never looks inside their regions, so that those with the same first line can share a form."""
FAMILY_SYNTAX: dict[str, Callable[[OpDef], OpSyntax | None]] = {}
DIRECTIVES: dict[tuple[str, str], Callable[..., bool | None]] = {}
PARAMETER_DIRECTIVES: dict[tuple[str, str], Callable[..., bool | None]] = {}
INFERENCES: dict[str, Inference] = {}
TYPE_SYNTAX: dict[str, Callable[[DialectParser], Type]] = {}
ATTRIBUTE_SYNTAX: dict[str, Callable[[DialectParser], Attribute]] = {}
ENCODING_CHECKS: dict[str, Callable[[DialectAttr, Sequence[int], Type], str | None]] = {}


def registering(table: dict[_K, Any], keys: Iterable[_K]) -> Callable[[_F], _F]:
    def register(function: _F) -> _F:
        table.update(dict.fromkeys(keys, function))
        return function

    return register


def syntax(*ops: str) -> Callable[[OpSyntax], OpSyntax]:
    """Reads all that follows the name of these ops, but for a trailing location."""
    return registering(OP_SYNTAX, ops)


def family_syntax(dialect: str) -> Callable[[_F], _F]:
    """Chooses the syntax of the dialect's ops that have C++ syntax and no hook of their own."""
    return registering(FAMILY_SYNTAX, [dialect])


def directive(dialect: str, *names: str) -> Callable[[_F], _F]:
    """Reads `custom<name>(...)` in the op formats of a dialect, or of all if that is empty.

    It gets the parser and a string for each argument: the name in `$x`, `type($x)` or `ref(...)`; `ALL_OPERANDS` or
    `ALL_RESULTS`; `attr-dict`; or a string argument's word. It stores what it reads under those names. At the start of
    an optional group it returns False if it is absent.
    """
    return registering(DIRECTIVES, [(dialect, name) for name in names])


def parameter_directive(dialect: str, *names: str) -> Callable[[_F], _F]:
    """Likewise in the formats of types and attributes: it gets the parser, the parameters so far, and the names."""
    return registering(PARAMETER_DIRECTIVES, [(dialect, name) for name in names])


def infers(*ops: str) -> Callable[[Inference], Inference]:
    """Gives the types of all results where the text and the definition leave one out. It may raise `Unknown`."""
    return registering(INFERENCES, ops)


def type_syntax(*names: str) -> Callable[[_F], _F]:
    """Reads what follows `!dialect.mnemonic`."""
    return registering(TYPE_SYNTAX, names)


def attribute_syntax(*names: str) -> Callable[[_F], _F]:
    """Reads what follows `#dialect.mnemonic`."""
    return registering(ATTRIBUTE_SYNTAX, names)


def encoding_check(*names: str) -> Callable[[_F], _F]:
    """Gets the attribute, and the shape and element type of a tensor that it encodes. Says why they don't fit."""
    return registering(ENCODING_CHECKS, names)
