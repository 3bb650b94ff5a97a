"""`mlird checks`."""

import pytest

from support.lit import STALE, needs_filecheck

pytestmark = needs_filecheck

MENDED = STALE.replace("subf", "negf")
BOTH_STALE = STALE.replace("CHECK-NEXT: arith.muli", "CHECK-NEXT: arith.mulf")
RUN = "// RUN: mlir-opt %s --split-input-file | FileCheck %s\n"
APPLY = """\
func.func @next(%i: index) -> index {
  %j = affine.apply affine_map<(d0) -> (d0 + 7)>(%i)
  return %j : index
}
"""
ALIAS = "// CHECK-DAG: [[$STEP:#map[0-9]*]] = affine_map<(d0) -> (d0 + 7)>\n"
WITH_ALIAS = f"{RUN}{ALIAS}// CHECK-LABEL: func @next\n// CHECK: affine.apply [[$STEP]]\n{APPLY}"


@pytest.fixture
def checks(mlird, tmp_path):
    def run(text, place="", *options):
        """The status, the file's text afterwards, and what was said."""
        done = mlird("checks", "--trust", "--write", *options, f"a.mlir{place}", files={"a.mlir": text})
        return done.returncode, (tmp_path / "a.mlir").read_bytes().decode(), done.stderr

    return run


def test_a_test_that_passes_is_left_alone(checks):
    assert checks(MENDED) == (0, MENDED, "a.mlir: the CHECK lines are up to date\n")


@pytest.mark.parametrize(("start", "ending"), [("", "\n"), ("\ufeff", "\r\n")])
def test_a_mend_is_told(checks, start, ending):
    # A tool refuses a file with a byte order mark, so the RUN line takes it off.
    old = start + STALE.replace("mlir-opt %s", "tail -n +2 %s | mlir-opt").replace("\n", ending)
    told = "a.mlir:16: mended\n  - // CHECK: arith.subf %arg0\n  + // CHECK: arith.negf %arg0\n"
    told += "a.mlir: mended 1 directive\n"
    assert checks(old) == (0, old.replace("subf", "negf"), told)


@pytest.mark.parametrize(
    ("old", "line"),
    [
        (BOTH_STALE, 5),
        (STALE.replace("LABEL: func.func @twice", "LABEL: gone"), 3),
        (STALE.replace("%x = arith.addi", "%x = arith.nope"), 7),
    ],
)
def test_a_fault_in_another_chunk_does_not_block(checks, old, line):
    status, new, told = checks(old, ":18")
    assert (status, new) == (0, old.replace("subf", "negf"))
    assert f"a.mlir:{line}: warning: the test still fails here" in told


def test_an_alias_is_mended_with_its_function(checks):
    old = WITH_ALIAS.replace("7)>(%i)", "8)>(%i)")
    assert checks(old, ":6")[:2] == (0, old.replace("+ 7", "+ 8"))


@pytest.mark.parametrize(
    ("old", "options", "told"),
    [
        (STALE.replace("CHECK-NEXT:", "CHECK-NOT:"), (), "a.mlir:5:4: error: CHECK-NOT: excluded string found"),
        (STALE.replace("arith.subf %arg0", "scf.while"), (), "a.mlir:16:4: error: CHECK: expected string not found"),
        (STALE.replace("arith.negf", "arith.nope"), (), "a.mlir:18:14: error: mlir-opt: custom op 'arith.nope'"),
        (f'{RUN}module attributes {{a.b = "see // CHECK: x"}} {{}}\n', ["--replace"], "'CHECK:' in this code"),
        (f"{RUN}// The next CHECK: guards bug 12\n{APPLY}", ["--replace"], "'CHECK:' in this sentence"),
        (f"{RUN}func.func private @f() // CHECK: @f\n", ["--replace"], "shares its line with code"),
    ],
)
def test_nothing_is_written_unless_the_test_then_passes(checks, old, options, told):
    status, new, said = checks(old, "", *options)
    assert (status, new) == (1, old)
    assert told in said


def test_a_not_that_names_a_mended_word_is_pointed_out(checks):
    told = checks(STALE.replace("subf %arg0", "subf %arg0\n// CHECK-NOT: arith.subf"))[2]
    assert "a.mlir:17: warning: this -NOT names 'arith.subf'" in told


def test_replacing_one_function_says_what_it_drops(checks):
    status, new, told = checks(STALE, ":18", "--replace")
    assert new.startswith(STALE[: STALE.index("// -----")]) and new.endswith(
        STALE[STALE.rindex("func.func @negate(") :]
    )
    assert (status, "%[[NEGATED:.+]] = arith.negf %[[VALUE]] : f32\n" in new) == (0, True)
    assert "a.mlir:16: dropped: CHECK: arith.subf %arg0\n" in told


def test_new_directives_use_the_variable_that_the_test_has_for_an_alias(checks):
    status, new, _ = checks(WITH_ALIAS, ":6", "--replace")
    assert (status, new.count("= affine_map"), "affine.apply [[$STEP]](%[[I]])" in new) == (0, 1, True)


def test_a_function_without_directives_gets_them_only_when_asked(checks, mlird):
    unchecked = APPLY.replace("@next", "@unchecked")
    old = f"{RUN}// CHECK-LABEL: @first\nfunc.func private @first()\n// -----\n{unchecked}// -----\n{APPLY}"
    assert checks(old)[:2] == (0, old)
    status, new, _ = checks(old, ":11")
    assert (status, "// CHECK-LABEL: func.func @next(\n" in new, "CHECK-LABEL: func.func @unc" in new) == (
        0,
        True,
        False,
    )
    assert mlird("test", "--trust", "a.mlir").returncode == 0


def test_a_file_without_directives_gets_them(checks):
    status, new, told = checks(RUN + APPLY)
    assert (status, told) == (0, "a.mlir: wrote 6 directives\n")
    assert "%[[J:.+]] = affine.apply #[[$MAP]](%[[I]])" in new
