"""The graph of a program, in real VS Code."""

MODEL = """\
!in = tensor<8x64xf32>
!w = tensor<64x16xf32>
!out = tensor<8x16xf32>
func.func @layer(%x: !in, %w: !w, %bias: !out) -> !out {
  %zero = arith.constant 0.0 : f32
  %empty = tensor.empty() : !out
  %init = linalg.fill ins(%zero : f32)
      outs(%empty : !out) -> !out
  %y = linalg.matmul ins(%x, %w : !in, !w)
      outs(%init : !out) -> !out
  %relu = linalg.map ins(%y, %bias : !out, !out)
      outs(%empty : !out) (%a: f32, %b: f32, %o: f32) {
    %sum = arith.addf %a, %b : f32
    %max = arith.maximumf %sum, %zero : f32
    linalg.yield %max : f32
  }
  %scaled = math.tanh %relu : !out
  %tagged = "acme.tag"(%scaled) {value = "<b>x</b>"}
      : (!out) -> !out
  return %tagged : !out
}
"""


def test_a_graph_leads_to_the_text_and_follows_it(vscode, expect):
    editor = vscode("layer.mlir", MODEL)
    expect(editor.page.locator(".codelens-decoration")).to_contain_text("16.4 kFLOPs in products")
    editor.run("View: Toggle Primary Side Bar Visibility")
    editor.click("linalg.matmul", "matmul")
    editor.run("mlird: Show Graph")
    page = editor.page.frame_locator("iframe.webview").frame_locator("#active-frame")
    focus = page.locator(".focus .name")

    def button(name):
        return page.get_by_role("button", name=name)

    expect(focus).to_have_text("linalg.matmul")
    button("linalg.fill, line 7").click()
    expect(editor.page.locator(".active-line-number")).to_have_text("7")
    editor.screenshot("graph")

    button("Show more after math.tanh").click()
    expect(button("line 18").locator(".name")).to_have_text('acme.tag "<b>x</b>"')
    expect(focus).to_have_text("linalg.matmul")
    button("Unfold linalg.map").click()
    expect(button("arith.maximumf, line 14")).to_be_visible()
    editor.configure({"workbench.colorTheme": "Default Light Modern"})

    editor.click("math.tanh", "tanh")
    expect(focus).to_have_text("math.tanh")
    editor.page.keyboard.press("Backspace")
    expect(focus).to_have_text("math.tnh")
    editor.click("arith.addf", "addf")
    expect(focus).to_have_text("arith.addf")
    editor.screenshot("graph-unfolded")
    button("Blocks").click()
    expect(focus).to_have_text("entry")
