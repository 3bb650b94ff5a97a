"""Loads and stores through tensor descriptors."""

from __future__ import annotations

import math

from mlird.dialects.hooks import Hooks
from mlird.dialects.shared.shapes import sizes_text
from mlird.dialects.tt.shapes import check_shape
from mlird.dialects.tt.types import tile_of
from mlird.ir import types
from mlird.ir.equality import differ
from mlird.ir.form import Form
from mlird.ir.types import IntegerType

hooks = Hooks()


def _moved(form: Form) -> str:
    """The group that holds the data."""
    return "src" if form.definition and any(each.name == "src" for each in form.definition.operands) else "result"


@hooks.rule("DescriptorOpInterface")
def descriptor_holds_the_element(form: Form) -> str | None:
    block, found = tile_of(form.type("desc")).element, tile_of(form.type(_moved(form))).element
    # A descriptor's integers may have a sign; those of values have none.
    wanted = types.integer(block.width) if isinstance(block, IntegerType) else block
    return f"expects elements of {wanted}, as in its descriptor, but found {found}" if differ(wanted, found) else None


@hooks.rule("tt.descriptor_load", "tt.descriptor_store", "tt.descriptor_reduce")
def whole_block_moves(form: Form) -> str | None:
    wanted, found = (math.prod(tile_of(form.type(each)).shape) for each in ("desc", _moved(form)))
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
    return check_shape(form, [offsets[0], block[1]], _moved(form), "data")
