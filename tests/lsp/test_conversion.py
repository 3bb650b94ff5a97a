"""Each feature's result as it goes over the wire."""

from support.lsp_client import position, span

START = position(0, 0)


def test_definition_references_and_highlights(words, uri):
    words.open(uri, "x 😀 x")
    first, second = ({"uri": uri, "range": where} for where in (span(0, 0, 1), span(0, 5, 6)))
    assert words.ask("definition", uri, position=position(0, 5)) == [first]
    assert words.ask("references", uri, position=START, context={"includeDeclaration": True}) == [first, second]
    assert words.ask("references", uri, position=START, context={"includeDeclaration": False}) == [second]
    assert [item["kind"] for item in words.ask("documentHighlight", uri, position=START)] == [3, 2]


def test_places_in_other_files(words, tmp_path):
    target = tmp_path / "é_file.py"
    target.write_text("\n😀 model()\n", encoding="utf-8")
    uri = words.open((tmp_path / "build" / "a b.mlir").as_uri(), "é_file missing_file")
    assert words.ask("definition", uri, position=START) == [{"uri": target.as_uri(), "range": span(1, 3, 3)}]
    assert words.ask("definition", uri, position=position(0, 9)) == []
    assert words.ask("documentLink", uri) == [{"range": span(0, 0, 6), "target": f"{target.as_uri()}#L2,3"}]


def test_rename_and_its_refusal(words, uri):
    words.open(uri, "x\nx")
    assert words.ask("prepareRename", uri, position=START) == {"range": span(0, 0, 1), "placeholder": "x"}
    edits = [{"range": span(line, 0, 1), "newText": "y"} for line in (0, 1)]
    assert words.ask("rename", uri, position=START, newName="y") == {"changes": {uri: edits}}
    refusal = words.error(words.send_feature("rename", uri, position=START, newName="?"))
    assert refusal == {"code": -32803, "message": "that is not a word", "data": {"range": span(0, 0, 1)}}


def test_completion_and_signature_help(words, uri):
    found = words.ask("completion", words.open(uri, "ca"), position=position(0, 1))
    call, late = found["items"]
    assert found["isIncomplete"]
    assert call["sortText"] < late["sortText"]
    assert (call["textEdit"], call["insertTextFormat"]) == ({"range": span(0, 0, 2), "newText": "call($1)"}, 2)
    assert call["documentation"] == {"kind": "markdown", "value": "`docs`"}
    signature = words.ask("signatureHelp", uri, position=START)
    assert signature["activeParameter"] == 1
    assert signature["signatures"][0]["parameters"] == [{"label": [3, 4]}, {"label": [6, 7]}]


def test_a_plain_client_gets_plain_results(fresh, uri):
    assert fresh.initialize({})["renameProvider"] is True
    fresh.open(uri, "outer inner")
    assert fresh.ask("hover", uri, position=START)["contents"] == {"kind": "plaintext", "value": "word outer"}
    call = fresh.ask("completion", uri, position=START)["items"][0]
    assert (call["textEdit"]["newText"], call["documentation"], "insertTextFormat" in call) == ("call", "docs", False)
    parameters = fresh.ask("signatureHelp", uri, position=START)["signatures"][0]["parameters"]
    assert parameters == [{"label": "a"}, {"label": "b"}]
    symbols = fresh.ask("documentSymbol", uri)
    assert [(item["name"], item["containerName"]) for item in symbols] == [("outer", ""), ("inner", "outer")]


def test_structure(words, uri):
    (outer,) = words.ask("documentSymbol", words.open(uri, "outer\ninner\n}"))
    assert (outer["range"], outer["selectionRange"]) == (span(0, 0, 5, end_line=1), span(0, 0, 5))
    assert [child["name"] for child in outer["children"]] == ["inner"]
    assert words.ask("foldingRange", uri) == [{"startLine": 0, "endLine": 1}]
    assert words.ask("selectionRange", uri, positions=[position(1, 2)]) == [
        {"range": span(1, 0, 5), "parent": {"range": span(0, 0, 1, end_line=2)}}
    ]
    (hint,) = words.ask("inlayHint", uri, range=span(1, 0, 5))
    assert (hint["position"], hint["label"]) == (position(1, 5), ": word")


def test_tokens_join_up_across_slices(fresh, uri):
    legend = fresh.initialize()["semanticTokensProvider"]["legend"]
    style = [legend["tokenTypes"].index("variable"), 1 << legend["tokenModifiers"].index("readonly")]
    line = [1, 1, 2, *style, 0, 6, 3, *style]
    fresh.open(uri, "\n ab 😀 cde" * 10_000)
    assert fresh.ask("semanticTokens/full", uri)["data"] == line * 10_000
    assert fresh.ask("semanticTokens/range", uri, range=span(7, 0, 0, end_line=8)) == {"data": [7, *line[1:]]}
    assert fresh.ask("semanticTokens/range", uri, range=span(0, 0, 0)) == {"data": []}


def test_quick_fixes_and_formatting(words, uri):
    diagnostics = words.diagnostics(words.open(uri, "bad"))
    (fix,) = words.ask("codeAction", uri, range=span(0, 0, 0), context={"diagnostics": diagnostics})
    assert (fix["kind"], fix["diagnostics"], fix["isPreferred"]) == ("quickfix", diagnostics, True)
    assert fix["edit"] == {"changes": {uri: [{"range": span(0, 0, 3), "newText": "good"}]}}
    assert words.ask("codeAction", uri, range=span(0, 0, 0), context={"diagnostics": [], "only": ["source"]}) == []
    (edit,) = words.ask("formatting", uri, options={"tabSize": 3, "insertSpaces": True})
    assert edit["newText"] == "  "


def test_lenses_come_from_every_source(words, uri):
    assert words.ask("codeLens", words.open(uri, "a\nbad", "toy")) == [
        {"range": span(1, 0, 3), "command": {"title": "Mend", "command": "words.mend", "arguments": [uri, 1]}},
        {"range": span(0, 0, 0), "command": {"title": "toy", "command": "", "arguments": [uri]}},
    ]


def test_actions_are_chosen_by_their_kind(words, uri):
    def actions(*only):
        return words.ask("codeAction", uri, range=span(0, 0, 0), context={"diagnostics": [], "only": only})

    words.open(uri, "sort")
    command = {"title": "Sort", "command": "words.sort", "arguments": [uri, 2]}
    assert actions() == actions("source") == [{"title": "Sort", "kind": "source.sort", "command": command}]
    assert actions("quickfix") == actions("source.so") == []


def test_a_result_that_is_not_json_gets_an_error(words, uri):
    words.open(uri, "unsendable")
    request = words.send_feature("codeAction", uri, range=span(0, 0, 0), context={"diagnostics": []})
    assert words.error(request)["code"] == -32603


def test_a_plain_client_gets_plain_diagnostics_and_fixes_as_commands(fresh, uri):
    fresh.initialize({"workspace": {"applyEdit": True}})
    fresh.replies["workspace/applyEdit"] = {"applied": True}
    hint, error = fresh.diagnostics(fresh.open(uri, "meh\nbad"))
    assert (error["message"], "relatedInformation" in error) == ("a bad word\nline 2: the first", False)
    assert "tags" not in hint
    fix, _ = fresh.ask("codeAction", uri, range=span(0, 0, 0), context={"diagnostics": []})
    assert fix.pop("title") == "Be good"
    assert fresh.request("workspace/executeCommand", fix) is None
    edit = fresh.wait_for_method("workspace/applyEdit")["edit"]
    assert edit == {"changes": {uri: [{"range": span(0, 0, 3), "newText": "good"}]}}
