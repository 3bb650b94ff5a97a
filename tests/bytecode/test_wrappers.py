"""The bytecode that JAX wraps."""

import struct
import subprocess
from base64 import b64encode
from pathlib import Path

import pytest

from mlird.bytecode.cursor import Foreign
from mlird.bytecode.wrappers import module_in
from mlird.cli.inputs import Unusable, read_document
from mlird.ide.mlir.kernels import actions
from mlird.text.diagnostics import Refusal
from mlird.workspace.documents.document import Document
from mlird.workspace.documents.printing import kernel_form
from mlird.workspace.languages import Language
from mlird.workspace.programs.compilers import Compilers
from mlird.workspace.project import Choices, Workspace
from support.oracles import python_with

SAMPLER = (Path(__file__).parents[2] / "fixtures/sampler.mlirbc").read_bytes()
needs_jax = pytest.mark.skipif(not python_with("jax", "jaxlib"), reason="needs JAX")
_WRITE = """
import io, pathlib, jax
from jax._src.lib import tpu
from jaxlib.mlir import ir, passmanager
from jax._src.interpreters.mlir import make_ir_context

exported = jax.export.export(jax.jit(jax.numpy.sin))(jax.ShapeDtypeStruct((4,), "float32"))
pathlib.Path("export").write_bytes(exported.mlir_module_serialized)
with make_ir_context() as context, open("kernel", "wb") as file:
    tpu.register_dialect(context)
    context.allow_unregistered_dialects = True
    module = ir.Module.parse("func.func @kernel() { return }")
    passmanager.PassManager.parse("builtin.module(mosaic-serde{serialize=true})").run(module.operation)
    module.operation.write_bytecode(file)
"""


def serialized(module):
    """A FlatBuffers table that has only the module."""
    return struct.pack("<I16HiII", 36, 32, 8, *[0] * 13, 4, 32, 4, len(module)) + module


def calling(kernel, workspace):
    config = f"{{\\22custom_call_config\\22: {{\\22body\\22: \\22{b64encode(kernel).decode()}\\22}}}}"
    text = f'module {{\n  stablehlo.custom_call @tpu_custom_call() {{backend_config = "{config}"}} : () -> ()\n}}\n'
    return Document(workspace, text, Language.MLIR)


def test_the_module_of_a_serialized_export():
    whole = serialized(SAMPLER)
    assert bytes(module_in(memoryview(whole))) == SAMPLER
    assert [module_in(memoryview(each)) for each in (b"", whole[:47], b"\xff" * 64, bytes(64))] == [None] * 4


@pytest.mark.parametrize("trusted", [False, True])
def test_a_module_that_needs_a_compiler_tells_whether_trust_is_missing(tmp_path, monkeypatch, trusted):
    def refuse(*_, **__):
        raise Foreign("only its dialect knows")

    monkeypatch.setattr("mlird.workspace.documents.bytecode.decode", refuse)
    monkeypatch.setattr(Compilers, "choose", lambda *_: None)
    (tmp_path / "m.jaxexp").write_bytes(serialized(SAMPLER))
    with pytest.raises(Unusable, match="install one" if trusted else "pass --trust"):
        read_document(str(tmp_path / "m.jaxexp"), Workspace(trusted=trusted), None)


def test_a_kernel_is_offered_and_printed():
    document = calling(SAMPLER, Workspace())
    assert 'sym_name = "sampler"' in kernel_form(document, 1)
    offered = [list(actions(document.analysis, document, offset, offset)) for offset in (0, 20)]
    assert [[each.arguments for each in listed] for listed in offered] == [[], [[1]]]
    with pytest.raises(Refusal, match="line 1 has no kernel"):
        kernel_form(document, 0)


@needs_jax
def test_jaxlib_gives_what_the_user_wrote(tmp_path):
    python = python_with("jax", "jaxlib")
    subprocess.run([python, "-c", _WRITE], cwd=tmp_path, check=True)
    (tmp_path / "whole").write_bytes(serialized((tmp_path / "export").read_bytes()))
    workspace = Workspace(trusted=True, choices=Choices(python=python))
    for name in ("export", "whole"):
        text = read_document(str(tmp_path / name), workspace, None).buffer.text
        assert ('"stablehlo.sine"' in text, "vhlo" in text) == (True, False)
    assert '"func.func"()' in kernel_form(calling((tmp_path / "kernel").read_bytes(), workspace), 1)
    with pytest.raises(Unusable, match=r"jaxlib .* is not run; pass --trust"):
        read_document(str(tmp_path / "export"), Workspace(choices=Choices(python=python)), None)
