"""In real VS Code, a view of something on the disk follows it, or says that it is out of date."""

import json
import shutil
import sys
import zipfile
from dataclasses import replace
from pathlib import Path

from support import projects
from support.dumps import PIPELINE

SAMPLER = (Path(__file__).parents[2] / "fixtures/sampler.mlirbc").read_bytes()
FOREIGN = SAMPLER.replace(b"quant\0", b"quark\0")
PYTHON_MANIFEST = {
    "publisher": "ms-python",
    "name": "python",
    "version": "1.0.0",
    "engines": {"vscode": "^1.91.0"},
    "main": "main.js",
    "activationEvents": [],
    "contributes": {"commands": [{"command": "python.choose", "title": "Choose Another Interpreter"}]},
}
PYTHON_MAIN = """
const vscode = require("vscode");
exports.activate = () => {
  const changed = new vscode.EventEmitter();
  let path = "/first/python";
  vscode.commands.registerCommand("python.choose", () => changed.fire((path = "/second/python")));
  const getActiveEnvironmentPath = () => ({ path });
  return { environments: { getActiveEnvironmentPath, onDidChangeActiveEnvironmentPath: changed.event } };
};
"""


def test_bytecode_follows_its_file_and_its_tool(vscode, expect, tmp_path):
    project = tmp_path / "project"
    project.mkdir()
    (project / "a.mlirbc").write_bytes(FOREIGN)
    editor = vscode("a.mlir", "?")
    expect(editor.errors).to_have_count(1)
    editor.page.get_by_role("treeitem", name="a.mlirbc").click()
    expect(editor.lines).to_contain_text("'quark'")

    tool = projects.program(tmp_path / "quark-opt", """print('"quark.spin"() : () -> ()')""")
    projects.write(project, {"mlird.toml": f'opt-tool = "{tool}"'})
    expect(editor.lines).to_contain_text('"quark.spin"()')
    (project / "a.mlirbc").write_bytes(SAMPLER)
    expect(editor.lines).to_contain_text('"arith.constant"')
    editor.screenshot("bytecode-followed")

    editor.run("View: Close Editor")
    expect(editor.lines).to_have_text("?")
    (project / "a.mlirbc").write_bytes(FOREIGN)
    editor.page.get_by_role("treeitem", name="a.mlirbc").first.click()
    expect(editor.lines).to_contain_text('"quark.spin"()')


def test_a_passes_diff_follows_its_dump(vscode, expect):
    editor = vscode("dump.mlir", PIPELINE)
    editor.lens("3:").click()
    diff = editor.page.locator(".monaco-diff-editor")
    expect(diff).to_contain_text("arith.muli")
    editor.file.write_text(PIPELINE.replace("arith.muli", "arith.subi"))
    expect(diff).to_contain_text("arith.subi")
    expect(diff).not_to_contain_text("arith.muli")
    editor.file.write_text(PIPELINE.replace("After CSE (cse)", "After DCE (dce)"))
    expect(diff).to_contain_text("Out of date")
    editor.screenshot("pass-out-of-date")


def test_a_refused_command_gets_one_message(vscode, expect):
    editor = vscode("a.mlir", "// RUN: absent-opt %s | FileCheck %s\n// CHECK: @f\nfunc.func @f() {\n  return\n}\n")
    editor.lens("Update CHECK lines").click()
    toasts = editor.notifications.locator(".notification-toast")
    expect(toasts.filter(has_not_text="workspace/executeCommand")).to_be_visible()
    expect(toasts).to_have_count(1)
    editor.screenshot("refused")


def test_the_python_extension_is_started_and_its_choice_followed(vscode, code_server, tmp_path):
    with zipfile.ZipFile(tmp_path / "python.vsix", "w") as vsix:
        vsix.writestr("extension/package.json", json.dumps(PYTHON_MANIFEST))
        vsix.writestr("extension/main.js", PYTHON_MAIN)
    server = replace(code_server, extensions=shutil.copytree(code_server.extensions, tmp_path / "extensions"))
    server.install(tmp_path / "python.vsix", tmp_path / "installer")
    heard = tmp_path / "heard"
    heard.touch()
    command = ["sh", "-c", 'tee -a "$1" | "$0" -P -m mlird', sys.executable, str(heard)]
    editor = vscode("a.mlir", "", settings={"mlird.serverCommand": command}, server=server)
    editor.wait_until(lambda: b"/first/python" in heard.read_bytes())
    editor.run("Choose Another Interpreter")
    editor.wait_until(lambda: b"/second/python" in heard.read_bytes())
