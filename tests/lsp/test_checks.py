"""A real server updates CHECK lines."""

import pytest

from support.lit import STALE, needs_filecheck
from support.lsp_client import RICH_CAPABILITIES, LspClient, span

pytestmark = needs_filecheck

MEND = {"range": span(15, 0, 26), "newText": "// CHECK: arith.negf %arg0"}


@pytest.fixture
def opened(tmp_path):
    workspace = {"applyEdit": True, "workspaceEdit": {"documentChanges": True}}
    with LspClient() as client:
        options = {"rootUri": tmp_path.as_uri(), "initializationOptions": {"trusted": True}}
        client.initialize(RICH_CAPABILITIES | {"workspace": workspace}, **options)
        client.replies["workspace/applyEdit"] = {"applied": True}

        def open_test(text):
            (tmp_path / "a.mlir").write_text(text)
            return client, client.open((tmp_path / "a.mlir").as_uri(), text)

        yield open_test


def is_told(client, words):
    return client.wait_for_method("window/showMessage", lambda each: words in each["message"])


def test_a_failed_directive_has_a_quick_fix_whose_edit_has_a_version(opened):
    client, uri = opened(STALE)
    client.command("mlird.runTest", uri)
    [fix] = client.ask("codeAction", uri, range=span(15, 12, 12), context={"diagnostics": [], "only": ["quickfix"]})
    assert (fix["title"], fix["diagnostics"][0]["code"]) == ("Mend", "test-failed")
    client.command(fix["command"]["command"], *fix["command"]["arguments"])
    edit = client.wait_for_method("workspace/applyEdit")["edit"]
    assert edit == {"documentChanges": [{"textDocument": {"uri": uri, "version": 1}, "edits": [MEND]}]}
    assert is_told(client, "mended 1 directive")


def test_the_lens_of_a_chunk_leaves_the_others_and_a_refused_edit_is_told(opened):
    client, uri = opened(STALE.replace("CHECK-NEXT: arith.muli", "CHECK-NEXT: arith.mulf"))
    client.replies["workspace/applyEdit"] = {"applied": False, "failureReason": "it is read-only"}
    lens = client.ask("codeLens", uri)[-1]["command"]
    client.command(lens["command"], *lens["arguments"])
    assert client.wait_for_method("workspace/applyEdit")["edit"]["documentChanges"][0]["edits"] == [MEND]
    assert is_told(client, "did not apply the change: it is read-only")


def test_a_document_that_is_closed_and_opened_again_gets_no_edit(opened, tmp_path):
    client, uri = opened("// RUN: mkfifo %t.never && cat %t.never\n" + STALE)
    request = client.send_command("mlird.updateChecks", uri)
    client.ask("codeLens", uri)
    client.close(uri)
    client.open(uri, "// Other text.\n")
    assert "nothing is written: the test was edited or closed" in client.error(request)["message"]
