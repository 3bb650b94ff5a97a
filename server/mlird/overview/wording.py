"""A tally in words."""

from __future__ import annotations

from mlird.overview.tally import Tally
from mlird.text.plurals import byte_size, counted

LARGEST = 10**30
"""Sizes and loops can multiply to more digits than Python prints."""

_PREFIXES = ((10**18, "E"), (10**15, "P"), (10**12, "T"), (10**9, "G"), (10**6, "M"), (10**3, "k"))


def flops_text(count: int) -> str:
    size, prefix = next((each for each in _PREFIXES if each[0] <= count + count // 1999 < 10**21), (0, ""))
    return f"{count / size:.3g} {prefix}FLOPs" if size else counted(count, "FLOP")


def bytes_text(count: int) -> str:
    return byte_size(count) if count < LARGEST else counted(count, "byte")


def figures(tally: Tally) -> list[str]:
    """Those that are not zero."""
    cost = tally.cost
    share = "all" if not cost.other_flops else flops_text(cost.product_flops)
    parts = [
        (cost.flops, flops_text(cost.flops) + f", {share} in products" * bool(cost.product_flops)),
        (tally.weight_bytes, f"{bytes_text(tally.weight_bytes)} of weights"),
        (cost.allocated_bytes, f"{bytes_text(cost.allocated_bytes)} allocated"),
    ]
    found = [text for number, text in parts if number]
    return found + [f"{counted(len(tally.uncounted), 'op')} not counted"] * bool(found and tally.uncounted)
