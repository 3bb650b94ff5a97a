"""The types of Toy values. Wherever a type may be None, None means that an error has made it unknown."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from weakref import WeakValueDictionary


@dataclass(frozen=True, slots=True)
class TensorType:
    shape: tuple[int, ...] | None
    """None while the shape depends on a caller."""


class StructType:
    """Interned by `struct_type`: a few lines can define a struct with billions of leaves, too many to compare."""

    __slots__ = ("__weakref__", "_layout", "depth", "leaves", "members")

    def __init__(self, members: tuple[Type, ...]) -> None:
        nested = [member for member in members if isinstance(member, StructType)]
        self.members = members
        self.depth: int = 1 + max((member.depth for member in nested), default=0)
        self.leaves: int = len(members) - len(nested) + sum(member.leaves for member in nested)
        erased = tuple(layout(member) for member in members)
        self._layout = None if erased == members else struct_type(erased)


Type = TensorType | StructType
UNRANKED = TensorType(None)

_structs: WeakValueDictionary[tuple[Type, ...], StructType] = WeakValueDictionary()


def struct_type(members: tuple[Type, ...]) -> StructType:
    found = _structs.get(members)
    if found is None:
        found = _structs[members] = StructType(members)
    return found


def layout(of: Type) -> Type:
    """The type without its shapes. A value fits a declaration when their layouts are equal."""
    return UNRANKED if isinstance(of, TensorType) else of._layout or of


def spell(of: Type, limit: int | None = 400) -> str:
    """The type as the toy dialect writes it, cut short after `limit` characters."""
    words: list[str] = []
    length = 0
    for word in _words(of):
        words.append(word)
        length += len(word)
        if limit is not None and length > limit:
            return "".join(words)[:limit] + "..."
    return "".join(words)


def _words(of: Type) -> Iterator[str]:
    pending: list[Type | str] = [of]
    while pending:
        item = pending.pop()
        if isinstance(item, str):
            yield item
        elif isinstance(item, TensorType):
            yield "tensor<*xf64>" if item.shape is None else f"tensor<{''.join(f'{size}x' for size in item.shape)}f64>"
        else:
            yield "!toy.struct<"
            pending.append(">")
            for member in reversed(item.members):
                pending += (member, ", ")
            pending.pop()
