"""What feeds an op, through a real server."""

from pathlib import Path
from urllib.parse import unquote, urlparse

from support.lsp_client import RICH_CAPABILITIES, LspClient, span

SOURCE = """\
// -----
func.func @f(%a: f32) -> f32 {
  %0 = math.exp %a : f32
  %1 = math.sin %a : f32
  %2 = math.log %0 : f32
  return %2 : f32
}
"""


def test_marks_and_opens_a_slice(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    with LspClient() as client:
        client.initialize(RICH_CAPABILITIES | {"window": {"showDocument": {"support": True}}})
        client.replies["window/showDocument"] = {"success": True}
        uri = client.open("untitled:a", f"module {{}}\n{SOURCE}", "mlir")
        assert client.command("mlird.flowRanges", uri, 5) == [span(3, 2, 24), span(5, 2, 24)]
        assert client.command("mlird.flowRanges", uri, 5, True) == [span(5, 2, 24), span(6, 2, 17)]
        assert "no op" in client.error(client.send_command("mlird.slice", uri, 8))["message"]

        def opened():
            action, _ = client.ask("codeAction", uri, range=span(5, 9, 9), context={"diagnostics": []})
            client.command(action["command"]["command"], *action["command"]["arguments"])
            return Path(unquote(urlparse(client.wait_for_method("window/showDocument")["uri"]).path))

        first = opened()
        assert first.read_text() == SOURCE.replace("// -----\n", "").replace("  %1 = math.sin %a : f32\n", "")
        first.write_text("the user's own work")
        assert opened() != first and first.read_text() == "the user's own work"
