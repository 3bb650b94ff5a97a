"""Compares code whose names have been taken out."""

from __future__ import annotations

from typing import Final

from mlird.skeleton.patterns import OPEN_STRING
from mlird.text.regex import regex

_DIALECT_PREFIX: Final = regex(rf"({OPEN_STRING})|[#!]\w++\.[\w.]++(?=<)")
_IDENTITY: Final = regex(rf"{OPEN_STRING}|\bdistinct\[([0-9]++)\]")


def without_identities(shape: str) -> tuple[str, tuple[str, ...]]:
    """The numbers of `distinct[...]` are only names. Gives them too."""
    identities = tuple([each for each in _IDENTITY.findall(shape) if each]) if "distinct[" in shape else ()
    if identities:
        shape = _IDENTITY.sub(lambda found: "distinct[]" if found[1] else found[0], shape)
    return shape, identities


def same_shape(ours: str, theirs: str) -> bool:
    """Where an alias may stand, the attribute itself is printed without its `#dialect.name`."""
    if ours == theirs:
        return True
    if len(ours) == len(theirs) or "<" not in ours or ours.count("<") != theirs.count("<"):
        return False
    shorter, longer = sorted((ours, theirs), key=len)
    position = copied = 0
    for found in _DIALECT_PREFIX.finditer(longer):
        if found[1] is None:
            if not shorter.startswith(longer[copied : found.start()], position):
                return False
            position += found.start() - copied
            copied = found.start() if shorter.startswith(f"{found[0]}<", position) else found.end()
    return shorter[position:] == longer[copied:]
