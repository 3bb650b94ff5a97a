"""Windows that slide over a tensor, as in convolutions and pooling."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from mlird.dialects.shared.shapes import sizes_text
from mlird.dialects.stablehlo.spec import Sizes, Steps, at_least, optional_integers, shape_of, unless
from mlird.ir.attributes import ElementsAttr
from mlird.ir.form import Form
from mlird.ir.types import DYNAMIC
from mlird.text.plurals import counted


class Window(NamedTuple):
    """In one dimension."""

    size: int
    stride: int
    input_dilation: int
    dilation: int
    low: int
    high: int

    def positions(self, input_size: int) -> int:
        if DYNAMIC in (input_size, self.size):
            return DYNAMIC
        room = self.low + _dilated(input_size, self.input_dilation) + self.high
        reach = _dilated(self.size, self.dilation)
        return (room - reach) // self.stride + 1 if room > 0 and room >= reach else 0


def _dilated(size: int, dilation: int) -> int:
    return (size - 1) * dilation + 1 if size else 0


def one_for_each_side(form: Form, name: str, count: int) -> str | None:
    """An empty list stands for the defaults."""
    found = len(optional_integers(form, name))
    wanted = f"{counted(count, 'entry', 'entries')} in '{name}', one for each dimension of the window"
    return unless(found in (0, count), f"expects {wanted}, but found {found}")


def window_attributes_fit(form: Form, count: int, factors: Mapping[str, int], padding_number: int) -> Steps:
    """`factors` has the number of the constraint on the length of each; the next is on its values."""
    for name, number in factors.items():
        yield number, one_for_each_side(form, name, count)
        yield number + 1, at_least(name, optional_integers(form, name), 1)
    if "padding" in form.attributes:
        shape = shape_of(form.attribute("padding", ElementsAttr).type)
        wanted = f"'padding' to have the shape [{count}, 2]"
        yield padding_number, unless(shape in ((0, 2), (count, 2)), f"expects {wanted}, but found {sizes_text(shape)}")


def windows_of(form: Form, sizes: Sizes, factors: Sequence[str]) -> list[Window]:
    """`factors` name the strides, the input's dilations and the window's."""
    strides, spread, dilations = (optional_integers(form, name) or [1] * len(sizes) for name in factors)
    padding = optional_integers(form, "padding") or [0] * 2 * len(sizes)
    return list(map(Window, sizes, strides, spread, dilations, padding[::2], padding[1::2]))
