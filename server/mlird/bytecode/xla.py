"""How StableHLO, CHLO and Shardy encode their attributes."""

from __future__ import annotations

from collections.abc import Callable
from typing import Final, TypeAlias

from mlird.bytecode.cursor import Foreign
from mlird.bytecode.elements import scalar_text
from mlird.bytecode.entries import Encodings, Entry, Reader
from mlird.ir.attributes import quoted

_Decoder: TypeAlias = Callable[[Reader], Entry]

_DIRECTIONS: Final = "EQ NE GE GT LE LT"
_COMPARISONS: Final = "NOTYPE FLOAT TOTALORDER SIGNED UNSIGNED"
_FACTORS: Final = "ijklmnopqrstuvwxyz"


def _enum(name: str, cases: str) -> _Decoder:
    """The cases count from 0; a `-` stands for a number that has none."""

    def read(r: Reader) -> Entry:
        number, listed = r.number(), cases.split()
        if listed[number : number + 1] in ([], ["-"]):
            raise Foreign(f"'#{name}' has a case that mlird does not know")
        return Entry(f"#{name.replace('.', '<')} {listed[number]}>", f"#{name}", listed[number])

    return read


def _keyed(name: str, keys: str, opening: str = "") -> _Decoder:
    """A key that ends in `*` has a list."""

    def read(r: Reader) -> Entry:
        entries = (f"{key.rstrip('*')} = {r.numbers() if key[-1] == '*' else r.signed()}" for key in keys.split())
        return Entry(f"#stablehlo.{name}<{opening}{', '.join(entries)}>", f"#stablehlo.{name}")

    return read


def _bounds(r: Reader) -> Entry:
    return Entry(f"#stablehlo.bounds<{', '.join('?' if each < 0 else str(each) for each in r.numbers())}>")


def _algorithm(r: Reader) -> Entry:
    entries = [f"{key}_type = {r.type().text}" for key in ("lhs_precision", "rhs_precision", "accumulation")]
    entries += [
        f"{key} = {r.signed()}" for key in ("lhs_component_count", "rhs_component_count", "num_primitive_operations")
    ]
    entries.append(f"allow_imprecise_accumulation = {'true' if r.byte() else 'false'}")
    return Entry(f"#stablehlo.dot_algorithm<{', '.join(entries)}>", "#stablehlo.dot_algorithm")


def _accuracy(r: Reader) -> Entry:
    absolute, relative = scalar_text(r.signed(), "f64"), scalar_text(r.signed(), "f64")
    ulps, mode = r.signed(), r.attribute_of("#stablehlo.result_accuracy_mode").bare
    body = f"atol = {absolute}, rtol = {relative}, ulps = {ulps}, mode = #stablehlo.result_accuracy_mode<{mode}>"
    return Entry(f"#stablehlo.result_accuracy<{body}>", "#stablehlo.result_accuracy")


def _future(r: Reader) -> Entry:
    return Entry(f"!stablehlo.future<{', '.join(each.text for each in r.listed(r.type))}>")


_STABLEHLO: Final[dict[int, _Decoder]] = {
    1: _keyed("channel_handle", "handle type"),
    2: _enum("stablehlo.comparison_direction", _DIRECTIONS),
    3: _enum("stablehlo.comparison_type", _COMPARISONS),
    4: _keyed(
        "conv",
        "input_batch_dimension input_feature_dimension input_spatial_dimensions* kernel_input_feature_dimension "
        "kernel_output_feature_dimension kernel_spatial_dimensions* output_batch_dimension output_feature_dimension "
        "output_spatial_dimensions*",
        "raw ",
    ),
    5: _keyed(
        "dot",
        "lhs_batching_dimensions* rhs_batching_dimensions* lhs_contracting_dimensions* rhs_contracting_dimensions*",
    ),
    6: _enum("stablehlo.fft_type", "FFT IFFT RFFT IRFFT"),
    7: _keyed(
        "gather",
        "offset_dims* collapsed_slice_dims* operand_batching_dims* start_indices_batching_dims* start_index_map* "
        "index_vector_dim",
    ),
    8: _enum("stablehlo.precision", "DEFAULT HIGH HIGHEST"),
    9: _enum("stablehlo.rng_algorithm", "DEFAULT THREE_FRY PHILOX"),
    10: _enum("stablehlo.rng_distribution", "- UNIFORM NORMAL"),
    11: _keyed(
        "scatter",
        "update_window_dims* inserted_window_dims* input_batching_dims* scatter_indices_batching_dims* "
        "scatter_dims_to_operand_dims* index_vector_dim",
    ),
    12: _enum("stablehlo.transpose", "TRANSPOSE_INVALID NO_TRANSPOSE TRANSPOSE ADJOINT"),
    13: _bounds,
    14: _keyed("output_operand_alias", "output_tuple_indices* operand_index operand_tuple_indices*"),
    15: _algorithm,
    16: _enum("stablehlo.result_accuracy_mode", "DEFAULT HIGHEST TOLERANCE"),
    17: _accuracy,
}


def _sdy(mnemonic: str, body: str) -> Entry:
    text = f"#sdy.{mnemonic}{body}" if body[:1] == "<" else f"#sdy<{mnemonic} {body}>"
    return Entry(text, f"#sdy.{mnemonic}", body)


def _parts(r: Reader, mnemonic: str) -> str:
    return ", ".join(r.listed(lambda: r.attribute_of(f"#sdy.{mnemonic}").bare))


def _axes(r: Reader) -> str:
    return f"{{{_parts(r, 'axis_ref')}}}"


def _mesh(r: Reader) -> Entry:
    axes, ids = _parts(r, "mesh_axis"), r.numbers()
    return _sdy("mesh", f"<[{axes}]{f', device_ids={ids}' if ids else ''}>")


def _axis(r: Reader) -> Entry:
    name, part = quoted(r.string()), r.optional_attribute()
    return _sdy("axis_ref", f"{name}:{part.bare}" if part else name)


def _dimension(r: Reader) -> Entry:
    axes, is_closed, (priority, has_priority) = _parts(r, "axis_ref"), r.byte(), r.flagged()
    listed = ", ".join(filter(None, [axes, "?" * (not is_closed)]))
    return _sdy("dimension_sharding", f"{{{listed}}}{f'p{priority}' * has_priority}")


def _sharding(r: Reader, *lists: str) -> Entry:
    mesh = r.attribute()
    parts = [f"mesh{mesh.bare}" if mesh.kind == "#sdy.mesh" else mesh.text, f"[{_parts(r, 'dimension_sharding')}]"]
    parts += [f"{name}={axes}" for name in lists if (axes := _axes(r)) != "{}"]
    return _sdy("sharding", f"<{', '.join(parts)}>")


def _factor(number: int) -> str:
    return _FACTORS[number] if 0 <= number < len(_FACTORS) else f"z_{number - len(_FACTORS) + 1}"


def _rule(r: Reader) -> Entry:
    sizes = ", ".join(f"{_factor(number)}={size}" for number, size in enumerate(r.numbers()))
    parts = [f"({_parts(r, 'tensor_mapping')})->({_parts(r, 'tensor_mapping')})", sizes and f"{{{sizes}}}"]
    for kind in ("reduction", "need_replication", "permutation", "blocked_propagation"):
        factors = ", ".join(map(_factor, r.numbers()))
        parts.append(factors and f"{kind}={{{factors}}}")
    return _sdy("op_sharding_rule", f"<{' '.join(filter(None, parts))}{', custom' * bool(r.byte())}>")


def _per_value(r: Reader) -> Entry:
    return _sdy("sharding_per_value", f"<[{_parts(r, 'sharding')}]>")


_SDY: Final[dict[int, _Decoder]] = {
    0: lambda r: _sdy("manual_axes", f"{{{', '.join(r.listed(lambda: r.attribute_of('String').text))}}}"),
    1: lambda r: _sdy("mesh_axis", f"{quoted(r.string())}={r.signed()}"),
    2: _mesh,
    3: lambda r: _sdy("sub_axis_info", f"({r.signed()}){r.signed()}"),
    4: _axis,
    5: _dimension,
    6: lambda r: _sharding(r, "replicated"),
    7: _per_value,
    8: lambda r: _sdy("dim_mapping", "".join(map(_factor, r.numbers()))),
    9: lambda r: _sdy("tensor_mapping", f"[{_parts(r, 'dim_mapping')}]"),
    10: _rule,
    11: lambda r: _sdy("axis_ref_list", _axes(r)),
    12: lambda r: _sdy("list_of_axis_ref_lists", f"[{_parts(r, 'axis_ref_list')}]"),
    13: lambda r: _sdy("all_to_all_param", f"{_axes(r)}: {r.signed()}->{r.signed()}"),
    14: lambda r: _sdy("all_to_all_param_list", f"[{_parts(r, 'all_to_all_param')}]"),
    15: lambda r: _sharding(r, "replicated", "unreduced"),
    16: _per_value,
}

XLA: Final = {
    "stablehlo": Encodings(_STABLEHLO, {0: lambda r: Entry("!stablehlo.token"), 1: _future}),
    "chlo": Encodings(
        {0: _enum("chlo.comparison_direction", _DIRECTIONS), 1: _enum("chlo.comparison_type", _COMPARISONS)}, {}
    ),
    "sdy": Encodings(_SDY, {}),
}
