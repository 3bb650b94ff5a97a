"""The rules that hold for the tensors of every op in Triton's three dialects."""

from __future__ import annotations

import math
from collections.abc import Iterator
from contextlib import suppress
from typing import Final

from mlird.dialects.hooks import Hooks
from mlird.dialects.tt.layouts import IN_TENSOR_MEMORY, count_of, is_power_of_two, is_shared, kind_of, rank_of
from mlird.dialects.tt.types import tile_of
from mlird.ir.attributes import Attribute, IntegerAttr
from mlird.ir.equality import attributes_differ
from mlird.ir.form import Form, Unknown
from mlird.ir.tree import Op
from mlird.ir.types import DialectType, TensorType
from mlird.sema.context import Context
from mlird.sema.problems import Problem
from mlird.text.diagnostics import Severity
from mlird.text.plurals import counted

hooks = Hooks()
layout_hooks = Hooks()
"""Those that the other two dialects share."""

_MOST_ELEMENTS: Final = 1 << 20
_DEFAULTS: Final = {"threads-per-warp": 32, "num-ctas": 1}
_LEVELS: Final = (("lane", "thread", "threads-per-warp"), ("warp", "warp", "num-warps"), ("block", "CTA", "num-ctas"))


def _tensors(form: Form) -> Iterator[TensorType]:
    return (each for each in (*form.operand_types, *form.result_types) if isinstance(each, TensorType))


def _layouts(form: Form) -> Iterator[Attribute | None]:
    """Of its tensors and its buffers."""
    for each in (*form.operand_types, *form.result_types):
        if isinstance(each, TensorType):
            yield each.encoding
        elif isinstance(each, DialectType) and each.name == "ttg.memdesc" and each.parameters:
            yield tile_of(each).layout


@layout_hooks.rule("VerifyTensorLayoutsTrait")
def layouts_suit_their_tensors(form: Form) -> str | None:
    for each in _tensors(form):
        if is_shared(each.encoding) or kind_of(each.encoding) in IN_TENSOR_MEMORY:
            return f"has a tensor with a layout that is only for buffers: {each}"
        if kind_of(each.encoding) and 0 in (each.shape or ()):
            return f"has a layout on a tensor with no elements: {each}"
        with suppress(Unknown):
            if each.shape is not None and (rank := rank_of(each.encoding)) != len(each.shape):
                return f"has a tensor of rank {len(each.shape)} with a layout of rank {rank}: {each}"
    return None


@layout_hooks.context_rule("VerifyTensorLayoutsTrait")
def layouts_fit_the_launch(op: Op, context: Context) -> str | None:
    layouts = {id(each): each for each in _layouts(op.form) if each}
    for level, noun, key in _LEVELS if layouts else ():
        for layout in layouts.values():
            with suppress(Unknown):
                if (found := count_of(layout, level)) != (wanted := launch_size(op, context, key)):
                    return f"runs with {key} = {wanted}, but has a layout for {counted(found, noun)}"
    return None


def launch_size(op: Op, context: Context, key: str) -> int:
    """What the nearest function or module says in `ttg.<key>`. A partition has warps of its own."""
    while (outer := context.parent(op)).name != "ttg.warp_specialize.partitions":
        if outer.name == "ttg.warp_specialize" and key == "num-warps" and op.block:
            sizes, index = outer.form.integers("partitionNumWarps"), outer.regions.index(op.block.region)
            if index > len(sizes):
                break
            if index:
                return sizes[index - 1]
        if isinstance(found := outer.form.attributes.get(f"ttg.{key}"), IntegerAttr):
            return found.value
        if outer.name == "builtin.module" and "ttg.num-warps" in outer.form.attributes and key in _DEFAULTS:
            return _DEFAULTS[key]
        op = outer
    raise Unknown


@hooks.rule("SameOperandsAndResultEncoding", "SameOperandsEncoding", "SameLoadStoreOperandsEncoding")
@hooks.rule("SameLoadStoreOperandsAndResultEncoding")
def layouts_agree(form: Form) -> str | None:
    with_results = any(form.has_trait(f"Same{each}OperandsAndResultEncoding") for each in ("", "LoadStore"))
    listed = [*form.operand_types, *(form.result_types if with_results else ())]
    if listed and isinstance(first := listed[0], TensorType) and kind_of(first.encoding):
        for each in listed:
            if (
                isinstance(each, TensorType)
                and kind_of(each.encoding)
                and attributes_differ(first.encoding, each.encoding)
            ):
                return f"expects one layout, but found {first} and {each}"
    return None


@hooks.context_rule("TensorSizeTrait")
def sizes_are_usual(op: Op, context: Context) -> Problem | None:
    """Only a warning, since forks of Triton lift these limits. As a context rule it hides no error."""
    for each in _tensors(op.form):
        count = math.prod(each.shape) if each.shape is not None and each.is_static else 1
        if count > _MOST_ELEMENTS or not is_power_of_two(count):
            limit = f"at most {_MOST_ELEMENTS:,}" if count > _MOST_ELEMENTS else "a power of two"
            message = f"'{op.name}' has a tensor of {count:,} elements, where Triton expects {limit}"
            return Problem("op-rule", message, op, severity=Severity.WARNING)
    return None
