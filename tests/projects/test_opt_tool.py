import json
import os
import time

import pytest

from mlird.workspace.config import Config
from mlird.workspace.programs.opt_tool import verify
from support.lsp_client import LspClient, span
from support.mlir import ORACLE, analyse, needs_oracle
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


def said_with_tool(text, tool=ORACLE, without=(), **settings):
    """The line from 1, the severity and the code of each diagnostic."""
    analysis = analyse(text, without)
    own = [each for each in analysis.diagnostics() if not each.faded and each.code != "unknown-dialect"]
    found = verify(str(tool), Config(**settings), analysis.buffer.text).merged(own)
    return [(analysis.buffer.line_of(each.start) + 1, each.severity.name, each.code) for each in found]


@needs_oracle
@pytest.mark.parametrize(
    "location", ['"my model.py":3:4', '"m.py":3:4', "#at", '"name"', "unknown", 'callsite("f"(#at) at "m.py":9:1)']
)
@pytest.mark.parametrize(("without", "code"), [(["arith"], "opt-tool"), ([], "operand-type")])
def test_an_error_lands_once_on_the_op_that_has_the_location(location, without, code):
    text = f"""
        #at = loc("m.py":1:2)
        func.func @f(%x: i32 loc("m.py":3:41)) {{
          %0 = arith.addi %x, %x : i32 loc({location})
          %1 = arith.addf %0, %x : i32 loc({location})
          return
        }}
    """
    assert said_with_tool(text, without=without) == [(4, "ERROR", code)]


def test_no_error_of_ours_stands_where_the_tool_accepts_the_text(tmp_path):
    tool = program(tmp_path / "acme-opt", "sys.exit('<stdin>:4:1: error: bad')")
    text = "func.func @f(%x: i32 {\n}\n// -----\nfunc.func @g(%x: i32 {\n}\n"
    assert min(line for line, _, _ in said_with_tool(text, tool)) == 4
    assert said_with_tool(text, program(tmp_path / "lenient-opt", "")) == []


@needs_oracle
@pytest.mark.parametrize("arguments", [(), ("--verify-diagnostics",)])
@pytest.mark.parametrize(
    ("comment", "severity"),
    [
        ("@+1 {{must be floating}}", "HINT"),
        ("-re @below {{operand #{{[0-9]+}} must}}", "HINT"),
        ("@+1 {{another fault}}", "ERROR"),
    ],
)
def test_expected_diagnostics_are_compared_with_the_tools(arguments, comment, severity):
    text = f"""
        func.func @f(%x: i32) {{
          // expected-error{comment}
          %0 = arith.addf %x, %x : i32
          return // expected-remark {{{{from a pass}}}}
        }}
    """
    assert said_with_tool(text, without=["arith"], opt_arguments=arguments) == [(3, severity, "opt-tool")]


@needs_oracle
def test_the_tool_gets_no_log_text_and_no_section_of_a_dump():
    section = "// -----// IR Dump After CSE (cse) //----- //\nfunc.func @f() {\n  call @g() : () -> ()\n  return\n}\n"
    assert said_with_tool(f"compiling\n{section}\n{section}") == []


@needs_oracle
def test_the_tool_does_not_split_where_the_test_does_not():
    text = "// RUN: acme-opt %s\nfunc.func private @g()\n// -----\n"
    text += "func.func @f() {\n  call @g() : () -> ()\n  return\n}\n"
    assert said_with_tool(text) == []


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
        ("while True: os.write(2, b'x' * 65536)", 60, "printed more than 16 MB"),
        ("time.sleep(600)", 0.1, "did not finish in 0.1 s"),
    ],
)
def test_a_failure_is_one_diagnostic(tmp_path, body, timeout, message):
    [(found, _, _)] = verify(str(program(tmp_path / "acme-opt", body)), Config(opt_timeout=timeout), "a.b\n").reports
    assert found.code == "opt-tool-failed"
    assert found.message.startswith(f"acme-opt {message}")


def test_older_tools_count_lines_from_each_part(tmp_path):
    said = "within split at <stdin>:2 offset :2:3: error: bad\\nwithin split at <stdin>:2 offset :1:1: note: see"
    tool = program(tmp_path / "acme-opt", f"sys.exit('{said}')")
    text = "a.b\n// -----\n  c.d\n"
    [(found, _, _)] = verify(str(tool), Config(), text).reports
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
