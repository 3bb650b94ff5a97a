"""The type of a buffer in shared or tensor memory, and what its layout asks of its shape."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from typing import Final, NamedTuple

from mlird.dialects.hooks import Hooks
from mlird.dialects.shared.shapes import bit_width, sizes_text
from mlird.dialects.tt.layouts import (
    IN_TENSOR_MEMORY,
    is_distributed,
    is_power_of_two,
    is_shared,
    kind_of,
    parts_of,
    rank_of,
    share_of,
)
from mlird.dialects.tt.types import Tile
from mlird.ir import types
from mlird.ir.attributes import Attribute, DialectAttr
from mlird.ir.form import Unknown
from mlird.ir.types import DialectType, Type
from mlird.syntax.dialect_parser import DialectParser
from mlird.syntax.scanner import Unsupported
from mlird.text.regex import regex

hooks = Hooks()

_SIZES: Final = regex(r"\d{1,18}(?:x\d{1,18})*")


class Buffer(NamedTuple):
    tile: Tile
    space: Attribute
    is_mutable: bool
    whole: tuple[int, ...]
    """The shape of the allocation that this is a part of."""


def buffer_of(subject: Type) -> Buffer:
    found = subject.parameters.get("buffer") if isinstance(subject, DialectType) and subject.parameters else None
    if not isinstance(found, Buffer):
        raise Unknown
    return found


@hooks.type_syntax("ttg.memdesc")
def buffer_type(p: DialectParser) -> Type:
    """`<64x16xf16, #layout, #space, mutable, 2x64x16>`. The last is the shape of the whole allocation."""
    p.expect("<")
    start, shape, element = p.pos, tuple(p.dimensions()), p.type()
    p.expect(",")
    layout = p.attribute()
    if p.at(">"):
        raise Unsupported
    p.expect(",")
    space, has_more = p.attribute(), p.accept(",")
    is_mutable, whole = has_more and p.accept("mutable"), shape
    if p.accept(",") if is_mutable else has_more:
        sizes = p.take(_SIZES) or p.expected("a shape such as 2x64x16")
        whole = tuple(map(int, sizes[0].split("x")))
    buffer = Buffer(Tile(shape, element, layout), space, is_mutable, whole)
    for check in (_check_sizes, _check_space, _check_rank, _check_extent, _check_swizzle, _check_tensor_memory):
        with suppress(Unknown):
            if message := check(buffer):
                p.fail(message, start)
    p.expect(">")
    parts = [f"{types.shape_text(shape)}{element}", layout.text, space.text, *["mutable"] * is_mutable]
    body = ", ".join(parts + [types.shape_text(whole)[:-1]] * (whole != shape))
    exact = element.exact and layout.is_exact and isinstance(space, DialectAttr) and space.parameters == {}
    return types.dialect_type("ttg.memdesc", f"<{body}>", {"tile": buffer.tile, "buffer": buffer}, exact)


def _check_sizes(buffer: Buffer) -> str | None:
    shape, whole = buffer.tile.shape, buffer.whole
    if not shape or min(shape) <= 0:
        return f"expected one or more sizes above 0, but found {sizes_text(shape)}"
    if len(whole) < len(shape) or any(part > size for part, size in zip(shape[::-1], whole[::-1], strict=False)):
        return f"expected a part of the allocation {sizes_text(whole)}, but found {sizes_text(shape)}"
    # The first size may count the stages of a pipeline.
    if not all(map(is_power_of_two, _allocated(buffer, len(shape))[1:])):
        return f"expected powers of two after the first size, but found {sizes_text(whole)}"
    return None


def _check_space(buffer: Buffer) -> str | None:
    layout, space = buffer.tile.layout, kind_of(buffer.space)
    if is_distributed(layout):
        return f"expected a layout for shared or tensor memory, but found a {kind_of(layout)} one"
    if space == "tensor_memory" and is_shared(layout):
        return "expected #ttg.shared_memory with a shared layout"
    if space == "shared_memory" and kind_of(layout) in IN_TENSOR_MEMORY:
        return "expected #ttng.tensor_memory with this layout"
    return None


def _check_rank(buffer: Buffer) -> str | None:
    rank, found = rank_of(buffer.tile.layout), len(buffer.tile.shape)
    if found - rank in (0, 1):
        return None
    return f"expected a shape of rank {rank} or {rank + 1} for this layout, but found rank {found}"


def _check_extent(buffer: Buffer) -> str | None:
    wanted = parts_of(buffer.tile.layout, "padded_shared", "shared_linear")["shape"]
    found = _allocated(buffer, len(wanted))
    if list(found) == wanted:
        return None
    return f"expected the shape of its layout, {sizes_text(wanted)}, but found {sizes_text(found)}"


def _check_swizzle(buffer: Buffer) -> str | None:
    layout = buffer.tile.layout
    parts, sizes = parts_of(layout, "nvmma_shared"), share_of(_allocated(buffer, rank_of(layout)), layout)
    axis, swizzle = 0 if parts["transposed"] else -1, parts["swizzlingByteWidth"]
    least = 8 * swizzle // parts["elementBitWidth"] // (2 if parts["fp4Padded"] else 1)
    if sizes[axis] >= least:
        return None
    found = f"rows of {sizes[axis]}" if axis else f"transposed rows of {sizes[axis]}"
    return f"this tile is too narrow: a swizzle of {swizzle} bytes needs {least} elements, but found {found}"


def _check_tensor_memory(buffer: Buffer) -> str | None:
    _, element, layout = buffer.tile
    if kind_of(layout) == "tensor_memory_scales_encoding" and bit_width(element) != 8:
        return f"expected scales of 8 bits, but found {element}"
    parts = parts_of(layout, "tensor_memory_encoding")
    if bit_width(element) * parts["colStride"] > 32:
        return f"expected columns of at most 32 bits, but found {element} with colStride = {parts['colStride']}"
    rows = share_of(_allocated(buffer, 2), layout)[0]
    return None if rows >= parts["blockM"] else f"expected at least blockM = {parts['blockM']} rows, but found {rows}"


def _allocated(buffer: Buffer, rank: int) -> Sequence[int]:
    return buffer.whole[-rank:]
