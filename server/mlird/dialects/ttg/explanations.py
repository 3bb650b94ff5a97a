"""What a hover says about a blocked layout."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from typing import Final

from mlird.dialects.hooks import Hooks
from mlird.dialects.tt.layouts import parts_of
from mlird.dialects.ttg.keyed import Parts
from mlird.ir.attributes import DialectAttr
from mlird.ir.types import TensorType
from mlird.text.markdown import code_block, paragraphs
from mlird.text.plurals import counted

hooks = Hooks()

_MOST_ROWS: Final = 8
_MOST_COLUMNS: Final = 16


@hooks.explains_attribute("ttg.blocked")
def blocked(layout: DialectAttr, tensor: TensorType | None) -> str | None:
    parts = parts_of(layout)
    own, lanes, warps = parts["sizePerThread"], parts["threadsPerWarp"], parts["warpsPerCTA"]
    tile = list(map(math.prod, zip(own, lanes, warps, strict=True)))
    if not tile:
        return None
    text = f"**Tile {_by(tile)}**: {_by(warps)} warps of {_by(lanes)} threads, each with a block of {_by(own)}."
    shape = tile
    if tensor and tensor.shape and tensor.is_static and len(tensor.shape) == len(tile) and not parts["CGALayout"]:
        shape = list(tensor.shape)
        text += f" {_spread(shape, tile, own)}"
    return paragraphs(text, _grid(parts, list(map(min, shape, tile))))


def _by(sizes: Iterable[int]) -> str:
    return "×".join(map(str, sizes))


def _spread(shape: Sequence[int], tile: Sequence[int], own: Sequence[int]) -> str:
    repeats = [-(-size // span) for size, span in zip(shape, tile, strict=True)]
    held = math.prod(map(min, own, shape)) * math.prod(repeats)
    threads = math.prod(tile) // math.prod(own)
    copies = held * threads // max(math.prod(shape), 1)
    repeated = f", as the tile repeats {_by(repeats)} times" * (math.prod(repeats) > 1)
    shared = f" Each element is held by {copies} threads." * (copies > 1)
    return f"Of this {_by(shape)} tensor each thread holds **{counted(held, 'element')}**{repeated}.{shared}"


def _grid(parts: Parts, shape: Sequence[int]) -> str:
    """Of the last two dimensions, with one cell for each thread's block."""
    own = parts["sizePerThread"]
    rows, columns = [1, *(-(-size // each) for size, each in zip(shape, own, strict=True))][-2:]
    cells = [
        [
            f"T{_thread(parts, [*[0] * len(own), row, column][-len(own) :])}"
            for column in range(min(columns, _MOST_COLUMNS))
        ]
        for row in range(min(rows, _MOST_ROWS))
    ]
    width = max((len(cell) for line in cells for cell in line), default=0)
    lines = [" ".join(cell.rjust(width) for cell in line) + " …" * (columns > _MOST_COLUMNS) for line in cells]
    title = f"The first thread that holds each block of {_by(own)}:"
    return paragraphs(title, code_block("\n".join(lines + ["⋮"] * (rows > _MOST_ROWS)), "text"))


def _thread(parts: Parts, block: Sequence[int]) -> int:
    lanes, warps = parts["threadsPerWarp"], parts["warpsPerCTA"]
    lane = warp = 0
    # `order` lists the fastest dimension first.
    for axis in reversed(parts["order"]):
        lane = lane * lanes[axis] + block[axis] % lanes[axis]
        warp = warp * warps[axis] + block[axis] // lanes[axis]
    return int(warp * math.prod(lanes) + lane)
