"""Shardy. Each line of a table is the body of a function whose parameters are sharded in known ways."""

import pytest

from mlird.ide.mlir.features import MLIR
from support.lone_ops import table
from support.mlir import at_cursor, check_error, errors
from support.xla import check_jaxlib_agrees, check_read_exactly, needs_jaxlib, spelled_out

START = """\
sdy.mesh @m = <["x"=2, "y"=4]>
func.func @f(
    %rows: $T {sdy.sharding = #sdy.sharding<@m, [{"x"}, {}]>},
    %whole: $T {sdy.sharding = #sdy.sharding<@m, [{}, {}]>}, %plain: $T, %loose: f32[?]) {
"""
WORDS = {
    "$ROWS": '<@m, [{"x"}, {}]>',
    "$WHOLE": "<@m, [{}, {}]>",
    "$NEGATE": "%r = stablehlo.negate %rows",
    "$T": "f32[8,8]",
}


def source_of(line):
    source = f"{START}  {line}\n  return\n}}\n"
    for word, text in WORDS.items():
        source = source.replace(word, text)
    return spelled_out(source)


VALID = table("""
%r = sdy.sharding_constraint %plain <@m, [{"y":(1)2, ?}p1, {"x"}], replicated={"y":(2)2}> : $T
%r = sdy.constant dense<1.0> : $T
%r = sdy.all_gather [{"x"}, {}] %rows out_sharding=$WHOLE : $T
%r = sdy.all_slice [{"x"}, {}] %plain out_sharding=$ROWS : $T
%r = sdy.all_to_all [{"x"}: 0->1] %rows out_sharding=<@m, [{}, {"x"}]> : $T
%r = sdy.collective_permute %rows out_sharding=<@m, [{"y":(1)2}, {}]> : $T
%r = sdy.all_reduce {"y"} %rows out_sharding=$ROWS : $T
%r = sdy.manual_computation(%rows) in_shardings=[$ROWS] out_shardings=[$ROWS] manual_axes={"x"} (%p: f32[4,8]) {
    sdy.return %p : f32[4,8] } : ($T) -> $T
%r = sdy.named_computation<"g">(%rows) (%p: $T) { sdy.return %p : $T } : ($T) -> $T
$NEGATE {sdy.sharding_rule = #sdy.op_sharding_rule<([i, j])->([i, j]) {i=8, j=8}>} : $T
""")

FAULTY = table("""
$NEGATE {sdy.sharding = #sdy.sharding_per_value<[<@m, [{"z"}, {}]>]>} : $T // error: no axis of the mesh
%r = sdy.reshard %rows <@m, [{"x"}]> : $T // error: 2 dimensions
%r = sdy.reshard %rows <@m, [{"x"}, {"x"}]> : $T // error: "x" twice
%r = sdy.reshard %rows <@m, [{"y":(1)3}, {}]> : $T // error: does not divide
%r = sdy.reshard %rows <@gone, [{}, {}]> : $T // error: @gone
%r = sdy.reshard %rows <mesh<["a"=2, "a"=2]>, [{}, {}]> : $T // error: already has an axis
%r = sdy.propagation_barrier %rows allowed_direction=BOTH : $T // error: block nothing
%r = sdy.data_flow_edge %loose : f32[?] // error: static shape
%c = sdy.constant dense<1.0> : $T %r = sdy.data_flow_edge %c : $T // error: only those with a body
$NEGATE : $T %e = sdy.func_data_flow_edge %r : $T // error: result of a 'func.call'
%r = "sdy.constant"() <{value = dense<1.0> : f32[2]}> : () -> f32[4] // error: type of its value
%r = sdy.named_computation<"g">(%rows) (%p: f32[2]) { sdy.return %p : f32[2] } : ($T) -> $T // error: block argument
%r = sdy.named_computation<"g">(%rows) in_shardings=[$ROWS, $ROWS] (%p: $T) { sdy.return %p : $T } : ($T) -> $T
    // error: 1 sharding
%r = sdy.manual_computation(%whole) in_shardings=[$WHOLE] out_shardings=[$WHOLE] manual_axes={"z"} (%p: $T) {
    sdy.return %p : $T } : ($T) -> $T // error: no axis of the mesh
%r = sdy.manual_computation(%rows) in_shardings=[$ROWS] out_shardings=[$ROWS] manual_axes={"x"} (%p: $T) {
    sdy.return %p : $T } : ($T) -> $T // error: take tensor<4x8xf32>
%r = sdy.all_gather [{"y"}, {}] %rows out_sharding=$WHOLE : $T // error: to end in {"y"}
%r = sdy.all_slice [{"y"}, {}] %rows out_sharding=$ROWS : $T // error: expects {"x", "y"}
%r = sdy.all_to_all [{"x"}: 0->2] %rows out_sharding=$WHOLE : $T // error: below its rank
%r = sdy.collective_permute %rows out_sharding=<@m, [{"y"}, {}]> : $T // error: stay in 2 pieces
%r = sdy.all_reduce {"x"} %rows out_sharding=$ROWS : $T // error: is cut along
%r = sdy.replicated_to_unreduced {"y"} %rows out_sharding=$ROWS : $T // error: unreduced={"y"}
$NEGATE {sdy.sharding_rule = #sdy.op_sharding_rule<([i])->([i]) {i=8}>} : $T // error: 2 dimensions
$NEGATE {sdy.propagation_edges = #sdy.propagation_edges<[{step-1 = [{"x" = operand-3 -> [result-0]}]}]>} : $T
    // error: 'operand-3'
$NEGATE {sdy.result_propagation_edges = 1} : $T // error: to be an array
""")


@pytest.mark.parametrize("line", VALID, ids=lambda line: line[:40])
def test_valid(line):
    check_read_exactly(source_of(line))


@pytest.mark.parametrize("line", FAULTY, ids=lambda line: line.partition("// error: ")[2])
def test_faulty(line):
    check_error(source_of(line), oracle=None)


@needs_jaxlib
def test_jaxlib_agrees():
    check_jaxlib_agrees(list(map(source_of, VALID)), list(map(source_of, FAULTY)))


def test_hover_gives_the_piece_on_each_device():
    text = MLIR.hover(*at_cursor(source_of('%$0r = sdy.reshard %rows <@m, [{"y"}, {"x"}]> : $T'))).markdown
    assert "**On each device**: `tensor<2x4xf32>`, 32 bytes" in text


def test_an_axis_has_a_definition_references_and_completion():
    analysis, offset = at_cursor(source_of('%r = sdy.reshard %rows <@m, [{"$0x"}, {}]> : $T'))
    assert [analysis.buffer.line_of(each.start) for each in MLIR.definition(analysis, offset)] == [0]
    assert [analysis.buffer.line_of(each.start) for each in MLIR.references(analysis, offset)] == [0, 2, 4]
    offered = MLIR.completion(*at_cursor(source_of('%r = sdy.reshard %rows <@m, [{"$0"}, {}]> : $T'))).items
    assert [each.label.strip('"') for each in offered] == ["x", "y"]


@pytest.mark.parametrize(
    ("op", "explained"),
    [
        (
            "dot_general %rows, %whole, contracting_dims = [1] x [0] : ($T, $T) -> $T",
            ("mk,kn->mn", "**1,024 FLOPs**"),
        ),
        (
            "convolution(%a, %k) dim_numbers = [b, 0, f]x[0, i, o]->[b, 0, f], window = {} "
            "{batch_group_count = 1 : i64, "
            "feature_group_count = 1 : i64} : (f32[1,8,2], f32[3,2,4]) -> f32[1,6,4]",
            ("**288 FLOPs**",),
        ),
    ],
)
def test_hover_explains_products(op, explained):
    text = MLIR.hover(*at_cursor(source_of(f"%r = stablehlo.$0{op}"))).markdown
    assert [each for each in explained if each not in text] == [], text


def test_stablehlos_stand_in_for_a_mesh_is_no_error():
    assert errors('"sdy.mesh"() {sym_name = "m", stablehlo.mesh = {axes = []}} : () -> ()') == []
    assert [code for _, code, _ in errors('"sdy.mesh"() {sym_name = "m"} : () -> ()')] == ["missing-attribute"]
