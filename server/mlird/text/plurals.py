"""Words for numbers of things."""

from __future__ import annotations


def counted(number: int, noun: str, plural: str = "") -> str:
    """`1 result`, `2 results`."""
    # Python refuses to print a number of thousands of digits, and a product of sizes can have them.
    digits = f"{number:,}" if number < 10**30 else "over 10^30"
    return f"{digits} {noun if number == 1 else plural or noun + 's'}"


def byte_size(count: int) -> str:
    for power, unit in ((40, "TiB"), (30, "GiB"), (20, "MiB"), (10, "KiB")):
        if count >> power:
            return f"{count / 2**power:,.1f}".removesuffix(".0") + f" {unit}"
    return counted(count, "byte")
