"""A small blocking client that drives a real server process over stdio."""

import json
import queue
import subprocess
import sys
import tempfile
import threading

MLIRD = [sys.executable, "-m", "mlird"]
TIMEOUT = 60

RICH_CAPABILITIES = {
    "textDocument": {
        "hover": {"contentFormat": ["markdown", "plaintext"]},
        "completion": {"completionItem": {"snippetSupport": True, "documentationFormat": ["markdown"]}},
        "signatureHelp": {
            "signatureInformation": {
                "documentationFormat": ["markdown"],
                "parameterInformation": {"labelOffsetSupport": True},
            }
        },
        "documentSymbol": {"hierarchicalDocumentSymbolSupport": True},
        "rename": {"prepareSupport": True},
        "codeAction": {"codeActionLiteralSupport": {"codeActionKind": {"valueSet": ["quickfix"]}}},
        "publishDiagnostics": {"relatedInformation": True, "tagSupport": {"valueSet": [1, 2]}},
    },
    "window": {"workDoneProgress": True},
    "workspace": {"inlayHint": {"refreshSupport": True}},
}


def position(line, character):
    return {"line": line, "character": character}


def span(line, start, end, end_line=None):
    return {"start": position(line, start), "end": position(line if end_line is None else end_line, end)}


def frame(**message):
    body = json.dumps({"jsonrpc": "2.0", **message}, ensure_ascii=False).encode()
    return b"Content-Length: %d\r\n\r\n%b" % (len(body), body)


def change_params(uri, version, where, text):
    change = {"text": text} if where is None else {"range": where, "text": text}
    return {"textDocument": {"uri": uri, "version": version}, "contentChanges": [change]}


class LspClient:
    """Use it in a `with` statement. Messages from the server stay in `unclaimed` until a `wait_for` takes them."""

    def __init__(self, command=MLIRD):
        self._log = tempfile.TemporaryFile()  # noqa: SIM115
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=self._log)
        self.unclaimed = []
        self.replies = {}
        """What it answers to the server's requests, by method. The rest get null."""
        self._inbox = queue.SimpleQueue()
        self._last_id = 0
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self._reader.join()
        self.process.__exit__(None, None, None)
        self._log.close()

    @property
    def log(self):
        self._log.seek(0)
        return self._log.read().decode()

    def initialize(self, capabilities=RICH_CAPABILITIES, **params):
        result = self.request(
            "initialize", {"processId": None, "rootUri": None, "capabilities": capabilities, **params}
        )
        self.notify("initialized", {})
        return result["capabilities"]

    def open(self, uri, text, language_id=None):
        """Returns the URI."""
        document = {"uri": uri, "languageId": language_id or uri.rpartition(".")[2], "version": 1, "text": text}
        self.notify("textDocument/didOpen", {"textDocument": document})
        return uri

    def change(self, uri, version, where, text):
        self.notify("textDocument/didChange", change_params(uri, version, where, text))

    def close(self, uri):
        self.notify("textDocument/didClose", {"textDocument": {"uri": uri}})

    def diagnostics(self, uri, version=1):
        def is_wanted(params):
            return (params["uri"], params.get("version")) == (uri, version)

        return self.wait_for_method("textDocument/publishDiagnostics", is_wanted)["diagnostics"]

    def errors(self, uri, version=1):
        return [item for item in self.diagnostics(uri, version) if item["severity"] == 1]

    def ask(self, feature, uri, **params):
        return self.result(self.send_feature(feature, uri, **params))

    def send_feature(self, feature, uri, **params):
        return self.send_request(f"textDocument/{feature}", {"textDocument": {"uri": uri}, **params})

    def command(self, name, *arguments):
        return self.result(self.send_command(name, *arguments))

    def send_command(self, name, *arguments):
        return self.send_request("workspace/executeCommand", {"command": name, "arguments": arguments})

    def request(self, method, params=None):
        return self.result(self.send_request(method, params))

    def send_request(self, method, params=None):
        """Returns the id, for `result` or `error`."""
        self._last_id += 1
        self.write(frame(id=self._last_id, method=method, **({} if params is None else {"params": params})))
        return self._last_id

    def result(self, identifier):
        reply = self._reply(identifier)
        assert "error" not in reply, f"{reply}\n{self.log}"
        return reply["result"]

    def error(self, identifier):
        return self._reply(identifier)["error"]

    def notify(self, method, params=None):
        self.write(frame(method=method, params=params))

    def write(self, data):
        self.process.stdin.write(data)
        self.process.stdin.flush()

    def wait_for_method(self, method, is_wanted=lambda _: True):
        """The params of a notification or request from the server."""
        found = self.wait_for(lambda message: message.get("method") == method and is_wanted(message.get("params")))
        return found.get("params")

    def wait_for(self, is_wanted):
        while True:
            for index, message in enumerate(self.unclaimed):
                if is_wanted(message):
                    return self.unclaimed.pop(index)
            message = self._inbox.get(timeout=TIMEOUT)
            assert message is not None, f"the server exited\n{self.log}"
            self.unclaimed.append(message)
            if "method" in message and "id" in message:
                self.write(frame(id=message["id"], result=self.replies.get(message["method"])))

    def exit_status(self):
        return self.process.wait(TIMEOUT)

    def _reply(self, identifier):
        return self.wait_for(lambda message: "method" not in message and message["id"] == identifier)

    def _read(self):
        stream = self.process.stdout
        try:
            while header := stream.readline():
                length = int(header.removeprefix(b"Content-Length:"))
                while stream.readline().strip():
                    pass
                self._inbox.put(json.loads(stream.read(length)))
        finally:
            self._inbox.put(None)
