"""What is plain about a layout, with no linear-layout algebra. Each accessor raises `Unknown` for the rest."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import Any, Final

from mlird.ir.attributes import Attribute, DialectAttr
from mlird.ir.form import Unknown

IN_TENSOR_MEMORY: Final = ("tensor_memory_encoding", "tensor_memory_scales_encoding")
_DISTRIBUTED: Final = ("blocked", "slice", "dot_op", "linear", "generic_linear", "nvidia_mma", "amd_mfma", "amd_wmma")
_LANES: Final = {"nvidia_mma": 32, "amd_mfma": 64, "amd_wmma": 32}


def is_power_of_two(number: int) -> bool:
    return number > 0 and not number & (number - 1)


def kind_of(layout: Attribute | None) -> str:
    """Its mnemonic, if it was read."""
    return layout.name.partition(".")[2] if isinstance(layout, DialectAttr) and layout.parameters is not None else ""


def is_distributed(layout: Attribute | None) -> bool:
    """Whether it is known to spread a tensor over threads."""
    return kind_of(layout) in _DISTRIBUTED


def is_shared(layout: Attribute | None) -> bool:
    """Whether it is known to be for shared memory."""
    return "shared" in kind_of(layout)


def parts_of(layout: Attribute | None, *kinds: str) -> Mapping[str, Any]:
    if not isinstance(layout, DialectAttr) or layout.parameters is None or (kinds and kind_of(layout) not in kinds):
        raise Unknown
    return layout.parameters


def rank_of(layout: Attribute | None) -> int:
    parts = parts_of(layout)
    if "parent" in parts:
        return rank_of(parts["parent"]) - (kind_of(layout) == "slice")
    if kind_of(layout) in IN_TENSOR_MEMORY:
        return 2
    if listed := parts.get("order") or parts.get("warpsPerCTA") or parts.get("shape") or _first_basis(parts):
        return len(listed)
    if kind_of(layout) == "nvmma_shared":
        return 2
    raise Unknown


def _first_basis(parts: Mapping[str, Any]) -> list[int] | None:
    levels = {**parts, **parts.get("ctaLayout", {})}
    return next((basis for key in ("register", "lane", "warp", "CGALayout") for basis in levels.get(key, ())), None)


def blocks_of(layout: Attribute | None) -> list[list[int]]:
    """For each bit of a thread block's number, how many shares it moves along each dimension."""
    parts = parts_of(layout)
    if kind_of(layout) == "slice":
        return [[*basis[: parts["dim"]], *basis[parts["dim"] + 1 :]] for basis in blocks_of(parts["parent"])]
    if not isinstance(found := parts.get("CGALayout"), list):
        raise Unknown
    return found


def share_of(shape: Sequence[int], layout: Attribute | None) -> list[int]:
    """The sizes of what one thread block holds."""
    blocks = blocks_of(layout)
    if any(len(basis) != len(shape) for basis in blocks):
        raise Unknown
    return [max(size >> sum(basis[axis] > 0 for basis in blocks), 1) for axis, size in enumerate(shape)]


def count_of(layout: Attribute | None, level: str) -> int:
    """How many of each `lane`, `warp` or `block` the layout spreads over."""
    parts, kind = parts_of(layout), kind_of(layout)
    if "parent" in parts:
        return count_of(parts["parent"], level)
    if level in (levels := parts.get("ctaLayout", parts)):
        return 1 << len(levels[level])
    if level == "block":
        return 1 << len(blocks_of(layout))
    if level == "lane" and kind in _LANES:
        return _LANES[kind]
    key = {"lane": "threadsPerWarp", "warp": "warpsPerCTA"}[level]
    if key not in parts:
        raise Unknown
    return int(math.prod(parts[key]))
