"""Both languages through the real server."""

import pytest

from support.lsp_client import position, span

TOY = "def main() {\n  var a<2, 1> = [1, 2];\n  print(transpose(a));\n}\n"
MLIR = "func.func @f(%a: i32) -> i32 {\n  %b = arith.addi %a, %a : i32\n  return %b : i32\n}\n"
# Each source, with a use of a name and that name's definition.
SOURCES = {"toy": (TOY, span(2, 18, 19), span(1, 6, 7)), "mlir": (MLIR, span(2, 9, 11), span(1, 2, 4))}
languages = pytest.mark.parametrize("language", SOURCES)


def emit_toy(client, *arguments):
    return client.send_request("workspace/executeCommand", {"command": "mlird.emitToy", "arguments": arguments})


@languages
@pytest.mark.parametrize("padding", ["", " " * 100_000], ids=["inline", "in slices"])
def test_an_error_comes_and_goes_with_edits(server, uri, language, padding):
    text, use, _ = SOURCES[language]
    line, start, end = use["start"]["line"], use["start"]["character"], use["end"]["character"]
    assert server.errors(server.open(uri, text + padding, language)) == []
    server.change(uri, 2, span(line, end, end), "typo")
    assert [error["range"] for error in server.errors(uri, 2)] == [span(line, start, end + 4)]
    server.change(uri, 3, span(line, end, end + 4), "")
    assert server.errors(uri, 3) == []


@languages
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_definition_and_hover(server, uri, language, line_end):
    text, use, definition = SOURCES[language]
    server.open(uri, "\ufeff" + text.replace("\n", line_end).rstrip(), language)
    assert server.ask("definition", uri, position=use["start"]) == [{"uri": uri, "range": definition}]
    hover = server.ask("hover", uri, position=use["start"])
    assert {"toy": "tensor<2x1xf64>", "mlir": "i32"}[language] in hover["contents"]["value"]


@languages
def test_every_feature_answers(server, uri, language):
    text, use, _ = SOURCES[language]
    server.open(uri, text, language)
    everything = {
        "position": use["start"],
        "positions": [use["start"], position(99, 0)],
        "range": span(0, 0, 0, end_line=4),
        "context": {"includeDeclaration": True, "diagnostics": [], "triggerKind": 1, "isRetrigger": False},
        "options": {"tabSize": 2, "insertSpaces": True},
        "newName": "renamed",
    }
    for feature in ("completion", "signatureHelp", "inlayHint", "documentLink", "codeAction", "semanticTokens/range"):
        server.ask(feature, uri, **everything)
    for feature in ("prepareRename", "documentSymbol", "foldingRange", "selectionRange"):
        assert server.ask(feature, uri, **everything), feature
    for feature in ("references", "documentHighlight"):
        assert len(server.ask(feature, uri, **everything)) == 2, feature
    assert len(server.ask("rename", uri, **everything)["changes"][uri]) == 2
    assert server.ask("semanticTokens/full", uri)["data"]
    assert server.ask("formatting", uri, **everything) == []


@pytest.mark.parametrize(
    ("language", "text"),
    [("mlir", "module {\na.b [1,\n2]\na.c\na.d\n}\n"), ("toy", "def f() {\nprint(\n1);\nprint(2);\nprint(3);\n}\n")],
)
def test_range_formatting_changes_only_the_selected_lines(server, uri, language, text):
    def lines(start, end):
        selection = {"start": position(*start), "end": position(*end)}
        edits = server.ask("rangeFormatting", uri, range=selection, options={"tabSize": 2, "insertSpaces": True})
        return [edit["range"]["start"]["line"] for edit in edits]

    server.open(uri, text, language)
    assert (lines((1, 3), (4, 0)), lines((3, 0), (3, 0)), lines((0, 0), (0, 5))) == ([1, 2, 3], [3], [])


def test_a_sigil_that_is_typed_twice_is_mended(server, uri):
    server.open(uri, "a.b %%x", "mlir")
    options = {"tabSize": 2, "insertSpaces": True}
    edits = server.ask("onTypeFormatting", uri, position=position(0, 7), ch="x", options=options)
    assert edits == [{"range": span(0, 4, 5), "newText": ""}]


def test_emit_follows_edits(server, uri):
    server.open(uri, TOY, "toy")
    assert "tensor<2x1xf64>) to tensor<*xf64>" in server.result(emit_toy(server, uri))
    assert "tensor<2x1xf64>) to tensor<1x2xf64>" in server.result(emit_toy(server, uri, {"inferShapes": True}))
    server.change(uri, 2, span(2, 18, 19), "missing")
    refusal = server.error(emit_toy(server, uri))
    assert (refusal["code"], refusal["data"]["range"]) == (-32803, span(2, 18, 25))
    assert "missing" in refusal["message"]


def test_emit_needs_an_open_toy_document(server, uri):
    assert server.error(emit_toy(server))["code"] == -32602
    assert "not open" in server.error(emit_toy(server, uri))["message"]
    assert "only a Toy program" in server.error(emit_toy(server, server.open(uri, MLIR, "mlir")))["message"]
