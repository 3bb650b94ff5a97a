"""`mlird test` says what the project's own run of lit would."""

import json
import os
import shutil
import signal
import subprocess
import sys

import pytest

from support.lit import LIT_CONFIGURATION, is_running, needs_filecheck, wait_until, waiting_test
from support.lsp_client import MLIRD

SCOPING = 'config.environment["FILECHECK_OPTS"] = "--enable-var-scope"\n'
ECHO = "// RUN: grep -v // %s | FileCheck %s\n"
# It fails only if a label ends the life of a variable.
CROSSES_A_LABEL = ECHO + "// CHECK: [[X:.]]1\na1\n// CHECK-LABEL: b\nb\n// CHECK: [[X]]2\na2\n"
SPLIT = "// RUN: mlir-opt %s --split-input-file | FileCheck %s\n"


def chunk(name, directive):
    return f"// CHECK: {directive}\nfunc.func private @{name}(i32)\n"


@pytest.fixture
def verdicts(mlird):
    def run(files, *paths):
        done = mlird("test", "--trust", "--format", "json", *paths, files={"mlird.toml": ""} | files)
        return json.loads(done.stdout)["tests"]

    return run


def summary(tests):
    return [(each["status"], [failure["line"] for failure in each["failures"]]) for each in tests]


def test_tools_come_from_the_python_environment_that_is_named(verdicts, tmp_path):
    (tool := tmp_path / "elsewhere/bin/acme-opt").parent.mkdir(parents=True)
    tool.write_text("#!/bin/sh\n")
    tool.chmod(0o755)
    (tmp_path / "elsewhere/pyvenv.cfg").touch()
    found = verdicts({"a.mlir": "// RUN: acme-opt %s\n"}, "--python-environment", str(tool.parents[1]), "a.mlir")
    assert summary(found) == [("passed", [])]


@needs_filecheck
@pytest.mark.parametrize("negation", ["not", "not --crash"])
def test_a_program_that_should_have_failed_is_not_said_to_have(verdicts, negation):
    [test] = verdicts({"a.mlir": f"// RUN: {negation} mlir-opt %s\n"}, "a.mlir")
    assert test["failures"][0]["message"] == f"mlir-opt did not end as '{negation}' expects"


@needs_filecheck
def test_a_test_runs_with_its_byte_order_mark(verdicts):
    files = {"a.mlir": "\ufeff" + SPLIT + chunk("a", "@a"), "b.mlir": "\ufeff" + ECHO + chunk("a", "@a")}
    refused, accepted = verdicts(files, *files)
    assert summary([refused, accepted]) == [("failed", [1]), ("passed", [])]
    assert "byte order mark" in refused["failures"][0]["message"]


@needs_filecheck
def test_a_chunk_runs_with_the_suites_options_also_when_another_fails(verdicts):
    scoped = chunk("b", "@b([[T:.*]])") + "// CHECK-LABEL: @c\n// CHECK-SAME: [[T]]\nfunc.func private @c(i32)\n"
    text = SPLIT + "// -----\n".join([chunk("a", "absent"), scoped, chunk("d", "@d")])
    files = {"t/lit.cfg.py": LIT_CONFIGURATION + SCOPING, "t/a.mlir": text}
    tests = verdicts(files, "t/a.mlir:2", "t/a.mlir:5", "t/a.mlir:11")
    assert summary(tests) == [("failed", [2]), ("failed", [8]), ("passed", [])]
    assert tests[2]["remark"] == "by itself; the whole file fails"


@needs_filecheck
@pytest.mark.parametrize(
    ("first", "last", "expected"),
    [("@a", "@c", ("passed", [])), ("@a", "absent", ("passed", [])), ("absent", "@c", ("broken", [2]))],
)
def test_a_chunk_that_needs_an_earlier_variable(verdicts, first, last, expected):
    chunks = [chunk("a", f"{first}([[T:.*]])"), chunk("b", "@b([[T]])"), chunk("c", last)]
    assert summary(verdicts({"a.mlir": SPLIT + "// -----\n".join(chunks)}, "a.mlir:5")) == [expected]


def test_a_relative_input_is_found_where_lit_looks(verdicts):
    files = {"t/lit.cfg.py": LIT_CONFIGURATION, "t/in.txt": "", "t/a.mlir": "// RUN: cat in.txt\n"}
    assert summary(verdicts(files, "t")) == [("passed", [])]


def test_tests_of_one_name_do_not_share_their_temporary_file(verdicts):
    files = {f"{folder}/a.mlir": "// RUN: mkdir %t\n" for folder in range(2 * os.cpu_count())}
    assert {each["status"] for each in verdicts(files, ".")} == {"passed"}


def test_a_configuration_is_loaded_once_for_each_core_at_most(verdicts, tmp_path):
    counting = LIT_CONFIGURATION + "open(__file__ + '.loads', 'a').write('x')\n"
    files = {f"t/{number}.mlir": "// RUN: true\n" for number in range(2 * os.cpu_count())}
    assert {each["status"] for each in verdicts(files | {"t/lit.cfg.py": counting}, "t")} == {"passed"}
    assert 1 <= len((tmp_path / "t/lit.cfg.py.loads").read_text()) <= os.cpu_count()


def test_the_builds_lit_runs_with_its_parameters(verdicts):
    script = (
        f"#!{sys.executable}\nbuiltin_parameters = {{'word': 'true'}}\nif __name__ == '__main__':\n    import lit\n"
    )
    site = "config.test_source_root = __file__.replace('/build/', '/').rpartition('/')[0]\n"
    files = {
        "build/bin/llvm-lit": script,
        "build/t/lit.site.cfg.py": site + "lit_config.load_config(config, config.test_source_root + '/lit.cfg.py')\n",
        "t/lit.cfg.py": LIT_CONFIGURATION + "config.substitutions.append(('%word', lit_config.params['word']))\n",
        "t/a.mlir": "// RUN: %word\n",
    }
    assert summary(verdicts(files, "t")) == [("passed", [])]


@needs_filecheck
@pytest.mark.skipif(not shutil.which("lit-22"), reason="needs lit-22")
def test_a_configuration_for_an_earlier_lit_gets_the_one_beside_filecheck(verdicts):
    older = LIT_CONFIGURATION + "lit_config.maxIndividualTestTime = 0\n"
    assert summary(verdicts({"t/lit.cfg.py": older, "t/a.mlir": "// RUN: true\n"}, "t")) == [("passed", [])]


@pytest.mark.parametrize("name", ["lit.cfg.py", "lit.local.cfg"])
def test_a_configuration_that_fails_to_load_is_reported(verdicts, name):
    files = {
        "t/lit.cfg.py": LIT_CONFIGURATION,
        f"t/{name}": LIT_CONFIGURATION + "1 / 0\n",
        "t/a.mlir": "// RUN: true\n",
    }
    [test] = verdicts(files, "t")
    assert test["status"] == "broken"
    assert test["failures"][0]["message"].endswith(f"t/{name}:5: ZeroDivisionError: division by zero")


def test_a_configuration_that_lit_refuses_gets_advice(verdicts):
    refused = LIT_CONFIGURATION + "lit_config.load_config(config, None)\n"
    [test] = verdicts({"t/lit.cfg.py": refused, "t/a.mlir": "// RUN: true\n"}, "t")
    assert (test["status"], "another release of lit" in test["failures"][0]["message"]) == ("broken", True)


NEEDS_BAZEL = {"MODULE.bazel": "", "t/lit.cfg.py": LIT_CONFIGURATION + "config.tools_of_bazel\n"}


@needs_filecheck
@pytest.mark.parametrize(
    ("files", "status"),
    [
        ({}, "passed"),
        ({"mlird.toml": 'filecheck-options = ["--enable-var-scope"]\n'}, "failed"),
        ({".bazelrc": "test --test_env=FILECHECK_OPTS=--enable-var-scope\n"}, "failed"),
        ({".bazelrc": "test:strict --test_env=FILECHECK_OPTS=--enable-var-scope\n"}, "passed"),
        (
            {"build_tools/cmake/iree_lit_test.cmake": 'f(ENVIRONMENT\n  "FILECHECK_OPTS=--enable-var-scope")\n'},
            "failed",
        ),
        ({"t/lit.cfg.py": NEEDS_BAZEL["t/lit.cfg.py"] + SCOPING}, "failed"),
        ({"t/lit.cfg.py": NEEDS_BAZEL["t/lit.cfg.py"] + f"if config.strict: {SCOPING}"}, "passed"),
        ({"t/lit.cfg.py": NEEDS_BAZEL["t/lit.cfg.py"] + SCOPING, "mlird.toml": "filecheck-options = []\n"}, "passed"),
    ],
)
def test_options_that_lit_does_not_see(verdicts, files, status):
    [test] = verdicts(NEEDS_BAZEL | files | {"t/a.mlir": CROSSES_A_LABEL}, "t")
    assert test["status"] == status
    assert "minimal lit configuration is used, since t/lit.cfg.py needs Bazel" in test["caveat"]


def test_bazels_output_as_the_build_folder_gives_only_tools(mlird, tmp_path):
    (tmp_path / "bazel-bin/tools").mkdir(parents=True)
    (tmp_path / "bazel-bin/tools/acme-opt").symlink_to(shutil.which("true"))
    files = {
        "mlird.toml": 'build-folder = "bazel-bin"\n',
        "bazel-bin/t/lit.site.cfg.py": "import python.runfiles\n",
        "t/a.mlir": "// RUN: acme-opt %s\n",
        "t/b.mlir": "// RUN: acme-opt %s\n",
    }
    done = mlird("test", "--trust", "t", files=NEEDS_BAZEL | files)
    assert (done.returncode, done.stderr.count("a minimal lit configuration is used")) == (0, 1)


@pytest.mark.parametrize(
    ("command", "settings", "complaint"),
    [
        ("yes", "", "it prints too much"),
        (
            f"""{sys.executable} -c "held = b'x' * 200_000_000; import time; time.sleep(60)" """,
            "test-memory = 150",
            "150 MB",
        ),
    ],
)
def test_a_greedy_test_is_stopped_and_the_next_ones_run(verdicts, command, settings, complaint):
    files = {f"b{number}.mlir": "// RUN: true\n" for number in range(3)}
    greedy, *rest = verdicts(files | {"a.mlir": f"// RUN: {command}\n", "mlird.toml": settings}, ".")
    assert (greedy["status"], complaint in greedy["failures"][0]["message"]) == ("failed", True)
    assert summary(rest) == [("passed", [])] * 3


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_signal_leaves_no_process_and_no_folder(tmp_path, ending):
    (tmp_path / "a.mlir").write_text(waiting_test())
    (temporary := tmp_path / "temporary").mkdir()
    environment = os.environ | {"TMPDIR": str(temporary)}

    def heed_interrupts():
        """A shell's background job, as in CI, inherits an ignored SIGINT."""
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    command = [*MLIRD, "test", "--trust", "a.mlir"]
    with subprocess.Popen(command, cwd=tmp_path, env=environment, preexec_fn=heed_interrupts) as process:
        wait_until(lambda: is_running(tmp_path))
        assert list(temporary.iterdir())
        process.send_signal(ending)
    wait_until(lambda: not is_running(tmp_path) and not list(temporary.iterdir()))
