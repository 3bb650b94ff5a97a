"""Where a run of ops ends. If the braces don't balance, the indentation tells which one is missing or stray."""

from __future__ import annotations

from collections.abc import Callable
from enum import Enum

from mlird.syntax.endings import is_stray_brace
from mlird.syntax.scanner import Scanner


class Stop(Enum):
    """Why a run of ops ended."""

    BRACE = "brace"
    LABEL = "label"
    UNCLOSED = "unclosed"
    """The text ended, or the indentation shows that a `}` is missing."""
    LIMIT = "limit"


class Recovery:
    def __init__(self, scanner: Scanner, balance: Callable[[], int]) -> None:
        self.scanner = scanner
        self.doubts: list[int] = []
        """Where a choice rested on the balance."""
        self._balance = balance

    def balance(self, position: int) -> int:
        self.doubts.append(position)
        return self._balance()

    def stop(self, column: int, owner: int, follows_indentation: bool) -> Stop | None:
        """Whether the run ends before the next token. `owner` is the column of the op around it; -1 at the top."""
        p = self.scanner
        if p.pos >= len(p.text):
            return Stop.UNCLOSED
        if owner < 0:
            return None
        first = p.text[p.pos]
        if first == "^":
            return Stop.LABEL
        if first != "}":
            is_outside = 0 <= column <= owner and follows_indentation
            return Stop.UNCLOSED if is_outside and self.balance(p.pos) > 0 else None
        if column == owner:
            return Stop.BRACE
        if 0 <= column < owner and self.balance(p.pos) > 0:
            return Stop.UNCLOSED
        return None if is_stray_brace(p, owner, self.balance) else Stop.BRACE
