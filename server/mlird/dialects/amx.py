"""The amx dialect."""

from __future__ import annotations

from mlird.dialects.hooks import Hooks
from mlird.dialects.memref.layouts import check_last_stride
from mlird.dialects.shared.shapes import bit_width, check_indices
from mlird.ir import types
from mlird.ir.equality import differ
from mlird.ir.form import Form, Unknown
from mlird.ir.types import DYNAMIC, DialectType, MemRefType, Type, UnknownType
from mlird.syntax.dialect_parser import DialectParser

hooks = Hooks()

_ELEMENTS = ("f32", "f16", "bf16", "i32", "i8")
_PRODUCTS = {"amx.tile_mulf": (("f16", "bf16"), ("f32",)), "amx.tile_muli": (("i8",), ("i32",))}
"""The elements of the factors and of the sum."""
_MAX_ROWS, _MAX_ROW_BYTES, _LANE_BYTES = 16, 64, 4


@hooks.type_syntax("amx.tile")
def tile_type(p: DialectParser) -> Type:
    """`<rows x columns x type>`"""
    p.expect("<")
    start, shape = p.pos, tuple(p.dimensions())
    if DYNAMIC in shape:
        p.fail("expected fixed sizes in a tile, but found '?'", start)
    start, element = p.pos, p.type()
    if element.text not in _ELEMENTS and not isinstance(element, UnknownType):
        p.fail(f"expected a tile of f32, f16, bf16, i32 or i8, but found {element}", start)
    p.expect(">")
    body = f"<{types.shape_text(shape)}{element.text}>"
    return types.dialect_type("amx.tile", body, {"shape": shape, "elementType": element}, element.exact)


def _parts(tile: Type | None) -> tuple[tuple[int, ...], Type]:
    if not isinstance(tile, DialectType) or tile.name != "amx.tile" or not tile.parameters or not tile.exact:
        raise Unknown
    return tile.parameters["shape"], tile.parameters["elementType"]


def _size(tile: Type) -> tuple[int, int]:
    """Its rows, and the bytes of each."""
    shape, element = _parts(tile)
    if len(shape) != 2:
        raise Unknown
    return shape[0], shape[1] * bit_width(element) // 8


@hooks.rule("amx.tile_zero", "amx.tile_load", "amx.tile_store", "amx.tile_mulf", "amx.tile_muli")
def tiles_fit_registers(form: Form) -> str | None:
    for tile in (each for each in (*form.operand_types, *form.result_types) if isinstance(each, DialectType)):
        if len(_parts(tile)[0]) != 2:
            return f"expects a tile of 2 dimensions, but found {tile}"
        rows, width = _size(tile)
        if rows > _MAX_ROWS:
            return f"expects a tile of at most {_MAX_ROWS} rows, but found {rows}"
        if width > _MAX_ROW_BYTES or width % _LANE_BYTES:
            return f"expects rows of a multiple of {_LANE_BYTES} bytes up to {_MAX_ROW_BYTES}, but {tile} has {width}"
    return None


@hooks.rule("amx.tile_load", "amx.tile_store")
def memory_has_rows(form: Form) -> str | None:
    base = form.type_as("base", MemRefType)
    problem = check_indices(base, form.count("indices"))
    if problem or form.count("stride"):
        return problem
    if len(form.shape("base")) < 2:
        return f"expects a stride, or else a memref of at least 2 dimensions, but found {base}"
    return check_last_stride(base)


@hooks.rule("amx.tile_mulf", "amx.tile_muli")
def tiles_multiply(form: Form) -> str | None:
    left, right, total = (form.type(group) for group in ("lhs", "rhs", "acc"))
    for tile, allowed in zip((left, total), _PRODUCTS[form.name], strict=True):
        if _parts(tile)[1].text not in allowed:
            return f"expects a tile of {' or '.join(allowed)}, but found {tile}"
    if differ(_parts(left)[1], _parts(right)[1]):
        return f"expects {left} and {right} to have the same element type"
    (m, k), (depth, n), found = ((rows, width // _LANE_BYTES) for rows, width in map(_size, (left, right, total)))
    if (k, found) == (depth, (m, n)):
        return None
    sizes = f"{m}x{k}, {depth}x{n} and {found[0]}x{found[1]}"
    return f"expects tiles of MxK, KxN and MxN lanes of {_LANE_BYTES} bytes, but found {sizes}"
