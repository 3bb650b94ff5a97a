"""The shapes of the ops without a body: packing, softmax and the Winograd transforms."""

from __future__ import annotations

from collections.abc import Sequence

from mlird.dialects.hooks import Hooks
from mlird.dialects.linalg.structured import check_axes, sizes_text
from mlird.ir.equality import differ
from mlird.ir.form import Form
from mlird.ir.types import DYNAMIC, element_of
from mlird.text.plurals import counted

hooks = Hooks()


@hooks.rule("linalg.pack", "linalg.unpack")
def tiles_give_packed_shape(form: Form) -> str | None:
    plain, packed = ("source", "dest") if form.name == "linalg.pack" else ("dest", "source")
    outer, found = list(form.shape(plain)), form.shape(packed)
    tiles, axes = form.integers("static_inner_tiles"), form.integers("inner_dims_pos")
    order = form.integers("outer_dims_perm") if "outer_dims_perm" in form.attributes else ()
    if message := check_axes("inner_dims_pos", axes, len(outer)) or check_axes("outer_dims_perm", order, len(outer)):
        return message
    if order and len(order) != len(outer):
        return f"expects 'outer_dims_perm' to list {counted(len(outer), 'dimension')}, but it lists {len(order)}"
    if len(tiles) != len(axes):
        return f"expects {counted(len(axes), 'tile size')} to match 'inner_dims_pos', but found {len(tiles)}"
    if any(tile <= 0 and tile != DYNAMIC for tile in tiles):
        return f"expects positive tile sizes, but found {sizes_text(tiles)}"
    for axis, tile in zip(axes, tiles, strict=True):
        if DYNAMIC in (tile, outer[axis]):
            outer[axis] = DYNAMIC
        elif outer[axis] % tile and form.name == "linalg.pack" and not form.count("padding_value"):
            return f"needs a padding value, since tiles of size {tile} don't divide a dimension of size {outer[axis]}"
        else:
            outer[axis] = -(-outer[axis] // tile)
    expected = [*([outer[axis] for axis in order] or outer), *tiles]
    if len(found) == len(expected) and list(found[len(outer) :]) != list(tiles):
        return f"expects the packed shape to end with the tile sizes {sizes_text(tiles)}, but found {form.type(packed)}"
    return _compatible(form, packed, expected, "the packed")


@hooks.rule("linalg.pack")
def padding_is_an_element(form: Form) -> str | None:
    found, expected = form.type("padding_value"), element_of(form.type("source"))
    return f"expects a padding value of type {expected}, but found {found}" if differ(found, expected) else None


@hooks.rule("linalg.softmax")
def softmax_keeps_shape(form: Form) -> str | None:
    shape, axis = form.shape("input"), form.integer("dimension")
    if not 0 <= axis < len(shape):
        return f"expects a dimension of an input of rank {len(shape)}, but found {axis}"
    return _compatible(form, "output", shape)


def _winograd_sizes(form: Form) -> tuple[int, int, int]:
    """The sizes of an output tile, of the filter, and of an input tile."""
    output, kernel = map(int, form.keyword("fmr").split("_")[1:])
    return output, kernel, output + kernel - 1


@hooks.rule("linalg.winograd_filter_transform")
def filter_transform_shape(form: Form) -> str | None:
    _, kernel, tile = _winograd_sizes(form)
    filters, height, width, channels = form.shape("filter")
    if not {height, width} <= {kernel, 1} or kernel not in (height, width):
        choices = f"{kernel}x{kernel}, {kernel}x1 or 1x{kernel}"
        return f"expects a filter whose height and width are {choices}, but found {form.type('filter')}"
    return _compatible(
        form, "output", [*(tile if size == kernel else 1 for size in (height, width)), channels, filters]
    )


@hooks.rule("linalg.winograd_input_transform")
def input_transform_shape(form: Form) -> str | None:
    step, kernel, tile = _winograd_sizes(form)
    batch, *image, channels = form.shape("input")
    sizes, counts = [], []
    for size, found in zip(image, form.shape("output"), strict=False):
        transformed = size == DYNAMIC or found != 1
        sizes.append(tile if transformed else 1)
        counts.append(max(size - kernel + 1, 0) // step if transformed and size != DYNAMIC else size)
    return _compatible(form, "output", [*sizes, *counts, batch, channels])


@hooks.rule("linalg.winograd_output_transform")
def output_transform_shape(form: Form) -> str | None:
    step, _, tile = _winograd_sizes(form)
    shape, image = form.shape("value"), []
    for size, count in zip(shape[:2], shape[2:4], strict=True):
        if DYNAMIC in (size, count):
            image.append(DYNAMIC)
        elif size in (1, tile):
            image.append(count * (1 if size == 1 else step))
        else:
            return f"expects tiles of size {tile} or 1, but found {size}"
    return _compatible(form, "output", [shape[4], *image, shape[5]])


def _compatible(form: Form, group: str, expected: Sequence[int], role: str = "the output") -> str | None:
    found = form.shape(group)
    pairs = zip(found, expected, strict=False)
    if len(found) == len(expected) and all(ours == theirs or DYNAMIC in (ours, theirs) for ours, theirs in pairs):
        return None
    return f"expects {role} shape to be {sizes_text(expected)}, but found {form.type(group)}"
