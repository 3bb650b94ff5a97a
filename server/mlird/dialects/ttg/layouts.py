"""The keys of each layout, and their plain rules."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Final

from mlird.dialects.hooks import Hooks
from mlird.dialects.tt.layouts import is_power_of_two, is_shared, kind_of, parts_of, rank_of
from mlird.dialects.ttg.keyed import Check, Key, Parts, bases, flag, keyed, layout, levels, number, numbers
from mlird.ir.form import Unknown

hooks = Hooks()

_NUMBER: Final = Key(number, 0)
_NUMBERS: Final = Key(numbers, [])
_LEVELS: Final = dict.fromkeys(("register", "lane", "warp", "block"), Key(bases))
_MFMA_TILES: Final = ([32, 32], [16, 16], [64, 4], [4, 64])
# By version. Later ones get more with each release.
_WMMA_SHAPES: Final = {1: [[16, 16, 16]], 2: [[16, 16, 16], [16, 16, 32]]}
_WMMA_WIDTHS: Final = {1: (8, 16), 2: (4, 8, 16)}
CTAS: Final = Key(bases, [], is_always_printed=False)


def layout_with(*mnemonics: str, **keys: Key) -> Callable[[Check], Check]:
    def declare(check: Check) -> Check:
        for each in mnemonics:
            hooks.attribute_syntax(f"ttg.{each}")(keyed(f"ttg.{each}", keys, check))
        return check

    return declare


def check_order(parts: Parts) -> str | None:
    order = parts["order"]
    if sorted(order) != list(range(len(order))):
        return f"expected 'order' to name each of {len(order)} dimensions once, but found {order}"
    return check_blocks(parts, len(order))


def check_blocks(parts: Parts, rank: int) -> str | None:
    return check_bases(parts["CGALayout"], rank, "CGALayout") or check_steps(parts["CGALayout"])


def check_bases(listed: Sequence[Sequence[int]], rank: int, key: str) -> str | None:
    odd = next((each for each in listed if len(each) != rank), None)
    return None if odd is None else f"expected {rank} numbers in each basis of '{key}', but found {odd}"


def check_steps(listed: Sequence[Sequence[int]]) -> str | None:
    """A basis of zeros repeats data."""
    if odd := next((each for each in listed if sum(map(bool, each)) > 1), None):
        return f"expected each basis to move along one dimension, but found {odd}"
    for axis, column in enumerate(zip(*listed, strict=True)):
        if (steps := sorted(filter(None, column))) != [1 << bit for bit in range(len(steps))]:
            return f"expected the bases to step along dimension {axis} by 1, 2, 4 and so on, but found {steps}"
    return None


def _check_powers(parts: Mapping[str, Sequence[int]], *keys: str) -> str | None:
    odd = next((key for key in keys if not all(map(is_power_of_two, parts[key]))), None)
    return odd and f"expected powers of two in '{odd}', but found {parts[odd]}"


@layout_with(
    "blocked", sizePerThread=_NUMBERS, threadsPerWarp=_NUMBERS, warpsPerCTA=_NUMBERS, order=_NUMBERS, CGALayout=CTAS
)
def blocked(parts: Parts) -> str | None:
    counts = ("sizePerThread", "threadsPerWarp", "warpsPerCTA")
    rank = len(parts["order"])
    if odd := next((key for key in counts if len(parts[key]) != rank), None):
        return f"expected '{odd}' and 'order' to have one length, but found {len(parts[odd])} and {rank}"
    return _check_powers(parts, *counts) or check_order(parts)


@layout_with("slice", dim=Key(number), parent=Key(layout))
def sliced(parts: Parts) -> str | None:
    with suppress(Unknown):
        if (rank := rank_of(parts["parent"])) < 2 or parts["dim"] >= rank:
            return f"can't drop dimension {parts['dim']} of a layout of rank {rank}"
    return None


@layout_with("dot_op", opIdx=Key(number), parent=Key(layout), kWidth=Key(number, 0, is_always_printed=False))
def dot_operand(parts: Parts) -> str | None:
    if parts["opIdx"] > 1:
        return f"expected an opIdx of 0 or 1, but found {parts['opIdx']}"
    parent, width = parts["parent"], parts["kWidth"]
    kind = kind_of(parent)
    if kind == "blocked":
        return "expected no kWidth with a blocked parent" if width else None
    if kind in ("slice", "dot_op", "linear") or is_shared(parent):
        return f"expected a blocked parent or that of a matrix unit, but found a {kind} one"
    if kind not in ("nvidia_mma", "amd_mfma", "amd_wmma"):
        return None
    unit = parts_of(parent)
    if unit.get("versionMajor") == 3 and parts["opIdx"]:
        return "expected opIdx = 0, since version 3 takes its second factor from shared memory"
    if kind == "amd_wmma" and (widths := _WMMA_WIDTHS.get(unit["version"])) and width not in widths:
        return f"expected a kWidth among {list(widths)} for version {unit['version']}, but found {width}"
    return None if width or unit.get("versionMajor") == 1 else f"expected a kWidth with a parent of {kind}"


@layout_with("generic_linear", **_LEVELS)
def generic_linear(parts: Parts) -> str | None:
    rank = next((len(basis) for listed in parts.values() for basis in listed), 0)
    return next(filter(None, (check_bases(listed, rank, key) for key, listed in parts.items())), None)


@layout_with("linear", **_LEVELS)
def linear(parts: Parts) -> str | None:
    return generic_linear(parts) or check_steps([basis for listed in parts.values() for basis in listed])


@layout_with(
    "nvidia_mma", versionMajor=_NUMBER, versionMinor=_NUMBER, warpsPerCTA=_NUMBERS, CGALayout=CTAS, instrShape=_NUMBERS
)
def nvidia_accumulator(parts: Parts) -> str | None:
    return _check_units(parts) if parts["versionMajor"] else "expected a versionMajor above 0"


@layout_with(
    "amd_mfma",
    version=_NUMBER,
    warpsPerCTA=_NUMBERS,
    instrShape=_NUMBERS,
    isTransposed=Key(flag, False),
    CGALayout=CTAS,
    elementBitWidth=Key(number, 32, is_always_printed=False),
)
def mfma_accumulator(parts: Parts) -> str | None:
    if (tile := parts["instrShape"][:2]) not in _MFMA_TILES:
        return f"expected an instrShape that starts with one of {list(_MFMA_TILES)}, but found {tile}"
    if (width := parts["elementBitWidth"]) not in (32, 64):
        return f"expected an elementBitWidth of 32 or 64, but found {width}"
    return _check_units(parts)


def _check_units(parts: Parts) -> str | None:
    return check_blocks(parts, len(parts["warpsPerCTA"]))


@layout_with(
    "amd_wmma",
    version=_NUMBER,
    isTranspose=Key(flag, False),
    ctaLayout=Key(levels),
    CGALayout=CTAS,
    instrShape=Key(numbers, [16, 16, 16], is_always_printed=False),
)
def wmma_accumulator(parts: Parts) -> str | None:
    version, shape = parts["version"], parts["instrShape"]
    if shape not in (shapes := _WMMA_SHAPES.get(version, [shape])):
        return f"expected an instrShape among {shapes} for version {version}, but found {shape}"
    return None if version else "expected a version above 0"


layout_with(
    "swizzled_shared",
    "amd_rotating_shared",
    vec=_NUMBER,
    perPhase=_NUMBER,
    maxPhase=_NUMBER,
    order=_NUMBERS,
    CGALayout=CTAS,
)(check_order)


@layout_with(
    "nvmma_shared",
    swizzlingByteWidth=_NUMBER,
    transposed=Key(flag, False),
    elementBitWidth=_NUMBER,
    fp4Padded=Key(flag, False, is_always_printed=False),
    CGALayout=CTAS,
)
def swizzled_for_mma(parts: Parts) -> str | None:
    if (width := parts["swizzlingByteWidth"]) not in (0, 32, 64, 128):
        return f"expected a swizzlingByteWidth of 0, 32, 64 or 128, but found {width}"
    if not parts["elementBitWidth"]:
        return "expected an elementBitWidth above 0"
    return check_blocks(parts, len(parts["CGALayout"][0])) if parts["CGALayout"] else None
