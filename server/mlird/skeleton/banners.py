"""The line that a compiler prints before each section of a pass dump."""

from __future__ import annotations

import re
from typing import Final, NamedTuple

from mlird.skeleton.code import comment_start
from mlird.skeleton.patterns import COLOUR
from mlird.text.regex import regex

BANNER_STARTS: Final = ("// -----", "*** IR Dump")
BANNER_WORD: Final = "Dump"
"""Every banner has it."""

# `-debug` has a look-alike, which shows a pass halfway and is left to the log.
_BANNER = regex(
    r"(?:// -----// (?=.{0,200}?Dump)|(?:// )?\*\*\* (?=IR Dump (?!After Pattern Application)))"
    r"(.*?)(?= //-----| \*\*\*|[ \t\r\n]*+\Z)"
)
_TITLE = regex(r"(?:.*? internal )?IR Dump (Before|After):? (.*)")
_TARGET = regex(r" \('([^']++)' operation(?:: @(.+))?\)\Z")
_PASS = regex(
    r"(?P<name>.*?)(?P<failed> Failed)?(?: \((?P<flag>[\w.-]++)\)|: (?P<later>[\w.-]*+)(?:\{(?P<options>.*)\})?)?"
    r"(?P<ended> Failed)?\s*+"
)


class Banner(NamedTuple):
    is_before: bool
    name: str
    """Of the pass, such as `Canonicalizer`."""
    flag: str = ""
    """Such as `canonicalize`. The oldest banners have none."""
    options: str = ""
    failed: bool = False
    target: str = ""
    """The name of the op that the pass ran on, where the section shows more than that op."""
    symbol: str = ""
    """That op's symbol, as written after `@`."""
    omits_options: bool = False
    """Up to MLIR 22, a banner does not show them."""


def banner_in(line: str) -> tuple[int, str] | None:
    """Where it starts, and its title. Anything but a comment or a string may stand before it."""
    found = _BANNER.search(line) if BANNER_WORD in line else None
    if found is None or line.count('"', 0, found.start()) % 2 or comment_start(line) < found.start():
        return None
    return found.start(), re.sub(COLOUR, "", found[1]) if "\x1b" in line else found[1]


def read_banner(title: str) -> Banner | None:
    """None if the title names no pass, like Triton's `LLVM IR Dump`."""
    head = _TITLE.fullmatch(title)
    if head is None:
        return None
    target = _TARGET.search(head[2])
    parts = _PASS.fullmatch(head[2][: target.start()] if target else head[2])
    assert parts is not None
    return Banner(
        head[1] == "Before",
        parts["name"],
        parts["flag"] or parts["later"] or "",
        " ".join((parts["options"] or "").split()),
        bool(parts["failed"] or parts["ended"]),
        target[1] if target else "",
        (target and target[2]) or "",
        bool(parts["flag"]),
    )
