"""MLIR's types. They are interned: build them with the functions here, and never change one.

`a is b` means that two types are equal. The reverse needs `mlird.ir.equality.differ`, because a dialect may have
several spellings for one type.
"""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Final, TypeVar, cast
from weakref import WeakValueDictionary

if TYPE_CHECKING:
    from mlird.ir.attributes import Attribute

DYNAMIC: Final = -(2**63)
"""A size, offset or stride that is written `?`."""

FLOAT_WIDTHS: Final = {
    "f4E2M1FN": 4, "f6E2M3FN": 6, "f6E3M2FN": 6, "f8E5M2": 8, "f8E4M3": 8, "f8E4M3FN": 8, "f8E5M2FNUZ": 8,
    "f8E4M3FNUZ": 8, "f8E4M3B11FNUZ": 8, "f8E3M4": 8, "f8E8M0FNU": 8, "bf16": 16, "f16": 16, "tf32": 19,
    "f32": 32, "f64": 64, "f80": 80, "f128": 128,
}  # fmt: skip


class Type:
    __slots__ = ("__weakref__", "exact", "reading", "rival", "text")

    def __init__(self, text: str, exact: bool = True) -> None:
        self.text = text
        """The type as MLIR prints it, aliases expanded."""
        self.exact = exact
        """No other text spells this type."""
        self.reading: tuple[object, ...] = ()
        """What was made of the text, where that depends on which dialects are known."""
        self.rival: Type | None = None
        """An earlier reading of the same text."""

    def __repr__(self) -> str:
        return self.text


class UnknownType(Type):
    """Stands for a type that could not be read, such as an undefined alias. It might be any type."""

    __slots__ = ()


class IntegerType(Type):
    __slots__ = ("signedness", "width")
    width: int
    signedness: str
    """Empty for signless, else `s` or `u`."""


class FloatType(Type):
    __slots__ = ("width",)
    width: int


class ComplexType(Type):
    __slots__ = ("element",)
    element: Type


class TupleType(Type):
    __slots__ = ("elements",)
    elements: tuple[Type, ...]


class FunctionType(Type):
    __slots__ = ("inputs", "results")
    inputs: tuple[Type, ...]
    results: tuple[Type, ...]


class DialectType(Type):
    __slots__ = ("body", "name", "parameters")
    name: str
    """Dialect and mnemonic, as in `llvm.ptr`."""
    body: str
    """What follows the mnemonic: `<4>`, or ` ref to i32` with its space."""
    parameters: Mapping[str, Any] | None
    """The parts of the body by name, if its syntax is known."""


class ShapedType(Type):
    __slots__ = ("element", "shape")
    element: Type
    shape: tuple[int, ...] | None
    """None if unranked."""

    @property
    def is_static(self) -> bool:
        return self.shape is not None and DYNAMIC not in self.shape

    @property
    def element_count(self) -> int | None:
        return math.prod(self.shape) if self.shape is not None and DYNAMIC not in self.shape else None

    def with_element(self, element: Type) -> ShapedType:
        raise NotImplementedError


class TensorType(ShapedType):
    __slots__ = ("encoding",)
    encoding: Attribute | None

    def with_element(self, element: Type) -> TensorType:
        return tensor(self.shape, element, self.encoding)


class MemRefType(ShapedType):
    __slots__ = ("layout", "space")
    layout: Attribute | None
    """None for the identity layout."""
    space: Attribute | None
    """None for the default memory space."""

    def with_element(self, element: Type) -> MemRefType:
        return memref(self.shape, element, self.layout, self.space)


class VectorType(ShapedType):
    __slots__ = ("scalable",)
    shape: tuple[int, ...]
    scalable: tuple[bool, ...]

    def with_element(self, element: Type) -> VectorType:
        return vector(self.shape, element, self.scalable)


_T = TypeVar("_T", bound=Type)
# Weak, so that the types of closed files and of half-typed text are freed.
_interned: WeakValueDictionary[str, Type] = WeakValueDictionary()


def _intern(fresh: _T, *parts: object) -> _T:
    """Two projects may define one name differently, and a third not at all: one text may have several readings."""
    key = fresh.text
    if "!" in key or "#" in key:
        fresh.reading = (type(fresh), fresh.exact, *parts)
    while (known := _interned.setdefault(key, fresh)).reading != fresh.reading:
        # The search passes through the earlier readings, so they must live as long as this one.
        key, fresh.rival = f"{key}\n", known
    return cast(_T, known)


def integer(width: int, signedness: str = "") -> IntegerType:
    fresh = IntegerType(f"{signedness}i{width}")
    fresh.width, fresh.signedness = width, signedness
    return _intern(fresh)


def floating(name: str) -> FloatType:
    fresh = FloatType(name)
    fresh.width = FLOAT_WIDTHS[name]
    return _intern(fresh)


def complex_of(element: Type) -> ComplexType:
    fresh = ComplexType(f"complex<{element.text}>", element.exact)
    fresh.element = element
    return _intern(fresh, element)


def tuple_of(elements: Sequence[Type]) -> TupleType:
    fresh = TupleType(f"tuple<{list_text(elements)}>", all(element.exact for element in elements))
    fresh.elements = tuple(elements)
    return _intern(fresh, fresh.elements)


def function(inputs: Sequence[Type], results: Sequence[Type]) -> FunctionType:
    bare = len(results) == 1 and not isinstance(results[0], FunctionType)
    text = f"({list_text(inputs)}) -> {results[0].text if bare else f'({list_text(results)})'}"
    fresh = FunctionType(text, all(part.exact for part in (*inputs, *results)))
    fresh.inputs, fresh.results = tuple(inputs), tuple(results)
    return _intern(fresh, fresh.inputs, fresh.results)


def tensor(shape: Sequence[int] | None, element: Type, encoding: Attribute | None = None) -> TensorType:
    if encoding is None:
        fresh = TensorType(f"tensor<{shape_text(shape)}{element.text}>", element.exact)
    else:
        exact = element.exact and encoding.is_exact
        fresh = TensorType(f"tensor<{shape_text(shape)}{element.text}, {encoding.text}>", exact)
    fresh.shape, fresh.element, fresh.encoding = None if shape is None else tuple(shape), element, encoding
    return _intern(fresh, element, encoding)


def memref(
    shape: Sequence[int] | None, element: Type, layout: Attribute | None = None, space: Attribute | None = None
) -> MemRefType:
    layout = None if layout is None or layout.is_default_in_memref else layout
    space = None if space is None or space.is_default_in_memref else space
    extras = "".join(f", {extra.short_text}" for extra in (layout, space) if extra is not None)
    fresh = MemRefType(f"memref<{shape_text(shape)}{element.text}{extras}>", element.exact and not extras)
    fresh.shape, fresh.element = None if shape is None else tuple(shape), element
    fresh.layout, fresh.space = layout, space
    return _intern(fresh, element, layout, space)


def vector(shape: Sequence[int], element: Type, scalable: Sequence[bool] | None = None) -> VectorType:
    flags = tuple(scalable) if scalable else (False,) * len(shape)
    sizes = "".join([f"[{size}]x" if flag else f"{size}x" for size, flag in zip(shape, flags, strict=True)])
    fresh = VectorType(f"vector<{sizes}{element.text}>", element.exact)
    fresh.shape, fresh.element, fresh.scalable = tuple(shape), element, flags
    return _intern(fresh, element)


def dialect_type(
    name: str, body: str = "", parameters: Mapping[str, Any] | None = None, exact: bool = False
) -> DialectType:
    """Pass `exact` only with a body in the one form that the dialect prints."""
    fresh = DialectType(f"!{dialect_text(name, body)}", exact)
    fresh.name, fresh.body, fresh.parameters = name, body, parameters
    return _intern(fresh, parameters)


def unknown(text: str) -> UnknownType:
    fresh = UnknownType(text, False)
    fresh.reading = (UnknownType,)
    return _intern(fresh)


def element_of(subject: Type) -> Type:
    """The element type of a shaped type; any other type itself."""
    return subject.element if isinstance(subject, ShapedType) else subject


def dialect_text(name: str, body: str) -> str:
    """What follows the sigil of a dialect's type or attribute. A body without brackets gets the dialect's."""
    if not body or (body[0] == "<" and body[-1] == ">"):
        return name + body
    dialect, _, mnemonic = name.partition(".")
    return f"{dialect}<{mnemonic}{body}>"


def shape_text(shape: Sequence[int] | None) -> str:
    return "*x" if shape is None else "".join(["?x" if size == DYNAMIC else f"{size}x" for size in shape])


def list_text(types: Sequence[Type]) -> str:
    return ", ".join([each.text for each in types])


INDEX: Final = _intern(Type("index"))
NONE: Final = _intern(Type("none"))
I1: Final = integer(1)
I8: Final = integer(8)
I16: Final = integer(16)
I32: Final = integer(32)
I64: Final = integer(64)
F16: Final = floating("f16")
F32: Final = floating("f32")
F64: Final = floating("f64")
