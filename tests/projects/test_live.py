"""A real server follows a project's files."""

from support.lsp_client import RICH_CAPABILITIES, LspClient, position
from support.projects import TBLGEN, dialect, needs_llvm, op, program, using, write

WATCHING = RICH_CAPABILITIES | {"workspace": {"didChangeWatchedFiles": {"dynamicRegistration": True}}}


def error_codes(client, uri):
    return [each["code"] for each in client.errors(uri)]


def save(client, path, text):
    path.write_text(text)
    client.notify("workspace/didChangeWatchedFiles", {"changes": [{"uri": path.as_uri(), "type": 2}]})


@needs_llvm
def test_the_first_diagnostics_and_the_features_know_the_dialect(pix, tmp_path):
    gate = tmp_path / "gate"
    waiting = f"while not os.path.exists({str(gate)!r}): time.sleep(0.01)\nos.execv({TBLGEN!r}, sys.argv)"
    tblgen = program(tmp_path / "slow-tblgen", waiting)
    text = (pix / "portrait.mlir").read_text().replace("by %radius", "by %photo")
    with LspClient() as client:
        client.initialize(rootUri=pix.as_uri(), initializationOptions={"tblgen": str(tblgen)})
        uri = client.open((pix / "portrait.mlir").as_uri(), text)
        begun = client.wait_for_method("$/progress", lambda params: params["value"]["kind"] == "begin")
        assert begun["value"]["title"] == "Importing the dialects of my project"
        assert [each["name"] for each in client.ask("documentSymbol", uri)] == ["@portrait"]
        assert "still importing" in client.ask("hover", uri, position=position(3, 14))["contents"]["value"]
        gate.touch()
        assert error_codes(client, uri) == ["type-mismatch"]
        client.wait_for_method("$/progress", lambda params: params["value"]["kind"] == "end")

        hover = client.ask("hover", uri, position=position(3, 14))["contents"]["value"]
        assert "still importing" not in hover
        assert "Softens an image" in hover and "the mean of those within `radius`" in hover
        for place, file, record in (((3, 14), "PixOps.td", "Pix_BlurOp"), ((1, 36), "PixTypes.td", "Pix_Image")):
            [found] = client.ask("definition", uri, position=position(*place))
            path = pix / "include/pix" / file
            assert found["uri"] == path.as_uri()
            assert path.read_text().splitlines()[found["range"]["start"]["line"]].startswith(f"def {record} ")
        offered = client.ask("completion", uri, position=position(3, 14))["items"]
        assert "pix.crop" in [item["label"] for item in offered]


@needs_llvm
def test_saving_a_td_file(root):
    path = write(root, {"A.td": dialect("a", op("a"))}) / "A.td"
    with LspClient() as client:
        client.initialize(WATCHING, rootUri=root.as_uri())
        [registered] = client.wait_for_method("client/registerCapability")["registrations"]
        assert {"globPattern": "**/*.td"} in registered["registerOptions"]["watchers"]
        uri = client.open((root / "a.mlir").as_uri(), using("a.a"))
        assert error_codes(client, uri) == []

        save(client, path, dialect("a", op("a", "F32")))
        assert error_codes(client, uri) == ["type-mismatch"]

        save(client, path, dialect("a", op("a", "Gone")))
        [shown] = client.diagnostics(path.as_uri(), None)
        assert (shown["code"], shown["range"]["start"]["line"]) == ("tablegen", 2)
        assert error_codes(client, client.open((root / "b.mlir").as_uri(), using("a.a"))) == ["type-mismatch"]

        # No notification this time, as from an editor that watches nothing.
        path.write_text(dialect("a", op("a")))
        assert client.diagnostics(path.as_uri(), None) == []
        assert error_codes(client, uri) == []


@needs_llvm
def test_each_folder_has_its_own_definitions(tmp_path):
    write(tmp_path, {"one/A.td": dialect("a", op("a")), "two/A.td": dialect("a", op("a", "F32"))})
    one, two = ({"uri": (tmp_path / name).as_uri(), "name": name} for name in ("one", "two"))
    with LspClient() as client:
        client.initialize(workspaceFolders=[one, two])
        first, second = (client.open(f"{folder['uri']}/a.mlir", using("a.a")) for folder in (one, two))
        assert (error_codes(client, first), error_codes(client, second)) == ([], ["type-mismatch"])
        client.notify("workspace/didChangeWorkspaceFolders", {"event": {"added": [], "removed": [two]}})
        assert error_codes(client, second) == []


@needs_llvm
def test_the_setting_for_includes(root, tmp_path):
    write(tmp_path, {"shared/Base.td": dialect("a"), "my project/A.td": f'include "Base.td"\n{op("a", "F32")}'})
    with LspClient() as client:
        client.initialize(rootUri=root.as_uri())
        uri = client.open((root / "a.mlir").as_uri(), using("a.a"))
        assert error_codes(client, uri) == []
        client.notify("workspace/didChangeConfiguration", {"settings": {"mlird": {"includes": ["../shared"]}}})
        assert error_codes(client, uri) == ["type-mismatch"]


def test_saving_the_configuration(root):
    path = root / "mlird.toml"
    with LspClient() as client:
        client.initialize(WATCHING, rootUri=root.as_uri())
        uri = client.open((root / "a.mlir").as_uri(), using("arith.adi"))
        assert error_codes(client, uri) == ["unknown-op"]
        save(client, path, '[severity]\nunknown-op = "warning"')
        assert [each["severity"] for each in client.diagnostics(uri) if each["code"] == "unknown-op"] == [2]
        save(client, path, "\nwithout = 1")
        [shown] = client.diagnostics(path.as_uri(), None)
        assert (shown["code"], shown["range"]["start"]) == ("config", position(1, 0))
        assert client.wait_for_method("window/showMessage")["message"] == (
            "mlird: 'without' must be a list of strings, but is 1 (mlird.toml, line 2)"
        )
