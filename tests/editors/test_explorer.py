"""The Test Explorer of real VS Code."""

import re

from support.lit import STALE, is_running, needs_filecheck, waiting_test

SETTINGS = {"testing.automaticallyOpenTestResults": "neverOpen", "testing.saveBeforeTest": False}


def explorer_of(editor, expect):
    expect(editor.lens("Run test")).to_be_visible()
    editor.run("Testing: Focus on Test Explorer View")
    return lambda label: editor.page.locator(".test-explorer").get_by_role("treeitem", name=re.compile(label))


def run_item(item):
    item.hover()
    item.get_by_role("button", name="Run Test").click()


@needs_filecheck
def test_results_follow_unsaved_edits_and_the_files(vscode, expect):
    editor = vscode("cse.mlir", STALE, settings=SETTINGS)
    item = explorer_of(editor, expect)
    run_item(item("cse.mlir"))
    expect(item(r"cse.mlir \(Failed\)")).to_be_visible()
    if item("cse.mlir").get_attribute("aria-expanded") != "true":
        item("cse.mlir").locator(".monaco-tl-twistie").click()
    expect(item(r"@twice \(Passed\)")).to_be_visible()
    expect(item(r"@negate \(Failed\)")).to_be_visible()
    editor.screenshot("explorer-failed")

    # The failing chunk's old first line now lies in the chunk above it.
    editor.type_at_end("%y = arith.addi", "\n\n\n\n")
    expect(item(r"@negate.*outdated")).to_be_visible()
    run_item(item("@negate"))
    expect(item(r"@negate \(Failed\)(?!.*outdated)")).to_be_visible()

    editor.page.keyboard.press("Escape")
    editor.type_at_end("CHECK: arith.subf", "")
    for _ in "subf %arg0":
        editor.page.keyboard.press("Backspace")
    editor.page.keyboard.insert_text("negf")
    run_item(item("cse.mlir"))
    expect(item(r"@negate \(Passed\)")).to_be_visible()
    expect(item(r"cse.mlir \(Passed\)")).to_be_visible()

    added = editor.file.with_name("added.mlir")
    added.write_text(STALE)
    run_item(item("added.mlir"))
    expect(item(r"added.mlir \(Failed\)")).to_be_visible()
    editor.run("Test: Show Output")
    editor.screenshot("explorer-added")
    added.unlink()
    expect(item("added.mlir")).to_have_count(0)


def test_cancel_ends_the_process(vscode, expect):
    editor = vscode("slow.mlir", waiting_test())
    editor.file.with_name("mlird.toml").write_text("test-timeout = 600\n")
    run_item(explorer_of(editor, expect)("slow.mlir"))
    editor.wait_until(lambda: is_running(editor.file.parent))
    editor.run("Test: Cancel Test Run")
    editor.wait_until(lambda: not is_running(editor.file.parent))
