"""Reads StableHLO's attributes, and spells each as StableHLO prints it."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Final

from mlird.dialects.hooks import Hooks
from mlird.dialects.shared.shapes import size_text, sizes_text
from mlird.ir import types
from mlird.ir.attributes import Attribute, DialectAttr, FloatAttr, UnknownAttr
from mlird.ir.form import Form, Unknown
from mlird.ir.types import DYNAMIC, TensorType, Type, UnknownType
from mlird.syntax.dialect_parser import DialectParser
from mlird.syntax.scanner import Unsupported
from mlird.text.plurals import counted
from mlird.text.spelling import nearest

hooks = Hooks()

Reader = Callable[[DialectParser], Any]


def axes(p: DialectParser) -> list[int]:
    return p.bracketed("[", p.size)


def number(p: DialectParser) -> int:
    return p.integer()


DOT_FIELDS: Final = {
    f"{side}_{role}_dimensions": axes for role in ("batching", "contracting") for side in ("lhs", "rhs")
}
_GATHER_FIELDS: Final[dict[str, Reader]] = {
    "offset_dims": axes, "collapsed_slice_dims": axes, "operand_batching_dims": axes,
    "start_indices_batching_dims": axes, "start_index_map": axes, "index_vector_dim": number,
}  # fmt: skip
_SCATTER_FIELDS: Final[dict[str, Reader]] = {
    "update_window_dims": axes, "inserted_window_dims": axes, "input_batching_dims": axes,
    "scatter_indices_batching_dims": axes, "scatter_dims_to_operand_dims": axes, "index_vector_dim": number,
}  # fmt: skip
CONVOLVED: Final = {
    "input": {"b": "input_batch_dimension", "f": "input_feature_dimension"},
    "kernel": {"i": "kernel_input_feature_dimension", "o": "kernel_output_feature_dimension"},
    "output": {"b": "output_batch_dimension", "f": "output_feature_dimension"},
}
"""For each tensor of a convolution, the letters of the dimensions that are not spatial, and their parameters."""
_CONV_FIELDS: Final[dict[str, Reader]] = {
    **{name: number for letters in CONVOLVED.values() for name in letters.values()},
    **{f"{part}_spatial_dimensions": axes for part in CONVOLVED},
}


def parameters(form: Form, name: str) -> Mapping[str, Any]:
    found = form.attribute(name, DialectAttr).parameters
    if found is None:
        raise Unknown
    return found


def bounds_of(subject: Type) -> Sequence[int]:
    """The upper bound of each size of a ranked tensor, or `DYNAMIC` where it has none."""
    if not isinstance(subject, TensorType) or subject.shape is None:
        return ()
    encoding = subject.encoding
    found = encoding.parameters.get("bounds") if isinstance(encoding, DialectAttr) and encoding.parameters else None
    return found if isinstance(found, list) and len(found) == len(subject.shape) else [DYNAMIC] * len(subject.shape)


def next_key(p: DialectParser, keys: Sequence[str], seen: Mapping[str, Any]) -> str:
    """`key =`. A word that is like none of the keys may be one of another version."""
    start, word = p.pos, p.peek_keyword()
    if word and word not in keys:
        guess = nearest(word, keys, 2)
        if guess is None and p.text[start + len(word) : start + len(word) + 8].lstrip().startswith("="):
            raise Unsupported
        if guess is not None:
            p.keyword()
            p.report(start, p.end, "syntax", f"there is no '{word}' here; did you mean '{guess}'?", suggestion=guess)
            p.expect("=")
            return guess
    key = p.keyword(keys)
    if key in seen:
        p.fail(f"'{key}' may be given only once", start)
    p.expect("=")
    return key


def _entries(p: DialectParser, fields: Mapping[str, Reader]) -> dict[str, Any]:
    """`key = value, ...>`, in any order and perhaps with a last comma."""
    found: dict[str, Any] = {}
    while not p.accept(">"):
        key = next_key(p, list(fields), found)
        found[key] = fields[key](p)
        if not p.at(">"):
            p.expect(",")
    return found


def _all_entries(p: DialectParser, fields: Mapping[str, Reader]) -> dict[str, Any]:
    """`<key = value, ...>`, with each of the keys."""
    start = p.pos
    p.expect("<")
    found = _entries(p, fields)
    if missing := [key for key in fields if key not in found]:
        p.fail(f"expected '{missing[0]} = ...' here as well", start)
    return {key: found[key] for key in fields}


def _spelled(entries: Mapping[str, Any]) -> str:
    return ", ".join(f"{key} = {sizes_text(each) if isinstance(each, list) else each}" for key, each in entries.items())


def dimension_numbers(name: str, fields: Mapping[str, Reader], given: Mapping[str, Any]) -> DialectAttr:
    """What is not given is empty, or 0."""
    values = {key: given.get(key, [] if read is axes else 0) for key, read in fields.items()}
    return DialectAttr(name, f"<{_spelled({key: each for key, each in values.items() if each})}>", values)


def dimension_numbers_syntax(name: str, fields: Mapping[str, Reader]) -> Callable[[DialectParser], Attribute]:
    def read(p: DialectParser) -> Attribute:
        p.expect("<")
        return dimension_numbers(name, fields, _entries(p, fields))

    return read


for _name, _fields in (("dot", DOT_FIELDS), ("gather", _GATHER_FIELDS), ("scatter", _SCATTER_FIELDS)):
    hooks.attribute_syntax(f"stablehlo.{_name}")(dimension_numbers_syntax(f"stablehlo.{_name}", _fields))


@hooks.attribute_syntax("stablehlo.conv")
def conv(p: DialectParser) -> Attribute:
    """`<[b, 0, 1, f]x[0, 1, i, o]->[b, 0, 1, f]>`, or `<raw key = value, ...>`"""
    p.expect("<")
    if p.accept("raw"):
        raw = dimension_numbers("stablehlo.conv", _CONV_FIELDS, _entries(p, _CONV_FIELDS))
        return DialectAttr(raw.name, f"<raw {raw.body[1:]}", raw.parameters)
    found = convolution_layouts(p)
    p.expect(">")
    return found


def convolution_layouts(p: DialectParser) -> DialectAttr:
    """`[b, 0, 1, f]x[0, 1, i, o]->[b, 0, 1, f]`"""
    values: dict[str, Any] = {}
    text = ""
    for (part, letters), separator in zip(CONVOLVED.items(), ("x", "->", ""), strict=True):
        roles = _layout(p, list(letters))
        values |= {name: roles.index(letter) for letter, name in letters.items()}
        values[f"{part}_spatial_dimensions"] = [roles.index(str(each)) for each in range(len(roles) - 2)]
        text += f"[{', '.join(roles)}]{separator}"
        if separator:
            p.expect(separator)
    return DialectAttr("stablehlo.conv", f"<{text}>", values)


def _layout(p: DialectParser, letters: Sequence[str]) -> list[str]:
    def role() -> str:
        spatial = p.optional_integer()
        return p.keyword(letters) if spatial is None else str(spatial)

    start, roles = p.pos, p.bracketed("[", role)
    wanted = [*letters, *map(str, range(sum(each not in letters for each in roles)))]
    if sorted(roles) != sorted(wanted):
        p.fail(f"expected each of {', '.join(wanted)} once, but found [{', '.join(roles)}]", start)
    return roles


@hooks.attribute_syntax("stablehlo.output_operand_alias")
def output_operand_alias(p: DialectParser) -> Attribute:
    found = _all_entries(p, {"output_tuple_indices": axes, "operand_index": number, "operand_tuple_indices": axes})
    return DialectAttr("stablehlo.output_operand_alias", f"<{_spelled(found)}>", found)


def _boolean(p: DialectParser) -> str:
    return p.optional_keyword(("true", "false")) or ("true" if p.integer() else "false")


_ALGORITHM_FIELDS: Final[dict[str, Reader]] = {
    **dict.fromkeys(("lhs_precision_type", "rhs_precision_type", "accumulation_type"), DialectParser.type),
    **dict.fromkeys(("lhs_component_count", "rhs_component_count", "num_primitive_operations"), number),
    "allow_imprecise_accumulation": _boolean,
}


@hooks.attribute_syntax("stablehlo.dot_algorithm")
def dot_algorithm(p: DialectParser) -> Attribute:
    start, found = p.pos, _all_entries(p, _ALGORITHM_FIELDS)
    for key, value in found.items():
        if isinstance(value, int) and value < 1:
            p.fail(f"expected a positive '{key}', but found {value}", start)
        if isinstance(value, Type) and value.exact and not isinstance(value, types.FloatType):
            p.fail(f"expected a float type as '{key}', but found {value}", start)
    return DialectAttr("stablehlo.dot_algorithm", f"<{_spelled(found)}>", found)


def _tolerance(p: DialectParser) -> Attribute:
    start, found = p.pos, p.attribute(types.F64)
    if isinstance(found, FloatAttr) and (found.value or 0) < 0:
        p.fail(f"expected a tolerance of at least 0, but found {found.literal}", start)
    return found


@hooks.attribute_syntax("stablehlo.result_accuracy")
def result_accuracy(p: DialectParser) -> Attribute:
    """`<atol = 1.0, rtol = 1.0, ulps = 1, mode = #stablehlo.result_accuracy_mode<TOLERANCE>>`, or just the mode."""
    start = p.pos
    p.expect("<")
    found = _entries(p, {"atol": _tolerance, "rtol": _tolerance, "ulps": number, "mode": DialectParser.attribute})
    mode = found.get("mode")
    if isinstance(mode, UnknownAttr):
        raise Unsupported
    if not isinstance(mode, DialectAttr) or mode.name != "stablehlo.result_accuracy_mode":
        p.fail("expected 'mode = #stablehlo.result_accuracy_mode<...>' here", start)
    if found.get("ulps", 0) < 0:
        p.fail(f"expected 'ulps' of at least 0, but found {found['ulps']}", start)
    allowed = [
        key for key, each in found.items() if (each.value if isinstance(each, FloatAttr) else each is not mode and each)
    ]
    if allowed and mode.body in ("<DEFAULT>", "<HIGHEST>"):
        p.fail(f"expected the mode TOLERANCE, since '{allowed[0]}' is not 0, but found {mode.body[1:-1]}", start)
    return DialectAttr("stablehlo.result_accuracy", p.tidied(start, p.end), found)


@hooks.attribute_syntax("stablehlo.bounds")
def bounds(p: DialectParser) -> Attribute:
    """`<4, ?>`"""
    return _bounds(p.bracketed("<", p.size))


@hooks.attribute_syntax("stablehlo.type_extensions")
def type_extensions(p: DialectParser) -> Attribute:
    """`<bounds = [4, ?]>`, which is the same attribute."""
    return _bounds(_all_entries(p, {"bounds": axes})["bounds"])


def _bounds(sizes: list[int]) -> Attribute:
    return DialectAttr("stablehlo.bounds", f"<{', '.join(map(size_text, sizes))}>", {"bounds": sizes})


@hooks.encoding_check("stablehlo.bounds")
def bounds_fit_shape(encoding: DialectAttr, shape: Sequence[int], element: Type) -> str | None:
    found = (encoding.parameters or {})["bounds"]
    if len(found) != len(shape):
        return f"expected {counted(len(shape), 'bound')}, one for each dimension, but found {len(found)}"
    for axis, (size, bound) in enumerate(zip(shape, found, strict=True)):
        if DYNAMIC not in (size, bound):
            return f"expected '?' as the bound of dimension {axis}, which has the static size {size}, but found {bound}"
    return None


@hooks.type_syntax("stablehlo.future")
def future(p: DialectParser) -> Type:
    """`<tensor<2xf32>, ...>`"""

    def member() -> Type:
        start, found = p.pos, p.type()
        if not isinstance(found, UnknownType) and not (isinstance(found, TensorType) and found.shape is not None):
            p.fail(f"expected a ranked tensor in a future, but found {found}", start)
        return found

    return future_of(p.bracketed("<", member))


def future_of(members: Sequence[Type]) -> Type:
    exact = all(each.exact for each in members)
    return types.dialect_type("stablehlo.future", f"<{types.list_text(members)}>", {"types": list(members)}, exact)
