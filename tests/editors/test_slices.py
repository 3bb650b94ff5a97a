"""What feeds an op, in real VS Code."""

SOURCE = """\
func.func @f(%a: f32) -> f32 {
  %exp = math.exp %a : f32
  %sin = math.sin %a : f32
  %log = math.log %exp : f32
  %sum = arith.addf %log, %sin : f32
  return %sum : f32
}
"""


def test_marks_what_feeds_an_op_and_opens_the_slice(vscode, expect):
    editor = vscode("flow.mlir", SOURCE)
    marks = editor.page.locator(".view-overlays [class*=TextEditorDecorationType]")
    # The lens tells that the server runs.
    expect(editor.page.locator(".codelens-decoration")).to_contain_text("5 ops")
    editor.click("math.log", "math.log")
    editor.run("mlird: What Feeds This?")
    expect(marks).to_have_count(2)
    editor.run("mlird: What Does This Feed?")
    expect(marks).to_have_count(3)
    editor.screenshot("what-this-feeds")
    editor.page.keyboard.press("Escape")
    expect(marks).to_have_count(0)

    editor.run("Source Action...")
    expect(editor.page.locator(".action-widget", has_text="Open the slice of what feeds this")).to_be_visible()
    editor.page.keyboard.press("Enter")
    expect(editor.lines).to_contain_text("return %log : f32")
    expect(editor.lines).not_to_contain_text("math.sin")
