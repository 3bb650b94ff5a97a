"""The base of the small values that every start defines. A dataclass would take half a millisecond for each."""

from __future__ import annotations


class Record:
    """Equal to another of its class with equal parts. Never change one."""

    __slots__ = ()

    def parts(self) -> tuple[object, ...]:
        """The arguments that build it."""
        return ()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Record) and type(other) is type(self) and other.parts() == self.parts()

    def __hash__(self) -> int:
        return hash(self.parts())

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(map(repr, self.parts()))})"
