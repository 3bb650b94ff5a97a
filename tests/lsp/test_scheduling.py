import pytest

from support.lsp_client import change_params, frame, position, span

CANCELLED, CONTENT_MODIFIED = -32800, -32801
# Enough to have a document read in slices.
PADDING = "\n" + " " * 100_000


@pytest.fixture
def busy(fresh, uri):
    """A server whose first document is being read, with progress shown, until it is released."""
    fresh.initialize()
    fresh.open(uri, f"refreshes hold{PADDING}")
    fresh.progress = fresh.wait_for_method("$/progress")
    return fresh


def release(client):
    client.open("untitled:release", "release")


def published_versions(client, uri):
    published = [item["params"] for item in client.unclaimed if item.get("method") == "textDocument/publishDiagnostics"]
    return [params.get("version") for params in published if params["uri"] == uri]


def test_other_files_are_answered_during_a_long_read(busy, uri):
    assert (busy.progress["value"]["kind"], busy.progress["value"]["percentage"]) == ("begin", 50)
    waiting = busy.send_feature("hover", uri, position=position(0, 11))
    assert len(busy.errors(busy.open("untitled:small", "bad"))) == 1
    assert len(busy.errors(busy.open("untitled:large", f"bad{PADDING}"))) == 1
    assert published_versions(busy, uri) == []
    release(busy)
    assert "hold" in busy.result(waiting)["contents"]["value"]
    assert busy.diagnostics(uri) == []
    busy.wait_for_method("$/progress", lambda params: params == {**busy.progress, "value": {"kind": "end"}})


def test_waiting_edits_cost_one_refresh_and_one_publication(busy, uri):
    for version in range(2, 7):
        busy.change(uri, version, span(1, 0, 0), "bad ")
    release(busy)
    assert busy.ask("hover", uri, position=position(0, 0))["contents"]["value"] == "2"
    assert published_versions(busy, uri) == [6]
    assert len(busy.errors(uri, 6)) == 5


def test_a_request_sees_the_text_that_it_was_meant_for(words, uri):
    hover = {"textDocument": {"uri": words.open(uri, "one")}, "position": position(0, 0)}
    words.write(
        frame(id="before", method="textDocument/hover", params=hover)
        + frame(method="textDocument/didChange", params=change_params(uri, 2, span(0, 0, 3), "two"))
        + frame(id="after", method="textDocument/hover", params=hover)
        + frame(method="textDocument/didClose", params=hover)
    )
    assert "one" in words.result("before")["contents"]["value"]
    assert "two" in words.result("after")["contents"]["value"]


def test_waiting_requests_can_be_cancelled_or_superseded(busy, uri):
    hover = busy.send_feature("hover", uri, position=position(0, 0))
    tokens = busy.send_feature("semanticTokens/full", uri)
    busy.notify("$/cancelRequest", {"id": hover})
    assert busy.error(hover)["code"] == CANCELLED
    busy.change(uri, 2, None, "bad")
    assert busy.error(tokens)["code"] == CONTENT_MODIFIED
    assert len(busy.errors(uri, 2)) == 1


def test_the_user_can_cancel_a_long_read(busy, uri):
    busy.notify("window/workDoneProgress/cancel", {"token": busy.progress["token"]})
    assert [item["code"] for item in busy.diagnostics(uri)] == ["analysis-cancelled"]
    busy.change(uri, 2, span(0, 10, 14), "bad")
    assert len(busy.errors(uri, 2)) == 1


def test_closing_ends_a_long_read_and_answers_its_requests(busy, uri):
    hover = busy.send_feature("hover", uri, position=position(0, 0))
    busy.close(uri)
    assert busy.error(hover)["code"] == CONTENT_MODIFIED
    assert busy.diagnostics(uri, None) == []


def test_shutdown_does_not_wait_for_a_long_read(busy, uri):
    hover = busy.send_feature("hover", uri, position=position(0, 0))
    assert busy.request("shutdown") is None
    assert busy.error(hover)["code"] == CONTENT_MODIFIED
    busy.notify("exit")
    assert busy.exit_status() == 0


def test_many_large_files_opened_at_once_are_all_read(busy):
    names = [busy.open(f"untitled:large-{number}", f"bad hold{PADDING}") for number in range(8)]
    release(busy)
    assert [len(busy.errors(name)) for name in names] == [1] * 8


def test_the_trees_of_closed_files_are_freed(fresh, uri):
    fresh.initialize()
    for _ in range(12):
        fresh.diagnostics(fresh.open(uri, "word    " * 32_000))
        fresh.close(uri)
    assert int(fresh.ask("hover", fresh.open(uri, "alive"), position=position(0, 0))["contents"]["value"]) <= 2
