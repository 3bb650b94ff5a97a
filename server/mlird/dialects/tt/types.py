"""Reads pointers and tensor descriptors, and gives the parts of Triton's shaped types."""

from __future__ import annotations

from collections.abc import Callable
from typing import Final, NamedTuple

from mlird.dialects.hooks import Hooks
from mlird.ir import types
from mlird.ir.attributes import Attribute
from mlird.ir.form import Unknown
from mlird.ir.types import INDEX, DialectType, FloatType, IntegerType, TensorType, Type
from mlird.syntax.dialect_parser import DialectParser
from mlird.syntax.scanner import Unsupported

hooks = Hooks()

_SPACES: Final = ("descriptor", "constant")


class Tile(NamedTuple):
    """What a tensor, a descriptor or a buffer holds."""

    shape: tuple[int, ...]
    element: Type
    layout: Attribute | None


def tile_of(subject: Type | None) -> Tile:
    if isinstance(subject, TensorType) and subject.shape is not None and subject.is_static:
        return Tile(subject.shape, subject.element, subject.encoding)
    found = subject.parameters.get("tile") if isinstance(subject, DialectType) and subject.parameters else None
    if not isinstance(found, Tile):
        raise Unknown
    return found


def is_pointer(subject: Type) -> bool:
    return isinstance(subject, DialectType) and subject.name == "tt.ptr"


@hooks.type_syntax("tt.ptr")
def pointer(p: DialectParser) -> Type:
    """`<f32>` or `<f32, "constant">`. Older versions point to tensors too, and number the address spaces."""
    p.expect("<")
    start, pointee = p.pos, p.type()
    if pointee is INDEX:
        p.fail(f"expected a pointer to integers or floats, but found {pointee}", start)
    has_space = p.accept(",")
    if not isinstance(pointee, IntegerType | FloatType) or (has_space and not p.at('"')):
        raise Unsupported
    space = p.string() if has_space else "global"
    if space not in ("global", *_SPACES):
        raise Unsupported
    p.expect(">")
    body = f'<{pointee}, "{space}">' if space in _SPACES else f"<{pointee}>"
    return types.dialect_type("tt.ptr", body, {"pointeeType": pointee, "addressSpace": space}, pointee.exact)


def descriptor_syntax(name: str, rank: int | None = None) -> Callable[[DialectParser], Type]:
    def descriptor(p: DialectParser) -> Type:
        """`<64x32xf16, #layout>`. Older versions hold a tensor type."""
        p.expect("<")
        start, shape, element = p.pos, tuple(p.dimensions()), p.type()
        if isinstance(element, TensorType):
            raise Unsupported
        if rank is not None and len(shape) != rank:
            p.fail(f"expected a block of rank {rank}, but found rank {len(shape)}", start)
        layout = p.attribute() if p.accept(",") else None
        p.expect(">")
        body = f"<{types.shape_text(shape)}{element}{f', {layout.text}' if layout else ''}>"
        exact = element.exact and (layout is None or layout.is_exact)
        return types.dialect_type(name, body, {"tile": Tile(shape, element, layout)}, exact)

    return descriptor


hooks.type_syntax("tt.tensordesc")(descriptor_syntax("tt.tensordesc"))
