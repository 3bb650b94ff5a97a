"""The rules of the xegpu dialect. A vector of 1 dimension may be one lane's share of a descriptor."""

from __future__ import annotations

from dataclasses import dataclass
from math import prod

from mlird.dialects.hooks import Hooks
from mlird.dialects.shared.shapes import bit_width, sizes_text
from mlird.dialects.xegpu.syntax import SCATTERED, check_layout, count_in, parameter
from mlird.ir.attributes import Attribute, DialectAttr, IntegerAttr
from mlird.ir.equality import differ
from mlird.ir.form import Form, Unknown
from mlird.ir.types import DYNAMIC, DialectType, IntegerType, MemRefType, Type, VectorType, element_of
from mlird.text.plurals import counted

hooks = Hooks()

_BLOCK_ACCESSES = ("xegpu.prefetch_nd", "xegpu.load_nd", "xegpu.store_nd", "xegpu.update_nd_offset")
_GATHERS = {"xegpu.prefetch": "source", "xegpu.load": "source", "xegpu.store": "dest"}
"""The operand that says where."""
_VALUES = {
    "xegpu.load_nd": ("TensorDesc", "value"),
    "xegpu.store_nd": ("TensorDesc", "value"),
    "xegpu.load": ("source", "value"),
    "xegpu.store": ("dest", "value"),
    "xegpu.atomic_rmw": ("tensorDesc", "value"),
    "xegpu.load_matrix": ("mem_desc", "res"),
    "xegpu.store_matrix": ("mem_desc", "data"),
}
"""The descriptor, and the value that is read or written through it."""
_SHARED_LOCAL_MEMORY = 3


@dataclass(frozen=True, slots=True)
class _Descriptor:
    shape: tuple[int, ...]
    element: Type
    encoding: Attribute | None
    has_layout: bool

    @property
    def scattered(self) -> bool:
        return isinstance(self.encoding, DialectAttr) and self.encoding.name == SCATTERED


def _descriptor(form: Form, group: str = "TensorDesc") -> _Descriptor:
    parts = form.type_as(group, DialectType).parameters
    if not parts or DYNAMIC in parts.get("shape", [DYNAMIC]):
        raise Unknown
    return _Descriptor(parts["shape"], parts["elementType"], parts.get("encoding"), "layout" in parts)


def _shape(subject: Type) -> tuple[int, ...]:
    return subject.shape if isinstance(subject, VectorType) else ()


def _check_shape(what: str, wanted: tuple[int, ...], found: Type) -> str | None:
    return None if _shape(found) == wanted else f"expects {what} of shape {sizes_text(wanted)}, but found {found}"


@hooks.rule(*_BLOCK_ACCESSES, *_GATHERS, "xegpu.create_nd_tdesc", "xegpu.create_tdesc", "xegpu.update_offset")
def descriptor_is_of_its_kind(form: Form) -> str | None:
    group, wants_block = _GATHERS.get(form.name, "TensorDesc"), "_nd" in form.name
    if _descriptor(form, group).scattered != wants_block:
        return None
    return f"expects a descriptor {'without' if wants_block else 'with'} #{SCATTERED}, but found {form.type(group)}"


@hooks.rule(*_BLOCK_ACCESSES, *_GATHERS)
def cache_hints_suit_access(form: Form) -> str | None:
    writes = "store" in form.name
    unfit = ("streaming", "read_invalidate") if writes else ("write_back", "write_through")
    for name in ("l1_hint", "l2_hint", "l3_hint"):
        if name in form.attributes and form.keyword(name) in unfit:
            return (
                f"expects a hint for {'writing' if writes else 'reading'} as '{name}', but found '{form.keyword(name)}'"
            )
    return None


@hooks.rule(*_BLOCK_ACCESSES)
def offsets_match_rank(form: Form) -> str | None:
    rank, found = len(_descriptor(form).shape), len(form.integers("const_offsets"))
    if found == rank or (not found and form.name != "xegpu.update_nd_offset"):
        return None
    if form.name in ("xegpu.load_nd", "xegpu.store_nd") and _is_share_of_lane(form):
        return None
    return f"expects {counted(rank, 'offset')}, one for each dimension of its descriptor, but found {found}"


@hooks.rule("xegpu.create_nd_tdesc", "xegpu.create_tdesc")
def descriptor_is_in_the_space_of_its_source(form: Form) -> str | None:
    source = form.type("source")
    space = source.space if isinstance(source, MemRefType) else None
    if space is not None and not isinstance(space, IntegerAttr):
        raise Unknown
    shared = parameter(parameter(_descriptor(form).encoding, "memory_space"), "value") == "slm"
    wanted, found = _SHARED_LOCAL_MEMORY if shared else 0, space.value if space else 0
    return None if wanted == found else f"expects a source in its descriptor's memory space {wanted}, but found {found}"


@hooks.rule("xegpu.create_nd_tdesc")
def descriptor_fits_source(form: Form) -> str | None:
    source, descriptor = form.type("source"), _descriptor(form)
    given = {name: len(form.integers(name)) for name in form.attributes if name.startswith("const_")}
    if isinstance(source, IntegerType) and not (given.get("const_shape") and given.get("const_strides")):
        return f"expects a shape and strides for a source of type {source}"
    if isinstance(source, MemRefType) and differ(source.element, descriptor.element):
        return f"expects a descriptor of the source's {source.element}, but found one of {descriptor.element}"
    rank = len(form.shape("source")) if isinstance(source, MemRefType) else given["const_shape"]
    if rank != given.get("const_shape", rank):
        raise Unknown
    for name in ("offsets", "strides"):
        if (found := given.get(f"const_{name}") or rank) != rank:
            return f"expects {rank} {name}, one for each dimension of its source, but found {found}"
    if len(descriptor.shape) > rank:
        return f"expects a descriptor of at most {counted(rank, 'dimension')}, but found {len(descriptor.shape)}"
    return None


def _is_share_of_lane(form: Form) -> bool:
    descriptor, shape = _descriptor(form), _shape(form.type("value"))
    return len(shape) == 1 and shape[0] < prod(descriptor.shape) * count_in(descriptor.encoding, "array_length")


@hooks.rule(*_VALUES)
def value_has_elements_of_descriptor(form: Form) -> str | None:
    place, group = _VALUES[form.name]
    descriptor, value = _descriptor(form, place), form.type(group)
    if differ(descriptor.element, element_of(value)):
        return f"expects a value made of its descriptor's {descriptor.element}, but found {value}"
    return _check_shape("a value", descriptor.shape, value) if form.name == "xegpu.atomic_rmw" else None


@hooks.rule("xegpu.load_nd", "xegpu.store_nd")
def value_matches_block(form: Form) -> str | None:
    descriptor, value = _descriptor(form), form.type_as("value", VectorType)
    blocks, wanted = count_in(descriptor.encoding, "array_length"), descriptor.shape
    if len(wanted) > 2:
        return f"expects a descriptor of 1 or 2 dimensions, but found {len(wanted)}"
    if blocks > 1 and form.name == "xegpu.store_nd":
        return f"expects a descriptor of one block, but found an array_length of {blocks}"
    if _is_share_of_lane(form):
        if descriptor.has_layout:
            return f"expects a descriptor without a layout, since {value} is the share of one lane"
        total = prod(wanted) * blocks
        return (
            f"expects a lane's share to divide {total} elements, but found {value}" if total % value.shape[0] else None
        )
    if "transpose" in form.attributes:
        order = form.integers("transpose")
        if sorted(order) != list(range(len(wanted))):
            raise Unknown
        wanted = tuple(wanted[each] for each in order)
    if "packed" in form.attributes and len(wanted) == 2 and value.shape:
        wanted = (wanted[0] // value.shape[-1], wanted[1], value.shape[-1])
    return _check_shape("a value", (blocks, *wanted) if blocks > 1 else wanted, value)


@hooks.rule("xegpu.create_tdesc", "xegpu.update_offset")
def descriptor_has_a_chunk_for_each_offset(form: Form) -> str | None:
    descriptor = _descriptor(form)
    chunk = count_in(descriptor.encoding, "chunk_size")
    return _check_shape("offsets", descriptor.shape[:-1] if chunk > 1 else descriptor.shape, form.type("offsets"))


@hooks.rule(*_GATHERS)
def offsets_go_with_memory(form: Form) -> str | None:
    described = isinstance(form.type(_GATHERS[form.name]), DialectType)
    if described == bool(form.count("offsets")):
        return "expects no offsets with a descriptor" if described else "expects offsets, since it has no descriptor"
    return None


@hooks.rule("xegpu.load", "xegpu.store")
def value_matches_gather(form: Form) -> str | None:
    place, value, mask = form.type(_GATHERS[form.name]), form.type("value"), form.type("mask")
    if isinstance(place, DialectType):
        descriptor = _descriptor(form, _GATHERS[form.name])
        chunk = count_in(descriptor.encoding, "chunk_size")
        problem = _check_shape("a mask", descriptor.shape[:-1] if chunk > 1 else descriptor.shape, mask)
        return problem or (
            None
            if _shape(value) == (chunk,) or (chunk == 1 and not _shape(value))
            else _check_shape("a value", descriptor.shape, value)
        )
    if isinstance(place, MemRefType) and differ(place.element, element_of(value)):
        return f"expects a value made of the memref's {place.element}, but found {value}"
    chunk = form.integer("chunk_size") if "chunk_size" in form.attributes else 1
    lanes = _shape(value)[:-1] if chunk > 1 else _shape(value)
    if prod(_shape(mask)) > 1:
        return _check_shape("a mask", lanes, mask) if _shape(value) else None
    fits = len(_shape(value)) > 1 or prod(_shape(value)) == chunk
    return None if fits else f"expects one chunk of {chunk} for one lane, but found {value}"


@hooks.rule("xegpu.dpas")
def matrices_multiply(form: Form) -> str | None:
    left, right, result = (form.shape(group) for group in ("lhs", "rhs", "result"))
    if form.count("acc") and differ(form.type("acc"), form.type("result")):
        return f"expects an accumulator of the result's type {form.type('result')}, but found {form.type('acc')}"
    if len(left) == len(right) == len(result) == 1:
        packed = max(32 // bit_width(element_of(form.type("rhs"))), 1)
        return (
            f"expects a multiple of {packed} elements on the right, but found {right[0]}" if right[0] % packed else None
        )
    if len(left) == 2 and len(right) in (2, 3):
        depth = right[0] * prod(right[2:])
        if left[1] == depth and result == (left[0], right[1]):
            return None
    return f"expects shapes MxK, KxN and MxN, but found {', '.join(map(sizes_text, (left, right, result)))}"


@hooks.rule("xegpu.convert_layout")
def layouts_divide_source(form: Form) -> str | None:
    problems = (check_layout(form.shape("source"), form.attributes[name]) for name in ("input_layout", "target_layout"))
    return next((each.replace("expected", "expects", 1) for each in problems if each), None)


@hooks.rule("xegpu.create_mem_desc")
def descriptor_covers_memory(form: Form) -> str | None:
    source, descriptor = form.type_as("source", MemRefType), _descriptor(form, "mem_desc")
    if source.space is None or (isinstance(source.space, IntegerAttr) and source.space.value != _SHARED_LOCAL_MEMORY):
        return f"expects a source in shared local memory, space {_SHARED_LOCAL_MEMORY}, but found {source}"
    if source.element_count is None:
        raise Unknown
    wanted = source.element_count * bit_width(source.element)
    found = prod(descriptor.shape) * bit_width(descriptor.element)
    return None if wanted == found else f"expects a descriptor of the source's {wanted} bits, but found {found}"


@hooks.rule("xegpu.load_matrix", "xegpu.store_matrix")
def value_fits_memory(form: Form) -> str | None:
    shape, value = _descriptor(form, "mem_desc").shape, form.type("res" if form.result_types else "data")
    if len(shape) != 2:
        return f"expects a descriptor of 2 dimensions, but found {len(shape)}"
    if len(_shape(value)) == 2 and any(ours > theirs for ours, theirs in zip(_shape(value), shape, strict=False)):
        return f"expects a value that fits in {sizes_text(shape)}, but found {value}"
    return None
