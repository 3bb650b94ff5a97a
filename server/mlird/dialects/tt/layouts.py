"""What is plain about a layout, with no linear-layout algebra. Each accessor raises `Unknown` for the rest."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import Any

from mlird.ir.attributes import Attribute, DialectAttr
from mlird.ir.form import Unknown


def is_power_of_two(number: int) -> bool:
    return number > 0 and not number & (number - 1)


def kind_of(layout: Attribute | None) -> str:
    """Its mnemonic, if it was read."""
    return layout.name.partition(".")[2] if isinstance(layout, DialectAttr) and layout.parameters is not None else ""


def parts_of(layout: Attribute | None, *kinds: str) -> Mapping[str, Any]:
    if not isinstance(layout, DialectAttr) or layout.parameters is None or (kinds and kind_of(layout) not in kinds):
        raise Unknown
    return layout.parameters


def rank_of(layout: Attribute | None) -> int:
    parts = parts_of(layout)
    if "parent" in parts:
        return rank_of(parts["parent"]) - (kind_of(layout) == "slice")
    if listed := parts.get("order") or parts.get("warpsPerCTA") or _first_basis(parts):
        return len(listed)
    raise Unknown


def _first_basis(parts: Mapping[str, Any]) -> list[int] | None:
    return next((basis for key in ("register", "lane", "warp", "offset") for basis in parts.get(key, ())), None)


def count_of(layout: Attribute | None, level: str) -> int:
    """How many of each `lane` or `warp` the layout spreads over."""
    parts = parts_of(layout)
    if "parent" in parts:
        return count_of(parts["parent"], level)
    if kind_of(layout) in ("linear", "generic_linear"):
        return 1 << len(parts[level])
    key = {"lane": "threadsPerWarp", "warp": "warpsPerCTA"}[level]
    if key not in parts:
        raise Unknown
    return int(math.prod(parts[key]))
