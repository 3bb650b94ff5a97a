"""The built extension, with its bundled server, in real VS Code."""

import os
import re
import shutil
import sys
import zipfile
from pathlib import Path

import pytest

from support import projects

# Its one fault follows a character that takes two UTF-16 units.
MLIR = """\
func.func @blend(%weights: tensor<4xf32>, %bias: tensor<4xf32>) -> tensor<4xf32> {
  %scaled = arith.mulf %weights, %weights : tensor<4xf32>
  "acme.trace"() {tag = "🙂"} : () -> ()  "acme.trace"(%missing) : (f32) -> ()
  %sum = arith.addf %scaled, %bias : tensor<4xf32>
  return %sum : tensor<4xf32>
}
"""
TOY = """\
# Transposes a matrix.
def main() {
  var matrix<2, 3> = [1, 2, 3, 4, 5, 6];
  var flipped = transpose(matrix);
  print(flipped);
}
"""
BROKEN_TOY = TOY.replace("print(flipped);", "print(flipped);\n  print(missing);")


def check_only_error(editor, expect, line, text):
    expect(editor.errors).to_have_count(1)

    def is_under_the_word():
        squiggle, word = editor.error_box(), editor.box(line, text)
        is_as_wide = (squiggle["left"], squiggle["right"]) == pytest.approx((word["left"], word["right"]), abs=3)
        return is_as_wide and squiggle["top"] < word["y"] + word["height"] / 2 < squiggle["bottom"]

    # A lens may move the text between the two readings.
    editor.wait_until(is_under_the_word)


def test_package_holds_no_compiled_code(code_server):
    with zipfile.ZipFile(os.environ["MLIRD_VSIX"]) as vsix:
        names = vsix.namelist()
    assert "extension/dist/server/mlird/__main__.py" in names
    assert [name for name in names if name.endswith((".so", ".pyd", ".pyc", ".dll", ".dylib"))] == []


def test_mlir_squiggle_hover_and_definition(vscode, expect):
    editor = vscode("blend.mlir", MLIR)
    check_only_error(editor, expect, "acme.trace", "%missing")

    expect(editor.hover("arith.addf", "%scaled")).to_contain_text("tensor<4xf32>")
    editor.screenshot("mlir-value-hover")
    expect(editor.hover("arith.mulf", "mulf")).to_contain_text("lhs")
    editor.screenshot("mlir-op-hover")

    editor.page.keyboard.press("Escape")
    editor.click("arith.addf", "%scaled")
    editor.page.keyboard.press("F12")
    editor.expect_cursor(2, 3)


def test_mlir_rename(vscode, expect):
    editor = vscode("blend.mlir", MLIR)
    expect(editor.errors).to_have_count(1)
    editor.rename("arith.addf", "%scaled", "squared")
    expect(editor.lines).to_contain_text("%squared = arith.mulf")
    expect(editor.lines).to_contain_text("arith.addf %squared, %bias")


def test_mlir_completion_and_quick_fix(vscode, expect):
    editor = vscode("blend.mlir", MLIR.replace("%missing", "%scalde").replace("(f32)", "(tensor<4xf32>)"))
    expect(editor.errors).to_have_count(1)
    editor.click("acme.trace", "%scalde")
    editor.run("Auto Fix...")
    expect(editor.errors).to_have_count(0)

    editor.type_at_end("%bias : tensor<4xf32>", " %half = arith.divf")
    editor.page.keyboard.press("Control+Space")
    editor.page.locator(".suggest-widget .label-name", has_text="arith.divf").click()
    expect(editor.lines).to_contain_text("%half = arith.divf %lhs, %rhs : type")


@projects.needs_llvm
def test_a_projects_dialect_is_learnt_and_followed(vscode, expect, tmp_path):
    def define_op(type):
        projects.write(tmp_path / "project", {"Ops.td": projects.dialect("acme", projects.op("sink", type))})

    define_op("F32")
    editor = vscode("use.mlir", projects.using("acme.sink", "i32"))
    expect(editor.errors).to_have_count(1)
    expect(editor.hover("acme.sink", "sink")).to_contain_text("acme.sink(x)")
    define_op("I32")
    expect(editor.errors).to_have_count(0)


def test_toy_squiggle_hover_and_definition(vscode, expect):
    editor = vscode("flip.toy", BROKEN_TOY)
    check_only_error(editor, expect, "print(missing)", "missing")

    expect(editor.hover("print(flipped)", "flipped")).to_contain_text("tensor<3x2xf64>")
    editor.screenshot("toy-hover")

    editor.page.keyboard.press("Escape")
    editor.page.keyboard.press("F12")
    editor.expect_cursor(4, 7)


def test_toy_rename(vscode, expect):
    editor = vscode("flip.toy", BROKEN_TOY)
    expect(editor.errors).to_have_count(1)
    editor.rename("print(flipped)", "flipped", "turned")
    expect(editor.lines).to_contain_text("print(turned)")
    expect(editor.lines).not_to_contain_text("flipped")


def test_toy_view_follows_edits_and_outlives_errors(vscode, expect):
    editor = vscode("flip.toy", TOY)
    editor.page.get_by_role("button", name="Show MLIR").click()
    expect(editor.beside).to_contain_text("toy.transpose")
    editor.run("View: Toggle Primary Side Bar Visibility")

    editor.type_at_end("print(flipped);", " print(matrix * matrix);")
    expect(editor.beside).to_contain_text("toy.mul")
    editor.screenshot("toy-view")

    editor.type_at_end("print(flipped);", " print(missing);")
    expect(editor.beside).to_contain_text("// Out of date: line 5")
    expect(editor.beside).to_contain_text("missing")
    expect(editor.beside).to_contain_text("toy.mul")
    editor.screenshot("toy-view-out-of-date")

    for _ in " print(missing);":
        editor.page.keyboard.press("Backspace")
    expect(editor.beside).not_to_contain_text("Out of date")
    expect(editor.beside).to_contain_text("module {")

    editor.run("mlird: Show MLIR with Inferred Shapes")
    expect(editor.beside).to_contain_text("to tensor<3x2xf64>")
    expect(editor.problems).to_have_attribute("aria-label", re.compile("No Problems"))


def test_toy_view_links_both_sides_and_follows_its_file(vscode, expect):
    editor = vscode("flip.toy", TOY)
    editor.page.get_by_role("button", name="Show MLIR").click()
    expect(editor.beside).to_contain_text("toy.transpose")
    marks = editor.page.locator('.view-overlays [class*="TextEditorDecorationType"]')
    editor.click("print(flipped)", "print")
    expect(marks).to_have_count(1)
    editor.beside.get_by_text("toy.print").click()
    editor.page.keyboard.press("F12")
    editor.expect_cursor(5, 3)
    tabs = editor.page.locator(".tabs-container .tab .label-name")
    expect(tabs).to_have_text(["flip.toy", "flip.toy.mlir"])

    editor.page.get_by_role("treeitem", name="flip.toy").click()
    editor.page.keyboard.press("F2")
    editor.page.keyboard.type("turn\n")
    expect(tabs).to_have_text(["turn.toy", "turn.toy.mlir"])
    expect(editor.beside).to_contain_text("toy.transpose")
    editor.reload()
    expect(editor.beside).to_contain_text("toy.transpose")
    expect(tabs).to_have_text(["turn.toy", "turn.toy.mlir"])
    editor.file.with_name("turn.toy").unlink()
    expect(editor.beside).to_contain_text("turn.toy was deleted or moved")


def test_toy_view_follows_an_untitled_program_to_its_file(vscode, expect):
    editor = vscode("flip.toy", TOY)
    editor.run("File: New Untitled Text File")
    editor.run("Change Language Mode")
    editor.answer("Toy")
    editor.page.keyboard.insert_text("def main() { print([7]); }")
    editor.run("mlird: Show MLIR")
    expect(editor.beside).to_contain_text("7.0")
    editor.page.keyboard.press("Control+s")
    editor.answer(str(editor.file.with_name("saved.toy")))
    expect(editor.page.get_by_role("tab", name="saved.toy.mlir")).to_be_visible()
    editor.type_at_end("def main", " # more")
    expect(editor.beside).not_to_contain_text("Out of date")
    expect(editor.beside).to_contain_text("7.0")


def test_a_setting_applies_without_a_restart(vscode, expect):
    editor = vscode("flip.toy", TOY)
    expect(editor.lines).to_contain_text("3x2")
    editor.reconfigure({"mlird.inlayHints": False}, lambda: "3x2" not in editor.lines.inner_text())


def test_missing_python_is_explained_and_can_be_corrected(vscode, expect):
    editor = vscode("flip.toy", BROKEN_TOY, settings={"mlird.python": "/absent/python"})
    expect(editor.notifications).to_contain_text('cannot run "/absent/python". Correct the setting mlird.python')
    editor.screenshot("missing-python")
    editor.notifications.get_by_role("button", name="Open Settings").click()
    expect(editor.page.locator('.settings-editor [data-key="mlird.python"]')).to_be_visible()
    editor.page.keyboard.press("Control+w")
    editor.reconfigure({"mlird.python": sys.executable}, editor.errors.count)
    expect(editor.errors).to_have_count(1)
    expect(editor.notifications.locator(".notification-toast")).to_have_count(0)


def test_a_server_that_keeps_crashing_offers_a_restart(vscode, expect, tmp_path):
    script = Path(__file__).parents[1] / "support/crashing_server.py"
    command = [sys.executable, "-P", str(script), str(tmp_path / "mended")]
    editor = vscode("flip.toy", BROKEN_TOY, settings={"mlird.serverCommand": command})
    expect(editor.notifications).to_contain_text("keeps crashing")
    (tmp_path / "mended").touch()
    editor.notifications.get_by_role("button", name="Restart").click()
    editor.type_at_end("print(missing);", " print(absent);")
    expect(editor.errors).to_have_count(2)


def test_the_status_item_names_a_missing_tool(vscode, expect, tmp_path):
    projects.write(tmp_path / "project", {"mlird.toml": 'opt-tool = "acme-opt"\n'})
    editor = vscode("blend.mlir", MLIR)
    expect(editor.errors).to_have_count(1)
    editor.type_at_end("return %sum", " ")
    editor.page.keyboard.press("Control+s")
    status = editor.page.locator('[id="status.languageStatus"] a')
    expect(status).to_have_attribute("aria-label", re.compile("no program 'acme-opt'.*'opt-tool'"))


def test_bytecode_opens_as_text_with_all_features(vscode, expect, tmp_path):
    (tmp_path / "project").mkdir()
    shutil.copy(Path(__file__).parents[2] / "fixtures/sampler.mlirbc", tmp_path / "project")
    editor = vscode("blend.mlir", MLIR)
    expect(editor.errors).to_have_count(1)
    editor.page.get_by_role("treeitem", name="sampler.mlirbc").click()
    expect(editor.hover('"arith.constant"', "%2")).to_contain_text("i32")


def test_a_server_that_dies_at_once_gets_one_message(vscode, expect):
    editor = vscode("flip.toy", TOY, settings={"mlird.serverCommand": [sys.executable, "-m", "absent"]})
    expect(editor.notifications).to_contain_text("The mlird server did not start")
    expect(editor.notifications.locator(".notification-toast")).to_have_count(1)


def test_restart_starts_a_new_server(vscode, expect):
    editor = vscode("flip.toy", BROKEN_TOY)
    expect(editor.errors).to_have_count(1)
    editor.run("mlird: Show Output")
    expect(editor.server_starts).to_have_count(1)
    editor.run("mlird: Restart Server")
    expect(editor.server_starts).to_have_count(2)
    editor.type_at_end("print(missing);", " print(absent);")
    expect(editor.errors).to_have_count(2)


def test_a_restart_during_the_start_leaves_one_working_server(vscode, expect, tmp_path):
    started, gate = tmp_path / "started", tmp_path / "gate"
    script = 'touch "$1"; until [ -e "$2" ]; do sleep 0.1; done; exec "$0" -P -m mlird'
    command = ["sh", "-c", script, sys.executable, str(started), str(gate)]
    editor = vscode("flip.toy", TOY, settings={"mlird.serverCommand": command})
    editor.wait_until(started.exists)
    editor.run("mlird: Restart Server")
    gate.touch()
    editor.run("mlird: Show MLIR")
    expect(editor.beside).to_contain_text("toy.transpose")
    expect(editor.notifications.locator(".notification-toast")).to_have_count(0)


def test_a_folder_runs_its_programs_only_once_trusted(vscode, expect, tmp_path):
    project, witness = tmp_path / "project", tmp_path / "ran"
    project.mkdir()
    for module in ("mlird", "runpy", "sitecustomize"):
        (project / f"{module}.py").write_text(f"open({str(witness)!r}, 'w')")
    wrapper = project / "python"
    wrapper.write_text(f'#!/bin/sh\ntouch "{witness}"\nexec "{sys.executable}" "$@"\n')
    wrapper.chmod(0o755)

    editor = vscode("flip.toy", BROKEN_TOY, settings={"mlird.python": str(wrapper)}, trusted=False)
    expect(editor.errors).to_have_count(1)
    assert not witness.exists()

    editor.run("Workspaces: Manage Workspace Trust")
    editor.page.get_by_role("button", name="Trust", exact=True).click()
    editor.wait_until(witness.exists)


def test_a_fence_in_markdown(vscode, expect):
    editor = vscode("guide.md", f"# Blending\n\n```mlir\n{MLIR}```\n")
    check_only_error(editor, expect, "acme.trace", "%missing")
    expect(editor.hover("arith.addf", "%scaled")).to_contain_text("tensor<4xf32>")
    editor.type_at_end("Blending", " two")
    check_only_error(editor, expect, "acme.trace", "%missing")


def test_markdown_starts_the_server_only_once_it_has_a_fence(vscode, expect, tmp_path):
    witness, wrapper = tmp_path / "started", tmp_path / "python"
    wrapper.write_text(f'#!/bin/sh\ntouch "{witness}"\nexec "{sys.executable}" "$@"\n')
    wrapper.chmod(0o755)
    editor = vscode("notes.md", "# On mlir\n\n```ml\narith.addii\n```\n", settings={"mlird.python": str(wrapper)})

    def is_waiting():
        # VS Code ignores the request to show a channel that it is still setting up.
        editor.run("mlird: Show Output")
        editor.page.wait_for_timeout(1_000)
        return editor.page.locator(".panel .view-line", has_text="will run once").count()

    editor.wait_until(is_waiting)
    assert not witness.exists()
    expect(editor.page.locator(".activitybar .codicon-test-view-icon")).to_have_count(0)
    editor.type_at_end("```ml", "ir")
    expect(editor.errors).to_have_count(1)
    assert witness.exists()
