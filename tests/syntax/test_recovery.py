"""One typo gives one error, and costs nothing elsewhere."""

import pytest

from mlird.text.limits import MAX_NESTING
from support.mlir import analyse, errors, errors_of, type_of
from support.snapshots import fresh, snapshot

GOOD = """\
func.func @sum(%a: i32, %n: index) -> i32 {
  %r = scf.for %i = %n to %n step %n iter_args(%s = %a) -> (i32) {
    %t = arith.addi %s, %a {note = "x"} : i32
    scf.yield %t : i32
  }
  cf.br ^done(%r : i32)
^done(%d: i32):
  return %d : i32
}
func.func @other() {
  acme.use %oops
  return
}
"""


@pytest.mark.parametrize(
    ("old", "new", "line"),
    [
        ("%a: i32,", "%a i32,", 1),
        ("index) ->", "index ->", 1),
        ("-> i32 {", "-> i32", 1),
        ("func.func @sum", "func.fnuc @sum", 1),
        ("%r =", "%r", 2),
        ("(i32) {", "(i32)", 2),
        ("%a) ->", "%a ->", 2),
        ("%s, %a", "%s %a", 3),
        ("arith.addi %s", "%s", 3),
        ('%s, %a {note = "x"} : i32', "%s,", 3),
        ('"x"', '"x', 3),
        ('"x"}', '"x"', 3),
        ("{note", "note", 3),
        ("} : i32", "} : i32 }", 3),
        ("} : i32", "} : i32 {", 3),
        ("} : i32", "} : tensor<2xi32", 3),
        ("} : i32", "} : i32 §", 3),
        ("  }\n", "  \n", 4),
        ("  }\n", "", 4),
        ("%d: i32):", "%d: i32)", 7),
        ("%d: i32):", "%d i32):", 7),
        ("return %d", "retrun %d", 8),
        ("%d : i32\n}", "%d : i32\n", 8),
    ],
)
def test_one_typo_gives_one_error(old, new, line):
    *ours, last = errors(GOOD.replace(old, new, 1))
    assert [each[0] for each in ours] == [line]
    assert last[1:] == ("undefined-value", "%oops")


def test_a_broken_op_keeps_its_names():
    assert type_of("func.func @f(%a: i8, %b: f32 -> i8 {\n  return %a : i8\n}", "%b") == "f32"


def test_indentation_means_nothing_while_braces_balance():
    assert errors("  func.func @f() {\n      acme.a\nacme.b\n   return\n}") == []


def test_repeated_uses_of_a_missing_name_are_one_error():
    (error,) = errors_of(analyse("%size = acme.x\nacme.a %sise\nacme.b %sise, %sise"))
    assert (len(error.related), error.suggestion) == (2, "%size")


@pytest.mark.parametrize(
    "change",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: "\ufeff" + text,
        lambda text: text.replace("  ", "\t"),
        lambda text: text.replace('"x"', '"é😀"').replace("{\n", "{ // ünï\n"),
        str.rstrip,
    ],
)
def test_files_as_users_save_them(change):
    assert errors(change(GOOD)) == errors(GOOD) == [(11, "undefined-value", "%oops")]


NESTINGS = [
    lambda depth: "acme.nest {\n" * depth + "}\n" * depth,
    lambda depth: "module {\n" * depth + "}\n" * depth,
    lambda depth: "!t = " + "tuple<" * depth + "i1" + ">" * depth,
    lambda depth: "#a = " + "[" * depth + "]" * depth,
    lambda depth: "#a = dense<" + "[" * depth + "1" + "]" * depth + f"> : tensor<{'1x' * depth}i8>",
    lambda depth: "#m = affine_map<(i) -> (" + "(" * (depth - 1) + "i" + ")" * (depth - 1) + ")>",
]


@pytest.mark.parametrize("nested", NESTINGS)
def test_nesting_limit(nested):
    assert errors(nested(MAX_NESTING)) == []
    assert [code for _, code, _ in errors(nested(MAX_NESTING * 20))] == ["nesting-too-deep"]


def test_huge_numbers_allocate_nothing():
    source = """
        %a:999999999999999999 = acme.many
        %b = arith.constant dense<0> : tensor<999999999999x999999999999xi8>
        %c:99999999999 = "acme.few"(%a#99999999999999999) : (i1) -> i1
    """
    assert errors(source) == [(3, "result-count", "%c")]


def test_aliases_that_double_do_not_explode():
    chain = "".join(f"!t{n + 1} = tuple<!t{n}, !t{n}>\n#a{n + 1} = #x.y<#a{n}, #a{n}>\n" for n in range(60))
    assert errors(f'!t0 = i1\n#a0 = 1\n{chain}"x.op"() {{a = #a60}} : () -> !t60') == []


def test_loops_with_the_same_first_line_share_a_form_unless_more_follows():
    loop = "scf.for %{0} = %n to %n step %n {{\n  acme.use %{0}\n}}{1}\n"
    endings = {"long_name": "", "b": "", "c": " {tag}", "d": "\nloc(unknown)", "e": ""}
    source = "%n = arith.constant 1 : index\n" + "".join(loop.format(*each) for each in endings.items()) + "acme.end\n"
    analysis = analyse(source)
    first, second, tagged, located, last = analysis.trees[0].ops[1:-1]
    assert first.form is second.form is last.form
    assert ("tag" in tagged.form.attributes, located.form.location) == (True, "unknown")
    assert [analysis.buffer.slice(*op.span(0)) for op in (first, second, last)] == ["%long_name", "%b", "%e"]
    start = source.index("acme.use %b")
    analysis.edit(start, start, "acme.other\n  ")
    analysis.refresh()
    assert snapshot(analysis) == snapshot(fresh(analysis))


@pytest.mark.parametrize("head", ["%é", "%"])
def test_a_fault_in_the_first_token_of_an_op_is_marked_there(head):
    assert errors(f"func.func @f() {{\n  {head} = a.b\n  return\n}}") == [(2, "syntax", "%")]
