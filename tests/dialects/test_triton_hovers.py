"""Who holds which element, and where it lies in shared memory. Triton's own views of its layouts are the oracle."""

import json
import re
import subprocess

import pytest

from mlird.dialects.ttg.holders import holders_of
from mlird.ide.mlir.hover import hover
from support.mlir import analyse, at_cursor
from support.oracles import python_with

_VIEWS = """
import json, sys
from triton.experimental.gluon.language import *
from triton.experimental.gluon.language.amd import AMDMFMALayout
json.dump([eval(layout).format_tensor_view(shape) for layout, shape in json.load(sys.stdin)], sys.stdout)
"""


def mma(version, warps, unit):
    keys = f"versionMajor = {version}, versionMinor = 0, warpsPerCTA = {warps}, instrShape = {unit}"
    return f"#ttg.nvidia_mma<{{{keys}}}>", f"NVMMADistributedLayout([{version}, 0], {warps}, {unit})"


def mfma(warps, unit, transposed, bits=32):
    keys = f"warpsPerCTA = {warps}, instrShape = {unit}, isTransposed = {str(transposed).lower()}"
    ours = f"#ttg.amd_mfma<{{version = 3, {keys}, elementBitWidth = {bits}}}>"
    return ours, f"AMDMFMALayout(3, {unit}, {transposed}, {warps}, {bits})"


def factor(index, parent, width):
    ours = f"#ttg.dot_op<{{opIdx = {index}, parent = {parent[0]}, kWidth = {width}}}>"
    return ours, f"DotOperandLayout({index}, {parent[1]}, {width})"


def swizzled(group, alike, phases):
    ours = f"#ttg.swizzled_shared<{{vec = {group}, perPhase = {alike}, maxPhase = {phases}, order = [1, 0]}}>"
    return ours, f"SwizzledSharedLayout({group}, {alike}, {phases}, [1, 0])"


def for_mma(width, bits):
    ours = f"#ttg.nvmma_shared<{{swizzlingByteWidth = {width}, transposed = false, elementBitWidth = {bits}}}>"
    return ours, f"NVMMASharedLayout({width}, {bits})"


AMPERE, HOPPER = mma(2, [2, 2], [16, 8]), mma(3, [4, 2], [16, 32, 16])
SMALL, LARGE = mfma([2, 2], [16, 16, 16], False), mfma([1, 2], [32, 32, 8], True)
BASES = [[0, 1], [8, 0]], [[0, 2], [0, 0], [1, 0], [2, 0], [4, 0]], [[0, 4]]
LINEAR = (
    "#ttg.linear<{{register = {}, lane = {}, warp = {}, block = []}}>".format(*BASES),
    "DistributedLinearLayout({}, {}, {}, [], [16, 8])".format(*BASES),
)
BLOCKED = (
    "#ttg.blocked<{sizePerThread = [2, 1], threadsPerWarp = [4, 8], warpsPerCTA = [2, 2], order = [0, 1]}>",
    "BlockedLayout([2, 1], [4, 8], [2, 2], [0, 1])",
)
UNITS = [AMPERE, HOPPER, SMALL, LARGE, mfma([2, 1], [32, 32, 8], False), mfma([2, 2], [16, 16, 4], False, 64), BLOCKED]
FACTORS = [factor(0, HOPPER, 2), *(factor(n, parent, 4) for n in (0, 1) for parent in (AMPERE, SMALL, LARGE))]
DISTRIBUTED = [
    *((layout, shape) for layout in UNITS + FACTORS for shape in ([64, 64], [16, 8])),
    *(((f"#ttg.slice<{{dim = {n}, parent = {AMPERE[0]}}}>", f"SliceLayout({n}, {AMPERE[1]})"), [64]) for n in (0, 1)),
    (LINEAR, [16, 8]),
]
SHARED = [
    (swizzled(2, 2, 4), [8, 16]),
    (swizzled(4, 1, 8), [8, 16]),
    *((for_mma(width, bits), [8, width * 8 // bits]) for width, bits in ((128, 16), (64, 8), (32, 32))),
]
needs_triton = pytest.mark.skipif(not python_with("triton"), reason="needs Triton")


def views(cases):
    asked = json.dumps([(theirs, shape) for (_, theirs), shape in cases])
    return json.loads(subprocess.check_output([python_with("triton"), "-c", _VIEWS], input=asked, text=True))


def shown(written):
    return hover(*at_cursor(f"tt.func @f(%$0a: {written}) {{\n  tt.return\n}}")).markdown


def tensor(layout, shape):
    return f"tensor<{'x'.join(map(str, shape))}xf32, {layout}>"


def buffer(layout, shape, element="f16"):
    return f"!ttg.memdesc<{'x'.join(map(str, shape))}x{element}, {layout}, #ttg.shared_memory>"


def grid(text):
    return [line.split() for line in text.rpartition("```text\n")[2].splitlines() if line not in ("```", "⋮")]


@needs_triton
def test_threads_are_those_of_triton():
    for ((ours, _), shape), view in zip(DISTRIBUTED, views(DISTRIBUTED), strict=True):
        theirs = [{int(each) for each in re.findall(r"T(\d+):", cell)} for cell in re.split(r"[,\n]", view.strip())]
        (op,) = analyse(f'"a.b"() {{layout = {ours}}} : () -> ()').trees[0].root.regions[0].blocks[0].ops
        holders = holders_of(op.form.attributes["layout"]).within(shape)
        places = [divmod(index, shape[-1])[-len(shape) :] for index in range(len(theirs))]
        assert [holders.first(place) for place in places] == list(map(min, theirs)), (ours, shape)
        text = shown(tensor(ours, shape))
        assert f"**{sum(0 in each for each in theirs)} element" in text, (ours, shape)
        assert (f"held by {len(theirs[0])} threads" in text) == (len(theirs[0]) > 1), (ours, shape)


@needs_triton
def test_swizzles_are_those_of_triton():
    for ((ours, _), shape), view in zip(SHARED, views(SHARED), strict=True):
        text = shown(buffer(ours, shape))
        group = int(re.search(r"Which group of (\d+)", text)[1])
        rows = [re.findall(r":\s*(\d+)\)", line)[::group] for line in view.strip().splitlines()]
        assert grid(text) == [[str(int(column) // group) for column in row] for row in rows], ours


def test_hover_of_an_accumulator():
    text = shown(tensor(AMPERE[0], [64, 16]))
    assert "- `warpsPerCTA = [2, 2]`: the warps along each dimension" in text
    assert "**8 elements**, as the tile repeats 2×1 times." in text and "each block of 1×2" in text
    assert grid(text)[1] == ["T4", "T5", "T6", "T7", "T36", "T37", "T38", "T39"]


def test_a_layout_over_several_blocks_gets_no_grid():
    text = shown(tensor(AMPERE[0].replace("instrShape", "CGALayout = [[1, 0]], instrShape"), [64, 16]))
    assert "instrShape = [16, 8]`" in text and "thread" not in text


def test_hover_of_a_buffer():
    text = shown(buffer(for_mma(128, 16)[0], [2, 64, 64]))
    assert "8,192 elements, 16 KiB\n" in text
    assert grid(text)[1] == ["1", "0", "3", "2", "5", "4", "7", "6"]
    part = buffer(swizzled(1, 1, 1)[0], [16, 16]).replace("memory>", "memory, mutable, 2x16x16>")
    assert "256 elements, 512 bytes of an allocation of 1 KiB" in shown(part)
