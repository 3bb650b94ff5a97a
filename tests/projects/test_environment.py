"""What mlird learns from the packages of a Python environment."""

import pytest

from mlird.workspace.programs.bindings import Bindings
from mlird.workspace.programs.environments import packages_for
from support.lsp_client import LspClient, position
from support.projects import write

SITE = ".venv/lib/python3.11/site-packages"
BINDINGS = '''\
raise SystemExit("this file must never run")
class _Dialect(_ods_ir.Dialect):
  DIALECT_NAMESPACE = "acme"

@_ods_cext.register_operation(_Dialect)
class SquareOp(_ods_ir.OpView):
  r"""Multiplies a number by itself."""

  OPERATION_NAME = "acme.square"

  @builtins.property
  def base(self):
    return self.operation.operands[0]

  @builtins.property
  def power(self):
    return self.operation.results[0]
'''
USES = "func.func @f(%a: i32) {\n  %0 = acme.square %a : i32\n  %1 = acme.sqaure %a : i32\n  return\n}\n"


@pytest.fixture(autouse=True)
def package(root, monkeypatch):
    for name in ("VIRTUAL_ENV", "CONDA_PREFIX"):
        monkeypatch.delenv(name, raising=False)
    record = "acme/_acme_ops_gen.py,,\n../../../bin/acme-opt,,\n"
    write(
        root, {f"{SITE}/acme/_acme_ops_gen.py": BINDINGS, f"{SITE}/acme-1.2.dist-info/RECORD": record, "a.mlir": USES}
    )


def test_the_command_line_names_the_origin_and_finds_no_error(mlird):
    assert "acme 1.2" in next(line for line in mlird("dialects").stdout.splitlines() if line.startswith("acme"))
    done = mlird("check", "a.mlir")
    assert (done.returncode, "did you mean 'acme.square'" in done.stdout) == (0, True)


def test_modules_with_other_names_and_extensions_of_a_dialect_are_read(root):
    extension = BINDINGS.replace('DIALECT_NAMESPACE = "acme"', "pass").replace("acme.square", "acme.more.cube")
    record = "more/_more_ops_gen.py,,\nmore/_gpu_gen_ops.py,,\n"
    modules = {"_more_ops_gen.py": extension, "_gpu_gen_ops.py": BINDINGS.replace("acme", "mosaic")}
    write(root, {f"{SITE}/more/{name}": text for name, text in modules.items()})
    write(root, {f"{SITE}/more-1.dist-info/RECORD": record})
    bindings = Bindings(lambda: packages_for(root, ""))
    assert sorted(bindings.names("acme")) == ["acme.more.cube", "acme.square"]
    assert bindings.op("mosaic.square").operands == ["base"]


def test_an_active_environment_with_only_mlird_does_not_hide_that_of_the_project(root, monkeypatch):
    write(root, {"tools/lib/python3.11/site-packages/mlird-0.3.0.dist-info/RECORD": "mlird/dialects/toy.td,,\n"})
    monkeypatch.setenv("VIRTUAL_ENV", str(root / "tools"))
    assert [each.title for each in packages_for(root, "")] == ["acme 1.2"]


def test_hover_completion_and_definition(root):
    with LspClient() as client:
        client.initialize(rootUri=root.as_uri())
        uri, cursor = client.open((root / "a.mlir").as_uri(), USES), position(1, 13)
        hover = client.ask("hover", uri, position=cursor)["contents"]["value"]
        assert all(each in hover for each in ("Multiplies a number by itself.", "base", "power", "acme 1.2"))
        assert "acme.square" in [each["label"] for each in client.ask("completion", uri, position=cursor)["items"]]
        [place] = client.ask("definition", uri, position=cursor)
        assert (place["uri"].rpartition("/")[2], place["range"]["start"]["line"]) == ("_acme_ops_gen.py", 5)
