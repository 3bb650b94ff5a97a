"""What a hover says about a layout, and about a buffer."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from typing import Final

from mlird.dialects.hooks import Hooks
from mlird.dialects.tt.layouts import is_power_of_two, is_shared, kind_of, parts_of
from mlird.dialects.ttg.holders import Holders, holders_of
from mlird.dialects.ttg.memdesc import buffer_of
from mlird.ir.attributes import DialectAttr
from mlird.ir.form import Unknown
from mlird.ir.types import DialectType, FloatType, IntegerType, TensorType
from mlird.text.markdown import code_block, paragraphs
from mlird.text.plurals import byte_size, counted

hooks = Hooks()

_MOST_ROWS: Final = 8
_MOST_COLUMNS: Final = 16
_WARPS: Final = "the warps along each dimension"
_SWIZZLE: Final = {
    "vec": "so many neighbours move as one group",
    "perPhase": "so many rows are shuffled alike",
    "maxPhase": "so many shuffles take turns",
    "order": "the dimensions, from the one that is contiguous in memory",
}
_BASES: Final = {
    level: f"for each bit of a {noun}'s number, how far it moves along each dimension"
    for level, noun in (("register", "register"), ("lane", "lane"), ("warp", "warp"), ("block", "thread block"))
}
_MEANINGS: Final[dict[str, dict[str, str]]] = {
    "slice": {"dim": "the dimension of the parent layout that is dropped"},
    "dot_op": {
        "opIdx": "which factor of the product it is: 0 for the left, 1 for the right",
        "kWidth": "the neighbours along K that a thread holds",
    },
    "linear": _BASES,
    "generic_linear": _BASES,
    "nvidia_mma": {
        "versionMajor": "the instruction: 2 for `mma` of one warp, 3 for `wgmma` of four",
        "warpsPerCTA": _WARPS,
        "instrShape": "M and N of one warp's part of an instruction, and K for `wgmma`",
    },
    "amd_mfma": {
        "version": "the generation of CDNA",
        "warpsPerCTA": f"{_WARPS}, of 64 lanes each",
        "instrShape": "M, N and K of one instruction",
        "isTransposed": "whether a thread's neighbours lie in a row, and not in a column",
    },
    "amd_wmma": {
        "version": "the generation of the instruction: 1 for RDNA 3, 2 for RDNA 4",
        "isTranspose": "whether the result is held transposed",
        "instrShape": "M, N and K of one instruction",
    },
    "swizzled_shared": _SWIZZLE,
    "amd_rotating_shared": _SWIZZLE,
    "nvmma_shared": {
        "swizzlingByteWidth": "the bytes of a row within which groups of 16 bytes are shuffled; 0 for no shuffle",
        "transposed": "whether the first dimension is the contiguous one",
        "elementBitWidth": "the bits of an element",
    },
}


@hooks.explains_attribute("ttg.blocked")
def blocked(layout: DialectAttr, tensor: TensorType | None) -> str | None:
    parts = parts_of(layout)
    own, lanes, warps = parts["sizePerThread"], parts["threadsPerWarp"], parts["warpsPerCTA"]
    tile = list(map(math.prod, zip(own, lanes, warps, strict=True)))
    text = f"**Tile {_by(tile)}**: {_by(warps)} warps of {_by(lanes)} threads, each with a block of {_by(own)}."
    return paragraphs(text, _threads(layout, _shape(tensor))) if tile else None


@hooks.explains_attribute(*(f"ttg.{kind}" for kind in _MEANINGS))
def other_layout(layout: DialectAttr, tensor: TensorType | None) -> str:
    return _explained(layout, _shape(tensor))


@hooks.explains_type("ttg.memdesc")
def buffer(subject: DialectType) -> str:
    (shape, element, layout), _, _, whole = buffer_of(subject)
    width = element.width if isinstance(element, IntegerType | FloatType) else 0
    facts = counted(math.prod(shape), "element")
    if width and width % 8 == 0 and math.prod(whole) < 2**64:
        facts += f", {byte_size(math.prod(shape) * width // 8)}"
        facts += f" of an allocation of {byte_size(math.prod(whole) * width // 8)}" * (whole != shape)
    if not isinstance(layout, DialectAttr) or layout.parameters is None:
        return facts
    facts += ", before padding" * (kind_of(layout) == "padded_shared" or bool(layout.parameters.get("fp4Padded")))
    facts += ", over all thread blocks" * bool(layout.parameters.get("CGALayout") or layout.parameters.get("block"))
    return paragraphs(facts, _explained(layout, whole) if kind_of(layout) in _MEANINGS else None)


def _shape(tensor: TensorType | None) -> Sequence[int] | None:
    return tensor.shape if tensor and tensor.is_static else None


def _explained(layout: DialectAttr, shape: Sequence[int] | None) -> str:
    parts = parts_of(layout)
    rows = [f"- `{key} = {str(parts[key]).lower()}`: {meaning}" for key, meaning in _MEANINGS[kind_of(layout)].items()]
    return paragraphs("\n".join(rows), (_swizzle if is_shared(layout) else _threads)(layout, shape))


def _by(sizes: Iterable[int]) -> str:
    return "×".join(map(str, sizes))


def _threads(layout: DialectAttr, shape: Sequence[int] | None) -> str | None:
    with suppress(Unknown):
        tiled = holders_of(layout)
        holders = tiled.within(shape or tiled.tile)
        if not (block := holders.block):
            return None
        counts = [min(size, span) // each for size, span, each in zip(holders.tile, tiled.tile, block, strict=True)]

        def cell(row: int, column: int) -> str:
            place = [*[0] * len(block), row, column][-len(block) :]
            return f"T{holders.first(list(map(int.__mul__, place, block)))}"

        rows, columns = [1, *(max(each, 1) for each in counts)][-2:]
        title = f"The first thread that holds each block of {_by(block)}:"
        return paragraphs(_spread(holders, tiled.tile) if shape else None, title, _grid(rows, columns, cell))
    return None


def _spread(holders: Holders, tile: Sequence[int]) -> str:
    shape, moves = holders.tile, sum(map(any, holders.steps))
    repeats = [-(-size // span) for size, span in zip(shape, tile, strict=True)]
    held, copies = math.prod(shape) >> moves, 1 << (len(holders.steps) - moves)
    repeated = f", as the tile repeats {_by(repeats)} times" * (math.prod(repeats) > 1)
    shared = f" Each element is held by {copies} threads." * (copies > 1)
    return f"Of this {_by(shape)} tensor each thread holds **{counted(held, 'element')}**{repeated}.{shared}"


def _swizzle(layout: DialectAttr, shape: Sequence[int] | None) -> str | None:
    parts = parts_of(layout)
    if kind_of(layout) == "swizzled_shared" and len(parts["order"]) > 1 and not parts["CGALayout"]:
        group, alike, phases = parts["vec"], parts["perPhase"], parts["maxPhase"]
        sizes = shape[-len(parts["order"]) :] if shape and len(shape) >= len(parts["order"]) else None
        length = sizes[parts["order"][0]] if sizes else group * phases
        rows = sizes[parts["order"][1]] if sizes else alike * phases
    elif kind_of(layout) == "nvmma_shared" and parts["swizzlingByteWidth"] and not parts["fp4Padded"]:
        group, alike = 128 // parts["elementBitWidth"], 128 // parts["swizzlingByteWidth"]
        phases = parts["swizzlingByteWidth"] // 16
        length, rows = group * phases, 8
    else:
        return None
    if not all(map(is_power_of_two, (group, alike, phases, length))) or phases == 1 or length <= group:
        return None
    groups = length // group
    grid = _grid(min(rows, alike * phases), groups, lambda row, at: str(at ^ (row // alike % phases % groups)))
    return paragraphs(f"Which group of {counted(group, 'element')} lies at each place of a row in memory:", grid)


def _grid(rows: int, columns: int, cell: Callable[[int, int], str]) -> str:
    cells = [[cell(row, each) for each in range(min(columns, _MOST_COLUMNS))] for row in range(min(rows, _MOST_ROWS))]
    width = max((len(each) for line in cells for each in line), default=0)
    lines = [" ".join(each.rjust(width) for each in line) + " …" * (columns > _MOST_COLUMNS) for line in cells]
    return code_block("\n".join(lines + ["⋮"] * (rows > _MOST_ROWS)), "text")
