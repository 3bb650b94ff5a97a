"""MLIR in the fences of Markdown and `.td` files."""

import pytest

from mlird.cli.main import main
from mlird.ide.languages import features_of
from mlird.workspace.documents.document import Document
from mlird.workspace.languages import Language
from mlird.workspace.project import Workspace
from support.lsp_client import LspClient, position, span
from support.projects import write

FUNCTION = "func.func @f(%a: i32) -> i32 {\n  %0 = arith.addi %a, %nope : i32\n  return %0 : i32\n}\n"
PAGE = f"# Adding {{ 😀\n\n```mlir\n{FUNCTION}```\n\nAnd arith.addi %so on.\n"


def read(text, language=Language.MARKDOWN):
    document = Document(Workspace(), text, language)
    document.refresh()
    return document


def told(document):
    buffer = document.buffer
    return [(buffer.line_of(each.start) + 1, buffer.slice(each.start, each.end)) for each in document.diagnostics()]


@pytest.mark.parametrize(
    "page",
    [
        PAGE,
        PAGE.replace("\n", "\r\n"),
        PAGE.replace("```", "~~~~").replace("mlir", " MLIR title=x"),
        "".join(f"> {line}\n" for line in PAGE.splitlines()),
        "".join(f"    {line}\n" for line in PAGE.splitlines()),
        PAGE.partition("```\n\n")[0],
    ],
)
def test_a_whole_function_is_checked_at_its_own_lines(page):
    assert told(read(page)) == [(5, "%nope")]


def test_a_bracket_that_is_escaped_for_tablegen_is_no_fault():
    text = "def A {\n  let description = [{\n```mlir\n%0 = sdy.reshard %a <@m, \\[{}\\]> : tensor<2xi1>\n```\n}];\n}\n"
    assert told(read(text, Language.TABLEGEN)) == [] and len(told(read(text))) == 1


@pytest.mark.parametrize(
    "code",
    [
        "%0 = arith.addi %a, %b : i32\n%0 = arith.addf %a, %b : f32\nreturn %0 : f32",
        "%0 = arith.constant {a.b = [{c = 1}\\]} 1 : i32",
        "%0 = arith.addi ... : i32\n...\n%1 = ...\n%2 = arith.addi %0, …",
        "func.func @f(...) {\n  ...\n  scf.yield %x : i32\n}",
        "func.func @f() -> i32 {\n  // ...\n  return %x : i32\n}",
        "func.func @f(%a: !t) {\n  call @other() {x = #map} : () -> ()\n  return\n}",
        "scf.for %i = %a to %b step %c {\n  %m = memref.alloca() : memref<f32>",
        "tensor<4xf32>\n!llvm.ptr\ntype ::= `i` width",
        "%0 = linalg.matmul ins(%a, %b) outs(%c)",
        "// RUN: opt %s | FileCheck %s\n// CHECK-NXET: x\nacme.op",
    ],
)
def test_a_fragment_has_no_faults(code):
    assert told(read(f"```mlir\n{code}\n```\n\n```mlir\n{code}\n```\n")) == []


def test_an_ops_own_faults_count_in_a_fragment():
    page = "```mlir\n...\n%0 = arith.addii %a, %b : i32\n%1 = arith.addf %a, %b : i32\n```\n"
    assert [line for line, _ in told(read(page))] == [3, 4]
    assert told(read(page.replace("mlir", "mlir ignore"))) == []
    assert told(read(f"````markdown\n{page}````\n```c\narith.addii\n```")) == []


def test_a_fence_ends_with_its_description():
    text = 'def A { let description = [{\n  ```mlir\n  arith.addii\n  }];\n  let summary = "a";\n}\narith.addii\n'
    assert told(read(text, Language.TABLEGEN)) == [(3, "arith.addii")]


def test_edits_give_what_a_fresh_reading_does():
    document = read(PAGE + PAGE)
    for old, new in [("%nope", "%a"), ("```mlir", "```c"), ("# Add", "x\n\n"), ("```c", "```mlir"), ("```\n", "")]:
        start = document.buffer.text.index(old)
        document.edit(start, start + len(old), new)
        document.refresh()
        assert document.diagnostics() == read(document.buffer.text).diagnostics()


def test_features_answer_within_fences_only():
    analysis, features = read(PAGE).analysis, features_of(Language.MARKDOWN)
    assert "line 4" in features.hover(analysis, PAGE.index("%a,")).markdown
    assert [each.start for each in features.definition(analysis, PAGE.index("%a,"))] == [PAGE.index("%a:")]
    assert features.hover(analysis, PAGE.rindex("addi")) is None


def test_a_folder_gives_its_pages_only_on_request(tmp_path, capfd):
    write(tmp_path, {"a.mlir": "", "page.md": PAGE})
    assert main(["check", str(tmp_path)]) == 0
    for arguments in ([str(tmp_path), "--embedded"], [str(tmp_path / "page.md")]):
        assert main(["check", *arguments]) == 1
        output = capfd.readouterr()
        assert "page.md:5:23: error" in output.out and "1 error" in output.err


def test_an_editor_is_asked_for_its_markdown():
    with LspClient() as client:
        client.initialize({"textDocument": {"synchronization": {"dynamicRegistration": True}}})
        asked = client.wait_for_method("client/registerCapability")
        assert "textDocument/didOpen" in str(asked) and "formatting" not in str(asked)
        uri = client.open("untitled:page", PAGE, "markdown")
        assert [each["range"] for each in client.diagnostics(uri)] == [span(4, 22, 27)]
        assert "arith.addi" in str(client.ask("hover", uri, position=position(4, 10)))
        assert client.ask("foldingRange", uri) is None
