"""The nvgpu dialect."""

from __future__ import annotations

from functools import partial
from math import prod

from mlird.dialects.gpu.rules import check_shared_memory
from mlird.dialects.hooks import Hooks
from mlird.dialects.shared.structs import read_struct
from mlird.ir.equality import differ
from mlird.ir.form import Form
from mlird.ir.types import FloatType, IntegerType, MemRefType, Type, VectorType, dialect_type
from mlird.syntax.dialect_parser import DialectParser
from mlird.text.plurals import counted

hooks = Hooks()

_LANES = 32


def _struct(name: str, p: DialectParser) -> Type:
    return dialect_type(name, *read_struct(p, p.registry.type(name), {}))


for _name in ("nvgpu.mbarrier.group", "nvgpu.tensormap.descriptor"):
    hooks.type_syntax(_name)(partial(_struct, _name))


@hooks.rule("nvgpu.device_async_copy")
def copy_reaches_shared_memory(form: Form) -> str | None:
    source, target = form.type_as("src", MemRefType), form.type_as("dst", MemRefType)
    if differ(source.element, target.element):
        return f"expects one element type, but found {source.element} and {target.element}"
    for group in ("src", "dst"):
        if (rank := len(form.shape(group))) != (found := form.count(f"{group}Indices")):
            return f"expects {counted(rank, 'index', 'indices')} for {form.type(group)}, but found {found}"
    if isinstance(target.element, IntegerType | FloatType):
        size = target.element.width * form.integer("dstElements") // 8
        if size not in (4, 8, 16):
            return f"expects to copy 4, 8 or 16 bytes, but this copies {size}"
    return check_shared_memory(target)


@hooks.rule("nvgpu.ldmatrix")
def tiles_fill_result(form: Form) -> str | None:
    result = form.type_as("res", VectorType)
    if isinstance(result.element, IntegerType | FloatType) and 0 < result.element.width <= 32:
        shape = (form.integer("numTiles"), 32 // result.element.width)
        if result.shape != shape:
            return f"expects a result of shape {shape[0]}x{shape[1]}, one register for each tile, but found {result}"
    return check_shared_memory(form.type_as("srcMemref", MemRefType))


@hooks.rule("nvgpu.mma.sync", "nvgpu.mma.sp.sync")
def operands_fill_the_warp(form: Form) -> str | None:
    if len(sizes := form.integers("mmaShape")) != 3:
        return f"expects 3 sizes in 'mmaShape', but found {len(sizes)}"
    m, n, k = sizes
    sparsity = 2 if form.name == "nvgpu.mma.sp.sync" else 1
    for group, values in (("matrixA", m * k // sparsity), ("matrixB", k * n), ("matrixC", m * n)):
        if len(form.shape(group)) != 2:
            return f"expects a vector of rank 2 as '{group}', but found {form.type(group)}"
        if prod(form.shape(group)) * _LANES != values:
            return f"expects {counted(values // _LANES, 'element')} in '{group}', but found {form.type(group)}"
    return None
