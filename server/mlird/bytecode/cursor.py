"""Reads the numbers and bytes of a bytecode file, and never trusts a count in it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TypeVar

_T = TypeVar("_T")

_PADDING = 0xCB
_DEEPEST = 160
_MOST_COUNTED = 1 << 23


class Undecodable(Exception):
    """The message says why."""


class Malformed(Undecodable):
    def __init__(self, reason: str, offset: int) -> None:
        super().__init__(f"this bytecode is damaged at byte {offset}: {reason}")


class Foreign(Undecodable):
    """It is well formed as far as we can tell, but only a dialect's own C++ can read it."""


class Budget:
    """Shared entries let a few bytes stand for any amount of text, at any depth."""

    def __init__(self, characters: int) -> None:
        self._limit = self._left = characters
        self._depth = 0

    def spend(self, text: str) -> str:
        self.reserve(len(text))
        return text

    def reserve(self, characters: int) -> None:
        self._left -= characters
        if self._left < 0:
            raise Undecodable(f"this bytecode stands for over {self._limit >> 20} MiB of text")

    def __enter__(self) -> None:
        self._depth += 1
        if self._depth > _DEEPEST:
            raise Undecodable(f"this bytecode nests more than {_DEEPEST} levels deep")

    def __exit__(self, *_: object) -> None:
        self._depth -= 1


class Cursor:
    """Over a stretch of the file. Positions count from the file's start."""

    __slots__ = ("data", "end", "position")

    def __init__(self, data: memoryview, start: int, end: int) -> None:
        self.data, self.position, self.end = data, start, end

    @property
    def left(self) -> int:
        return self.end - self.position

    def fault(self, reason: str) -> Malformed:
        return Malformed(reason, self.position)

    def copy(self) -> Cursor:
        return Cursor(self.data, self.position, self.end)

    def byte(self) -> int:
        if self.position >= self.end:
            raise self.fault("it ends too early")
        self.position += 1
        return self.data[self.position - 1]

    def part(self, size: int) -> Cursor:
        if size > self.left:
            raise self.fault(f"it ends too early, with {self.left:,} of {size:,} bytes")
        self.position += size
        return Cursor(self.data, self.position - size, self.position)

    def rest(self) -> memoryview:
        start, self.position = self.position, self.end
        return self.data[start : self.end]

    def number(self) -> int:
        """The trailing zeros of its first byte tell how many more it has."""
        first = self.byte()
        if first & 1:
            return first >> 1
        if first & 2 and self.position < self.end:
            return (self.byte() << 8 | first) >> 2
        more = (first & -first).bit_length() - 1 if first else 8
        tail = int.from_bytes(self.part(more).rest(), "little")
        return (tail << 8 | first) >> more + 1 if first else tail

    def signed(self) -> int:
        folded = self.number()
        return folded >> 1 ^ -(folded & 1)

    def flagged(self) -> tuple[int, bool]:
        both = self.number()
        return both >> 1, bool(both & 1)

    def bounded(self, count: int) -> int:
        """Each thing that is counted takes a byte at least."""
        if count > min(self.left, _MOST_COUNTED):
            raise self.fault(f"it counts {count:,} things in {self.left:,} bytes")
        return count

    def listed(self, item: Callable[[], _T]) -> list[_T]:
        return [item() for _ in range(self.bounded(self.number()))]

    def pick(self, table: Sequence[_T], what: str, index: int | None = None) -> _T:
        index = self.number() if index is None else index
        if index >= len(table):
            raise self.fault(f"there is no {what} {index}")
        return table[index]

    def align(self) -> None:
        """Reads an alignment, and the padding up to it."""
        self.skip_padding(self.number())

    def skip_padding(self, alignment: int) -> None:
        if not alignment or alignment & alignment - 1:
            raise self.fault(f"an alignment of {alignment} is no power of two")
        padding = self.part(-self.position % alignment).rest()
        if padding and not padding[0] == padding[-1] == _PADDING:
            raise self.fault("expected padding")


def text_of(data: memoryview) -> str:
    return str(data, "utf-8", "surrogateescape")
