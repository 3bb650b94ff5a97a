"""What mlird has to say about a piece of text. Offsets count code points from the start of the buffer."""

from __future__ import annotations

from dataclasses import dataclass, replace
from enum import IntEnum
from typing import NamedTuple

INTERNAL_ERROR = "internal-error"
"""The code of a fault in mlird itself."""


class Severity(IntEnum):
    ERROR = 1
    WARNING = 2
    INFORMATION = 3
    HINT = 4


class Related(NamedTuple):
    """Another place in the same file that explains a diagnostic."""

    start: int
    end: int
    message: str


@dataclass(frozen=True, slots=True)
class Diagnostic:
    start: int
    end: int
    code: str
    message: str
    severity: Severity = Severity.ERROR
    related: tuple[Related, ...] = ()
    faded: bool = False
    """The text is unused or unreachable, and editors may dim it."""
    suggestion: str | None = None
    """Text that probably should replace the range, such as the nearest defined name."""
    is_certain: bool = False
    """A trial has shown the suggestion to be the only one."""

    def moved(self, distance: int) -> Diagnostic:
        related = tuple(Related(each.start + distance, each.end + distance, each.message) for each in self.related)
        return replace(self, start=self.start + distance, end=self.end + distance, related=related)


class Refusal(Exception):
    """A request that mlird will not carry out, with the reason and the place that it concerns."""

    def __init__(self, message: str, start: int = 0, end: int = 0) -> None:
        super().__init__(message)
        self.message = message
        self.start = start
        self.end = end


def failure_of(error: Exception) -> str:
    """To follow "mlird"."""
    return "ran out of memory" if isinstance(error, MemoryError) else f"failed with {type(error).__name__}"
