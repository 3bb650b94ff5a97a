"""What is known of ops from lists that may be incomplete or of another version. No error rests on it."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import NamedTuple

from mlird.ir.definitions import Documentation


class ListedOp(NamedTuple):
    name: str
    origin: str
    documentation: Documentation
    operands: Sequence[str] = ()
    attributes: Sequence[str] = ()
    results: Sequence[str] = ()
    regions: Sequence[str] = ()


class Glossary:
    """This one is empty."""

    def dialects(self) -> Collection[str]:
        return ()

    def origin(self, dialect: str) -> str | None:
        return None

    def names(self, dialect: str) -> Collection[str]:
        return ()

    def op(self, name: str) -> ListedOp | None:
        return None

    def installed_source(self, source: str) -> str | None:
        """The user's own copy of a `.td` file, given its path below an include folder."""
        return None
