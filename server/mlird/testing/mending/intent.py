"""Whether a changed pattern is still about what its author meant. In doubt, it is not."""

from __future__ import annotations

import re
from collections.abc import Sequence

from mlird.skeleton.patterns import BARE_ID
from mlird.testing.mending.pieces import Kind, Piece
from mlird.text.regex import regex

_HOLE = "\0"
_HEAD = regex(rf'(?:(?:[%{_HOLE}][%{_HOLE}\w ,:]*)?=)?[{_HOLE} ]*"?({BARE_ID})')
_OPERAND = regex(r"%[\w$]")
_BRACE = regex(r"[{}]")


def op_named(pieces: Sequence[Piece], suffix: str) -> str:
    """The name that leads a pattern, after its results. Empty if there is none, or it may be a type's or a clause's."""
    head = _HEAD.match("".join(each.text if each.kind is Kind.TEXT else _HOLE for each in pieces))
    name = head[1] if head else ""
    return name if "." in name or (suffix != "SAME" and name.replace("_", "").isalpha()) else ""


def has_op(text: str, name: str) -> bool:
    return re.search(rf"(?<![\w%@]){re.escape(name)}(?![\w.])", text) is not None


def is_respelt(old: str, new: str) -> bool:
    """The op has another dialect, or its name has gained or lost a part, or has other numbers or underscores."""
    (old_dialect, _, before), (new_dialect, _, after) = (
        re.sub(r"\d+", "0", each).rpartition(".") for each in (old, new)
    )
    shorter, longer = sorted((before, after), key=len)
    is_same = before.replace("_", "") == after.replace("_", "")
    return is_same or (old_dialect == new_dialect and f"_{shorter}_" in f"_{longer}_")


def differs_only_in_op(old: Sequence[Piece], new: Sequence[Piece], suffix: str) -> bool:
    """And the rest tells the line from others: it has an operand, or a word in a place that is fixed."""
    (head, _, rest), (new_head, _, new_rest) = (_shown(each).partition(op_named(each, suffix)) for each in (old, new))
    is_telling = _OPERAND.search(rest) is not None or (suffix == "NEXT" and any(map(str.isalnum, rest)))
    return is_telling and (head, rest) == (new_head, new_rest)


def stays_in_block(text: str) -> bool:
    """It closes the braces that it opens, and no others."""
    depth = 0
    for brace in _BRACE.findall(text):
        if (depth := depth + (1 if brace == "{" else -1)) < 0:
            return False
    return depth == 0


def _shown(pieces: Sequence[Piece]) -> str:
    """Its text, with each variable that it uses as a value."""
    return "".join(
        f"%{each.text}" if each.kind is Kind.USE else each.text * (each.kind is Kind.TEXT) for each in pieces
    )
