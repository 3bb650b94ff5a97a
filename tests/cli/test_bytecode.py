"""Bytecode on the command line, and for an editor."""

from pathlib import Path

from support.lsp_client import LspClient
from support.projects import program

SAMPLER = Path(__file__).parents[2] / "fixtures/sampler.mlirbc"
FOREIGN = SAMPLER.read_bytes().replace(b"quant\0", b"quark\0")


def test_commands_know_it_under_any_name(mlird):
    other = SAMPLER.read_bytes().replace(b"acme.note", b"acme.memo")
    assert mlird("check", "a.bin", files={"a.bin": SAMPLER.read_bytes(), "b.bin": other}).returncode == 0
    assert '"func.func"() <{' in mlird("generic", "a.bin").stdout
    changed = [line for line in mlird("diff", "a.bin", "b.bin").stdout.splitlines()[2:] if line[0] in "+-"]
    assert [("acme.note" in line, "acme.memo" in line) for line in changed] == [(True, False), (False, True)]
    done = mlird("format", "--language", "mlir", "a.bin")
    assert (done.returncode, "bytecode" in done.stderr) == (2, True)


def test_a_tool_decodes_what_we_cannot(mlird, tmp_path):
    done = mlird("generic", "a.mlirbc", files={"a.mlirbc": FOREIGN})
    assert (done.returncode, "'quark'" in done.stderr, "'opt-tool'" in done.stderr) == (2, True, True)
    tool = program(tmp_path / "quark-opt", """print('"quark.spin"() : () -> ()')""")
    assert "quark.spin" in mlird("generic", "--trust", "--opt-tool", str(tool), "a.mlirbc").stdout


def test_the_server_decodes_it(tmp_path):
    (tmp_path / "empty.mlirbc").touch()
    with LspClient() as client:
        client.initialize()
        text = client.command("mlird.decodeBytecode", SAMPLER.as_uri())
        assert [each["name"] for each in client.ask("documentSymbol", client.open("b:a", text, "mlir"))][
            -1
        ] == "@sampler"
        refused = client.send_command("mlird.decodeBytecode", (tmp_path / "empty.mlirbc").as_uri())
        assert "is not a file of MLIR bytecode" in client.error(refused)["message"]
