"""Tells what may be another version's, such as a new case of an enum, from a mistake. See `novelties.toml`."""

from __future__ import annotations

import re
import tomllib
from collections.abc import Collection
from enum import Enum
from functools import cache
from pathlib import Path
from typing import Any

from mlird.ir.definitions import EnumDef, OpDef
from mlird.skeleton.patterns import BARE_ID
from mlird.syntax.builtin_types import starts_type
from mlird.text.regex import regex
from mlird.text.spelling import near_miss

_DIGITS = regex(r"\d+")
_WORD = regex(BARE_ID)
_SHORTEST_TYPO = 3
_TYPES_OF_NEW_CHIPS = ("f16", "bf16", "tf32")


class Pace(Enum):
    """How much a bundled dialect's ops change from one version to the next."""

    STEADY = "steady"
    GROWING = "growing"
    INTRINSICS = "intrinsics"


def pace_of(definition: OpDef) -> Pace:
    rows = _data()["pace"].items() if definition.bundled else ()
    return next((Pace(pace) for pace, dialects in rows if definition.dialect in dialects), Pace.STEADY)


def is_widened(definition: OpDef, signature: str) -> bool:
    """Whether another version lets the op have these types."""
    return _is_listed("widened", definition, signature)


def is_retyped(definition: OpDef, attribute: str) -> bool:
    """Whether another version gives the op this `name = value`."""
    return _is_listed("retyped", definition, attribute)


def _is_listed(table: str, definition: OpDef, text: str) -> bool:
    rows = _data()[table].items() if definition.bundled else ()
    keys = {definition.name, definition.dialect}
    return any(re.search(pattern, text) for names, pattern in rows if not keys.isdisjoint(names.split()))


def is_of_other_version(name: str) -> bool:
    """Whether a name or a case that looks like a typo is real in another version. A type's has its sigil."""
    return name in _data()["unlisted"]["names"]


def is_typo(word: str, meant: str) -> bool:
    """Whether a word that is an edit or two from another is likelier a slip than a word of its own."""
    # Sizes in a name tell real ones apart, and new ones appear with each version.
    if _DIGITS.sub("", word) == _DIGITS.sub("", meant):
        return False
    # Short words are near each other by chance, most of all by one other letter: `op` and `or`, `and` and `add`.
    has_other_letter = len(word) == len(meant) and sorted(word) != sorted(meant)
    return max(len(word), len(meant)) >= _SHORTEST_TYPO + has_other_letter


def may_be_new_case(word: str, enum: EnumDef) -> bool:
    if enum.name.endswith(tuple(_data()["enums"]["closed"])) or not _WORD.fullmatch(word):
        return False
    if starts_type(word):
        return word in _TYPES_OF_NEW_CHIPS and any(map(starts_type, enum.cases))
    return is_of_other_version(word) or not is_misspelt(word, enum.cases)


def is_misspelt(word: str, known: Collection[str]) -> bool:
    """Or half typed, or in the wrong case."""
    word, known = word.lower(), [each.lower() for each in known]
    guess = near_miss(word, known)
    return any(each.startswith(word) for each in known) or (guess is not None and is_typo(word, guess))


@cache
def _data() -> dict[str, dict[str, Any]]:
    return tomllib.loads(Path(__file__).with_name("novelties.toml").read_text("utf-8"))
