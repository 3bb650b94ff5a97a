import pytest

from support import word_server
from support.lsp_client import LspClient, position, span


def fact(client, uri):
    """What the word server says about the word that starts the document."""
    return client.ask("hover", uri, position=position(0, 0))["contents"]["value"]


@pytest.mark.parametrize(
    ("text", "where", "expected"),
    [
        ("a\fb\u2028c\nde", span(1, 0, 0), "a\fb\u2028c\nXde"),
        ("ab\r\ncd", span(0, 99, 99), "abX\r\ncd"),
        ("ab\rcd", span(1, 2**31, 2**31), "ab\rcdX"),
        ("ab\ncd", span(0, 6, 0, end_line=9), "aX"),
        ("😀😀", span(0, 7, 9), "😀X"),
        ("abc", span(0, 7, 6), "aXc"),
    ],
)
def test_edits_land_where_the_protocol_says(words, uri, text, where, expected):
    words.change(words.open(uri, f"text {text}"), 2, where, "X")
    assert fact(words, uri) == f"text {expected}"


def test_the_changes_of_one_notification_apply_in_order(words, uri):
    changes = [{"text": "text a"}, {"range": span(0, 6, 6), "text": "\nb"}, {"range": span(1, 1, 1), "text": "c"}]
    words.open(uri, "old")
    words.notify("textDocument/didChange", {"textDocument": {"uri": uri, "version": 2}, "contentChanges": changes})
    assert fact(words, uri) == "text a\nbc"


@pytest.mark.parametrize(("encoding", "column"), [("utf-8", 8), ("utf-16", 5), ("utf-32", 4)])
def test_positions_use_the_agreed_encoding(fresh, uri, encoding, column):
    assert fresh.initialize({"general": {"positionEncodings": [encoding]}})["positionEncoding"] == encoding
    assert fresh.diagnostics(fresh.open(uri, "é 😀 bad"))[0]["range"] == span(0, column, column + 3)
    fresh.change(uri, 2, span(0, column, column + 1), "s")
    assert fresh.ask("hover", uri, position=position(0, column))["contents"]["value"] == "word sad"


def test_diagnostics_carry_their_details_and_are_cleared_on_close(words, uri):
    error, hint = words.diagnostics(words.open(uri, "bad\nmeh"))
    assert error == {
        "range": span(0, 0, 3),
        "severity": 1,
        "code": "bad",
        "source": "mlird",
        "message": "a bad word",
        "relatedInformation": [{"location": {"uri": uri, "range": span(0, 0, 3)}, "message": "the first"}],
    }
    assert (hint["severity"], hint["tags"]) == (4, [1])
    words.close(uri)
    assert words.diagnostics(uri, None) == []


@pytest.mark.parametrize(
    ("name", "language_id", "expected"),
    [
        ("file:///a.mlir", "toy", "toy"),
        ("file:///a.toy", "plaintext", "toy"),
        ("git:/a.toy?%7B%22path%22:%22/b.mlir%22%7D", "text", "toy"),
        ("file:///a.ttgir", "text", "mlir"),
        ("odd://[/x", "text", "mlir"),
    ],
)
def test_the_language_comes_from_its_id_or_else_the_extension(words, name, language_id, expected):
    assert fact(words, words.open(name, "language", language_id)) == expected


def test_settings_apply_without_a_restart(uri):
    with LspClient([*word_server.COMMAND, "--without", "a", "serve", "--stdio", "--without", "b"]) as client:
        client.initialize(initializationOptions={"without": ["c"], "inlayHints": False})
        assert fact(client, client.open(uri, "without", "mlir")) == "a,b,c"
        assert client.ask("inlayHint", uri, range=span(0, 0, 7)) == []
        client.diagnostics(uri)

        client.notify("workspace/didChangeConfiguration", {"settings": {"mlird": {"without": ["d"]}}})
        assert client.diagnostics(uri) == []
        client.wait_for_method("workspace/inlayHint/refresh")
        client.notify("workspace/didChangeConfiguration", {"settings": None})
        assert fact(client, uri) == "a,b,d"
        assert len(client.ask("inlayHint", uri, range=span(0, 0, 7))) == 1

        client.notify("workspace/didChangeConfiguration", {"settings": {"mlird": {"without": "toy"}}})
        assert "'mlird.without'" in client.wait_for_method("window/showMessage")["message"]
        assert fact(client, uri) == "a,b"


def test_settings_are_pulled_from_a_client_that_offers_them(fresh, uri):
    fresh.initialize({"workspace": {"configuration": True}}, initializationOptions={"without": ["a"]})
    assert fresh.wait_for_method("workspace/configuration") == {"items": [{"section": "mlird"}]}
    assert fact(fresh, fresh.open(uri, "without", "mlir")) == "a"
    fresh.replies["workspace/configuration"] = [{"without": ["b"]}]
    fresh.notify("workspace/didChangeConfiguration", {"settings": None})
    fresh.wait_for_method("workspace/configuration")
    assert fact(fresh, uri) == "b"
