"""mlird's verdicts against those of a CMake build's own `check` target. The build is slow, so it is made on request."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from support.lsp_client import MLIRD

LLVM = os.environ.get("MLIRD_BUILD_WITH", "")
pytestmark = pytest.mark.skipif(not LLVM, reason="needs the prefix of an installed MLIR in MLIRD_BUILD_WITH")

RUN = "// RUN: tally-opt %s --split-input-file --verify-diagnostics | FileCheck %s\n"
COUNT = "// CHECK: %[[TOTAL:.*]] = tally.count 3\n%total = tally.count 3\n"
REPORT = "// CHECK: tally.report %[[TOTAL]]\ntally.report %total\n"
STALE = "// CHECK: tally.count 5\n%total = tally.count 4\n"
TESTS = {
    "passes": (RUN + COUNT + REPORT, "passed"),
    "refuses": (RUN + COUNT + "// -----\n// expected-error @+1 {{positive}}\n%none = tally.count 0\n", "passed"),
    "stale": (RUN + COUNT + "// -----\n" + STALE, "failed"),
    "scoped": (RUN + COUNT + "// CHECK-LABEL: tally.count 9\n%more = tally.count 9\n" + REPORT, "failed"),
    "known": ("// XFAIL: marks\n" + RUN + STALE, "passed"),
    "mended": ("// XFAIL: marks\n" + RUN + COUNT, "failed"),
    "needy": ("// REQUIRES: abacus\n" + RUN + STALE, "skipped"),
    "shell": (
        '// RUN: for pass in 1 2; do tally-opt %S/Inputs/part.mlir; done | grep -c "count 4" | grep 2\n',
        "passed",
    ),
    "relative": ("// RUN: test -f lit.site.cfg.py\n", "passed"),
    "Inputs/part": (RUN + STALE, "skipped"),
}
OF_LIT = {"PASS": "passed", "XFAIL": "passed", "FAIL": "failed", "XPASS": "failed", "UNSUPPORTED": "skipped"}


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    root = shutil.copytree(Path(__file__).with_name("tally"), tmp_path_factory.mktemp("real") / "tally")
    (root / ".git").mkdir()
    (root / "test/Inputs").mkdir()
    for name, (text, _) in TESTS.items():
        (root / f"test/{name}.mlir").write_text(text)
    options = [f"-DCMAKE_PREFIX_PATH={LLVM}", f"-DLLVM_EXTERNAL_LIT={LLVM}/bin/lit"]
    subprocess.run(["cmake", "-G", "Ninja", "-B", "build", *options], cwd=root, check=True)
    subprocess.run(["cmake", "--build", "build"], cwd=root, check=True)
    return root


def verdicts(project, *paths):
    command = [*MLIRD, "test", "--trust", "--format", "json", *paths]
    return json.loads(subprocess.run(command, cwd=project, capture_output=True, check=False).stdout)["tests"]


def test_each_verdict_is_that_of_the_builds_lit(project):
    environment = os.environ | {"LIT_OPTS": f"--output {project}/lit.json"}
    subprocess.run(["cmake", "--build", "build", "--target", "check-tally"], cwd=project, env=environment, check=False)
    results = json.loads((project / "lit.json").read_text())["tests"]
    of_lit = {each["name"].removeprefix("tally :: "): OF_LIT[each["code"]] for each in results}
    tests = verdicts(project, "test")
    ours = {each["file"].removeprefix("test/"): each["status"] for each in tests}
    assert (
        ours
        == of_lit | {"Inputs/part.mlir": "skipped"}
        == {f"{name}.mlir": status for name, (_, status) in TESTS.items()}
    )
    assert {each["caveat"] for each in tests} == {""}


def test_a_chunk_has_its_own_verdict(project):
    first, second = verdicts(project, "test/stale.mlir:2", "test/stale.mlir:6")
    assert (first["status"], second["status"], second["failures"][0]["line"]) == ("passed", "failed", 5)
