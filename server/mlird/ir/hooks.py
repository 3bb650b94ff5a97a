"""Hand-written code that goes with definitions. The layers above declare the kinds of hook, and give them meaning."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from enum import Enum
from typing import Any, Final, Generic, NamedTuple, TypeVar

_V = TypeVar("_V")


class Subject(Enum):
    """What the key of a hook names."""

    OP = "op or trait"
    TYPE = "type"
    ATTRIBUTE = "attribute"
    ANNOTATION = "annotation"
    """The name under which the dialect puts an attribute on any op, as `sdy.sharding`."""
    DIRECTIVE = "custom directive"
    DIALECT = "dialect"
    """The key is empty: the hook is for all of its ops."""


class HookKind(Generic[_V]):
    __slots__ = ("many", "name", "subject")

    def __init__(self, name: str, subject: Subject, many: bool = False) -> None:
        self.name: Final = name
        self.subject: Final = subject
        self.many: Final = many
        """A key may have several."""


class Hook(NamedTuple):
    kind: HookKind[Any]
    key: str
    value: Any
    unlisted: bool = False
    """The definitions may lack what the key names."""


class BoundHooks:
    """Those that apply to one definition, from the most general to its very own."""

    __slots__ = ("_by_key", "_by_kind")

    def __init__(self, hooks: Iterable[Hook] = ()) -> None:
        self._by_kind: dict[HookKind[Any], list[Any]] = {}
        self._by_key: dict[tuple[HookKind[Any], str], Any] = {}
        for hook in hooks:
            self._by_kind.setdefault(hook.kind, []).append(hook.value)
            self._by_key[hook.kind, hook.key] = hook.value

    def all(self, kind: HookKind[_V]) -> Sequence[_V]:
        return self._by_kind.get(kind, ())

    def one(self, kind: HookKind[_V]) -> _V | None:
        """The most particular."""
        found: list[_V] | None = self._by_kind.get(kind)
        return found[-1] if found else None

    def named(self, kind: HookKind[_V], key: str) -> _V | None:
        found: _V | None = self._by_key.get((kind, key))
        return found


class HookTable:
    """All the hooks of one dialect, in the order of their declaration."""

    def __init__(self, hooks: Iterable[Hook] = ()) -> None:
        self.hooks = tuple(hooks)
        self._index: dict[tuple[Subject, str], list[Hook]] = {}
        for hook in self.hooks:
            self._index.setdefault((hook.kind.subject, hook.key), []).append(hook)
        self.unlisted = {(hook.kind, hook.key): hook.value for hook in self.hooks if hook.unlisted}

    def of(self, subject: Subject, key: str) -> Sequence[Hook]:
        return self._index.get((subject, key), ())

    def for_unlisted(self, kind: HookKind[_V], name: str) -> _V | None:
        """The hook of something that has no definition."""
        found: _V | None = self.unlisted.get((kind, name))
        return found


NO_HOOKS: Final = BoundHooks()
EMPTY_TABLE: Final = HookTable()
