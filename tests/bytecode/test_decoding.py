"""Bytecode, against the tools that write it."""

import random
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from mlird.bytecode.cursor import Foreign, Undecodable
from mlird.bytecode.decoding import decode
from mlird.dialects.bundled import bundled_registry
from support.mlir import ORACLE, errors, needs_oracle
from support.oracles import iree_opt
from support.xla import PYTHON, needs_jaxlib

FIXTURES = Path(__file__).parents[2] / "fixtures"
SAMPLER = (FIXTURES / "sampler.mlirbc").read_bytes()
JAX = """\
sdy.mesh @m = <["x"=2, "y"=4], device_ids=[7, 6, 5, 4, 3, 2, 1, 0]>
func.func @f(%a: tensor<8x8xf32> {sdy.sharding = #sdy.sharding<@m, [{"x", ?}p1, {"y":(1)2}], replicated={"y":(2)2}>}) {
  %0 = stablehlo.dot_general %a, %a, contracting_dims = [1] x [0], precision = [HIGH, DEFAULT] {sdy.sharding_rule =
    #sdy.op_sharding_rule<([i, k], [k, j])->([i, j]) {i=8, j=8, k=8} reduction={k}>}
    : (tensor<8x8xf32>, tensor<8x8xf32>) -> tensor<8x8xf32>
  %1 = stablehlo.compare LT, %a, %0, FLOAT : (tensor<8x8xf32>, tensor<8x8xf32>) -> tensor<8x8xi1>
  %2 = stablehlo.custom_call @g(%a) {operand_layouts = [dense<[0, 1]> : tensor<2xindex>],
    result_layouts = [dense<0> : tensor<1xindex>]} : (tensor<8x8xf32>) -> tensor<2xf8E5M2>
  return
}
"""
_JAX_WRITES = """
import sys
from jax._src.interpreters.mlir import make_ir_context
from jaxlib.mlir import ir
with make_ir_context():
    ir.Module.parse(sys.stdin.read()).operation.write_bytecode(sys.stdout.buffer)
"""


def decoded(data, **options):
    return decode(memoryview(data), bundled_registry(), **options)


def run(tool, given, *flags):
    given = given.encode() if isinstance(given, str) else given
    done = subprocess.run([tool, "--allow-unregistered-dialect", *flags], input=given, capture_output=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_the_sampler_needs_no_llvm():
    text = decoded(SAMPLER)
    assert errors(text) == []
    assert '"llvm.add"(%2, %0) <{overflowFlags = 1 : i32}> : (i32, i32) -> i32 loc(' in text
    assert "dense<[[1, -2], [3, 4]]> : tensor<2x2xi16>" in text and 'loc("model.py":9:1 to 10:2)' in text


@needs_oracle
@pytest.mark.parametrize("version", range(7))
@pytest.mark.parametrize("name", ["sampler", "loops", "aliases"])
def test_each_version_gives_the_same_ir_and_locations(name, version):
    source = (FIXTURES / f"{name}.mlir").read_text("utf-8")
    data = run(ORACLE, source, "--emit-bytecode", f"--emit-bytecode-version={version}")
    printing = "--mlir-print-op-generic", "--mlir-print-debuginfo", "--mlir-print-local-scope"
    assert run(ORACLE, decoded(data), *printing).decode() == run(ORACLE, data, *printing).decode()


@pytest.mark.parametrize("tool", [shutil.which("mlir-opt-19"), iree_opt()], ids=["mlir-opt-19", "iree-opt"])
def test_other_versions_of_mlir(tool):
    if not tool:
        pytest.skip("needs this tool")
    source = """
        module @m { func.func private @f(f8E4M3FN, memref<2x?xf32, strided<[?, 1], offset: 2>>) attributes {
          a.b = [affine_map<(d0, d1)[s0] -> (d0 * 2 - s0, (d0 + d1) mod 3)>, affine_map<(d0, d1) -> (d1, d0)>,
                 affine_map<(d0, d1, d2) -> (d2)>, affine_set<(d0)[s0] : (d0 >= 0, s0 == 0)>]} }
    """
    assert run(tool, decoded(run(tool, source, "--emit-bytecode"))) == run(tool, source)


@needs_jaxlib
def test_what_jax_writes():
    def written(text):
        return subprocess.run([PYTHON, "-c", _JAX_WRITES], input=text.encode(), capture_output=True, check=True).stdout

    text = decoded(written(JAX))
    assert errors(text) == []
    assert '#sdy.sharding<@m, [{"x", ?}p1, {"y":(1)2}], replicated={"y":(2)2}>' in text
    assert "result_layouts = [dense<0> : tensor<1xindex>]" in text and "reduction={k}" in text
    assert decoded(written(text)) == text


@needs_oracle
def test_weights_are_left_out_but_told_apart():
    def weights(last):
        source = f'"a.b"() {{w = dense<"0x{"01" * 99_999}{last}"> : tensor<100000xi8>}} : () -> ()'
        return run(ORACLE, source, "--emit-bytecode")

    one, other = (re.search("dense_resource<.*?>", decoded(weights(last)))[0] for last in ("02", "03"))
    assert one != other
    assert f'{"01" * 99_999}02"' in decoded(weights("02"), keeps_weights=True)


def test_an_encoding_that_we_lack_names_its_dialect_and_producer():
    with pytest.raises(Foreign, match=r"""from "MLIR22.*": the dialect 'quark' encodes a type"""):
        decoded(SAMPLER.replace(b"quant\0", b"quark\0"))


def test_every_truncation_is_refused():
    for size in range(4, len(SAMPLER)):
        with pytest.raises(Undecodable):
            decoded(SAMPLER[:size])


def test_damage_gives_text_or_a_refusal():
    chance, refused = random.Random(1), 0
    for _ in range(2000):
        data = bytearray(SAMPLER)
        for _ in range(chance.randint(1, 3)):
            at = chance.randrange(4, len(data))
            new = chance.choice([chance.randbytes(1), bytes([data[at] ^ 2]), b"\0" + b"\xff" * 8, b"\x01"])
            data[at : at + len(new)] = new
        try:
            assert len(decoded(bytes(data))) < 32 << 20
        except Undecodable:
            refused += 1
    assert refused > 1000


def number(value):
    return b"\0" + value.to_bytes(8, "little")


def file_of(attributes):
    """One op `a.b`, whose dictionary holds the last of these builtin attributes."""
    attributes = [number(15), number(2) + number(1), *attributes]
    attributes.append(number(1) + number(1) + number(1) + number(len(attributes) - 1))
    sections = {
        0: number(2) + number(2) + number(8) + b"builtin\0b\0",
        1: b"".join(map(number, (1, 0, 0, 1, 1))),
        2: b"".join(attributes),
        3: b"".join(map(number, (len(attributes), 0, 0, len(attributes), *(len(each) * 2 + 1 for each in attributes)))),
        4: number(2) + number(0) + b"\x01" + number(0) + number(len(attributes) - 1),
    }
    return b"ML\xefR\x01test\0" + b"".join(bytes([key]) + number(len(body)) + body for key, body in sections.items())


def array(*indices):
    return b"".join(map(number, (0, len(indices), *indices)))


@pytest.mark.parametrize(
    ("attributes", "reason"),
    [
        ([array(2)], "levels deep"),
        ([array(index, index) for index in range(1, 60)], "MiB of text"),
        ([number(0) + number(1 << 60)], "it counts 1,152,921,504,606,846,976 things in 0 bytes"),
        ([number(23) + number(1 << 60)], "MiB of text"),
    ],
    ids=["a circle", "a bomb", "a count", "a rank"],
)
def test_a_few_bytes_never_cost_much(attributes, reason):
    assert "{b = [" in decoded(file_of([array(1)]))
    with pytest.raises(Undecodable, match=reason):
        decoded(file_of(attributes))
