import json
import os
import time

import pytest

from mlird.workspace.config import Config
from mlird.workspace.opt_tool import verify
from support.lsp_client import LspClient, span
from support.mlir import ORACLE, needs_oracle
from support.projects import program, write

# With `arith` unregistered, only the tool can find the first fault. Both find the second.
TWO_FAULTS = """\
func.func @f(%x: i32) {
  "é.é"() : () -> () %y = arith.addf %x, %x : i32
  return
}
// -----
func.func @g() -> i32 {
  return %gone : i32
}
"""


@needs_oracle
def test_its_diagnostics_are_merged_without_doubles(root, mlird):
    write(root, {"a.mlir": TWO_FAULTS})
    done = mlird("check", "--without", "arith", "--opt-tool", ORACLE, "--format", "json", "a.mlir")
    found = [each for each in json.loads(done.stdout)["diagnostics"] if each["severity"] == "error"]
    assert [(each["code"], each["line"], each["column"]) for each in found] == [
        ("opt-tool", 2, 27),
        ("undefined-value", 7, 10),
    ]


@needs_oracle
def test_an_op_with_a_location_in_another_file():
    text = 'func.func @f(%x: i32) {\n  return %x : i32 loc("model.py":3:4)\n}'
    [(found, _, _)] = verify(ORACLE, Config(), text)
    assert text[found.start : found.end] == '"model.py":3:4'


@needs_oracle
def test_on_save_and_until_the_next_edit(root):
    write(root, {"mlird.toml": f'without = ["arith"]\nopt-tool = "{ORACLE}"'})
    with LspClient() as client:
        client.initialize(rootUri=root.as_uri(), initializationOptions={"trusted": True})
        uri = client.open((root / "not on disk.mlir").as_uri(), TWO_FAULTS)
        assert [each["code"] for each in client.errors(uri)] == ["undefined-value"]
        client.change(uri, 2, span(0, 0, 0), "\n")
        client.notify("textDocument/didSave", {"textDocument": {"uri": uri}})
        client.errors(uri, 2)
        found = [(each["code"], each["range"]["start"]["line"]) for each in client.errors(uri, 2)]
        assert found == [("opt-tool", 2), ("undefined-value", 7)]
        client.change(uri, 3, span(0, 0, 0), "\n")
        assert [each["code"] for each in client.errors(uri, 3)] == ["undefined-value"]


@pytest.mark.parametrize(
    ("body", "timeout", "message"),
    [
        (
            "print('<stdin>:1:1: error: x\\n#0 stack', file=sys.stderr, flush=True); os.kill(os.getpid(), 9)",
            60,
            "crashed",
        ),
        ("sys.exit('Unknown argument')", 60, "exited with status 1: Unknown argument"),
        ("time.sleep(600)", 0.1, "did not finish in 0.1 s"),
    ],
)
def test_a_failure_is_one_diagnostic(tmp_path, body, timeout, message):
    [(found, _, _)] = verify(str(program(tmp_path / "acme-opt", body)), Config(opt_timeout=timeout), "a.b\n")
    assert found.code == "opt-tool-failed"
    assert found.message.startswith(f"acme-opt {message}")


def test_older_tools_count_lines_from_each_part(tmp_path):
    said = "within split at <stdin>:2 offset :2:3: error: bad\\nwithin split at <stdin>:2 offset :1:1: note: see"
    tool = program(tmp_path / "acme-opt", f"sys.exit('{said}')")
    text = "a.b\n// -----\n  c.d\n"
    [(found, _, _)] = verify(str(tool), Config(), text)
    assert (text[found.start : found.end], found.message, found.related[0].start) == ("c.d", "bad", 4)


def test_it_does_not_outlive_the_server(root, tmp_path):
    started = tmp_path / "pid"
    tool = program(tmp_path / "acme-opt", f"os.symlink(str(os.getpid()), {str(started)!r}); time.sleep(50)")
    with LspClient() as client:
        client.initialize(rootUri=root.as_uri(), initializationOptions={"optTool": str(tool)})
        uri = client.open((root / "a.mlir").as_uri(), "")
        client.notify("textDocument/didSave", {"textDocument": {"uri": uri}})
        for _ in range(3000):
            if not started.is_symlink():
                time.sleep(0.01)
        client.notify("exit")
        client.exit_status()
    with pytest.raises(ProcessLookupError):
        os.kill(int(os.readlink(started)), 0)
