import random
import re

import pytest

from mlird.dialects.bundled import bundled_registry
from mlird.passes.diff import Diff
from mlird.passes.pictures import listing_of_file
from mlird.view.generic import print_generic
from mlird.view.operations import Viewer
from support.dumps import ONCE, TWICE, function, module
from support.mlir import analyse, errors_of

LOOP = """\
#map = affine_map<(d0) -> (d0 + 1)>
func.func @f(%arg0: index, %arg1: f32, %arg2: i1) -> f32 {
  %0 = affine.apply #map(%arg0) loc("a.py":1:1)
  %1:2 = scf.for %arg3 = %arg0 to %0 step %0 iter_args(%arg4 = %arg1, %arg5 = %arg1) -> (f32, f32) {
    %3 = arith.subf %arg4, %arg5 : f32
    %4 = "acme.mix"(%3) {text = "%3 stays"} : (f32) -> f32
    scf.yield %4, %3 : f32, f32
  }
  cf.cond_br %arg2, ^bb1(%1#0 : f32), ^bb2
^bb1(%2: f32):  // 2 preds: ^bb0, ^bb2
  return %2 : f32
^bb2:  // pred: ^bb0
  cf.br ^bb1(%1#1 : f32)
}
"""


def diff(old, new):
    viewer = Viewer(bundled_registry(frozenset()))
    return Diff(listing_of_file(old, viewer), listing_of_file(new, viewer))


def changes(old, new):
    return [line[0] + line[1:].strip() for hunk in diff(old, new).hunks() for line in hunk.lines if line[0] != " "]


def renumbered(text):
    text = re.sub(r'(?<!")%(\d+)', lambda name: f"%{int(name[1]) + 1}", text)
    return text.replace("%arg", "%in").replace("^bb", "^b").replace("#map", "#map7")


def test_names_locations_comments_and_layout_are_no_change():
    other = renumbered(LOOP).replace('"a.py":1:1', "unknown").replace("  ", "\t").replace("\n", "\r\n\r\n")
    assert not diff(LOOP, other).differs
    assert not diff(LOOP, LOOP.replace("#map(", "affine_map<(d0) -> (d0 + 1)>(").partition("\n")[2]).differs


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        (
            "%arg4, %arg5 :",
            "%arg5, %arg4 :",
            ["-%4 = arith.subf %in4, %in5 : f32", "+%4 = arith.subf %in5, %in4 : f32"],
        ),
        ("(%1#1 :", "(%1#0 :", ["-cf.br ^b1(%2#1 : f32)", "+cf.br ^b1(%2#0 : f32)"]),
        ("arith.subf", "arith.divf", ["-%4 = arith.subf %in4, %in5 : f32", "+%4 = arith.divf %in4, %in5 : f32"]),
    ],
)
def test_one_edit_is_one_line_in_the_new_names(old, new, expected):
    assert changes(LOOP, renumbered(LOOP.replace(old, new))) == expected


def test_a_name_inside_a_string_is_text():
    assert diff(LOOP, LOOP.replace("%3 stays", "%4 stays")).differs


def test_an_alias_with_another_value_changes_its_users():
    found = changes(LOOP, LOOP.replace("d0 + 1", "d0 + 2"))
    assert found == [
        "-#map_old = affine_map<(d0) -> (d0 + 1)>",
        "+#map = affine_map<(d0) -> (d0 + 2)>",
        "-%0 = affine.apply #map_old(%arg0)",
        "+%0 = affine.apply #map(%arg0)",
    ]


def test_a_removed_value_gets_a_name_that_the_new_side_lacks():
    assert changes(TWICE, ONCE) == [
        "-%old_1 = arith.addi %arg0, %arg1 : i32",
        "-%1 = arith.muli %0, %old_1 : i32",
        "+%1 = arith.muli %0, %0 : i32",
    ]


@pytest.mark.parametrize("seed", range(20))
def test_one_inserted_op_is_one_line_wherever_it_stands(seed):
    rng = random.Random(seed)
    ops = [(f"v{n}", rng.choice(["add", "mul"]), f"v{rng.randrange(n)}", f"v{rng.randrange(n)}") for n in range(1, 40)]

    def printed(ops):
        names = {"v0": "%arg0"} | {op[0]: f"%{number}" for number, op in enumerate(ops)}
        return function("f", "\n".join(f"{names[r]} = acme.{op} {names[a]}, {names[b]} : i32" for r, op, a, b in ops))

    place = rng.randrange(len(ops))
    longer = [*ops[:place], ("new", "sub", "v0", "v0"), *ops[place:]]
    assert changes(printed(ops), printed(longer)) == [f"+%{place} = acme.sub %arg0, %arg0 : i32"]


def test_a_function_that_is_renamed_and_wrapped_keeps_its_body():
    wrapper = function("main", "%0 = call @inner(%arg0, %arg1) : (i32, i32) -> i32\nreturn %0 : i32")
    found = changes(module(TWICE), module(wrapper, TWICE.replace("@main", "@inner")))
    assert not [line for line in found if "arith" in line]


def test_both_panes_are_valid_and_share_their_equal_lines():
    new = renumbered(
        LOOP.replace("d0 + 1", "d0 + 2").replace("    scf.yield", "    %9 = arith.negf %3 : f32\n    scf.yield")
    )
    panes = diff(LOOP, new).panes()
    assert [errors_of(analyse(text)) for text in panes[:2]] == [[], []]
    only_new = [line.split()[2] for line in panes.new.split("\n") if line not in panes.old.split("\n")]
    assert only_new == ["affine.apply", "arith.negf"]


CUSTOM = """\
func.func @f(%a: tensor<2x2xf32>, %n: index) -> tensor<2x2xf32> {
  %c = arith.constant dense<[[0.1, 2.0], [0x7F800000, -0.0]]> : tensor<2x2xf32>
  scf.for %i = %n to %n step %n {
    %k = arith.constant 255 : i8
  }
  %m = linalg.add ins(%a, %c : tensor<2x2xf32>, tensor<2x2xf32>) outs(%a : tensor<2x2xf32>) -> tensor<2x2xf32>
  return %m : tensor<2x2xf32>
}
"""


def generic(text):
    return print_generic(text, bundled_registry(frozenset()))


@pytest.mark.parametrize(
    "respell",
    [
        generic,
        lambda text: f"module {{\n{text}}}\n",
        lambda text: text.replace(" : ", "\n      : ").replace(", ", " ,\n "),
        lambda text: text.replace("i8\n", "i8\n    scf.yield\n").replace("255", "-1"),
        lambda text: text.replace("[[0.1, 2.0], [0x7F800000, -0.0]]", '"0xCDCCCC3D000000400000807f00000080"'),
        lambda text: text.replace("0.1,", "1.000000e-01,").replace("2.0]", "0x40000000]"),
        lambda text: generic(text).replace(" : (f32, f32)", " <{fastmath = #arith.fastmath<none>}> : (f32, f32)"),
    ],
)
def test_another_spelling_is_no_change(respell):
    assert respell(CUSTOM) not in (CUSTOM, generic(CUSTOM)) or respell is generic
    assert diff(CUSTOM, respell(CUSTOM)).differs is False


def test_what_passes_leave_out_of_an_llvm_function_is_no_change():
    custom = """\
#v = #llvm.di_local_variable<scope = #llvm.di_file<"a.c" in "">, name = "x">
llvm.func @f(%a: i32) vscale_range(1, 2) {
  llvm.intr.dbg.value #v = %a : i32
  llvm.return
}
"""
    made = generic(custom).replace("unnamed_addr = 0 : i64, ", "")
    made = made.replace("varInfo =", "locationExpr = #llvm.di_expression<>, varInfo =")
    assert diff(custom, made).differs is False
    for old, new in (
        ("@f", "unnamed_addr @f"),
        ("(1, 2)", "(1, 4)"),
        ("#v = %", "#v #llvm.di_expression<[DW_OP_deref]> = %"),
    ):
        assert diff(custom.replace(old, new), made).differs


@pytest.mark.parametrize(
    ("old", "new"), [("-0.0", "0.0"), ("255", "254"), ("0.1,", "0.10000001,"), ("linalg.add", "linalg.sub")]
)
def test_an_edit_shows_across_forms(old, new):
    assert diff(CUSTOM, generic(CUSTOM.replace(old, new))).differs


@pytest.mark.parametrize(
    ("text", "old", "new"),
    [
        ('"x.a"() {u = #x.link<http://a/one>} : () -> ()', "one", "two"),
        ('"x.a"() {s = "a b"} : () -> ()', "a b", "a\tb"),
        ('"x.a"() {s = loc("a":1:1)} : () -> ()', "1:1", "1:2"),
        ("#m = affine_map<(d0) -> (d0 + 1)>\n// ---------- rest\nx.a {m = #m}", "+ 1", "+ 2"),
        (
            "x.a {a = distinct[0]<>, b = distinct[1]<>}\nx.b {a = distinct[0]<>}",
            "x.b {a = distinct[0]",
            "x.b {a = distinct[1]",
        ),
        ("x.a {\n  x.b\n} {size = 1}", "= 1", "= 2"),
        ("arith.addi oops 1", "1", "2"),
        ("%0 = x.at loc(3) : i32", "(3)", "(4)"),
        ("x.module @m(in %a : i1, in %b : i1) {\n  x.out %a, %b\n}", "%a", "%clock"),
        ('x.a\n{-#\n dialect_resources: { builtin: { w: "0x0400000001" } }\n#-}', "01", "02"),
    ],
)
def test_every_difference_is_seen_and_shown(text, old, new):
    found = changes(text, text.replace(old, new))
    assert any(line[0] == "-" for line in found)
    assert any(line[0] == "+" and new in line for line in found)


def test_the_numbers_of_distinct_attributes_and_the_names_of_results_are_no_change():
    text = '%r:2 = "x.a"() {a = distinct[0]<>} : () -> (i32, i32)\n"x.b"(%r#1) {a = distinct[0]<>} : (i32) -> ()'
    assert diff(text, text.replace("[0]", "[7]").replace("%r:2", "%p, %q").replace("%r#1", "%q")).differs is False


def test_an_alias_before_an_arrow_is_its_value():
    text = "%0 = x.one\n%1 = x.cast %0 : tensor<4xi32> -> i32"
    assert diff(text, "!t = tensor<4xi32>\n" + text.replace("tensor<4xi32>", "!t")).differs is False


def test_an_unknown_op_in_two_forms_is_neither_the_same_nor_different():
    old = function("f", "%0 = acme.scale %arg0 by 2 : i32\nreturn %0 : i32")
    new = old.replace("acme.scale %arg0 by 2 : i32", '"acme.scale"(%arg0) <{by = 3}> : (i32) -> i32')
    found = diff(old, new)
    assert (found.differs, found.uncompared, found.hunks()) == (None, ["acme.scale"], [])
    assert diff(old, new.replace("(%arg0) <", "(%arg1) <")).differs


def test_of_an_op_with_several_lines_only_those_that_differ_are_marked():
    text = "x.loop {\n  x.a\n} {trips = 1}\n"
    assert changes(text, text.replace("1", "2")) == ["-} {trips = 1}", "+} {trips = 2}"]


@pytest.mark.parametrize(("entries", "differs"), [("{}", False), ("{acme.note}", True)])
def test_empty_attributes_of_arguments_and_results_are_no_change(entries, differs):
    properties = f'arg_attrs = [{entries}], function_type = (i32) -> i32, res_attrs = [{{}}], sym_name = "f"'
    generic = f'"func.func"() <{{{properties}}}> ({{\n^bb0(%a: i32):\n  func.return %a : i32\n}}) : () -> ()\n'
    assert diff(function("f", "return %a : i32", "%a: i32"), generic).differs is differs
