"""`mlird test`."""

import json

import pytest

from support.lit import STALE, needs_filecheck


def test_nothing_runs_without_trust(mlird, tmp_path):
    done = mlird("test", "a.mlir", files={"a.mlir": "// RUN: touch %S/ran\n"})
    assert (done.returncode, "--trust" in done.stderr, (tmp_path / "ran").exists()) == (2, True, False)
    assert (mlird("test", "--trust", "a.mlir").returncode, (tmp_path / "ran").exists()) == (0, True)


def test_a_missing_tool_is_named(mlird):
    done = mlird("test", "--trust", "a.mlir", files={"a.mlir": "// RUN: acme-opt %s\n"})
    assert (done.returncode, "acme-opt" in done.stdout) == (2, True)


def test_the_time_limit(mlird):
    done = mlird("test", "--trust", "--timeout", "1", "a.mlir", files={"a.mlir": "// RUN: sleep 100\n"})
    assert (done.returncode, "did not finish in 1 s" in done.stdout) == (1, True)


@needs_filecheck
def test_a_failure_lands_on_its_directive(mlird):
    done = mlird("test", "--trust", "--format", "json", ".", files={"a.mlir": STALE, "no_test.mlir": "module {}\n"})
    [test] = json.loads(done.stdout)["tests"]
    [failure] = test["failures"]
    assert (done.returncode, test["status"], failure["line"], failure["column"]) == (1, "failed", 16, 4)
    assert "arith.negf" in failure["actual"]


@needs_filecheck
@pytest.mark.parametrize(("line", "status"), [(7, 0), (18, 1)])
def test_one_chunk(mlird, line, status):
    assert mlird("test", "--trust", f"a.mlir:{line}", files={"a.mlir": STALE}).returncode == status


@needs_filecheck
def test_an_expected_error_that_fails_lands_on_its_comment(mlird):
    text = "// RUN: mlir-opt %s --verify-diagnostics\n\n// expected-error @+1 {{never}}\nmodule {}\n"
    done = mlird("test", "--trust", "a.mlir", files={"a.mlir": text})
    assert (done.returncode, "a.mlir:3:" in done.stdout) == (1, True)
