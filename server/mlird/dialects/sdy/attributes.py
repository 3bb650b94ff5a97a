"""Reads meshes, axes and shardings. Each attribute holds what it says as its one parameter."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import Any, Final, TypeVar

from mlird.dialects.hooks import Hooks
from mlird.dialects.sdy.model import Axes, Axis, Dimension, Mesh, Move, Sharding
from mlird.dialects.stablehlo.attributes import next_key
from mlird.ir.attributes import Attribute, DialectAttr, SymbolRefAttr, UnknownAttr, quoted
from mlird.ir.form import MarkKind, Member, Unknown
from mlird.syntax.dialect_parser import DialectParser
from mlird.syntax.op_parser import OpParser
from mlird.syntax.scanner import Unsupported
from mlird.text.plurals import counted
from mlird.text.regex import regex

_T = TypeVar("_T")
_Reader = TypeVar("_Reader", bound=Callable[[DialectParser], Any])

hooks = Hooks()

_PRIORITY: Final = regex(r"p(0|[1-9][0-9]{0,17})")


def reader_of(hooks: Hooks, mnemonic: str) -> Callable[[_Reader], _Reader]:
    """Makes a function that reads a value the syntax of an attribute, too."""

    def declare(read: _Reader) -> _Reader:
        @hooks.attribute_syntax(f"sdy.{mnemonic}")
        def attribute(p: DialectParser) -> Attribute:
            start, value = p.pos, read(p)
            body = p.tidied(start, p.end)
            return DialectAttr(f"sdy.{mnemonic}", f" {body}" if body[:1].isalpha() else body, {"value": value})

        return read

    return declare


def held(attribute: Attribute | None, mnemonic: str) -> Any:
    """What an attribute of this kind says."""
    if not isinstance(attribute, DialectAttr) or attribute.name != f"sdy.{mnemonic}" or attribute.parameters is None:
        raise Unknown
    return attribute.parameters["value"]


def filled(p: DialectParser, opener: str, item: Callable[[], _T], noun: str) -> tuple[_T, ...]:
    """A list in brackets that may not be empty."""
    start, items = p.pos, p.bracketed(opener, item)
    if not items:
        p.fail(f"expected at least one {noun} here", start)
    return tuple(items)


def _name(p: DialectParser) -> str:
    # MLIR lets each part of an attribute be written as a whole attribute, or as an alias.
    if p.at("#"):
        raise Unsupported
    if not p.at('"'):
        p.expected('the name of an axis, such as "x"')
    return p.string()


@reader_of(hooks, "mesh_axis")
def mesh_axis(p: DialectParser) -> tuple[str, int]:
    """`"x"=2`"""
    start, name = p.pos, _name(p)
    p.mark(MarkKind.MEMBER_DEFINITION, start, p.end, Member(name))
    p.expect("=")
    size = p.integer()
    if size < 1:
        p.fail(f"expected an axis of at least 1 device, but {quoted(name)} has {size}", start)
    return name, size


@reader_of(hooks, "mesh")
def mesh(p: DialectParser) -> Mesh:
    """`<["x"=2, "y"=2], device_ids=[3, 2, 1, 0]>`"""
    names: set[str] = set()

    def new_axis() -> tuple[str, int]:
        start, found = p.pos, mesh_axis(p)
        if found[0] in names:
            p.fail(f"this mesh already has an axis {quoted(found[0])}", start)
        names.add(found[0])
        return found

    p.expect("<")
    axes, ids = tuple(p.bracketed("[", new_axis)), tuple[int, ...]()
    if p.accept(","):
        next_key(p, ("device_ids",), {})
        start, ids = p.pos, tuple(p.bracketed("[", p.integer))
        if message := _misnumbered(ids, [size for _, size in axes]):
            p.fail(message, start)
    p.expect(">")
    return Mesh(axes, ids)


def _misnumbered(ids: Sequence[int], sizes: Sequence[int]) -> str | None:
    count = math.prod(sizes)
    if len(ids) != count:
        return f"expected {counted(count, 'device id')}, one for each device of the mesh, but found {len(ids)}"
    if min(ids) < 0:
        return f"expected device ids of at least 0, but found {min(ids)}"
    if sizes and (missing := set(range(count)).difference(ids)):
        return f"expected each device id from 0 to {count - 1} once, but {min(missing)} is missing"
    return None


@reader_of(hooks, "sub_axis_info")
def sub_axis(p: DialectParser) -> tuple[int, int]:
    """`(2)4`"""
    p.expect("(")
    before = p.integer()
    p.expect(")")
    return before, p.integer()


def _whole_axis(p: DialectParser, owner: str | None = None) -> Axis:
    start, name = p.pos, _name(p)
    return Axis(name, mark=p.mark(MarkKind.MEMBER, start, p.end, Member(name, owner)))


@reader_of(hooks, "axis_ref")
def axis(p: DialectParser, owner: str | None = None) -> Axis:
    """`"x"` or `"x":(2)4`. `owner` is the name of the mesh, if the text has given it."""
    found = _whole_axis(p, owner)
    return Axis(found.name, *sub_axis(p), found.mark) if p.accept(":") else found


@reader_of(hooks, "manual_axes")
def manual_axes(p: DialectParser) -> Axes:
    return tuple(p.bracketed("{", lambda: _whole_axis(p)))


@reader_of(hooks, "axis_ref_list")
def axis_list(p: DialectParser) -> Axes:
    if p.at("#"):
        raise Unsupported
    return tuple(p.bracketed("{", lambda: axis(p)))


@reader_of(hooks, "list_of_axis_ref_lists")
def axis_lists(p: DialectParser) -> list[Axes]:
    return p.bracketed("[", lambda: axis_list(p))


@reader_of(hooks, "all_to_all_param")
def move(p: DialectParser) -> Move:
    """`{"x"}: 0->1`"""
    axes = filled(p, "{", lambda: axis(p), "axis")
    p.expect(":")
    source = p.integer()
    p.expect("->")
    return Move(axes, source, p.integer())


@reader_of(hooks, "all_to_all_param_list")
def moves(p: DialectParser) -> list[Move]:
    # Older versions write one move, without the brackets.
    if p.at("{"):
        raise Unsupported
    return p.bracketed("[", lambda: move(p))


@reader_of(hooks, "dimension_sharding")
def dimension(p: DialectParser, owner: str | None = None) -> Dimension:
    """`{"x", "y", ?}p1`"""
    axes, is_open = list[Axis](), False

    def entry() -> None:
        nonlocal is_open
        is_open = p.accept("?")
        if not is_open:
            axes.append(axis(p, owner))
        elif not p.at("}"):
            p.expected("'}', since '?' comes last")

    if p.at("#"):
        raise Unsupported
    p.bracketed("{", entry)
    if not p.peek_keyword():
        return Dimension(tuple(axes), is_open)
    priority = _PRIORITY.fullmatch(p.peek_keyword()) or p.expected("',', ']' or a priority such as 'p1'")
    p.keyword()
    return Dimension(tuple(axes), is_open, int(priority[1]))


def _mesh_or_name(p: DialectParser) -> Mesh | SymbolRefAttr:
    if p.accept("mesh"):
        return mesh(p)
    if p.at("#"):
        raise Unsupported
    if not p.at("@"):
        p.expected("a mesh, as '@name' or 'mesh<[...]>'")
    return SymbolRefAttr(p.symbol_part().value)


@reader_of(hooks, "sharding")
def sharding(p: DialectParser) -> Sharding:
    """`<@mesh, [{"x"}, {}], replicated={"y"}, unreduced=max{"z"}>`"""
    p.expect("<")
    where = _mesh_or_name(p)
    owner = where.path[0] if isinstance(where, SymbolRefAttr) else None
    p.expect(",")
    dimensions = tuple(p.bracketed("[", lambda: dimension(p, owner)))
    lists: dict[str, Axes] = {}
    reduction = None
    while p.accept(","):
        if "unreduced" not in lists and p.accept("unreduced"):
            key, reduction = "unreduced", p.optional_keyword(("sum", "max", "min")) if p.accept("=") else None
        else:
            key = next_key(p, ("replicated", "unreduced"), lists)
        lists[key] = filled(p, "{", lambda: axis(p, owner), "axis")
    p.expect(">")
    return Sharding(where, dimensions, lists.get("replicated", ()), lists.get("unreduced", ()), reduction or "sum")


def _listed_shardings(p: DialectParser) -> list[Sharding]:
    def one() -> Sharding:
        if not p.at("#"):
            return sharding(p)
        start, found = p.pos, p.attribute()
        if not isinstance(found, UnknownAttr) and not (isinstance(found, DialectAttr) and found.name == "sdy.sharding"):
            p.fail("expected a sharding here", start)
        if not isinstance(found, DialectAttr) or found.parameters is None:
            raise Unsupported
        aliased: Sharding = held(found, "sharding")
        return aliased

    return p.bracketed("[", one)


@reader_of(hooks, "sharding_per_value")
def shardings(p: DialectParser) -> list[Sharding]:
    p.expect("<")
    found = _listed_shardings(p)
    p.expect(">")
    return found


@hooks.directive("StrippedTensorShardingPerValueAttr")
def shardings_without_angles(p: OpParser, name: str) -> None:
    start, found = p.pos, _listed_shardings(p)
    p.attributes[name] = DialectAttr("sdy.sharding_per_value", f"<{p.tidied(start, p.end)}>", {"value": found})
