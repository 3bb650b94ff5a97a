"""`mlird check` over a team's repository."""

import json
import re

import pytest

from mlird.cli.selection import select_files
from support.projects import write

WRONG = "func.func @f() -> i32 {\n  return %gone : i32\n}\n"
TWICE = '%a = "x.y"() : () -> i1\n%a = "x.y"() : () -> i1\n'
TREE = ["a.mlir", "gen/b.mlir", "test/c.mlir", "test/deep/c-bad.mlir", "vendor/lib/d.mlir"]


@pytest.mark.parametrize(
    ("pattern", "left_out"),
    [
        ("gen", ["gen/b.mlir"]),
        ("./gen/", ["gen/b.mlir"]),
        ("ge", []),
        ("*.mlir", ["a.mlir"]),
        ("test/*.mlir", ["test/c.mlir"]),
        ("**/c*.mlir", ["test/c.mlir", "test/deep/c-bad.mlir"]),
        ("**/lib", ["vendor/lib/d.mlir"]),
        ("gone/**", []),
        (".", TREE),
    ],
)
def test_patterns(tmp_path, monkeypatch, pattern, left_out):
    root = write(tmp_path / "[odd] name", dict.fromkeys([*TREE, "vendor/.git/HEAD", "vendor/mlird.toml"], ""))
    monkeypatch.chdir(root)
    kept = [name for name in TREE if name not in left_out]
    assert select_files(TREE, [pattern]) == (kept, [])
    write(root, {"mlird.toml": f'exclude = ["{pattern}"]'})
    monkeypatch.chdir(tmp_path)
    assert select_files([root.name], []) == ([f"{root.name}/{name}" for name in kept], [])


def test_a_run_in_which_all_is_excluded_succeeds(mlird):
    done = mlird("check", "a.mlir", "sub", "--exclude", "**/*.mlir", files={"a.mlir": WRONG, "sub/b.mlir": WRONG})
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "0 files checked: 0 errors, 0 warnings\n")


def test_a_wrong_exclude_is_an_error(mlird):
    done = mlird("check", "--quiet", ".", files={"mlird.toml": 'exclude = "a"\nlater = 1', "a.mlir": ""})
    assert done.returncode == 2 and "'exclude' must be a list" in done.stderr and "later" not in done.stderr


def test_quiet(mlird):
    done = mlird("check", "--quiet", ".", files={"a.mlir": "acme.op\narith.of_the_future\n", "b.mlir": WRONG})
    assert (done.returncode, done.stderr, re.findall(r"\[[\w-]+\]", done.stdout)) == (1, "", ["[undefined-value]"])


def test_each_unknown_dialect_is_mentioned_once(mlird):
    files = {f"{number:02}.mlir": "acme.op\n" + "zeta.op\n" * (number > 4) for number in range(20)}
    assert re.findall(r"(\d+).mlir.*'(\w+)'", mlird("check", ".", files=files).stdout) == [
        ("00", "acme"),
        ("05", "zeta"),
    ]
    assert len(json.loads(mlird("check", "--format=json", ".").stdout)["diagnostics"]) == 35


def test_annotations_for_github(mlird):
    done = mlird("check", "--format", "github", ".", "gone.mlir", files={"a,b.mlir": TWICE})
    assert done.returncode == 2
    hint, error, failure = done.stdout.splitlines()
    assert hint.startswith("::notice file=a%2Cb.mlir,line=1,")
    assert re.fullmatch(
        r"::error file=a%2Cb.mlir,line=2,endLine=2,col=1,endColumn=3,title=mlird [\w-]+::'%25a' .*%0Aline 1: .*", error
    )
    assert failure == "::error file=gone.mlir,title=mlird::can't be read: No such file or directory"


@pytest.mark.parametrize("line", ["::error::made up", "  ::stop-commands::x", "a = ##[error]made up"])
def test_no_text_of_the_user_is_a_command_for_github(mlird, line):
    done = mlird("check", "--format", "github", ".", "##[group]gone.mlir", files={"mlird.toml": line, "a.mlir": ""})
    assert "mlird.toml:1:" in done.stderr and "gone.mlir" in done.stderr
    assert "::" not in done.stderr and "##[" not in done.stderr
    assert [each.split(" ")[0] for each in done.stdout.splitlines()] == ["::error"] * 2


def test_a_sarif_message_holds_no_placeholder_and_no_link(mlird):
    twice = 'func.func private @"{0} [a](1)"()\n' * 2
    [run] = json.loads(mlird("check", "--format", "sarif", ".", files={"a.mlir": twice}).stdout)["runs"]
    assert r"{{0}} \[a\](1)" in run["results"][0]["message"]["text"]


def test_sarif(mlird):
    done = mlird("check", "--format", "sarif", ".", files={"my dir/é.mlir": TWICE, "mlird.toml": "later = 1"})
    [run] = json.loads(done.stdout)["runs"]
    hint, error = run["results"]
    assert (done.returncode, hint["level"], error["level"]) == (1, "note", "error")
    assert {rule["id"] for rule in run["tool"]["driver"]["rules"]} == {"unknown-dialect", error["ruleId"]}
    assert error["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "my%20dir/%C3%A9.mlir"},
        "region": {"startLine": 2, "startColumn": 1, "endLine": 2, "endColumn": 3},
    }
    assert error["relatedLocations"][0]["physicalLocation"]["region"]["startLine"] == 1
    [invocation] = run["invocations"]
    assert (
        invocation["executionSuccessful"]
        and "'later'" in invocation["toolExecutionNotifications"][0]["message"]["text"]
    )


@pytest.mark.parametrize(
    ("head", "status"),
    [
        ("// RUN: mlir-opt %s\n// XFAIL: *", 0),
        ("// RUN: not mlir-opt %s 2>&1 | FileCheck %s\n// CHECK: error", 0),
        ("// RUN: not mlir-opt < %s", 0),
        ("// RUN: mlir-opt %s\n// XFAIL: system-windows", 1),
        ("// RUN: mlir-opt %s | not grep x", 1),
        ("// RUN: mlir-opt %s\n// RUN: not mlir-opt %s --no-such-pass", 1),
    ],
)
def test_a_test_that_is_meant_to_fail_does_not_fail_the_run(mlird, head, status):
    done = mlird("check", "a.mlir", files={"a.mlir": f"{head}\n{WRONG}"})
    assert done.returncode == status and "[undefined-value]" in done.stdout
