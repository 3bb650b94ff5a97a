"""Mistakes in the set-up are told with their reason first, for as long as they last."""

import pytest

from support.lsp_client import RICH_CAPABILITIES, LspClient
from support.projects import write

WITH_STATUS = RICH_CAPABILITIES | {"experimental": {"mlirdStatus": True}}


@pytest.mark.parametrize(
    ("config", "advice"),
    [('without = ["toss"]\n', "did you mean 'tosa'"), ('[severity]\nopt-tool = "a"\n', "above")],
)
def test_advice_on_the_configuration(mlird, root, config, advice):
    write(root, {"mlird.toml": config, "a.mlir": ""})
    assert advice in mlird("check", "a.mlir").stderr


def test_a_missing_tool_shows_until_its_key_is_gone(root):
    config = write(root, {"mlird.toml": 'opt-tool = "acme-opt"\n', "a.mlir": "module {}\n"}) / "mlird.toml"
    with LspClient() as client:
        client.initialize(WITH_STATUS, rootUri=root.as_uri(), initializationOptions={"trusted": True})
        uri = client.open((root / "a.mlir").as_uri(), "module {}\n")
        client.notify("textDocument/didSave", {"textDocument": {"uri": uri}})
        [problem] = client.wait_for_method("mlird/status", lambda each: each["problems"])["problems"]
        assert problem == f"there is no program 'acme-opt' (see 'opt-tool' in {config})"
        client.wait_for_method("textDocument/publishDiagnostics", lambda each: "acme-opt" in str(each))

        client.unclaimed.clear()
        config.write_text("")
        client.notify("workspace/didChangeWatchedFiles", {"changes": [{"uri": config.as_uri(), "type": 2}]})
        client.wait_for_method("mlird/status", lambda each: not each["problems"])
        client.wait_for_method("textDocument/publishDiagnostics", lambda each: not each["diagnostics"])


def test_an_editor_is_not_told_of_a_flag(root):
    write(root, {"mlird.toml": 'opt-tool = "acme-opt"\n', "a.mlir": ""})
    with LspClient() as client:
        client.initialize(rootUri=root.as_uri())
        uri = client.open((root / "a.mlir").as_uri(), "")
        client.notify("textDocument/didSave", {"textDocument": {"uri": uri}})
        message = client.wait_for_method("window/showMessage")["message"]
        assert message.startswith("mlird: 'acme-opt' is not run") and "trust the workspace" in message
