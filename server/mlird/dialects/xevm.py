"""The xevm dialect."""

from __future__ import annotations

from mlird.dialects.hooks import Hooks
from mlird.dialects.shared.shapes import bit_width
from mlird.ir.descriptions import listed
from mlird.ir.equality import differ
from mlird.ir.form import Form
from mlird.ir.types import VectorType

hooks = Hooks()

_SUBGROUP_SIZE = 16
_LIMITS = {"elem_size_in_bits": (8, 16, 32), "tile_height": (1, 2, 4, 8, 16, 32), "v_blocks": (1, 2, 4, 8)}
_WIDTHS = {
    "xevm.blockstore2d": {8: (16, 32), 16: (16,), 32: (16,)},
    "xevm.blockprefetch2d": {8: (16, 32), 16: (16,), 32: (8, 16)},
}
"""The widths of a tile, for each size of an element."""


def _check_choice(name: str, allowed: tuple[int, ...], found: int) -> str | None:
    wanted = listed(list(map(str, allowed)), "or")
    return None if found in allowed else f"expects {name} to be {wanted}, but found {found}"


@hooks.rule("xevm.blockload", "xevm.blockstore")
def block_has_a_hardware_length(form: Form) -> str | None:
    block = form.type_as("res" if form.result_types else "val", VectorType)
    allowed = (2, 4, 8, 16) if bit_width(block.element) == 8 else (2, 4, 8)
    return _check_choice(f"the length of a vector of {block.element}", allowed, block.element_count or 0)


@hooks.rule("xevm.blockload2d", "xevm.blockstore2d", "xevm.blockprefetch2d")
def tile_has_hardware_sizes(form: Form) -> str | None:
    for name, allowed in _LIMITS.items():
        if name in form.attributes and (problem := _check_choice(f"'{name}'", allowed, form.integer(name))):
            return problem
    if form.name == "xevm.blockstore2d" and form.integer("tile_height") > 8:
        return f"expects a 'tile_height' of at most 8, but found {form.integer('tile_height')}"
    bits = form.integer("elem_size_in_bits")
    if form.name not in _WIDTHS:
        return None
    return _check_choice(f"'tile_width' for {bits}-bit elements", _WIDTHS[form.name][bits], form.integer("tile_width"))


@hooks.rule("xevm.blockload2d")
def result_holds_a_share_of_the_tile(form: Form) -> str | None:
    result, bits = form.type_as("res", VectorType), form.integer("elem_size_in_bits")
    if form.integer("transpose") and form.integer("pack_register"):
        return "expects at most one of 'transpose' and 'pack_register', but found both"
    if (bits == 32 or form.integer("pack_register")) and bit_width(result.element) != 32:
        return f"expects a result of 32-bit elements, but found {result}"
    wanted = (
        bits * form.integer("tile_height") * form.integer("tile_width") * form.integer("v_blocks") // _SUBGROUP_SIZE
    )
    found = (result.element_count or 0) * bit_width(result.element)
    return None if found == wanted else f"expects a result of {wanted} bits, one lane's share, but {result} has {found}"


@hooks.rule("xevm.mma")
def accumulator_matches_result(form: Form) -> str | None:
    wanted, found = form.type("d"), form.type("c")
    return f"expects an accumulator of the result's type {wanted}, but found {found}" if differ(wanted, found) else None
