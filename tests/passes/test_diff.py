import random
import re

import pytest

from mlird.passes.diff import Diff
from mlird.passes.lines import LineReader
from mlird.passes.listing import Listing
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
    reader = LineReader()
    return Diff(Listing.of_file(old, reader), Listing.of_file(new, reader))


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
