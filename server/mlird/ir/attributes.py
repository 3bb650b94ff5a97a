"""MLIR's attributes. Each one's `text` can be read back by MLIR and holds no alias. Never change one."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Final

from mlird.ir.affine import AffineMap, IntegerSet
from mlird.ir.types import DYNAMIC, F64, I1, I64, Type, dialect_text
from mlird.text.regex import regex

_BARE_NAME = regex(r"[A-Za-z_][A-Za-z0-9_$.]*")
_NEEDS_ESCAPE = regex(r"[^ !#-\[\]-~]")


def quoted(value: str) -> str:
    """The string literal for a value, whose bytes that are not UTF-8 are held as surrogate escapes."""

    def escape(match: re.Match[str]) -> str:
        char = match[0]
        data = char.encode("utf-8", "surrogateescape" if 0xDC80 <= ord(char) <= 0xDCFF else "surrogatepass")
        return "\\\\" if char == "\\" else "".join(f"\\{byte:02X}" for byte in data)

    return f'"{_NEEDS_ESCAPE.sub(escape, value)}"'


def name_text(name: str) -> str:
    """A symbol's or dictionary key's name, in quotes only if it needs them."""
    return name if _BARE_NAME.fullmatch(name) else quoted(name)


class Attribute:
    __slots__ = ()

    @property
    def text(self) -> str:
        raise NotImplementedError

    @property
    def short_text(self) -> str:
        """The text without a type that goes without saying, as in arrays and memref types."""
        return self.text

    @property
    def is_exact(self) -> bool:
        """Whether it is known that no other text spells this attribute."""
        return False

    @property
    def is_default_in_memref(self) -> bool:
        """Whether a memref type with this layout or memory space equals one without."""
        return False


@dataclass(slots=True)
class UnknownAttr(Attribute):
    """Stands for an attribute that could not be read, such as an undefined alias. It might be any attribute."""

    spelling: str
    type: Type | None = None

    @property
    def text(self) -> str:
        return self.spelling


@dataclass(slots=True)
class UnitAttr(Attribute):
    @property
    def text(self) -> str:
        return "unit"


@dataclass(slots=True)
class IntegerAttr(Attribute):
    """Booleans too, with the type `i1`."""

    value: int
    type: Type = I64

    @property
    def text(self) -> str:
        if self.type is I1:
            return "true" if self.value else "false"
        return f"{self.value} : {self.type.text}"

    @property
    def short_text(self) -> str:
        return str(self.value) if self.type is I64 else self.text

    @property
    def is_default_in_memref(self) -> bool:
        return self.value == 0


@dataclass(slots=True)
class FloatAttr(Attribute):
    literal: str
    """As written: a decimal, or the bits in hexadecimal."""
    type: Type = F64

    @property
    def value(self) -> float | None:
        return None if "x" in self.literal else float(self.literal)

    @property
    def text(self) -> str:
        return f"{self.literal} : {self.type.text}"


@dataclass(slots=True)
class StringAttr(Attribute):
    value: str
    type: Type | None = None

    @property
    def text(self) -> str:
        return quoted(self.value) + _type_suffix(self.type)


@dataclass(slots=True)
class TypeAttr(Attribute):
    value: Type

    @property
    def text(self) -> str:
        return self.value.text


@dataclass(slots=True)
class ArrayAttr(Attribute):
    elements: Sequence[Attribute]

    @property
    def text(self) -> str:
        return f"[{', '.join([element.short_text for element in self.elements])}]"


@dataclass(slots=True)
class DictionaryAttr(Attribute):
    entries: Mapping[str, Attribute]

    @property
    def text(self) -> str:
        rows = [
            name_text(key) if isinstance(value, UnitAttr) else f"{name_text(key)} = {value.text}"
            for key, value in sorted(self.entries.items())
        ]
        return f"{{{', '.join(rows)}}}"


@dataclass(slots=True)
class SymbolRefAttr(Attribute):
    path: tuple[str, ...]
    """The parts of `@a::@b`, without sigils or quotes."""

    @property
    def text(self) -> str:
        return "::".join(f"@{name_text(part)}" for part in self.path)


@dataclass(slots=True)
class AffineMapAttr(Attribute):
    value: AffineMap

    @property
    def text(self) -> str:
        return f"affine_map<{self.value.text}>"

    @property
    def is_default_in_memref(self) -> bool:
        return self.value.is_identity


@dataclass(slots=True)
class IntegerSetAttr(Attribute):
    value: IntegerSet

    @property
    def text(self) -> str:
        return f"affine_set<{self.value.text}>"


@dataclass(slots=True)
class StridedAttr(Attribute):
    strides: tuple[int, ...]
    offset: int = 0

    @property
    def text(self) -> str:
        strides = ", ".join(["?" if stride == DYNAMIC else str(stride) for stride in self.strides])
        offset = f", offset: {'?' if self.offset == DYNAMIC else self.offset}" if self.offset else ""
        return f"strided<[{strides}]{offset}>"


@dataclass(slots=True)
class DenseArrayAttr(Attribute):
    """`array<i64: 1, 2>`. Integers and booleans are held as ints, floats as their literals."""

    element: Type
    values: Sequence[int | str]

    @property
    def text(self) -> str:
        words = [("true" if value else "false") if self.element is I1 else str(value) for value in self.values]
        return f"array<{self.element.text}{': ' if words else ''}{', '.join(words)}>"


@dataclass(slots=True)
class ElementsAttr(Attribute):
    kind: str
    """`dense`, `sparse` or `dense_resource`."""
    literal: str | None
    """The text between the angle brackets, or None if it was too long to keep."""
    type: Type

    @property
    def text(self) -> str:
        return f"{self.kind}<{'...' if self.literal is None else self.literal}> : {self.type.text}"

    @property
    def integers(self) -> list[int] | None:
        """The elements of a dense literal of decimal integers, flattened. A splat gives one."""
        if self.kind != "dense" or self.literal is None or re.search(r"[^-0-9\s,\[\]]|\d{30}", self.literal):
            return None
        return [int(number) for number in re.findall(r"-?\d+", self.literal)]


@dataclass(slots=True)
class LocationAttr(Attribute):
    body: str

    @property
    def text(self) -> str:
        return f"loc({self.body})"


@dataclass(slots=True)
class DistinctAttr(Attribute):
    identity: int
    value: Attribute

    @property
    def text(self) -> str:
        return f"distinct[{self.identity}]<{'' if isinstance(self.value, UnitAttr) else self.value.text}>"


@dataclass(slots=True)
class DialectAttr(Attribute):
    name: str
    """Dialect and mnemonic, as in `arith.fastmath`; also when it is written `#gpu<dim x>`."""
    body: str = ""
    """What follows the mnemonic: `<fast>`, or ` x` with its space."""
    parameters: Mapping[str, Any] | None = None
    """The parts of the body by name, if its syntax is known. An enum's value is its keywords, joined by `|`."""
    type: Type | None = None
    exact: bool = False
    """The body is in the one form that the dialect prints."""

    @property
    def text(self) -> str:
        return f"#{dialect_text(self.name, self.body)}{_type_suffix(self.type)}"

    @property
    def is_exact(self) -> bool:
        return self.exact


def type_of(attribute: Attribute | None) -> Type | None:
    """The type of a typed attribute."""
    if isinstance(attribute, IntegerAttr | FloatAttr | ElementsAttr | StringAttr | DialectAttr | UnknownAttr):
        return attribute.type
    return None


def _type_suffix(suffix: Type | None) -> str:
    return "" if suffix is None else f" : {suffix.text}"


UNIT: Final = UnitAttr()
TRUE: Final = IntegerAttr(1, I1)
FALSE: Final = IntegerAttr(0, I1)
