"""The shared layouts that list their offsets. Triton prints them in several ways, so only their sizes are kept."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Final

from mlird.dialects.hooks import Hooks
from mlird.dialects.tt.layouts import is_power_of_two
from mlird.dialects.ttg.keyed import Parts, bases, number, numbers
from mlird.dialects.ttg.layouts import check_bases, check_order, check_steps
from mlird.ir.attributes import Attribute, DialectAttr
from mlird.syntax.dialect_parser import DialectParser
from mlird.syntax.scanner import Unsupported

hooks = Hooks()

_READERS: Final = {"offset": bases, "block": bases, "order": numbers, "shape": numbers}


@hooks.attribute_syntax("ttg.padded_shared")
def padded(p: DialectParser) -> Attribute:
    """`<[interval:+padding, ...] {offset = bases, block = bases}>`, or with `{order = [...], shape = [...]}`."""
    intervals = set[int]()

    def pair() -> None:
        begin, interval = p.pos, p.integer()
        p.expect(":")
        p.expect("+")
        if not (is_power_of_two(interval) & is_power_of_two(p.integer())):
            p.fail("expected an interval and a padding that are powers of two", begin)
        if interval in intervals:
            p.fail(f"the interval {interval} may be given only once", begin)
        intervals.add(interval)

    start = p.pos
    p.expect("<")
    p.bracketed("[", pair)
    begin, given = p.pos, _entries(p)
    if given.keys() == {"order", "shape"}:
        parts, message = {"shape": given["shape"], "block": []}, _check_plain(given)
    else:
        parts = _sizes(p, given, begin)
        message = check_steps([*given["offset"], *(each for each in parts["block"] if each not in given["offset"])])
        if not all(map(any, given["offset"])):
            message = "expected no basis of zeros in 'offset'"
    if message:
        p.fail(message, begin)
    p.expect(">")
    return DialectAttr("ttg.padded_shared", p.tidied(start, p.end), parts)


@hooks.attribute_syntax("ttg.shared_linear")
def shared_linear(p: DialectParser) -> Attribute:
    """`<{offset = bases, block = bases}, alignment = 16>`"""
    start = p.pos
    p.expect("<")
    begin = p.pos
    parts = _sizes(p, _entries(p), begin)
    if not (p.accept(",") and p.accept("alignment")):
        raise Unsupported
    p.expect("=")
    begin = p.pos
    if not is_power_of_two(number(p)):
        p.fail("expected an alignment that is a power of two", begin)
    p.expect(">")
    return DialectAttr("ttg.shared_linear", p.tidied(start, p.end), parts)


def _entries(p: DialectParser) -> dict[str, Any]:
    def entry() -> tuple[str, object]:
        if (key := p.keyword()) not in _READERS:
            raise Unsupported
        p.expect("=")
        return key, _READERS[key](p)

    return dict(p.bracketed("{", entry))


def _check_plain(given: Parts) -> str | None:
    order, shape = given["order"], given["shape"]
    if len(order) != len(shape):
        return f"expected 'order' and 'shape' to have one length, but found {len(order)} and {len(shape)}"
    return check_order({"order": order, "CGALayout": []})


def _sizes(p: DialectParser, given: Parts, begin: int) -> dict[str, Any]:
    if not given.get("offset") or not given.keys() <= {"offset", "block"}:
        raise Unsupported
    blocks = given.get("block", [])
    listed: Sequence[Sequence[int]] = [*given["offset"], *blocks]
    if message := check_bases(listed, len(listed[0]), "offset"):
        p.fail(message, begin)
    return {"shape": [1 << max(column).bit_length() for column in zip(*listed, strict=True)], "block": blocks}
