"""Pass dumps and source locations, through a real server."""

import os

import pytest

from mlird.ide.frames import stack_text
from mlird.ide.mlir.origins import origins, source_hints
from support.dumps import LOWERED, PIPELINE, after, line_of
from support.lsp_client import RICH_CAPABILITIES, LspClient, position, span
from support.mlir import at_cursor

SHOWING = RICH_CAPABILITIES | {"window": {"showDocument": {"support": True}}}
MODEL = "def layer(x):\n    return x + x\n\nlayer(1)\n"
LOCATED = """\
#inner = loc("model.py":2:12)
#call = loc(callsite("layer"(#inner) at "model.py":4:1))
func.func @f(%a: i32) -> i32 {
  %0 = arith.addi %a, %a : i32 loc(#call)
  %1 = arith.muli %0, %0 : i32 loc("model.py":4:1)
  return %1 : i32 loc(fused[#inner, unknown])
}
"""


@pytest.fixture(scope="module")
def client():
    with LspClient() as client:
        client.initialize(SHOWING, initializationOptions={"sourceHints": True, "inlayHints": False})
        client.replies["window/showDocument"] = {"success": True}
        yield client


@pytest.fixture
def dump(client, tmp_path):
    (tmp_path / "dump.mlir").write_text(PIPELINE)
    return client.open((tmp_path / "dump.mlir").as_uri(), PIPELINE)


@pytest.fixture
def located(client, tmp_path):
    (tmp_path / "model.py").write_text(MODEL)
    yield client.open((tmp_path / "a.mlir").as_uri(), LOCATED)
    client.close((tmp_path / "a.mlir").as_uri())


def lines(locations):
    return [each["range"]["start"]["line"] for each in locations]


def test_finding_the_pass_that_brings_in_an_op(client, dump):
    [found] = client.command("mlird.passes", dump, "acme.square")["sections"]
    assert (found["number"], found["title"], found["outcome"]) == (5, "Lower", "0 → 1")
    panes = client.command("mlird.passPanes", dump, 5)
    (left, *old), (right, *new) = panes["old"].split("\n"), panes["new"].split("\n")
    assert "Before Lower" in left and "After Lower" in right
    changed = [(before.strip(), now.strip()) for before, now in zip(old, new, strict=True) if before != now]
    assert changed == [("%1 = arith.muli %0, %0 : i32", "%1 = acme.square %0 : i32")]
    assert client.errors(client.open("pane:new", panes["new"], "mlir")) == []


def test_a_dump_on_the_disk_shows_its_new_sections(client, tmp_path):
    path = tmp_path / "growing.mlir"
    for count in (6, 7):
        path.write_text(PIPELINE + after("More", LOWERED) * (count - 6))
        assert len(client.command("mlird.passes", path.as_uri(), "")["sections"]) == count


def test_the_lenses_of_a_banner(client, dump):
    banner = line_of(PIPELINE, "After CSE", 1)
    ours = [each["command"] for each in client.ask("codeLens", dump) if lines([each]) == [banner]]
    assert [each["command"] for each in ours] == ["mlird.showPassDiff", "mlird.goToLine"]
    assert ours[1]["arguments"] == [dump, line_of(PIPELINE, "After Lower")]
    client.command(ours[0]["command"], *ours[0]["arguments"])
    assert client.wait_for_method("window/showDocument")["uri"].endswith("pass-3.diff")


def test_which_pass_made_this_op(client, dump):
    line = line_of(PIPELINE, "acme.square", 1)
    action, *_ = client.ask("codeAction", dump, range=span(line, 9, 9), context={"diagnostics": []})
    client.command(action["command"]["command"], *action["command"]["arguments"])
    assert "Lower" in client.wait_for_method("window/showMessage")["message"]
    assert client.wait_for_method("window/showDocument")["selection"]["start"]["line"] == line_of(PIPELINE, "acme.")


def test_the_outline_tells_sections_apart(client, dump):
    names = [each["name"] for each in client.ask("documentSymbol", dump)]
    assert names[1:3] == ["2 After CSE @helper", "3 After CSE @main"]


def test_a_callee_that_a_section_leaves_out_is_at_its_last_sight(client, dump):
    line = line_of(PIPELINE, "call @helper", 1)
    found = client.ask("definition", dump, position=position(line, 14))
    assert lines(found) == [line_of(PIPELINE, "func @helper", 1)]


@pytest.mark.parametrize("column", [3, 10, 37])
def test_hover_shows_the_stack_with_its_source(client, located, column):
    hover = client.ask("hover", located, position=position(3, column))["contents"]["value"]
    assert hover.index("return x + x") < hover.index("layer(1)") and "model.py#L2" in hover


@pytest.mark.parametrize("exists", [False, True])
def test_a_line_break_in_a_locations_file_name_stays_in_its_row(tmp_path, exists):
    analysis, offset = at_cursor(r'acme.o$0p loc("a\0A\0A    b.py":1:1)')
    shown = stack_text(origins(analysis, offset), lambda name: tmp_path / name if exists else None)
    _, row = shown.splitlines()
    assert "a\ufffd\ufffd    b.py:1" in row
    assert [hint.label for hint in source_hints(analysis, 0, len(analysis.buffer))] == ["a\ufffd\ufffd    b.py:1"]


def test_a_dump_has_a_new_version_only_when_it_is_written_anew(client, dump, tmp_path):
    first = client.command("mlird.dumpVersion", dump)
    assert client.command("mlird.dumpVersion", dump) == first
    (tmp_path / "dump.mlir").write_text(PIPELINE.replace("acme.square", "acme.double"))
    os.utime(tmp_path / "dump.mlir", (1, 1))
    assert client.command("mlird.dumpVersion", dump) != first


def test_declaration_and_hint_lead_to_the_source(client, located, tmp_path):
    found = client.ask("declaration", located, position=position(3, 10))
    assert ({each["uri"] for each in found}, lines(found)) == ({(tmp_path / "model.py").as_uri()}, [1, 3])
    assert "model.py:2" in client.ask("inlayHint", located, range=span(3, 0, 99))[0]["label"]


def test_from_a_source_line_to_its_ops(client, located, tmp_path):
    assert lines(client.command("mlird.opsFromSource", (tmp_path / "model.py").as_uri(), 1)) == [3, 5]
    found = client.ask("references", located, position=position(4, 38), context={"includeDeclaration": False})
    assert lines(found) == [3, 4]


def test_a_pane_beside_its_dump_keeps_its_source_links(client, located, tmp_path):
    pane = client.open(f"mlird-pass:{tmp_path.as_uri().removeprefix('file://')}/dump.mlir/3.mlir?side", LOCATED, "mlir")
    assert "model.py#L2" in client.ask("hover", pane, position=position(3, 10))["contents"]["value"]


def test_two_runs_are_compared(client, dump, tmp_path):
    (other := tmp_path / "other.mlir").write_text(PIPELINE.replace("acme.square", "acme.cube"))
    assert client.command("mlird.compareRuns", other.as_uri(), dump)["first"]["pass"] == "Lower"
    panes = client.command("mlird.runPanes", other.as_uri(), dump, "first")
    assert "acme.cube" in panes["old"] and "acme.square" in panes["new"]


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs a named pipe")
def test_a_cancelled_command_stops_reading(client, dump, tmp_path):
    os.mkfifo(path := tmp_path / "endless.mlir")
    request = client.send_command("mlird.passPanes", path.as_uri(), 1)
    with pytest.raises(BrokenPipeError), open(path, "wb", buffering=0) as pipe:
        client.notify("$/cancelRequest", {"id": request})
        client.error(request)
        client.ask("documentSymbol", dump)
        for _ in range(20_000):
            pipe.write(PIPELINE.encode())
    assert client.command("mlird.passes", dump, "")["sections"]
