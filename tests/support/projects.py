"""Small projects on disk, and what mlird makes of them."""

import shutil
import sys
from pathlib import Path
from textwrap import dedent

import pytest

from mlird.text.diagnostics import Severity
from mlird.workspace.documents.document import Document
from mlird.workspace.languages import Language
from mlird.workspace.project import Workspace
from mlird.workspace.tablegen.learning import learn

TBLGEN = shutil.which("llvm-tblgen-22")
INCLUDE = Path("/usr/lib/llvm-22/include")
PIX = Path(__file__).parents[2] / "fixtures/dialect"
needs_llvm = pytest.mark.skipif(not (TBLGEN and (INCLUDE / "mlir").is_dir()), reason="needs MLIR 22's .td files")


def write(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(text if isinstance(text, bytes) else dedent(text).encode())
    return root


def dialect(name, *definitions):
    head = f'include "mlir/IR/OpBase.td"\ndef D : Dialect {{ let name = "{name}"; let cppNamespace = "::{name}"; }}\n'
    return head + "\n".join(definitions) + "\n"


def op(mnemonic, type="I32", traits=""):
    """Written `dialect.mnemonic %value`."""
    body = f'let arguments = (ins {type}:$x); let assemblyFormat = "$x attr-dict";'
    return f'def D_{mnemonic}Op : Op<D, "{mnemonic}", [{traits}]> {{ {body} }}'


def using(name, type="i32"):
    return f"func.func @f(%x: {type}) {{\n  {name} %x\n  return\n}}\n"


def program(path, body):
    """An executable in Python."""
    write(path.parent, {path.name: f"#!{sys.executable}\nimport os, signal, sys, time\n{dedent(body)}\n"})
    path.chmod(0o755)
    return path


def learnt(root, workspace=None):
    """The workspace, which has learnt the project afresh."""
    workspace = workspace or Workspace(default_root=root)
    workspace.adopt(learn(workspace.programs(root), workspace.choices, workspace.projects.get(root)))
    return workspace


def codes(workspace, text, path=None):
    """Of the errors and warnings."""
    document = Document(workspace, dedent(text), Language.MLIR, path)
    document.refresh()
    return [each.code for each in document.diagnostics() if each.severity <= Severity.WARNING]


def own_ops(workspace):
    registry = workspace.registry_for(None)
    names = {
        part.dialect for project in workspace.projects.values() for parts in project.parts.values() for part in parts
    }
    return sorted(name for each in names for name, op in registry.dialect(each).ops.items() if op.documentation)


def notices(workspace):
    return [notice for project in workspace.projects.values() for notice in project.notices]
