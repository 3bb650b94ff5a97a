"""Loads and stores through tensor descriptors."""

from __future__ import annotations

import math
from typing import Final

from mlird.dialects.hooks import Hooks
from mlird.dialects.shared.shapes import bit_width, sizes_text
from mlird.dialects.tt.shapes import check_shape
from mlird.dialects.tt.types import tile_of
from mlird.ir import types
from mlird.ir.equality import differ
from mlird.ir.form import Form
from mlird.ir.types import IntegerType

hooks = Hooks()

_FEWEST_ROWS: Final = 8
_NARROWEST_ROW: Final = 256


def moved_group(form: Form) -> str:
    """The group that holds the data."""
    return "src" if form.definition and any(each.name == "src" for each in form.definition.operands) else "result"


@hooks.rule("DescriptorOpInterface")
def descriptor_holds_the_element(form: Form) -> str | None:
    block, found = tile_of(form.type("desc")).element, tile_of(form.type(moved_group(form))).element
    # A descriptor's integers may have a sign; those of values have none.
    wanted = types.integer(block.width) if isinstance(block, IntegerType) else block
    return f"expects elements of {wanted}, as in its descriptor, but found {found}" if differ(wanted, found) else None


@hooks.rule("tt.descriptor_load", "tt.descriptor_store", "tt.descriptor_reduce")
def whole_block_moves(form: Form) -> str | None:
    wanted, found = (math.prod(tile_of(form.type(each)).shape) for each in ("desc", moved_group(form)))
    return (
        None if wanted == found else f"expects the {wanted:,} elements of its descriptor's block, but found {found:,}"
    )


@hooks.rule("tt.descriptor_gather", "tt.descriptor_scatter")
def one_row_for_each_offset(form: Form) -> str | None:
    block, offsets = tile_of(form.type("desc")).shape, tile_of(form.type("x_offsets")).shape
    if len(offsets) != 1:
        return f"expects offsets of rank 1, but found the shape {sizes_text(offsets)}"
    if len(block) != 2 or block[0] != 1:
        return f"expects its descriptor's block to be one row, but found the shape {sizes_text(block)}"
    if offsets[0] < _FEWEST_ROWS:
        return f"expects at least {_FEWEST_ROWS} offsets, but found {offsets[0]}"
    if (bits := block[1] * bit_width(tile_of(form.type("desc")).element)) < _NARROWEST_ROW:
        return f"expects rows of at least {_NARROWEST_ROW} bits, but found {bits}"
    return check_shape(form, [offsets[0], block[1]], moved_group(form), "data")
