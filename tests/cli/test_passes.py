import gzip
import io
import json
import lzma
import subprocess

import pytest

from mlird.cli.main import main
from support.dumps import ONCE, PIPELINE, TWICE, line_of
from support.mlir import ORACLE, needs_oracle

FILES = {"dump.mlir": PIPELINE, "old.mlir": TWICE, "new.mlir": ONCE, "same.mlir": ONCE.replace("%0", "%sum")}


def test_passes_lists_the_sections_that_changed_or_failed(mlird):
    done = mlird("passes", "-", "--changed", stdin=PIPELINE)
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout.splitlines() == [
        "Finish failed on builtin.module (section 6)",
        "  message  none is in the dump",
        "  again    mlird passes - --input 6 | mlir-opt --pass-pipeline='builtin.module(finish)'",
        "           the tool is a guess: use the one that made the dump",
        "           the pass's options are not in the dump: add any that it had",
        "",
        "#  line  outcome            pass     on",
        "1     1  first sight        Prepare  builtin.module",
        "3    20  changed, -1 op     CSE      func.func @main",
        "5    41  changed            Lower    func.func @main",
        "6    49  failed, unchanged  Finish   builtin.module",
        "6 sections, 2 changed, 1 failed",
    ]


def test_passes_as_json(mlird):
    sections = json.loads(mlird("passes", "dump.mlir", "--format", "json", files=FILES).stdout)["sections"]
    assert [each["changed"] for each in sections] == [None, False, True, False, True, False]
    assert sections[2] == {
        "number": 3, "file": "dump.mlir", "line": 20, "pass": "CSE", "flag": "cse", "when": "after",
        "target": "func.func @main", "changed": True, "failed": False, "opDelta": -1, "ranBy": None, "doubt": None,
    }  # fmt: skip


def test_find_names_the_pass(mlird):
    assert mlird("passes", "dump.mlir", "--find", "acme.square", files=FILES).stdout.splitlines()[-1] == (
        "'acme.square' first appears in Lower (section 5), and is still there at the end"
    )
    found = json.loads(mlird("passes", "dump.mlir", "--find", "arith.muli", "--format", "json").stdout)
    assert (found["appears"], found["vanishes"]) == (1, 5)


def test_diff_exits_as_diff_does(mlird):
    done = mlird("diff", "old.mlir", "new.mlir", "-U0", files=FILES)
    assert (done.returncode, done.stdout.splitlines()[:3]) == (
        1,
        ["--- old.mlir", "+++ new.mlir", "@@ -3,2 +3,1 @@ @main"],
    )
    same = mlird("diff", "new.mlir", "same.mlir")
    assert (same.returncode, same.stdout) == (0, "")
    assert "\x1b[32m+  %1 = arith.muli" in mlird("diff", "old.mlir", "new.mlir", "--color", "always").stdout


def test_diff_of_a_section(mlird):
    done = mlird("diff", "dump.mlir", "--section", "5", "-U0", "--format", "json", files=FILES)
    assert done.returncode == 1
    assert [hunk["lines"] for hunk in json.loads(done.stdout)["hunks"]] == [
        ["-  %1 = arith.muli %0, %0 : i32", "+  %1 = acme.square %0 : i32"]
    ]
    assert mlird("diff", "dump.mlir", "--section", "4").returncode == 0


def test_trace_has_a_step_for_each_section_that_shows_the_op(mlird):
    place = f"dump.mlir:{line_of(PIPELINE, 'acme.square') + 1}"
    steps = json.loads(mlird("trace", place, "--format", "json", files=FILES).stdout)["steps"]
    assert [(each["section"], each["event"]) for each in steps] == [
        (1, "first seen"), (3, "changed"), (4, "same"), (5, "replaced"), (6, "same"),
    ]  # fmt: skip
    assert f"{place}: replaced by Lower (section 5)\n" in mlird("trace", f"{place}:3").stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("passes gone.mlir", "gone.mlir: can't be read: No such file or directory"),
        ("passes dump.mlir --show 7", "there is no section 7: the dump has 6 sections"),
        ("diff old.mlir", "diff takes two files, or a dump and --section N"),
        ("diff dump.mlir --section 1", "section 1 has nothing to be compared with: first sight"),
        ("trace dump.mlir", "'dump.mlir' is not of the form FILE:LINE"),
        ("trace dump.mlir:999", "dump.mlir:999: there is no op on this line"),
    ],
)
def test_bad_input_gets_a_message(mlird, arguments, message):
    done = mlird(*arguments.split(), files=FILES)
    assert (done.returncode, done.stdout, done.stderr) == (2, "", f"mlird: {message}\n")


@needs_oracle
@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        (["--mlir-print-ir-after-all"], [None, True, False]),
        (["--mlir-print-ir-after-all", "--mlir-print-op-generic", "--mlir-print-debuginfo"], [None, True, False]),
        (["--mlir-print-ir-before-all"], [False, True, None]),
        (["--mlir-print-ir-before-all", "--mlir-print-ir-module-scope"], [False, True, None]),
    ],
)
def test_a_real_dump(mlird, flags, expected):
    source = TWICE.replace("call @helper(%2, %arg1) : (i32, i32) ->", "arith.subi %2, %arg1 :")
    command = [
        ORACLE,
        "--pass-pipeline=builtin.module(symbol-dce,func.func(cse),symbol-dce)",
        "--mlir-disable-threading",
    ]
    dump = subprocess.run([*command, *flags], input=source, capture_output=True, text=True, check=True).stderr
    sections = json.loads(mlird("passes", "-", "--format", "json", stdin=dump).stdout)["sections"]
    assert [each["changed"] for each in sections] == expected
    assert sections[1]["target"] == "func.func @main"


@pytest.mark.parametrize("pack", [bytes, gzip.compress, lzma.compress])
def test_standard_input_may_be_packed_and_have_a_line(pack, monkeypatch, capsys):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BufferedReader(io.BytesIO(pack(PIPELINE.encode())))))
    line = line_of(PIPELINE, "acme.square") + 1
    assert main(["trace", f"-:{line}"]) == 0
    assert f"<stdin>:{line}: replaced by Lower (section 5)\n" in capsys.readouterr().out
