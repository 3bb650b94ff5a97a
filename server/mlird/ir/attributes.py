"""MLIR's attributes. Each one's `text` can be read back by MLIR and holds no alias. Never change one."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import Any, Final

from mlird.ir.affine import AffineMap, IntegerSet
from mlird.ir.records import Record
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


class Attribute(Record):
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


class UnknownAttr(Attribute):
    """Stands for an attribute that could not be read, such as an undefined alias. It might be any attribute."""

    __slots__ = ("spelling", "type")

    def __init__(self, spelling: str, type: Type | None = None) -> None:
        self.spelling: Final = spelling
        self.type: Final = type

    def parts(self) -> tuple[object, ...]:
        return self.spelling, self.type

    @property
    def text(self) -> str:
        return self.spelling


class UnitAttr(Attribute):
    __slots__ = ()

    @property
    def text(self) -> str:
        return "unit"


class IntegerAttr(Attribute):
    """Booleans too, with the type `i1`."""

    __slots__ = ("type", "value")

    def __init__(self, value: int, type: Type = I64) -> None:
        self.value: Final = value
        self.type: Final = type

    def parts(self) -> tuple[object, ...]:
        return self.value, self.type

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


class FloatAttr(Attribute):
    __slots__ = ("literal", "type")

    def __init__(self, literal: str, type: Type = F64) -> None:
        self.literal: Final = literal
        """As written: a decimal, or the bits in hexadecimal."""
        self.type: Final = type

    def parts(self) -> tuple[object, ...]:
        return self.literal, self.type

    @property
    def value(self) -> float | None:
        return None if "x" in self.literal else float(self.literal)

    @property
    def text(self) -> str:
        return f"{self.literal} : {self.type.text}"


class StringAttr(Attribute):
    __slots__ = ("type", "value")

    def __init__(self, value: str, type: Type | None = None) -> None:
        self.value: Final = value
        self.type: Final = type

    def parts(self) -> tuple[object, ...]:
        return self.value, self.type

    @property
    def text(self) -> str:
        return quoted(self.value) + _type_suffix(self.type)


class TypeAttr(Attribute):
    __slots__ = ("value",)

    def __init__(self, value: Type) -> None:
        self.value: Final = value

    def parts(self) -> tuple[object, ...]:
        return (self.value,)

    @property
    def text(self) -> str:
        return self.value.text


class ArrayAttr(Attribute):
    __slots__ = ("elements",)

    def __init__(self, elements: Sequence[Attribute]) -> None:
        self.elements: Final = elements

    def parts(self) -> tuple[object, ...]:
        return (self.elements,)

    @property
    def text(self) -> str:
        return f"[{', '.join([element.short_text for element in self.elements])}]"


class DictionaryAttr(Attribute):
    __slots__ = ("entries",)

    def __init__(self, entries: Mapping[str, Attribute]) -> None:
        self.entries: Final = entries

    def parts(self) -> tuple[object, ...]:
        return (self.entries,)

    @property
    def text(self) -> str:
        rows = [
            name_text(key) if isinstance(value, UnitAttr) else f"{name_text(key)} = {value.text}"
            for key, value in sorted(self.entries.items())
        ]
        return f"{{{', '.join(rows)}}}"


class SymbolRefAttr(Attribute):
    __slots__ = ("path",)

    def __init__(self, path: tuple[str, ...]) -> None:
        self.path: Final = path
        """The parts of `@a::@b`, without sigils or quotes."""

    def parts(self) -> tuple[object, ...]:
        return (self.path,)

    @property
    def text(self) -> str:
        return "::".join(f"@{name_text(part)}" for part in self.path)


class AffineMapAttr(Attribute):
    __slots__ = ("value",)

    def __init__(self, value: AffineMap) -> None:
        self.value: Final = value

    def parts(self) -> tuple[object, ...]:
        return (self.value,)

    @property
    def text(self) -> str:
        return f"affine_map<{self.value.text}>"

    @property
    def is_default_in_memref(self) -> bool:
        return self.value.is_identity


class IntegerSetAttr(Attribute):
    __slots__ = ("value",)

    def __init__(self, value: IntegerSet) -> None:
        self.value: Final = value

    def parts(self) -> tuple[object, ...]:
        return (self.value,)

    @property
    def text(self) -> str:
        return f"affine_set<{self.value.text}>"


class StridedAttr(Attribute):
    __slots__ = ("offset", "strides")

    def __init__(self, strides: tuple[int, ...], offset: int = 0) -> None:
        self.strides: Final = strides
        self.offset: Final = offset

    def parts(self) -> tuple[object, ...]:
        return self.strides, self.offset

    @property
    def text(self) -> str:
        strides = ", ".join(["?" if stride == DYNAMIC else str(stride) for stride in self.strides])
        offset = f", offset: {'?' if self.offset == DYNAMIC else self.offset}" if self.offset else ""
        return f"strided<[{strides}]{offset}>"


class DenseArrayAttr(Attribute):
    """`array<i64: 1, 2>`. Integers and booleans are held as ints, floats as their literals."""

    __slots__ = ("element", "values")

    def __init__(self, element: Type, values: Sequence[int | str]) -> None:
        self.element: Final = element
        self.values: Final = values

    def parts(self) -> tuple[object, ...]:
        return self.element, self.values

    @property
    def text(self) -> str:
        words = [("true" if value else "false") if self.element is I1 else str(value) for value in self.values]
        return f"array<{self.element.text}{': ' if words else ''}{', '.join(words)}>"


class ElementsAttr(Attribute):
    __slots__ = ("kind", "literal", "type")

    def __init__(self, kind: str, literal: str | None, type: Type) -> None:
        self.kind: Final = kind
        """`dense`, `sparse` or `dense_resource`."""
        self.literal: Final = literal
        """The text between the angle brackets, or None if it was too long to keep."""
        self.type: Final = type

    def parts(self) -> tuple[object, ...]:
        return self.kind, self.literal, self.type

    @property
    def text(self) -> str:
        return f"{self.kind}<{'...' if self.literal is None else self.literal}> : {self.type.text}"

    @property
    def integers(self) -> list[int] | None:
        """The elements of a dense literal of decimal integers, flattened. A splat gives one."""
        if self.kind != "dense" or self.literal is None or re.search(r"[^-0-9\s,\[\]]|\d{30}", self.literal):
            return None
        return [int(number) for number in re.findall(r"-?\d+", self.literal)]


class LocationAttr(Attribute):
    __slots__ = ("body",)

    def __init__(self, body: str) -> None:
        self.body: Final = body

    def parts(self) -> tuple[object, ...]:
        return (self.body,)

    @property
    def text(self) -> str:
        return f"loc({self.body})"


class DistinctAttr(Attribute):
    __slots__ = ("identity", "value")

    def __init__(self, identity: int, value: Attribute) -> None:
        self.identity: Final = identity
        self.value: Final = value

    def parts(self) -> tuple[object, ...]:
        return self.identity, self.value

    @property
    def text(self) -> str:
        return f"distinct[{self.identity}]<{'' if isinstance(self.value, UnitAttr) else self.value.text}>"


class DialectAttr(Attribute):
    __slots__ = ("body", "exact", "name", "parameters", "type")

    def __init__(
        self,
        name: str,
        body: str = "",
        parameters: Mapping[str, Any] | None = None,
        type: Type | None = None,
        exact: bool = False,
    ) -> None:
        self.name: Final = name
        """Dialect and mnemonic, as in `arith.fastmath`; also when it is written `#gpu<dim x>`."""
        self.body: Final = body
        """What follows the mnemonic: `<fast>`, or ` x` with its space."""
        self.parameters: Final = parameters
        """The parts of the body by name, if its syntax is known. An enum's value is its keywords, joined by `|`."""
        self.type: Final = type
        self.exact: Final = exact
        """The body is in the one form that the dialect prints."""

    def parts(self) -> tuple[object, ...]:
        return self.name, self.body, self.parameters, self.type, self.exact

    @property
    def text(self) -> str:
        return f"#{dialect_text(self.name, self.body)}{_type_suffix(self.type)}"

    @property
    def is_exact(self) -> bool:
        return self.exact


def type_of(attribute: Attribute | None) -> Type | None:
    """The type of a typed attribute."""
    if isinstance(attribute, (IntegerAttr, FloatAttr, ElementsAttr, StringAttr, DialectAttr, UnknownAttr)):
        return attribute.type
    return None


def _type_suffix(suffix: Type | None) -> str:
    return "" if suffix is None else f" : {suffix.text}"


UNIT: Final = UnitAttr()
TRUE: Final = IntegerAttr(1, I1)
FALSE: Final = IntegerAttr(0, I1)
