"""Tests StableHLO, CHLO and Shardy. jaxlib is their oracle; it starts slowly, so it gets many sources at once."""

import json
import re
import subprocess

import pytest

from mlird.view.generic import print_generic
from support.mlir import analyse, errors_of
from support.oracles import python_with

PYTHON = python_with("jax", "jaxlib")
needs_jaxlib = pytest.mark.skipif(not PYTHON, reason="needs MLIRD_ORACLE_PYTHON, with the jax of oracles.txt")

_READ_ALL = """
import json, sys
from jax._src.interpreters.mlir import make_ir_context
from jaxlib.mlir import ir

def read(source):
    try:
        return ir.Module.parse(source).operation.get_asm(print_generic_op_form=True)
    except ir.MLIRError as error:
        return f"refused: {error}"

with make_ir_context() as context:
    context.allow_unregistered_dialects = True
    json.dump([read(source) for source in json.load(sys.stdin)], sys.stdout)
"""
_SHORT_TENSOR = re.compile(r"(?<![\w.])(b?f\d+|u?i\d+|c64|![A-Z]\w*)\[([\d?,]*)\]")


def spelled_out(source):
    """With `tensor<2x3xf32>` for each `f32[2,3]`, as XLA writes types."""

    def tensor(match):
        element = "complex<f32>" if match[1] == "c64" else match[1]
        return f"tensor<{'x'.join([*filter(None, match[2].split(',')), element])}>"

    return _SHORT_TENSOR.sub(tensor, source)


def read_by_jaxlib(sources):
    """The generic form of each, or else why it is refused."""
    done = subprocess.run([PYTHON, "-c", _READ_ALL], input=json.dumps(sources), capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def check_read_exactly(source):
    """No error, and every op of a known dialect read by its real syntax."""
    analysis = analyse(source)
    assert [each.message for each in errors_of(analysis)] == []
    ops = [op for tree in analysis.trees for op in tree.root.walk() if op.form.definition]
    assert [op.name for op in ops if not op.form.certain] == []


def check_jaxlib_agrees(valid, faulty):
    """It reads each valid source and our generic form of it as the same IR, and refuses each faulty one."""
    # jaxlib's context lacks the quant dialect.
    valid = [source for source in valid if "!quant" not in source]
    printed = [print_generic(source, analyse("").registry) for source in valid]
    answers = read_by_jaxlib([*valid, *printed, *faulty])
    originals, again, refusals = answers[: len(valid)], answers[len(valid) : 2 * len(valid)], answers[2 * len(valid) :]
    refused = [each for each in originals if each.startswith("refused")]
    assert not refused, refused
    for original, ours in zip(originals, again, strict=True):
        assert ours == original
    assert [source for source, answer in zip(faulty, refusals, strict=True) if not answer.startswith("refused")] == []
