"""`mlird graph`, and the command behind the editor's graph."""

import json

import pytest
from lsprotocol.types import Position

from mlird.cli.main import main
from mlird.lsp import graphs
from support.requests import opened, query_for

LOOP = """\
func.func @f(%n: index, %x: f32, %flag: i1) -> f32 {
  %c1 = arith.constant 1 : index
  %a = arith.negf %x : f32
  %r:2 = scf.for %i = %c1 to %n step %c1 iter_args(%s = %x, %t = %x) -> (f32, f32) {
    %b = arith.addf %s, %a : f32
    scf.yield %b, %t : f32, f32
  }
  // Not a use of %a.
  %ab = scf.if %flag -> f32 {
    scf.yield %r#1 : f32
  } else {
    scf.yield %x : f32
  }
  %c = acme.twice %ab : f32
  return %c : f32
}
"""
BLOCKS = """\
func.func @g(%flag: i1, %x: f32) -> f32 {
  cf.cond_br %flag, ^left, ^join(%x : f32)
^left:
  %y = arith.negf %x : f32
  cf.br ^join(%y : f32)
^join(%z: f32):
  return %z : f32
}
"""


@pytest.fixture
def graph(tmp_path, capsys):
    def run(text, line="", *options, form="json", status=0):
        (tmp_path / "a.mlir").write_bytes(text.encode())
        assert main(["graph", f"{tmp_path / 'a.mlir'}{line}", "--format", form, *options]) == status
        printed = capsys.readouterr()
        return printed.err if status else json.loads(printed.out) if form == "json" else printed.out

    return run


def nodes(found):
    return {each["title"]: each for each in found["nodes"]}


def edges(found):
    titles = {each["id"]: each["title"] for each in found["nodes"]}
    return {f"{titles[it['source']]} > {titles[it['target']]} {it['label']}".strip() for it in found["edges"]}


def in_editor(text, line, **options):
    places = {name: [Position(*each) for each in value] for name, value in options.items()}
    return graphs.graph(query_for(opened(text, "a.mlir")), line, graphs.GraphOptions(**places))


@pytest.mark.parametrize("text", [LOOP, "\ufeff" + LOOP.replace("\n", "\r\n")])
def test_a_folded_op_takes_the_edges_of_what_is_in_it(graph, text):
    found = graph(text, ":3", "--depth", "1")
    assert edges(found) == {"%x > arith.negf", "%x > scf.for", "arith.negf > scf.for"}
    loop = nodes(found)["scf.for"]
    assert (loop["line"], loop["column"], loop["folded"], loop["moreBefore"], loop["moreAfter"]) == (4, 10, True, 2, 1)
    assert loop["details"] == ["%r#0 : f32", "%r#1 : f32", "{ arith.addf }"]
    assert found["focus"] == nodes(found)["arith.negf"]["id"]


def test_the_ops_around_the_focus_are_unfolded(graph):
    found = graph(LOOP, ":5")
    assert {"%s > arith.addf", "arith.negf > arith.addf", "arith.addf > scf.yield"} <= edges(found)
    assert "scf.for > scf.if %r#1" in edges(found)
    assert nodes(found)["%s"]["parent"] == nodes(found)["arith.addf"]["parent"] == nodes(found)["scf.for"]["id"]


def test_a_function_is_shown_whole_and_a_guessed_type_says_so(graph):
    found = graph(LOOP, ":1")
    assert (found["title"], found["focus"], len(found["nodes"])) == ("func.func @f", None, 18)
    assert nodes(found)["elseRegion"]["parent"] == nodes(found)["scf.if"]["id"]
    assert nodes(found)["acme.twice"]["details"] == ["%c : probably f32"]
    assert {"func.func @f", "func.func @g"} <= nodes(graph(LOOP + BLOCKS)).keys()


def test_a_value_is_followed_through_a_branch(graph):
    assert {"arith.negf > cf.br", "cf.br > %z"} <= edges(graph(BLOCKS, ":4"))


def test_blocks(graph):
    found = graph(BLOCKS, "", "--blocks")
    assert edges(found) == {"entry > ^left true", "entry > ^join false", "^left > ^join"}
    assert nodes(found)["^join"]["details"] == ["%z : f32", "func.return"]
    assert list(nodes(graph(BLOCKS, ":4", "--blocks", "--depth", "0"))) == ["^left"]


def test_dot_keeps_text_as_text(graph):
    assert graph('%0 = "a.b"() {value = "\\\\N &lt;"} : () -> i1\n"a.c"(%0) : (i1) -> ()', form="dot").splitlines()[
        2:
    ] == [
        r'  n5 [label="a.b \"\\\\N &amp;lt;\"\n%0 : i1"]',
        '  n45 [label="a.c"]',
        "  n5 -> n45",
        "}",
    ]
    assert graph(LOOP, ":1", form="dot").count("subgraph cluster_") == 4


@pytest.mark.parametrize(
    ("text", "arguments", "message"),
    [
        ("// Nothing.", [], "there is no op here"),
        (LOOP, [":99"], "there is no line 99"),
        (LOOP, ["", "--depth", "1"], "--depth needs the line"),
        (f"{LOOP}// -----\n{BLOCKS}", [], "several parts"),
        (LOOP + BLOCKS, ["", "--blocks"], "several functions"),
    ],
)
def test_refusals(graph, text, arguments, message):
    assert message in graph(text, *arguments, status=2)


def test_the_editor_opens_on_a_neighbourhood_that_grows():
    text = "%x = arith.constant 1 : i8\n" + "".join(f"%v{n} = arith.addi %x, %x : i8\n" for n in range(150))
    assert len(in_editor(text, 0)["nodes"]) == 9
    assert in_editor(text, 0)["nodes"][0]["moreAfter"] == 100
    assert len(in_editor(text, 0, grown_after=[(0, 5), (0, 5)])["nodes"]) == 25


def test_the_editor_unfolds_and_finds_the_op_after_a_comment():
    found = in_editor(LOOP, 7, unfolded=[(3, 9)])
    assert found["focus"] == nodes(found)["scf.if"]["id"]
    assert nodes(found)["scf.for"]["folded"] is False
    assert "%s > arith.addf" in edges(found)


@pytest.mark.parametrize("text", [LOOP, BLOCKS, f"#m = 1\nmodule {{\n{LOOP[:150]}\n^b:\n??\n"])
def test_every_line_has_a_sound_graph(text):
    query = query_for(opened(text, "a.mlir"))
    for line in range(text.count("\n") + 2):
        for blocks in (False, True):
            found, seen = graphs.graph(query, line, graphs.GraphOptions(blocks)), {None}
            for each in found["nodes"]:
                assert each["parent"] in seen
                assert each["id"] not in seen
                seen.add(each["id"])
            assert {found["focus"], *(it[end] for it in found["edges"] for end in ("source", "target"))} <= seen
