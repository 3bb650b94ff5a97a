from support.lsp_client import LspClient


def test_the_refusal_to_emit_names_the_line():
    with LspClient() as client:
        client.initialize()
        uri = client.open("untitled:a.toy", "def main() {\r\n  print(missing);\r\n}")
        request = client.send_request("workspace/executeCommand", {"command": "mlird.emitToy", "arguments": [uri]})
        assert client.error(request)["message"] == "line 2: unknown variable 'missing'"
