"""Checked access to the JSON that a client sends."""

from __future__ import annotations

from typing import Any, TypeVar

from pygls.exceptions import JsonRpcInvalidParams

T = TypeVar("T")

Position = tuple[int, int]
Range = tuple[Position, Position]

_KINDS: dict[type, str] = {str: "a string", int: "an integer", bool: "true or false", list: "a list"}


class Params:
    """A JSON value whose parts are named by dotted paths. Only the parts that are read are checked."""

    __slots__ = ("_value",)

    def __init__(self, value: object) -> None:
        self._value = value

    def find(self, path: str) -> Any:
        """The value at the path, or None."""
        value = self._value
        for key in path.split("."):
            value = value.get(key) if isinstance(value, dict) else None
        return value

    def require(self, path: str, kind: type[T]) -> T:
        value = self.find(path)
        if type(value) is not kind:
            raise JsonRpcInvalidParams(f"'{path}' must be {_KINDS[kind]}")
        return value

    def get(self, path: str, default: T) -> T:
        """The value at the path if it has the type of the default, or else the default."""
        value = self.find(path)
        return value if type(value) is type(default) else default

    def each(self, path: str) -> list[Params]:
        return [Params(item) for item in self.require(path, list)]

    def identifier(self, path: str) -> int | str:
        value = self.find(path)
        return value if isinstance(value, str) else self.require(path, int)

    def position(self, path: str = "position") -> Position:
        prefix = f"{path}." if path else ""
        position = self.require(f"{prefix}line", int), self.require(f"{prefix}character", int)
        if min(position) < 0:
            raise JsonRpcInvalidParams("a position's line and character must not be negative")
        return position

    def range(self) -> Range:
        start, end = sorted((self.position("range.start"), self.position("range.end")))
        return start, end

    @property
    def uri(self) -> str:
        return self.require("textDocument.uri", str)
