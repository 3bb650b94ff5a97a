"""Undoes what happens to a compiler's output on its way into a file: margins, colour codes and CR line ends.

A margin is what stands before each line: the time of a CI job, `[rank0]:`, or the `E` of pytest.
"""

from __future__ import annotations

import re
from typing import Final

from mlird.skeleton.banners import banner_in
from mlird.skeleton.patterns import COLOUR

Margin = re.Pattern[str]

_COLOURS: Final = rf"(?:{COLOUR})*+"
_TIME: Final = r"(?:\d{4}-\d\d-\d\d[T ])?\d\d:\d\d:\d\d(?:[.,]\d++)?Z?"
# Without a banner to show where the lines start, only these are taken for a margin.
_COMMON_MARGIN: Final = rf"{_COLOURS}(?:(?:{_TIME}|\[{_TIME}\]|\[\w++\]:|E(?=   ))(?: ++|$))++"
_NUMBER: Final = r" *\d+(?:\.\d+)?"
_LONGEST_MARGIN: Final = 300


def with_line_feeds(text: str) -> str:
    """The readers know only LF as the end of a line. Offsets stay as they are."""
    return re.sub(r"\r(?!\n)", "\n", text) if "\r" in text else text


def margin_of(text: str, start: int = 0) -> Margin | None:
    """That of the lines from an offset on, as the first two show it."""
    if text.startswith(("//", "\n"), start):
        return None
    first, _, rest = text[start : start + 20_000].removeprefix("\ufeff").partition("\n")
    second = rest.partition("\n")[0].rstrip("\r")
    banner = banner_in(first)
    if banner and (margin := _like(first[: banner[0]])) and margin.match(f"\n{second}"):
        return margin
    common = re.match(_COMMON_MARGIN, second if banner else first) if len(first) > 3 else None
    margin = common and _like(common[0])
    return margin if margin and (not second or margin.match(f"\n{second}")) else None


def _like(sample: str) -> Margin | None:
    """With any numbers in the place of its own. An empty line may lack the blanks at its end."""
    sample = re.sub(rf"^{_COLOURS}|{_COLOURS}$", "", sample)
    words = sample.rstrip(" \t")
    if not words or len(words) > _LONGEST_MARGIN:
        return None
    fixed = re.split(_NUMBER, words)
    blanks = rf"[ \t]{{0,{len(sample) - len(words)}}}+"
    return re.compile(rf"\n({_COLOURS}" + _NUMBER.join(map(re.escape, fixed)) + f"{_COLOURS}{blanks}{_COLOURS})")


def has_colours(text: str) -> bool:
    """Outside strings."""
    first = text.find("\x1b") if "\x1b" in text else -1
    return first >= 0 and text.count('"', text.rfind("\n", 0, first) + 1, first) % 2 == 0


def cleaned(text: str, margin: Margin | None) -> str:
    """With the same offsets. What stands before a line's code becomes blanks at the end of the line above."""
    text, is_coloured = with_line_feeds(text), has_colours(text)
    if margin is None and not is_coloured:
        return text
    text = "\n" + text.replace("\r", " ").replace("\ufeff", " ", text.startswith("\ufeff"))
    if text.startswith("\n ") and margin and (first := margin.match(f"\n{text[2 : 2 + 2 * _LONGEST_MARGIN]}")):
        text = " " * first.end() + "\n" + text[1 + first.end() :]
    for pattern in filter(None, (margin, re.compile(rf"\n((?:{COLOUR})++)") if is_coloured else None)):
        text = pattern.sub(lambda found: " " * len(found[1]) + "\n", text)
    if is_coloured:
        # A code may stand inside a word, so the blanks for those further on go to the line's end.
        text = re.sub(r"\x1b[^\n]*+", lambda found: re.sub(COLOUR, "", found[0]).ljust(len(found[0])), text)
    return text[1:]


def with_whole_locations(text: str) -> str:
    """`--mlir-pretty-debuginfo` starts a line for each caller. Those lines join the one above, and are left empty."""
    # From the back, the search stops only at line breaks, and not at each blank.
    if text.rfind("\n at ") < 0:
        return text
    return re.sub(r"(?:\n at .*+)++", lambda found: found[0].replace("\n", "") + "\n" * found[0].count("\n"), text)


def stripped(text: str, margin: Margin | None) -> str:
    """With the same lines."""
    text = with_line_feeds(text).removeprefix("\ufeff")
    text = margin.sub("\n", f"\n{text}")[1:] if margin else text
    return re.sub(COLOUR, "", text) if has_colours(text) else text
