"""Buffers in shared or tensor memory: their type, their views, and the ops that fill and read them."""

from __future__ import annotations

import re
from contextlib import suppress
from typing import Any, Final

from mlird.dialects.hooks import Hooks
from mlird.dialects.tt.layouts import kind_of, rank_of
from mlird.dialects.tt.shapes import check_element, check_shape, element_count_stays, order_permutes_the_shape
from mlird.dialects.tt.types import Tile, tile_of
from mlird.ir import types
from mlird.ir.attributes import DenseArrayAttr, DialectAttr
from mlird.ir.equality import attributes_differ
from mlird.ir.form import Form, Unknown
from mlird.ir.types import DialectType, Type
from mlird.syntax.dialect_parser import DialectParser
from mlird.syntax.op_parser import OpParser
from mlird.syntax.scanner import Unsupported

hooks = Hooks()

_SIZES: Final = re.compile(r"\d{1,18}(?:x\d{1,18})*")


@hooks.type_syntax("ttg.memdesc")
def buffer_type(p: DialectParser) -> Type:
    """`<64x16xf16, #layout, #space, mutable, 2x64x16>`. The last is the shape of the buffer that this is a part of."""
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
    with suppress(Unknown):
        if kind_of(layout) == "swizzled_shared" and len(shape) - (rank := rank_of(layout)) not in (0, 1):
            p.fail(f"expected a shape of rank {rank} or {rank + 1} for this layout, but found rank {len(shape)}", start)
    p.expect(">")
    parts = [f"{types.shape_text(shape)}{element}", layout.text, space.text, *["mutable"] * is_mutable]
    body = ", ".join(parts + [types.shape_text(whole)[:-1]] * (whole != shape))
    held = {"tile": Tile(shape, element, layout), "space": space, "is_mutable": is_mutable}
    exact = element.exact and layout.is_exact and isinstance(space, DialectAttr) and space.parameters == {}
    return types.dialect_type("ttg.memdesc", f"<{body}>", held, exact)


def buffer_part(form: Form, group: str, key: str) -> Any:
    parts = form.type_as(group, DialectType).parameters
    if not parts or key not in parts:
        raise Unknown
    return parts[key]


def check_writable(form: Form, group: str) -> str | None:
    return None if buffer_part(form, group, "is_mutable") else f"writes to '{group}', so that must be mutable"


def check_same_tile(form: Form, source: str, target: str) -> str | None:
    wanted = tile_of(form.type(source)).shape
    return check_element(form, source, target) or check_shape(form, wanted, target, f"'{target}'")


@hooks.rule("ttg.local_alloc")
def allocation_can_be_filled(form: Form) -> str | None:
    if form.count("src"):
        return check_same_tile(form, "src", "result")
    return None if buffer_part(form, "result", "is_mutable") else "has no value to start with, so it must be mutable"


@hooks.rule("ttg.local_load")
def load_gives_the_tile(form: Form) -> str | None:
    return check_same_tile(form, "src", "result")


@hooks.rule("ttg.local_store")
def store_fills_the_tile(form: Form) -> str | None:
    return check_same_tile(form, "src", "dst") or check_writable(form, "dst")


@hooks.rule("ttg.local_atomic_scatter_rmw")
def scatter_fits_its_buffer(form: Form) -> str | None:
    shape = tile_of(form.type("values")).shape
    return (
        check_writable(form, "dst")
        or check_element(form, "values", "dst")
        or check_shape(form, shape, "indices", "indices")
    )


@hooks.rule("ttg.async_copy_global_to_local")
def result_is_writable(form: Form) -> str | None:
    return check_writable(form, "result")


hooks.rule("ttg.memdesc_trans")(order_permutes_the_shape)
hooks.rule("ttg.memdesc_reshape")(element_count_stays)


@hooks.rule("ttg.memdesc_index")
def index_drops_the_first_size(form: Form) -> str | None:
    shape = tile_of(form.type("src")).shape
    # Older versions take one element of a vector as a vector.
    return check_element(form) or (check_shape(form, shape[1:]) if len(shape) > 1 else None)


@hooks.directive("Offsets")
def offsets(p: OpParser, name: str) -> None:
    p.attributes[name] = DenseArrayAttr(types.I32, [] if p.at("]") else p.separated(p.integer))


@hooks.rule("ttg.memdesc_subslice")
def one_offset_for_each_dimension(form: Form) -> str | None:
    shape, given = tile_of(form.type("src")).shape, form.integers("offsets")
    if len(given) != len(shape):
        return f"expects {len(shape)} offsets, one for each dimension, but found {len(given)}"
    return check_element(form)


@hooks.rule("ttg.memdesc_reinterpret")
def memory_space_stays(form: Form) -> str | None:
    old, new = (buffer_part(form, each, "space") for each in ("src", "result"))
    return f"can't turn {old.text} into {new.text}" if attributes_differ(old, new) else None
