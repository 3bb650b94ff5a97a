"""Debugging a pipeline and working on a test, in real VS Code."""

from support.dumps import FAILING, PIPELINE
from support.lit import STALE, needs_filecheck


def test_finding_the_pass_that_brings_in_an_op(vscode, expect):
    editor = vscode("dump.mlir", FAILING, settings={"diffEditor.useInlineViewWhenSpaceIsLimited": False})
    expect(editor.lens("next change")).to_be_visible()
    editor.run("mlird: Show Passes of This File")
    passes = editor.page.get_by_role("tree", name="Passes").get_by_role("treeitem")
    expect(passes).to_contain_text(["Failed: ", "1 Prepare", "3 CSE", "5 Lower", "6 Failed: Finish"])

    editor.run("mlird: Find Passes That Add or Remove...")
    editor.answer("acme.square")
    expect(passes.filter(has_text="3 CSE")).to_have_count(0)
    passes.filter(has_text="5 Lower").click()
    old, new = (editor.page.locator(f".monaco-diff-editor .editor.{side}") for side in ("original", "modified"))
    expect(new).to_contain_text("%1 = acme.square %0")
    expect(editor.page.locator(".monaco-diff-editor")).to_contain_text("%1 = arith.muli %0, %0")

    editor.run("mlird: Find Passes That Add or Remove...")
    editor.answer("")
    expect(passes.filter(has_text="3 CSE")).to_have_count(1)
    new.get_by_text("arith.addi").click()
    editor.run("Show or Focus Hover")
    expect(editor.page.locator(".monaco-hover:visible").first).to_contain_text("lhs")
    editor.page.keyboard.press("Escape")
    editor.page.keyboard.press("Alt+[")
    expect(editor.page.get_by_role("tab", name="3 CSE func.func @main")).to_be_visible()
    expect(old).to_contain_text("arith.addi")

    passes.filter(has_text="has no lowering").click()
    expect(new.locator(".squiggly-error")).to_have_count(1)
    expect(old).to_contain_text("IR Dump Before Finish")
    editor.screenshot("passes")
    new.get_by_text("acme.square").click()
    editor.run("mlird: Which Pass Made This Op?")
    expect(editor.notifications).to_contain_text("made by Lower")

    (other := editor.file.with_name("other.mlir")).write_text(PIPELINE.replace("acme.square", "acme.cube"))
    editor.run("mlird: Compare with Another Run")
    editor.answer(str(other))
    expect(old).to_contain_text("acme.cube")
    editor.screenshot("compare")
    editor.reload()
    # The view is back once the extension has started, by when VS Code has shown the Explorer in its place.
    editor.page.locator(".activitybar .codicon-list-ordered").click()
    expect(passes).to_contain_text(["Compared with other.mlir", "Part at Lower"])


@needs_filecheck
def test_a_failing_test_is_run_updated_and_passes(vscode, expect):
    editor = vscode("cse.mlir", STALE)
    editor.lens("Run test").click()
    expect(editor.errors).to_have_count(1)

    def marks_the_directive():
        squiggle, directive = editor.error_box(), editor.box("arith.subf", "CHECK")
        return squiggle["top"] < directive["y"] + directive["height"] / 2 < squiggle["bottom"]

    editor.wait_until(marks_the_directive)

    editor.click("arith.negf", "negf")
    editor.run("mlird: Show Test Output")
    expect(editor.beside).to_contain_text("%0 = arith.negf %arg0")
    editor.run("View: Toggle Primary Side Bar Visibility")
    editor.screenshot("lit-test")

    editor.click("arith.subf", "subf")
    editor.run("Quick Fix...")
    mend = editor.page.locator(".action-widget").get_by_text("Mend", exact=True)
    expect(mend).to_be_visible()
    expect(editor.lens("Update chunk")).to_be_visible()
    editor.screenshot("mend")
    editor.page.keyboard.press("Enter")
    expect(editor.notifications).to_contain_text("mended 1 directive")
    expect(editor.lines).to_contain_text("// CHECK: arith.negf")
    editor.lens("Run test").click()
    expect(editor.notifications).to_contain_text("the test passed")
    expect(editor.errors).to_have_count(0)
