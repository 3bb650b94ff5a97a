"""The smallest changes with which directives match an output. FileCheck confirms each, where it is installed."""

import shutil
import subprocess

import pytest

from mlird.directives.table import Directives
from mlird.testing.mending.mends import mends_of
from mlird.testing.outcome import Output
from mlird.testing.patterns import Line, Mention, Patterns
from mlird.text.buffer import Buffer

FILECHECK = shutil.which("FileCheck-22")


def mended(directives, output, options=""):
    """Both are lines with ` | ` between them. So is the result."""
    lines = [f"// RUN: tool --split-input-file | FileCheck %s {options}"]
    text = "\n".join(lines + [f"// {each}" for each in directives.split(" | ")]) + "\n"
    test = Directives(Buffer(text))
    outputs = [Output(test.script.calls[0], output.replace(" | ", "\n") + "\n")]
    for base, line, added in reversed(mends_of(test, outputs, "/tests/a.mlir")):
        text = text[:base] + "\n".join([*added, line]) + text[text.index("\n", base) :]
    return " | ".join(line.removeprefix("// ") for line in text.splitlines()[1:])


def test_an_op_that_has_lost_an_underscore_is_respelt():
    assert mended("CHECK: arith.add_i %[[A:.*]], %[[B:.*]] : i64", "%0 = arith.addi %a, %b : i64") == (
        "CHECK: arith.addi %[[A:.*]], %[[B:.*]] : i64"
    )


@pytest.fixture
def check(tmp_path):
    def check_mend(marked, output, options=""):
        """`«old→new»` marks each change."""
        head, *rest = marked.split("«")
        parts = [(*each.partition("»")[0].split("→"), each.partition("»")[2]) for each in rest]
        old, new = (head + "".join(part[side] + part[2] for part in parts) for side in (0, 1))
        assert mended(old, output, options) == new
        for directives, status in ((old, 1), (new, 0)) if FILECHECK else ():
            (tmp_path / "checks").write_text(directives.replace(" | ", "\n"))
            command = [FILECHECK, tmp_path / "checks", *options.split()]
            done = subprocess.run(command, input=output.replace(" | ", "\n") + "\n", capture_output=True, text=True)
            assert done.returncode == status, done.stderr

    return check_mend


@pytest.mark.parametrize(
    ("marked", "output"),
    [
        ("CHECK:    arith.«subf→negf»   %a", "%c = arith.constant 1 | %0 = arith.negf %a : f32"),
        ("CHECK: vector.«extract_element→extract»", "vector.print | vector.extract %0"),
        ("CHECK: a.one | CHECK-NEXT: a.«subf→negf» %{{.*}} : f32", "a.one | a.negf %0 : f32"),
        ("CHECK: %[[A:.*]] = a.b : tensor<{{.*}}«xf32→xf64»>", "%0 = a.b : tensor<4x8xf64>"),
        ("CHECK: a.b {{.*«xf32→xf64»>}}", "a.b : tensor<4xf64>"),
        (r"CHECK: a.b : [[T:tensor<\?«xf32→xf64»>]] | CHECK: a.c : [[T]]", "a.b : tensor<?xf64> | a.c : tensor<?xf64>"),
        ("CHECK: a.b(%{{.*}}) «→{fast = 1} »: i32", "a.b(%0) {fast = 1} : i32"),
        ("CHECK: a.load %arg0 «{align = 4} →»: memref<4xf32>", "a.load %arg0 : memref<4xf32>"),
        ("CHECK: %[[A:.*]] = a.one | CHECK: a.call(%arg0«→, %[[A]]»)", "%0 = a.one | a.call(%arg0, %0)"),
        ("CHECK: a.call %{{.*}}«, %{{.*}}→» : i32", "a.call %0 : i32"),
        ("CHECK: a.copy %{{.*}}«,→ to» %{{.*}} : i32", "a.copy %0 to %1 : i32"),
        ("CHECK: «linalg→tensor».unpack", "linalg.yield %0 | %1 = tensor.unpack %0"),
        ("CHECK: %[[A:.*]] = a.one | CHECK: a.call(%[[A]]«→, %{{[0-9]+}}»)", "%0 = a.one | a.call(%0, %7)"),
        ("CHECK{LITERAL}: dense<[[1, «2→3»]]>", "dense<[[1, 3]]>"),
        ("CHECK: a.b [[#N:]] | CHECK: a.c [[#N]] : «i8→i16»", "a.b 7 | a.c 7 : i16"),
        ("CHECK-COUNT-2: a.b : «f32→f64»", "a.b : f64 | a.b : f64"),
        ("CHECK-LABEL: func @f(%arg0: «f32→f64» | CHECK-NEXT: return", "func @f(%arg0: f64) { | return"),
        ("CHECK: @f( | CHECK-SAME: %[[A:.*]]: «f32→f64», | CHECK-SAME: «8xf32→8xf64»", "@f(%a: f64, %b: <8xf64>)"),
        ("CHECK-DAG: c 2 : «i8→i16» | CHECK-DAG: c 1 : «i8→i16» | CHECK: end", "c 1 : i16 | c 2 : i16 | end"),
        ("CHECK: a.b : «f32→f64» | CHECK-EMPTY: | CHECK-NEXT: a.c", "a.b : f64 |  | a.c"),
    ],
)
def test_only_the_stale_words_change(check, marked, output):
    check(marked, output)


def test_operands_keep_their_variables(check):
    directives = "CHECK: %[[A:.*]] = a.one | CHECK: [[B:%.*]] = a.two | CHECK: a.sub %[[A]], «%[[A]]→[[B]]» : i32"
    check(directives, "%0 = a.one | %1 = a.two | a.sub %0, %1 : i32")


def test_the_stale_directive_may_be_one_that_matched_too_late(check):
    check("CHECK: a.add : «f32→f64» | CHECK: a.mul | CHECK: a.add : f32", "a.add : f64 | a.mul | a.add : f32")


def test_an_alias_is_mended_to_the_one_that_its_users_name(check):
    check(
        "CHECK-DAG: #[[$M:.*]] = map<d0 + «7→9»> | CHECK-LABEL: @f | CHECK-LABEL: @g | CHECK: apply #[[$M]](",
        "#map = map<d0 + 8> | #map1 = map<d0 + 9> | @f | apply #map( | @g | apply #map1(",
    )


def test_an_alias_that_matches_another_is_mended_and_not_its_user(check):
    check(
        "CHECK: #[[$M:.*]] = map<d0 + «7→9»> | CHECK-LABEL: @g | CHECK: apply #[[$M]](",
        "#map = map<d0 + 7> | #map1 = map<d0 + 9> | @g | apply #map1(",
    )


def test_a_new_line_of_the_output_gets_a_next_of_its_own(check):
    check(
        "CHECK: %[[A:.*]] = a.one | «→CHECK-NEXT: %[[CAST:[^ ,:]+]] = a.cast %[[A]] : i8 | »"
        "CHECK-NEXT: return %[[«A→CAST»]]",
        "%0 = a.one | %1 = a.cast %0 : i8 | return %1",
    )


def test_a_new_value_gets_a_variable(check):
    check(
        "CHECK: %[[A:.*]] = a.one | «→CHECK: %[[CAST:[^ ,:]+]] = a.cast %[[A]] | »CHECK: return %[[«A→CAST»]] : i8",
        "%0 = a.one | a.other | %1 = a.cast %0 | return %1 : i8",
    )


@pytest.mark.parametrize("name", ["%1", "%xor"])
def test_a_new_op_between_two_takes_the_place_of_neither(check, name):
    check(
        "CHECK: %[[S:.*]] = arith.subi | «→CHECK: %[[XORI:[^ ,:]+]] = arith.xori %[[S]], %[[S]] | »"
        "CHECK: %[[M:.*]] = arith.muli %[[«S→XORI»]] | CHECK: return %[[M]]",
        f"%0 = arith.subi %a, %b | {name} = arith.xori %0, %0 | %2 = arith.muli {name}, %a | return %2",
    )


def test_a_new_value_gets_a_variable_when_earlier_ones_are_done_with(check):
    check(
        "CHECK: %[[A:.*]] = a.one | CHECK: %[[B:.*]] = a.two %[[A]] | «→CHECK: %[[NEG:[^ ,:]+]] = a.neg %[[B]] | »"
        "CHECK: return %[[«B→NEG»]] : i8",
        "%0 = a.one | %1 = a.two %0 | %2 = a.neg %1 | return %2 : i8",
    )


@pytest.mark.parametrize("count", [4, 12])
def test_the_count_of_an_unrolled_loop_grows(check, count):
    check(
        f"CHECK: a.for step «2→{count}» | CHECK-COUNT-«2→{count}»: a.store | CHECK-NEXT: }}",
        f"a.for step {count} {{" + " | %1 = a.apply #map(%0) | a.store %x[%1]" * count + " | }",
    )


def test_swapped_operands_are_mended_where_they_are_used(check):
    uses = " | CHECK: a.sub %[[«ONE→TWO»]], %[[«TWO→ONE»]] : i8" * 2
    output = "%c1 = a.c 1 | %c2 = a.c 2" + " | a.sub %c2, %c1 : i8" * 2
    check(f"CHECK-DAG: %[[ONE:.*]] = a.c 1 | CHECK-DAG: %[[TWO:.*]] = a.c 2{uses}", output)


def test_dags_do_not_trade_the_values_that_they_define():
    parts = "CHECK-DAG: %[[L1:.*]] = a.part %[[L]] | CHECK-DAG: %[[R1:.*]] = a.part %[[R]]"
    directives = f"CHECK: @f(%[[L:.*]], %[[R:.*]]) | {parts} | CHECK-DAG: a.zip %[[L1]], %[[R1]]"
    output = "@f(%l, %r) | %0 = a.part %l | %1 = a.part %r | %2 = a.new %0 | a.zip %1, %2"
    assert mended(directives, output) == directives


def test_a_definition_that_loses_its_users_is_not_bent_to_another_value():
    old = "CHECK: %[[YES:.*]] = arith.constant true | CHECK: scf.condition(%[[YES]])"
    new = mended(old, "%c0 = arith.constant 0 : i32 | %1 = arith.cmpi slt, %a, %b : i32 | scf.condition(%1)")
    assert new.startswith("CHECK: %[[YES:.*]] = arith.constant true |")


def test_whole_lines(check):
    check("CHECK: a.b %0«→ : i32»", "  a.b %0 : i32", "--match-full-lines")


@pytest.mark.parametrize(
    ("directives", "output"),
    [
        ("CHECK: arith.addi", "%0 = arith.constant 1 | return %0"),
        ("CHECK: a.b {{.*}} fast {{.*}} : i32", "a.b %0 {x} : i32"),
        ("CHECK: linalg.matmul ins({{.*}}) tiled", "linalg.matmul ins(%0) {} : i32"),
        ("CHECK: a.b | CHECK-NOT: a.c : f32 | CHECK: a.d", "a.b | a.c : f32 | a.d"),
        ("CHECK-COUNT-3: a.b : f32", "a.b : f32 | a.b : f32"),
        ("CHECK-LABEL: @f | CHECK: a.b : f32 | CHECK-LABEL: @g", "@f | @g | a.b : f64"),
        ("CHECK: a.b : f32 | ----- | CHECK: end", "start | // ----- | a.b : f64 | end"),
        ("CHECK-LABEL: func @test_a | func @test_a, func @test_b", "func @test_b"),
        (
            "CHECK: %[[A:.*]] = a.one | CHECK-NEXT: a.use %[[A]] : i8",
            "%1 = arith.constant 1 | %0 = a.one | a.use %1 : i8",
        ),
        ("CHECK: tensor.empty() : tensor<1x128xf32>", "a.b : tensor<1x64xf32> into tensor<1x128xf32>"),
        ('CHECK: error_at_location("a.mlir":1)', 'error_at_location("/tests/a.mlir":1)'),
        ("CHECK: arith.addi | CHECK: return", "%0 = arith.muli %a, %b | return %0"),
        ("CHECK: vector.transfer_read", "vector.transfer_write %0"),
        ("CHECK: arith.addi %{{.*}} : i32", "arith.muli %0, %1 : i32"),
        ("CHECK: tensor.extract_slice | tensor.extract_slice %t", "tensor.extract %0"),
        ("CHECK: %[[M:.*]] = a.one | CHECK: return %[[M]]", "%0 = a.one | arith.muli %0"),
        ("CHECK: %[[M:.*]] = a.one | CHECK: a.yield %[[M]]", "%0 = a.one | a.muli %0, %b"),
        ("CHECK: or %a : i8", "scf.for %a : i16"),
        ("CHECK: a.b | CHECK-NEXT: }", "a.b | a.c(%0)"),
        ("CHECK: a.one | CHECK: a.addi %x | CHECK: a.muli %x", "a.one | a.muli %x | a.addi %x"),
        ("CHECK: a.constant 1 | CHECK: a.constant 2", "a.constant 2 | a.constant 1"),
        ("CHECK: a.for | CHECK-NEXT: a.store", "a.for { | } | a.while { | a.store | }"),
        ("CHECK-COUNT-2: a.store | CHECK-NEXT: a.end", "a.store | a.store | } | a.for { | a.store | a.end"),
        (
            "CHECK: %[[A:.*]] = a.a | CHECK: %[[B:.*]] = a.b | CHECK: a.zip %[[A]], %[[B]]",
            "%0 = a.a | %2 = a.c | %1 = a.b | a.zip %1, %2",
        ),
        ("see the CHECK: a.b : f32", "a.b : f64"),
    ],
)
def test_what_would_lose_the_point_is_not_proposed(directives, output):
    assert mended(directives, output) == directives


def test_a_row_of_wildcards_is_no_trap():
    wildcards, values = ", ".join(["%{{.*}}"] * 40), ", ".join(["%0"] * 60)
    assert mended(f"CHECK: a.b {wildcards} : f32", f"a.b {values} : f64") == f"CHECK: a.b {wildcards} : f64"


def test_a_name_that_many_values_want_is_tried_once_for_each():
    class Counting(set):
        tries = 0

        def __contains__(self, name):
            self.tries += 1
            return super().__contains__(name)

    patterns = Patterns(["CHECK"], "/a.mlir")
    patterns.taken = Counting()
    written = [patterns.pieces(Line("%0 = a.b", [Mention(1, 2, key, "B")]), 0) for key in range(500)]
    assert (written[-1], patterns.taken.tries) == (["%[[B_499:.+]] = a.b"], 999)
