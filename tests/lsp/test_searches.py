"""Questions about the whole project, through a real server."""

import pytest

from support.lsp_client import LspClient, position, span
from support.projects import dialect, needs_llvm, op, write

CALLS = """\
func.func private @leaf()
func.func @middle() {
  call @leaf() : () -> ()
  func.call @leaf() : () -> ()
  return
}
func.func @top() {
  call @middle() : () -> ()
  return
}
"""
FILES = {
    "a.mlir": CALLS,
    "check.mlir": "// RUN: mlir-opt %s | FileCheck %s\n// CHECK: func.call @x\n",
    "sub/generic.mlir": '// func.call in prose\n"func.call"() <{callee = @x}> : () -> ()\n'
    "memref.global @table : memref<f32>\n",
    "b.toy": "def leaf() { return; }\ndef main() {\n  leaf();\n}\n",
}


@pytest.fixture
def client(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / ".cache"))
    (write(tmp_path, FILES) / ".git").mkdir()
    with LspClient() as client:
        client.initialize(rootUri=tmp_path.as_uri())
        yield client


def places(locations):
    return [(each["uri"].rpartition("/")[2], each["range"]["start"]["line"]) for each in locations]


def references(client, uri, *place):
    return places(client.ask("references", uri, position=position(*place), context={"includeDeclaration": True}))


def test_uses_of_an_op_in_every_form_and_checks_last(client, tmp_path):
    uri = client.open((tmp_path / "a.mlir").as_uri(), CALLS)
    own = [("a.mlir", 2), ("a.mlir", 3), ("a.mlir", 7)]
    assert references(client, uri, 2, 3) == [*own, ("generic.mlir", 1), ("check.mlir", 1)]
    assert "generic.mlir" in client.ask("hover", uri, position=position(2, 3))["contents"]["value"]

    (tmp_path / "sub/generic.mlir").rename(tmp_path / "moved.mlir")
    client.change(uri, 2, span(7, 0, 0, 8), "")
    assert references(client, uri, 2, 3) == [*own[:2], ("moved.mlir", 1), ("check.mlir", 1)]


@needs_llvm
def test_uses_from_the_definition_in_a_td_file(client, tmp_path):
    text = dialect("a", op("b"))
    write(tmp_path, {"A.td": text, "use.mlir": '%0 = "a.b"() : () -> i32\n'})
    client.notify("workspace/didChangeWatchedFiles", {"changes": [{"uri": (tmp_path / "A.td").as_uri(), "type": 1}]})
    uri = client.open((tmp_path / "use.mlir").as_uri(), '%0 = "a.b"() : () -> i32\n')
    client.diagnostics(uri)
    [place] = client.ask("definition", uri, position=position(0, 8))
    assert references(client, place["uri"], place["range"]["start"]["line"], 5) == [("use.mlir", 0)]
    assert "a.b" in [each["name"] for each in client.request("workspace/symbol", {"query": "a.b"})]


@needs_llvm
def test_records_of_one_name_lead_each_to_its_own_op(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / ".cache"))
    uses = '"a.add"() : () -> ()\n"b.add"() : () -> ()\n'
    write(tmp_path, {"a/Ops.td": dialect("a", op("add")), "b/Ops.td": dialect("b", op("add")), "use.mlir": uses})
    with LspClient() as client:
        client.initialize(rootUri=tmp_path.as_uri())
        client.diagnostics(client.open((tmp_path / "use.mlir").as_uri(), uses))
        found = [references(client, (tmp_path / name / "Ops.td").as_uri(), 2, 5) for name in "ab"]
    assert found == [[("use.mlir", 0)], [("use.mlir", 1)]]


def test_workspace_symbols(client):
    def found(query):
        return places(each["location"] for each in client.request("workspace/symbol", {"query": query}))

    assert (sorted(found("leaf")), found("tabl")) == ([("a.mlir", 0), ("b.toy", 0)], [("generic.mlir", 2)])


@pytest.mark.parametrize(
    ("name", "place", "callers", "callees"),
    [("a.mlir", (1, 12), [("@top", 1)], [("@leaf", 2)]), ("b.toy", (2, 3), [("main", 1)], [])],
)
def test_the_call_hierarchy(client, tmp_path, name, place, callers, callees):
    uri = client.open((tmp_path / name).as_uri(), FILES[name])
    [item] = client.ask("prepareCallHierarchy", uri, position=position(*place))
    for method, key, expected in (("incomingCalls", "from", callers), ("outgoingCalls", "to", callees)):
        calls = client.request(f"callHierarchy/{method}", {"item": item})
        assert [(each[key]["name"], len(each["fromRanges"])) for each in calls] == expected
