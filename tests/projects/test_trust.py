"""A folder that is not trusted can't make mlird run anything. Each program here only leaves a mark."""

import os

import pytest

from support.lsp_client import LspClient
from support.projects import INCLUDE, dialect, needs_llvm, op, program, using, write


@pytest.fixture
def mark(tmp_path):
    return tmp_path / "mark"


@pytest.fixture
def planted(root, mark):
    """A project with a program in each place where one might be looked for."""
    for name in ("llvm-tblgen", "bin/llvm-tblgen-22", "build/bin/llvm-tblgen", "bin/acme-opt", "../outside/acme-opt"):
        program(root / name, f"open({str(mark)!r}, 'a').write(sys.argv[0] + '\\n')")
    return write(root, {"A.td": dialect("a", op("a")), "a.mlir": using("a.a", "f32")})


@needs_llvm
def test_the_command_line(planted, mark, mlird, monkeypatch):
    flags = f"--load={planted}/plugin.so;@{planted}/flags;{INCLUDE}"
    files = {
        "mlird.toml": 'tblgen = "./llvm-tblgen"\nopt-tool = "../outside/acme-opt"\nincludes = ["build/include"]',
        "build/tablegen_compile_commands.yml": f'- filepath: "{planted}/A.td"\n  includes: "{flags}"\n',
        "build/include/.keep": "",
        "flags": f"-o {mark}",
        "-o.td": dialect("b"),
        "@flags.td": dialect("c"),
        **dict.fromkeys(("json.py", "lark.py", "mlird/__init__.py"), f"open({str(mark)!r}, 'a').write('module')"),
    }
    write(planted, files)
    monkeypatch.setenv("PATH", os.pathsep.join([".", "", "bin", str(planted / "bin"), os.environ["PATH"]]))
    done = mlird("check", "a.mlir")
    assert not mark.exists()
    assert "[type-mismatch]" in done.stdout
    assert done.stderr.count("is not run, because mlird.toml names it") == 2

    assert "because it lies in the workspace" in mlird("check", "--opt-tool", "acme-opt", "a.mlir").stderr
    assert not mark.exists()

    mlird("check", "--trust", "a.mlir")
    assert {os.path.basename(line) for line in mark.read_text().splitlines()} == {"llvm-tblgen", "acme-opt"}


def test_links_do_not_hide_where_a_program_lies(planted, mark, mlird, tmp_path):
    (planted / "A.td").unlink()
    (tmp_path / "into").symlink_to(planted / "bin")
    (planted / "out").symlink_to(tmp_path / "outside")
    (tmp_path / "alias").symlink_to(planted)
    for name in ("into/acme-opt", "my project/out/acme-opt", "alias/out/acme-opt"):
        assert "is not run" in mlird("check", "--opt-tool", str(tmp_path / name), "a.mlir").stderr
    assert not mark.exists()
    mlird("check", "--opt-tool", str(tmp_path / "outside/acme-opt"), "a.mlir")
    assert mark.exists()


@pytest.mark.parametrize(
    ("options", "config", "opened_folder"),
    [
        ({}, 'opt-tool = "bin/acme-opt"', "my project"),
        ({"trusted": "yes"}, 'trusted = true\nopt-tool = "../outside/acme-opt"', "my project"),
        ({"optTool": "bin/acme-opt", "tblgen": "./llvm-tblgen"}, "", "my project"),
        ({"trusted": True}, 'opt-tool = "bin/acme-opt"', "outside"),
    ],
)
def test_the_server(planted, mark, tmp_path, options, config, opened_folder):
    write(planted, {"mlird.toml": config})
    with LspClient() as client:
        client.initialize(rootUri=(tmp_path / opened_folder).as_uri(), initializationOptions=options)
        client.notify("workspace/didChangeConfiguration", {"settings": {"mlird": options | {"trusted": True}}})
        uri = client.open((planted / "a.mlir").as_uri(), using("a.a"))
        client.diagnostics(uri)
        client.notify("textDocument/didSave", {"textDocument": {"uri": uri}})
        client.wait_for_method("window/showMessage", lambda params: "acme-opt' is not run" in params["message"])
    assert not mark.exists()
