"""The table of directives: what it reads of RUN lines, its warnings and their fixes, its variables, and edits."""

import random
import shutil
import subprocess

import pytest

from mlird.directives.expectations import NO_LINE, expectations_in
from mlird.directives.table import Directives
from mlird.text.buffer import Buffer
from mlird.toy.analysis import ToyAnalysis
from support.mlir import analyse

RUN = "// RUN: acme-opt %s | FileCheck %s\n"
FILECHECK = shutil.which("FileCheck-22")


def warnings(text):
    return [(each.code.removeprefix("filecheck-"), text[each.start : each.end]) for each in table(text).diagnostics()]


def table(text):
    return Directives(Buffer(text))


def fixed(text):
    [(base, fault)] = table(text).faults()
    fix = fault.fixes[0]
    return text[: base + fix.start] + fix.text + text[base + fix.end :]


MISTAKES = [
    ("CHEKC: a.b", "misspelt", "CHEKC:", "CHECK: a.b"),
    ("CHECK-NXET: a.b", "misspelt", "CHECK-NXET:", "CHECK-NEXT: a.b"),
    ("CHECK_NEXT: a.b", "misspelt", "CHECK_NEXT:", "CHECK-NEXT: a.b"),
    ("CHECK NEXT: a.b", "misspelt", "CHECK NEXT:", "CHECK-NEXT: a.b"),
    ("CHECK-label: f", "misspelt", "CHECK-label:", "CHECK-LABEL: f"),
    ("CHECk: return %0 : i64", "misspelt", "CHECk:", "CHECK: return %0 : i64"),
    ("cHECK: return", "misspelt", "cHECK:", "CHECK: return"),
    ("RUN acme-opt %s --cse", "missing-colon", "RUN", "RUN: acme-opt %s --cse"),
    ("RUN : not acme-opt < %s", "missing-colon", "RUN :", "RUN: not acme-opt < %s"),
    ("RNU: acme-opt %s", "misspelt", "RNU:", "RUN: acme-opt %s"),
    ("Run: acme-opt %s | FileCheck %s", "misspelt", "Run:", "RUN: acme-opt %s | FileCheck %s"),
    ("expected-eror @+1 {{no}}", "misspelt", "expected-eror", "expected-error @+1 {{no}}"),
    ("expected_note_re{{no}}", "misspelt", "expected_note_re", "expected-note-re{{no}}"),
    ("expect-error@below {{no}}", "misspelt", "expect-error", "expected-error@below {{no}}"),
    ("CHECK: %{{.*?}} = a", "invalid-regex", "{{.*?}}", None),
    ("CHECK: f{{(}}", "invalid-regex", "{{(}}", None),
    ("CHECK: %[[B:[z-a]+]]", "invalid-regex", "[[B:[z-a]+]]", None),
    ("CHECK: {{a|}}", "invalid-regex", "{{a|}}", None),
    ("CHECK: {{*}}", "invalid-regex", "{{*}}", None),
    ("CHECK-COUNT2: f", "misspelt", "CHECK-COUNT2:", "CHECK-COUNT-2: f"),
    ("CHECK{LITERAL}-SAME: [[0]]", "misspelt", "CHECK{LITERAL}-SAME:", "CHECK-SAME{LITERAL}: [[0]]"),
    ("CHECK-NEXT %0 = a.b", "missing-colon", "CHECK-NEXT", "CHECK-NEXT: %0 = a.b"),
    ("CHECK   return", "missing-colon", "CHECK", "CHECK:   return"),
    ("CHECK; a.b", "missing-colon", "CHECK;", "CHECK: a.b"),
    ("CHECK : a.b", "missing-colon", "CHECK :", "CHECK: a.b"),
    ("WIDE-NEXT: a.b", "inactive-prefix", "WIDE", "CHECK-NEXT: a.b"),
    ("CHECK: %[[VALEU]]", "undefined-variable", "VALEU", "CHECK: %[[VALUE]]"),
    ("CHECK: [[#N+1]]", "undefined-variable", "N", None),
    ("CHECK: %{{.*} = a.b", "unclosed", "{{.*}", "CHECK: %{{.*}} = a.b"),
    ("CHECK: %{{.*} = %{{.*}}", "unclosed", "{{.*}", "CHECK: %{{.*}} = %{{.*}}"),
    ("CHECK: %[[VALUE] = a.b", "unclosed", "[[VALUE]", "CHECK: %[[VALUE]] = a.b"),
    ("CHECK: dense<[[1]]>", "invalid-variable", "[[1]]", r"CHECK: dense<{{\[\[}}1]]>"),
    ("CHECK-NEXT:", "empty-pattern", "CHECK-NEXT:", "CHECK-EMPTY:"),
    ("CHECK-EMPTY: a", "empty-pattern", "CHECK-EMPTY:", "CHECK-NEXT: a"),
    ("CHECK-LABEL: @f(%[[A:.*]])", "label-variable", "A", "CHECK: @f(%[[A:.*]])"),
]


@pytest.mark.parametrize(("line", "code", "place", "mended"), MISTAKES)
def test_a_mistake_gets_one_warning_and_a_fix(line, code, place, mended):
    head = f"{RUN}// CHECK: %[[VALUE:.*]] =\n// "
    assert warnings(head + line) == [(code, place)]
    assert warnings(f"\ufeff{head}{line}\n".replace("\n", "\r\n")) == [(code, place)]
    if mended:
        assert fixed(head + line) == head + mended
        assert warnings(head + mended) == []


SOUND = [
    "// The CHECK lines below are generated.",
    "// CHECK that the loop is gone.",
    "// CHECK-NEXT is not enough here, because the order varies",
    "// Check: the result has two uses.",
    "// TODO: CHECK the other case",
    "// NOTE: see [[the design]] for why this is so",
    "// COM: CHECK: [[UNDEFINED]]",
    "// RUN this with care.",
    "// Run: acme-opt %s --help",
    "// expected-value {{1}} is a form of our own",
    "// CHECK: {{[[:space:]]*(a|b)?[]-][^]a]{1,2} *}}",
    "// CHECK-DISABLED: a.b",
    "// XCHECK: a.b",
    'a.b "// VERB: path {{0}}"',
    "// CHECK{LITERAL}: [[1, 2], [3]] {{",
    r"// CHECK: {{\[\[}}1]] [[[A:[0-9]+]]] [[A]] {{a{2} }} [[@LINE+1]] [[#%x,N:]]",
]


@pytest.mark.parametrize("line", SOUND)
def test_prose_and_sound_patterns_get_nothing(line):
    assert warnings(f"{RUN}// CHECK: module\n{line}\n") == []


@pytest.mark.skipif(not FILECHECK, reason="needs FileCheck-22")
def test_filecheck_refuses_just_the_patterns_that_we_call_malformed(tmp_path):
    malformed = {"invalid-variable", "empty-pattern", "label-variable", "invalid-regex"}
    lines = [(f"// {line}", True) for line, code, _, _ in MISTAKES if code in malformed]
    for line, is_refused in lines + [(line, False) for line in SOUND]:
        (tmp_path / "t").write_text(f"// CHECK: module\n{line}\n")
        done = subprocess.run([FILECHECK, tmp_path / "t"], input=b"module\n", capture_output=True)
        assert (done.returncode == 2) == is_refused, line


def test_prefixes_and_variables_come_from_continued_and_defined_lines():
    text = """// DEFINE: %{check} = FileCheck %s -DWIDTH=4 -D#N=2
// RUN: acme-opt %s 2>&1 | %{check} \\
// RUN:   --check-prefixes=ALL,A
// RUN: acme-opt %s | FileCheck -check-prefix B --check-prefix=ALL %s
// ALL: [[X:.*]]
// A: [[WIDTH]] [[#N]] [[X]] [[Y:.*]]
// B: [[Y]]
"""
    assert table(text).script.prefixes == ("ALL", "A", "B")
    assert warnings(text) == [("undefined-variable", "Y")]


def test_a_label_ends_the_scope_only_if_the_call_asks_for_it():
    body = "// CHECK: [[A:.*]] [[$B:.*]]\n// CHECK-LABEL: f\n// CHECK: [[A]] [[$B]]\n"
    assert warnings(RUN + body) == []
    assert warnings(RUN.replace("\n", " --enable-var-scope\n") + body) == [("undefined-variable", "A")]


def test_an_enabled_prefix_needs_a_directive():
    text = "// RUN: acme-opt %s | FileCheck %s --check-prefixes=A,B\n// A: x\n"
    assert warnings(text) == [("unused-prefix", "B")]
    assert fixed(text) == text.replace(",B", "")
    assert warnings(text.replace("A,B", "A,B --allow-unused-prefixes")) == []


def test_next_needs_a_match_before_it():
    assert warnings(f"{RUN}// CHECK-DAG: a\n// CHECK-NEXT: b\n") == [("no-previous", "CHECK-NEXT:")]


@pytest.mark.parametrize(
    "command",
    ["a | FileCheck %s %prefixes", "a | %FileCheck %s", "%check %s", "a | FileCheck %S/b", "a 'b", "./run.sh %s"],
)
def test_a_call_that_cannot_be_read_silences_the_file(command):
    assert warnings(f"// RUN: {command}\n// CHEKC: [[A]]\n// B-NEXT: c\n") == []


@pytest.mark.parametrize("command", ["ACME_ROUND_TRIP", "round_trip", "ACME_CHECK %s"])
def test_a_bare_word_may_be_a_substitution_that_calls_filecheck(command):
    assert warnings(f"// RUN: {command}\n// CHECK: a.b\n") == []
    assert warnings("// RUN: acme-opt %s\n// CHECK: a.b\n") == [("inactive-prefix", "CHECK")]


def test_the_filecheck_of_pypi_has_rules_of_its_own():
    body = "// CHECK-NEXT: dense<[[1, 2], [3, 4]]> {{.*?}}\n// CHECK: [[LOST]]\n"
    assert warnings(RUN.replace("FileCheck", "filecheck") + body) == [("undefined-variable", "LOST")]


def test_a_file_whose_only_run_line_is_dead():
    assert fixed("// RUN acme-opt %s | FileCheck %s\n") == RUN


@pytest.mark.parametrize("marker", ["// ----", "// ---", "//-----"])
def test_a_short_marker_matters_only_where_the_tool_splits(marker):
    run = "// RUN: acme-opt %s --split-input-file\n"
    assert fixed(f"{run}a.b\n{marker}\n") == f"{run}a.b\n// -----\n"
    assert warnings(f"{run}// A heading\n{marker}\n") == warnings(f"// RUN: acme-opt %s\na.b\n{marker}\n") == []


def test_a_substitution_beside_a_call_may_enable_other_prefixes():
    text = f"{RUN}// RUN: %round_trip %s\n// CHECK: a\n// B-NEXT: c\n// CHECK-SAEM: d\n"
    assert warnings(text) == [("misspelt", "CHECK-SAEM:")]


@pytest.mark.parametrize(
    ("head", "expected"),
    [
        ("RUN: a %s", False),
        ("RUN: not a %s 2>&1 | b", True),
        ("RUN: a\n// XFAIL: *", True),
        ("RUN: a\n// XFAIL: arm", False),
    ],
)
def test_a_test_may_expect_to_fail(head, expected):
    assert table(f"// {head}\n").script.expects_failure is expected


def test_expectations_are_read_without_a_run_line():
    text = "// expected-error @below {{a}}\n// expected-note@+2 {{b}}\nx // expected-remark-re @unknown {{c{{.*}}d}}\n"
    found = [(line, each.kind, each.literals) for line, each in expectations_in(table(text), 0, len(text))]
    assert found == [(3, "error", ("a",)), (3, "note", ("b",)), (NO_LINE, "remark", ("c", "d"))]


def test_both_languages_report_the_warnings():
    assert [each.code for each in analyse(f"{RUN}// CHECK: a\n// CHEKC: b\n").diagnostics()] == ["filecheck-misspelt"]
    toy = ToyAnalysis(Buffer("# RUN: toyc %s | FileCheck %s\n# CHECK: a.b\ndef main() {}\n"))
    assert toy.diagnostics() == []
    toy.edit(37, 38, "")
    assert [each.code for each in toy.diagnostics()] == ["filecheck-missing-colon"]


def edit(directives, start, end, text):
    directives.buffer.replace(start, end, text)
    directives.edit(start, end, len(text))


def test_edits_leave_the_table_as_a_fresh_one():
    pieces = [
        "\n",
        "\r\n",
        "\r",
        "// ",
        "CHECK",
        "B",
        ":",
        "-NEXT",
        "[[A]]",
        "[[A:.*]]",
        "{{",
        RUN,
        " --check-prefix=B",
        "",
    ]
    pieces += ["// expected-error {{x}}", "// CHECK-LABEL: f\n", "\\", '"', "// RUN a %s", "// ----\n"]
    for seed in range(60):
        rng = random.Random(seed)
        kept = table(f"{RUN}// CHECK: [[A:.*]]\nop\n// CHECK-NEXT: [[A]]\n// B: x\n")
        for _ in range(30):
            start = rng.randint(0, len(kept.buffer))
            edit(kept, start, min(start + rng.choice([0, 0, 1, 9]), len(kept.buffer)), rng.choice(pieces))
            fresh, size = table(kept.buffer.text), len(kept.buffer)
            assert kept.faults() == fresh.faults(), seed
            rows = [[(base, row.text, row.check) for base, row in each.between(0, size)] for each in (kept, fresh)]
            assert rows[0] == rows[1], seed


def test_an_edit_reads_only_its_line():
    directives = table(RUN + "// CHECK: a.b\na.b\n" * 1000)
    directives.faults()
    before = directives.rows_read
    edit(directives, len(RUN) + 10, len(RUN) + 10, "x")
    assert (directives.faults(), directives.rows_read) == ([], before + 1)
