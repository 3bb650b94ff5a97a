"""Questions about the types of dialects."""

from __future__ import annotations

from mlird.ir.form import Unknown
from mlird.ir.types import DialectType, Type, UnknownType


def is_a(subject: Type | None, *names: str) -> bool:
    """Whether it is one of these dialect types. Raises `Unknown` for a type that could not be read."""
    if subject is None or isinstance(subject, UnknownType):
        raise Unknown
    return isinstance(subject, DialectType) and subject.name in names
