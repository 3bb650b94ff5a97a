"""Reads a layout that is a list of keys, and spells it as Triton prints it."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, TypeAlias

from mlird.ir.attributes import Attribute, DialectAttr
from mlird.syntax.dialect_parser import DialectParser
from mlird.syntax.scanner import Unsupported
from mlird.text.spelling import nearest

Parts: TypeAlias = Mapping[str, Any]
Check: TypeAlias = Callable[[Parts], str | None]


class Key(NamedTuple):
    read: Callable[[DialectParser], Any]
    default: Any = None
    """None if it must be given."""
    is_always_printed: bool = True


def number(p: DialectParser) -> int:
    if p.at("#"):
        raise Unsupported
    found = p.integer_between(0, 2**32 - 1, "a number")
    if p.at(":"):
        raise Unsupported
    return found


def numbers(p: DialectParser) -> list[int]:
    if p.at("#"):
        raise Unsupported
    return p.bracketed("[", lambda: number(p))


def bases(p: DialectParser) -> list[list[int]]:
    if p.at("#"):
        raise Unsupported
    return p.bracketed("[", lambda: numbers(p))


def levels(p: DialectParser) -> dict[str, list[list[int]]]:
    """`{register = bases, warp = bases}`"""

    def entry() -> tuple[str, list[list[int]]]:
        key = p.keyword()
        p.expect("=")
        return key, bases(p)

    if not p.at("{"):
        raise Unsupported
    found: dict[str, list[list[int]]] = {"register": [], "warp": []} | dict(p.bracketed("{", entry))
    if len(found) > 2:
        raise Unsupported
    return found


def flag(p: DialectParser) -> bool:
    if p.at("#"):
        raise Unsupported
    return p.keyword(("true", "false")) == "true"


def layout(p: DialectParser) -> Attribute:
    return p.attribute()


def keyed(
    name: str, keys: Mapping[str, Key], check: Check, braced: bool = True
) -> Callable[[DialectParser], Attribute]:
    """A key that is like none of `keys` is another version's, and leaves the layout unjudged."""
    # Triton passes over any key that it does not know in the layouts of its matrix units.
    spellings = () if name.endswith(("_mma", "_mfma", "_wmma")) else keys

    def read(p: DialectParser) -> Attribute:
        start, given = p.pos, dict[str, Any]()

        def entry() -> None:
            begin, key = p.pos, p.keyword()
            if key not in keys:
                if guess := nearest(key, spellings, 1):
                    p.fail(f"there is no '{key}' here; did you mean '{guess}'?", begin)
                raise Unsupported
            if key in given:
                p.fail(f"'{key}' may be given only once", begin)
            p.expect("=")
            given[key] = keys[key].read(p)

        if braced:
            p.expect("<")
        p.bracketed("{" if braced else "<", entry)
        if braced:
            p.expect(">")
        parts = {key: given.get(key, each.default) for key, each in keys.items()}
        missing = [key for key, value in parts.items() if value is None]
        if message := f"expected '{missing[0]} = ...' here as well" if missing else check(parts):
            p.fail(message, start)
        shown = {
            key: value for key, value in parts.items() if keys[key].is_always_printed or value != keys[key].default
        }
        body = ", ".join(f"{key} = {_spelled(value)}" for key, value in shown.items())
        exact = all(each.is_exact for each in parts.values() if isinstance(each, Attribute))
        return DialectAttr(name, f"<{{{body}}}>" if braced else f"<{body}>", parts, exact=exact)

    return read


def _spelled(value: object) -> str:
    if isinstance(value, dict):
        return f"{{{', '.join(f'{key} = {each}' for key, each in value.items() if each)}}}"
    return value.text if isinstance(value, Attribute) else str(value).lower()
