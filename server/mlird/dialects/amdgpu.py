"""The amdgpu dialect."""

from __future__ import annotations

from mlird.dialects.arith import width_of
from mlird.dialects.gpu.rules import check_shared_memory, gpu_address_space
from mlird.dialects.hooks import Hooks
from mlird.dialects.shared.shapes import check_elements, sizes_text
from mlird.ir.attributes import IntegerAttr
from mlird.ir.equality import differ
from mlird.ir.form import Form
from mlird.ir.types import I32, FloatType, IntegerType, MemRefType, Type, VectorType, element_of
from mlird.syntax.op_parser import OpParser
from mlird.text.plurals import counted

hooks = Hooks()

_LANES = 64
_TRANSPOSED_COUNTS = {4: 16, 6: 16, 8: 8, 16: 4}
_DESCRIPTOR_LISTS = ("global_static_sizes", "global_static_strides", "shared_static_sizes")
_ACCESSES = ("load", "store", "atomic_cmpswap", "atomic_fadd", "atomic_fmax", "atomic_smax", "atomic_umin")


@hooks.directive("MNKDimensionList")
def matrix_sizes(p: OpParser, *names: str) -> None:
    """`16x16x4`"""
    for index, name in enumerate(names):
        if index:
            p.times()
        p.attributes[name] = IntegerAttr(p.integer(), I32)


@hooks.rule(*(f"amdgpu.raw_buffer_{access}" for access in _ACCESSES))
def buffer_is_indexed_in_global_memory(form: Form) -> str | None:
    memref = form.type_as("memref", MemRefType)
    space = memref.space
    if (isinstance(space, IntegerAttr) and space.value != 1) or gpu_address_space(memref) not in (None, "global"):
        return f"expects a memref in global memory, but found {memref}"
    if memref.shape is None:
        return f"expects a ranked memref, but found {memref}"
    if (found := form.count("indices")) != len(memref.shape):
        return f"expects {counted(len(memref.shape), 'index', 'indices')} for {memref}, but found {found}"
    return None


@hooks.rule("amdgpu.fat_raw_buffer_cast")
def cast_keeps_contents(form: Form) -> str | None:
    source, result = form.type_as("source", MemRefType), form.type_as("result", MemRefType)
    if source.shape != result.shape or differ(source.element, result.element):
        return f"expects a result with the shape and elements of {source}, but found {result}"
    if result.space is None or isinstance(result.space, IntegerAttr):
        return f"expects a result in #amdgpu.address_space<fat_raw_buffer>, but found {result}"
    return None


@hooks.rule("amdgpu.gather_to_lds", "amdgpu.transpose_load")
def lds_is_workgroup_memory(form: Form) -> str | None:
    gathers = form.name == "amdgpu.gather_to_lds"
    shared = form.type_as("dst" if gathers else "src", MemRefType)
    return check_shared_memory(shared) or (check_elements(form.type_as("src", MemRefType), shared) if gathers else None)


@hooks.rule("amdgpu.gather_to_lds")
def transfer_has_supported_size(form: Form) -> str | None:
    moved = form.type_attribute("transferType", Type)
    bits = width_of(element_of(moved)) * (moved.element_count or 0 if isinstance(moved, VectorType) else 1)
    if bits not in (8, 16, 32, 96, 128):
        return f"expects to move 8, 16, 32, 96 or 128 bits, but {moved} has {bits}"
    return None


@hooks.rule("amdgpu.transpose_load")
def load_fills_registers(form: Form) -> str | None:
    result = form.type_as("result", VectorType)
    expected = _TRANSPOSED_COUNTS.get(width_of(result.element))
    if expected is None:
        return f"expects elements of 4, 6, 8 or 16 bits, but found {result.element}"
    return None if expected == result.element_count else f"expects {expected} elements, but found {result}"


@hooks.rule("amdgpu.make_dma_descriptor", "amdgpu.make_gather_dma_descriptor")
def descriptor_has_one_rank(form: Form) -> str | None:
    sizes, strides, tile = (form.integers(name) for name in _DESCRIPTOR_LISTS)
    if not len(sizes) == len(strides) == len(tile):
        found = f"{len(sizes)}, {len(strides)} and {len(tile)}"
        return f"expects as many global sizes, global strides and shared sizes, but found {found}"
    return None if list(strides[-1:]) == [1] else f"expects a last stride of 1, but found {sizes_text(strides)}"


@hooks.rule("amdgpu.sparse_mfma")
def dense_source_is_twice_as_long(form: Form) -> str | None:
    sparse, dense = form.type_as("sourceA", VectorType), form.type_as("sourceB", VectorType)
    if 2 * (sparse.element_count or 0) != dense.element_count:
        return f"expects a second source with twice the elements of {sparse}, but found {dense}"
    return None


@hooks.rule("amdgpu.mfma")
def operands_fill_the_wave(form: Form) -> str | None:
    left, right = form.type("sourceA"), form.type("sourceB")
    element = element_of(left)
    # Floats of at most 8 bits may be mixed.
    if not (isinstance(element, FloatType) and element.width <= 8) and differ(left, right):
        return f"expects both sources to have one type, but found {left} and {right}"
    m, n, k = (form.integer(name) for name in "mnk")
    blocks = form.integer("blocks") if "blocks" in form.attributes else 1
    for group, values in (("sourceA", m * k * blocks // _LANES), ("destC", m * n * blocks // _LANES)):
        found = form.type(group)
        if not isinstance(element_of(found), FloatType | IntegerType):
            return None
        length = found.element_count or 0 if isinstance(found, VectorType) else 1
        # A wide integer is a pack of bytes.
        if group == "sourceA" and isinstance(element, IntegerType):
            length *= element.width // 8
        if length != values:
            return f"expects {counted(values, 'value')} in '{group}' for {m}x{n}x{k}, but {found} holds {length}"
    return None


@hooks.rule("amdgpu.wmma")
def sources_match_accumulator(form: Form) -> str | None:
    left, right, result = (form.type_as(group, VectorType) for group in ("sourceA", "sourceB", "destC"))
    if left.shape != right.shape:
        return f"expects both sources to have one length, but found {left} and {right}"
    if isinstance(left.element, FloatType) != isinstance(result.element, FloatType):
        return f"expects only floats or only integers, but found {left} and {result}"
    return None


@hooks.rule("amdgpu.permlane_swap")
def row_length_is_supported(form: Form) -> str | None:
    length = form.integer("row_length")
    return None if length in (16, 32) else f"expects a row length of 16 or 32, but found {length}"
