"""The types, attributes and directives of the xegpu dialect."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

from mlird.dialects.hooks import Hooks
from mlird.dialects.shared.index_lists import read_index_list
from mlird.dialects.shared.shapes import sizes_text
from mlird.dialects.shared.structs import read_struct
from mlird.ir import types
from mlird.ir.attributes import Attribute, DialectAttr, DictionaryAttr, IntegerAttr, UnknownAttr
from mlird.ir.form import Unknown, integers_in
from mlird.ir.types import DYNAMIC, Type
from mlird.syntax.dialect_parser import DialectParser
from mlird.syntax.op_parser import OpParser
from mlird.syntax.scanner import Unsupported

hooks = Hooks()

SCATTERED = "xegpu.scatter_tdesc_attr"
_BLOCKED = "xegpu.block_tdesc_attr"
_DEFAULTS = {"memory_space": "global", "array_length": "1 : i64", "boundary_check": "true", "chunk_size": "1 : i64"}
_ROLES = {_BLOCKED: "encoding", SCATTERED: "encoding", "xegpu.layout": "layout"}
_NEEDS = {"sg_data": "sg_layout", "lane_data": "lane_layout"}


@hooks.directive("OptionalDynamicIndexList")
def optional_index_list(p: OpParser, values: str, constants: str) -> None:
    if p.at("["):
        read_index_list(p, values, constants)


def parameter(attribute: Attribute | None, name: str) -> Any:
    """None if it is left out, or the whole attribute is."""
    if attribute is None:
        return None
    if not isinstance(attribute, DialectAttr) or attribute.parameters is None:
        raise Unknown
    return attribute.parameters.get(name)


def count_in(encoding: Attribute | None, name: str) -> int:
    """The `array_length` or `chunk_size` of a descriptor's encoding."""
    found = parameter(encoding, name)
    if found is not None and not isinstance(found, IntegerAttr):
        raise Unknown
    return found.value if found else 1


def _shaped(name: str, shape: Sequence[int], element: Type, extras: Mapping[str, Attribute]) -> Type:
    body = f"<{types.shape_text(shape)}{', '.join([element.text, *(each.text for each in extras.values())])}>"
    parts = {"shape": tuple(shape), "elementType": element, **extras}
    return types.dialect_type(name, body, parts, element.exact and not extras)


@hooks.type_syntax("xegpu.tensor_desc")
def tensor_descriptor(p: DialectParser) -> Type:
    """`<sizes x type, encoding, layout>`"""
    start = p.pos
    p.expect("<")
    shape, element = p.dimensions(), p.type()
    extras: dict[str, Attribute] = {}
    while p.accept(","):
        extra_start, extra = p.pos, p.attribute()
        if isinstance(extra, UnknownAttr) or (isinstance(extra, DialectAttr) and extra.name not in _ROLES):
            raise Unsupported
        if not isinstance(extra, DialectAttr):
            p.fail(f"expected an encoding or a #xegpu.layout, but found {extra.text}", extra_start)
        extras[_ROLES[extra.name]] = extra
    p.expect(">")
    with suppress(Unknown):
        if problem := _check_descriptor(shape, extras.get("encoding")) or check_layout(shape, extras.get("layout")):
            p.fail(problem, start)
    encoding = extras.get("encoding")
    if isinstance(encoding, DialectAttr) and (encoding.name, encoding.body) == (_BLOCKED, "<>"):
        del extras["encoding"]
    return _shaped("xegpu.tensor_desc", shape, element, dict(sorted(extras.items())))


def _encoding(name: str, p: DialectParser) -> Attribute:
    return DialectAttr(name, *read_struct(p, p.registry.attribute(name), _DEFAULTS))


for _name in (_BLOCKED, SCATTERED):
    hooks.attribute_syntax(_name)(partial(_encoding, _name))


def _check_descriptor(shape: Sequence[int], encoding: Attribute | None) -> str | None:
    if not shape:
        return "expected a descriptor with at least 1 dimension, but found none"
    if not isinstance(encoding, DialectAttr):
        return None
    if encoding.name == SCATTERED:
        chunk = count_in(encoding, "chunk_size")
        if chunk > 1 and (len(shape) == 1 or shape[-1] != chunk):
            return f"expected offsets and then the chunk size {chunk} as the shape, but found {sizes_text(shape)}"
    elif len(shape) > 1 and parameter(parameter(encoding, "memory_space"), "value") == "slm":
        return f"expected a block in shared local memory to have 1 dimension, but found {len(shape)}"
    return None


def _lists(layout: Attribute | None) -> dict[str, Sequence[int]]:
    if not isinstance(layout, DialectAttr) or layout.name != "xegpu.layout" or layout.parameters is None:
        raise Unknown
    return {name: integers_in(value) for name, value in layout.parameters.items()}


def check_layout(shape: Sequence[int], layout: Attribute | None) -> str | None:
    """Whether the layout deals the shape out evenly, first to subgroups, then to instructions, then to lanes."""
    lists, whole = _lists(layout), sizes_text(shape)
    if any(len(each) != len(shape) for each in lists.values()):
        return f"expected a layout of rank {len(shape)} for the shape {whole}"
    if DYNAMIC in shape or any(min(each, default=0) <= 0 for name, each in lists.items() if name != "order"):
        raise Unknown
    for level in ("sg", "inst", "lane"):
        owners, data = lists.get(f"{level}_layout", [1] * len(shape)), lists.get(f"{level}_data")
        for name, divisors in (("layout", owners), ("data", data or [1] * len(shape))):
            if _divides(divisors, shape):
                shape = (
                    [size // each for size, each in zip(shape, divisors, strict=True)] if name == "layout" else shape
                )
            # Subgroups may share their data, so there may also be less of it than they could take.
            elif not (level == "sg" and _divides(shape, divisors)):
                return f"expected a layout that divides {whole} evenly, but '{level}_{name}' does not"
        shape = data or shape
    return None


def _divides(divisors: Sequence[int], sizes: Sequence[int]) -> bool:
    return all(each and size % each == 0 for each, size in zip(divisors, sizes, strict=True))


@hooks.attribute_syntax("xegpu.layout")
def layout_attribute(p: DialectParser) -> Attribute:
    """By its format; only the checks are added."""
    start, (body, parameters) = p.pos, read_struct(p, p.registry.attribute("xegpu.layout"), {})
    layout = DialectAttr("xegpu.layout", body, parameters)
    if not parameters.keys() & {"sg_layout", "inst_data", "lane_layout"}:
        p.fail("expected a layout with 'sg_layout', 'inst_data' or 'lane_layout'", start)
    for name, needed in _NEEDS.items():
        if name in parameters and needed not in parameters:
            p.fail(f"expected '{needed}' to go with '{name}'", start)
    with suppress(Unknown):
        ranks = {len(each) for each in _lists(layout).values()}
        if len(ranks) > 1:
            p.fail(f"expected the lists of a layout to have one length, but found {min(ranks)} and {max(ranks)}", start)
    return layout


@hooks.type_syntax("xegpu.mem_desc")
def memory_descriptor(p: DialectParser) -> Type:
    """`<sizes x type, #xegpu.mem_layout<...>>`"""
    p.expect("<")
    shape, element = p.dimensions(), p.type()
    extras = {"mem_layout": p.attribute()} if p.accept(",") else {}
    p.expect(">")
    return _shaped("xegpu.mem_desc", shape, element, extras)


@hooks.attribute_syntax("xegpu.mem_layout")
def memory_layout(p: DialectParser) -> Attribute:
    """`<name = value, ...>`"""
    entries: dict[str, Attribute] = {}

    def entry() -> None:
        start, name = p.pos, p.keyword()
        if name in entries:
            p.fail(f"'{name}' may be given only once", start)
        p.expect("=")
        entries[name] = p.attribute()

    p.bracketed("<", entry)
    body = ", ".join(f"{name} = {value.text}" for name, value in sorted(entries.items()))
    return DialectAttr("xegpu.mem_layout", f"<{body}>", {"attrs": DictionaryAttr(entries)})
