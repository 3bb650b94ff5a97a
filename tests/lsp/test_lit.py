"""A real server runs lit tests."""

import pytest

from support.lit import STALE, needs_filecheck
from support.lsp_client import LspClient, position, span


@pytest.fixture
def session(tmp_path):
    (tmp_path / "a.mlir").write_text(STALE)
    with LspClient() as client:
        client.initialize(rootUri=tmp_path.as_uri(), initializationOptions={"trusted": True})
        uri = client.open((tmp_path / "a.mlir").as_uri(), STALE)
        assert client.diagnostics(uri) == []
        yield client, uri


def test_lenses_chunks_and_discovery(session):
    client, uri = session
    lenses = [(each["range"]["start"]["line"], each["command"]["title"]) for each in client.ask("codeLens", uri)]
    assert lenses == [
        (0, "Run test"),
        (0, "Update CHECK lines"),
        *((line, title) for line in (0, 12) for title in ("Run chunk", "Update chunk")),
    ]
    assert [each["name"] for each in client.command("mlird.testChunks", uri)] == ["@twice", "@negate"]
    assert client.command("mlird.findTests") == [uri]


def test_an_editor_without_lenses_runs_a_test_by_a_code_action(session, tmp_path):
    client, _ = session

    def actions(name, text):
        (tmp_path / name).write_text(text)
        uri = client.open((tmp_path / name).as_uri(), text)
        found = client.ask("codeAction", uri, range=span(0, 0, 0), context={"diagnostics": [], "only": ["source"]})
        return {each["title"]: each["command"] for each in found}

    assert "Run this test" not in actions("plain.mlir", "module {}\n")
    run = actions("b.mlir", "// RUN: touch %S/ran\n")["Run this test"]
    assert client.command(run["command"], *run["arguments"])["status"] == "passed"
    assert (tmp_path / "ran").exists()


def test_an_untrusted_folder_runs_nothing(server, tmp_path):
    uri = server.open((tmp_path / "a.mlir").as_uri(), "// RUN: touch %S/ran\n")
    assert "trust" in server.error(server.send_command("mlird.runTest", uri))["message"]
    assert not (tmp_path / "ran").exists()


@needs_filecheck
def test_a_failure_shows_and_an_update_mends_it(session):
    client, uri = session
    assert client.command("mlird.runTest", uri, 3)["status"] == "passed"
    assert client.command("mlird.runTest", uri)["status"] == "failed"
    [failure] = client.wait_for_method("textDocument/publishDiagnostics", lambda each: each["diagnostics"])[
        "diagnostics"
    ]
    assert (failure["code"], failure["range"]["start"]["line"]) == ("test-failed", 15)
    output = client.command("mlird.testOutput", uri, 17)
    assert "%0 = arith.negf %arg0" in output and "@twice" not in output

    client.replies["workspace/applyEdit"] = {"applied": True}
    client.command("mlird.updateChecks", uri, 17)
    edits = client.wait_for_method("workspace/applyEdit")["edit"]["changes"][uri]
    for version, edit in enumerate(reversed(edits), 2):
        client.change(uri, version, edit["range"], edit["newText"])
    assert client.command("mlird.runTest", uri)["status"] == "passed"


@needs_filecheck
def test_the_flags_of_a_run_line(session):
    client, uri = session
    cursor = position(0, STALE.index("--cse") + 4)
    assert "--cse" in client.ask("hover", uri, position=cursor)["contents"]["value"]
    assert "--canonicalize" in [each["label"] for each in client.ask("completion", uri, position=cursor)["items"]]
