"""The keys of each layout, and their plain rules."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Final

from mlird.dialects.hooks import Hooks
from mlird.dialects.tt.layouts import is_power_of_two, kind_of, rank_of
from mlird.dialects.ttg.keyed import Check, Key, Parts, bases, flag, keyed, layout, number, numbers
from mlird.ir.attributes import Attribute, DialectAttr
from mlird.ir.form import Unknown
from mlird.syntax.dialect_parser import DialectParser

hooks = Hooks()

_NUMBER: Final = Key(number, 0)
_NUMBERS: Final = Key(numbers, [])
_LEVELS: Final = dict.fromkeys(("register", "lane", "warp", "block"), Key(bases))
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
    return check_bases(parts["CGALayout"], len(order), "CGALayout") or _check_steps(parts["CGALayout"])


def check_bases(listed: Sequence[Sequence[int]], rank: int, key: str) -> str | None:
    odd = next((each for each in listed if len(each) != rank), None)
    return None if odd is None else f"expected {rank} numbers in each basis of '{key}', but found {odd}"


def _check_steps(listed: Sequence[Sequence[int]]) -> str | None:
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
    return (
        "expected no kWidth with a blocked parent"
        if kind_of(parts["parent"]) == "blocked" and parts["kWidth"]
        else None
    )


@layout_with("generic_linear", **_LEVELS)
def generic_linear(parts: Parts) -> str | None:
    rank = next((len(basis) for listed in parts.values() for basis in listed), 0)
    return next(filter(None, (check_bases(listed, rank, key) for key, listed in parts.items())), None)


@layout_with("linear", **_LEVELS)
def linear(parts: Parts) -> str | None:
    return generic_linear(parts) or _check_steps([basis for listed in parts.values() for basis in listed])


@layout_with(
    "nvidia_mma", versionMajor=_NUMBER, versionMinor=_NUMBER, warpsPerCTA=_NUMBERS, CGALayout=CTAS, instrShape=_NUMBERS
)
@layout_with(
    "amd_mfma",
    version=_NUMBER,
    warpsPerCTA=_NUMBERS,
    instrShape=_NUMBERS,
    isTransposed=Key(flag, False),
    CGALayout=CTAS,
    elementBitWidth=Key(number, 32, is_always_printed=False),
)
def accumulator(parts: Parts) -> str | None:
    return check_bases(parts["CGALayout"], len(parts["warpsPerCTA"]), "CGALayout")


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
    return None if parts["elementBitWidth"] else "expected an elementBitWidth above 0"


@hooks.attribute_syntax("ttg.padded_shared")
def padded(p: DialectParser) -> Attribute:
    """`<[interval:+padding, ...] {...}>`. What is in the braces takes linear-layout algebra."""

    def pair() -> None:
        begin, interval = p.pos, p.integer()
        p.expect(":")
        p.expect("+")
        if not (is_power_of_two(interval) & is_power_of_two(p.integer())):
            p.fail("expected an interval and a padding that are powers of two", begin)

    start = p.pos
    p.expect("<")
    p.bracketed("[", pair)
    p.dictionary()
    p.expect(">")
    return DialectAttr("ttg.padded_shared", p.tidied(start, p.end))
