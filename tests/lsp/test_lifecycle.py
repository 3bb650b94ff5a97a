import subprocess

import pytest

from support.lsp_client import MLIRD, TIMEOUT, frame, position

PARSE_ERROR, INVALID_REQUEST, METHOD_NOT_FOUND, INVALID_PARAMS, INTERNAL_ERROR = -32700, -32600, -32601, -32602, -32603
NOT_INITIALIZED = -32002


def assert_alive(client, uri):
    assert (
        client.ask("hover", client.open(uri, "yes"), position=position(0, 0))["contents"]["value"] == "**word** `yes`"
    )


def test_requests_are_refused_before_initialize_and_after_shutdown(fresh, uri):
    fresh.open(uri, "ignored")
    assert fresh.error(fresh.send_feature("hover", uri, position=position(0, 0)))["code"] == NOT_INITIALIZED
    fresh.initialize()
    assert fresh.ask("hover", uri, position=position(0, 0)) is None
    assert fresh.error(fresh.send_request("initialize", {"capabilities": {}}))["code"] == INVALID_REQUEST
    assert fresh.request("shutdown") is None
    assert fresh.error(fresh.send_feature("hover", uri, position=position(0, 0)))["code"] == INVALID_REQUEST
    fresh.notify("exit")
    assert fresh.exit_status() == 0


def test_exit_without_shutdown_is_a_failure(fresh):
    fresh.notify("exit")
    assert fresh.exit_status() == 1


def test_it_ends_when_the_client_has_stopped_reading():
    messages = frame(id=1, method="initialize", params={"capabilities": {}}) + frame(id=2, method="shutdown")
    with subprocess.Popen(MLIRD, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        try:
            server.stdout.close()
            server.stdin.write(messages)
            server.stdin.close()
            assert server.wait(TIMEOUT) in (0, 1)
        finally:
            server.kill()


@pytest.mark.parametrize("length", [100, 10**14])
def test_input_that_ends_inside_a_message_is_a_failure(fresh, length):
    fresh.write(b'Content-Length: %d\r\n\r\n{"jsonrpc"' % length)
    fresh.process.stdin.close()
    assert fresh.exit_status() == 1
    assert "Traceback" not in fresh.log


def test_initialize_accepts_values_newer_than_the_protocol_library(fresh):
    capabilities = {
        "general": {"positionEncodings": ["utf-7", {}, "utf-32"]},
        "textDocument": {"publishDiagnostics": {"tagSupport": {"valueSet": [-1, 99]}}, "hover": 7},
    }
    assert fresh.initialize(capabilities, trace="loud")["positionEncoding"] == "utf-32"


@pytest.mark.parametrize(
    ("body", "code"),
    [
        (b"{oops", PARSE_ERROR),
        (b"", PARSE_ERROR),
        (b'"\xff"', PARSE_ERROR),
        pytest.param(b"[" * 100_000, PARSE_ERROR, id="deep"),
        (b"[1]", INVALID_REQUEST),
        (b'{"jsonrpc": "2.0", "id": [], "method": "shutdown"}', INVALID_REQUEST),
    ],
)
def test_a_malformed_message_gets_an_error(words, uri, body, code):
    words.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
    assert words.error(None)["code"] == code
    assert_alive(words, uri)


@pytest.mark.parametrize("header", [b"content-length:", b"noise\r\nContent-Type: x\r\nContent-Length:  "])
def test_headers_are_read_leniently(words, header):
    words.write(frame(id="lenient", method="no/such").replace(b"Content-Length: ", header))
    assert words.error("lenient")["code"] == METHOD_NOT_FOUND


def test_too_small_a_length_costs_one_message(words, uri):
    words.write(b'Content-Length: 5\r\n\r\n{"jsonrpc": "2.0", "method": "lost"}')
    assert_alive(words, uri)
    assert words.error(None)["code"] == PARSE_ERROR


@pytest.mark.parametrize("method", ["no/such", "$/optional", "textDocument/moniker", "textDocument/didClose"])
def test_an_unknown_request_gets_an_error(words, method):
    assert words.error(words.send_request(method))["code"] == METHOD_NOT_FOUND


@pytest.mark.parametrize("is_open", [True, False])
@pytest.mark.parametrize("where", [None, position(-1, 0), position("0", 0), {"line": 0}])
def test_invalid_params_get_an_error(words, uri, is_open, where):
    if is_open:
        words.open(uri, "word")
    assert words.error(words.send_feature("hover", uri, position=where))["code"] == INVALID_PARAMS


def test_missing_params_and_unknown_commands_are_invalid(words):
    assert words.error(words.send_request("textDocument/hover"))["code"] == INVALID_PARAMS
    assert words.error(words.send_request("workspace/executeCommand", {"command": "no"}))["code"] == INVALID_PARAMS


def test_bad_notifications_are_ignored(words, uri):
    words.notify("textDocument/didOpen", {"textDocument": 3})
    words.change("untitled:never-opened", 2, None, "text")
    words.notify("$/cancelRequest", {"id": 12345})
    words.notify("shutdown")
    words.write(frame(id="never-asked", result=None))
    assert_alive(words, uri)


def test_a_failing_feature_costs_only_its_answer(words, uri):
    words.open(uri, "boom fine")
    assert words.error(words.send_feature("hover", uri, position=position(0, 0)))["code"] == INTERNAL_ERROR
    assert "fine" in words.ask("hover", uri, position=position(0, 6))["contents"]["value"]
    assert "ZeroDivisionError" in words.log
    assert "a stray print" in words.log


def test_a_failing_analysis_is_a_warning_until_the_next_edit(words, uri):
    (warning,) = words.diagnostics(words.open(uri, "crash"))
    assert (warning["code"], warning["severity"]) == ("internal-error", 2)
    assert words.ask("hover", uri, position=position(0, 0)) is None
    words.change(uri, 2, None, "bad")
    assert [error["code"] for error in words.diagnostics(uri, 2)] == ["bad"]
