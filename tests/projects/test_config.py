import pytest

from mlird.text.diagnostics import Severity
from mlird.workspace.config import Config, read_config
from support.projects import codes, learnt, using, write

# Every later release must read this as it is. Add a new sample for new keys, and leave this one alone.
FIRST_FORMAT = """\
td-files = ["include/**/*.td", "extra"]
td-exclude = ["include/old"]
includes = ["include"]
without = ["tosa"]
tblgen = "build/bin/llvm-tblgen"
opt-tool = "build/bin/acme-opt"
opt-arguments = ["--split-input-file"]
opt-timeout = 2.5

[severity]
unlisted-op = "error"
dominance = "warning"
unknown-dialect = "information"
op-rule = "hint"
unused-value = "off"
"""


@pytest.mark.parametrize("text", [FIRST_FORMAT, "\ufeff" + FIRST_FORMAT.replace("\n", "\r\n").rstrip()])
def test_the_first_format(root, text):
    write(root, {"mlird.toml": text.encode(), "include/old/A.td": "", "extra/deep/B.td": "", "extra/B.h": ""})
    assert read_config(root) == (
        Config(
            td_files=(str(root / "include/old/A.td"), str(root / "extra/deep/B.td")),
            td_exclude=(str(root / "include/old"),),
            includes=(str(root / "include"),),
            without=("tosa",),
            tblgen="build/bin/llvm-tblgen",
            opt_tool="build/bin/acme-opt",
            opt_arguments=("--split-input-file",),
            opt_timeout=2.5,
            severity={
                "unlisted-op": Severity.ERROR,
                "dominance": Severity.WARNING,
                "unknown-dialect": Severity.INFORMATION,
                "op-rule": Severity.HINT,
                "unused-value": None,
            },
        ),
        [],
    )


@pytest.mark.parametrize(
    ("text", "severity", "place", "words"),
    [
        ('without = ["a"]\nincludes = [oops]', Severity.ERROR, (1, 12), "not TOML"),
        ('without = ["a",\n', Severity.ERROR, (0, 0), "not TOML"),
        ('# without = 1\nwithout = "a"', Severity.ERROR, (1, 0), "must be a list of strings, but is 'a'"),
        ("opt-timeout = 0", Severity.ERROR, (0, 0), "seconds"),
        ('tblgen = "a\\u0000"', Severity.ERROR, (0, 0), "a string"),
        ("severity = 1", Severity.ERROR, (0, 0), "a table"),
        ('[severity]\n  syntax = "fatal"', Severity.ERROR, (1, 2), "'error', 'warning'"),
        ('[severity]\ndominanse = "off"', Severity.WARNING, (1, 0), "did you mean 'dominance'?"),
        ("\ninclude = []", Severity.WARNING, (1, 0), "did you mean 'includes'?"),
        ("\n[future]\nx = 1", Severity.WARNING, (1, 1), "ignored"),
        ('includes = [".",\n  "gône"]', Severity.WARNING, (1, 3), "no folder 'gône'"),
        ('td-files = ["x/*.td"]', Severity.WARNING, (0, 13), "no .td file matches"),
        (b"# \xff", Severity.ERROR, (0, 0), "UTF-8"),
    ],
)
def test_a_mistake_is_located(root, text, severity, place, words):
    [notice] = read_config(write(root, {"mlird.toml": text}))[1]
    assert (notice.path, notice.severity, (notice.line, notice.column)) == (root / "mlird.toml", severity, place)
    assert words in notice.message


def test_a_wrong_value_spares_the_others_and_a_broken_file_keeps_the_last(root):
    workspace = learnt(write(root, {"mlird.toml": 'includes = 1\nwithout = ["arith"]'}))
    assert codes(workspace, using("arith.adi")) == []
    learnt(write(root, {"mlird.toml": "without = ["}), workspace)
    assert codes(workspace, using("arith.adi")) == []
    learnt(write(root, {"mlird.toml": ""}), workspace)
    assert codes(workspace, using("arith.adi")) == ["unknown-op"]


def test_severities_decide_the_exit_status(root, mlird):
    text = "func.func @f() {\n  %one = arith.constant 1 : i32\n  acme.use %gone\n  return\n}"
    write(root, {"a.mlir": text, "mlird.toml": '[severity]\nundefined-value = "off"\nunused-value = "warning"'})
    done = mlird("check", "a.mlir")
    assert done.returncode == 0
    assert "a.mlir:2:3: warning: " in done.stdout and "[unused-value]" in done.stdout
    assert "undefined-value" not in done.stdout


def test_a_mistake_on_the_command_line(root, mlird):
    write(root, {"a.mlir": "", "mlird.toml": "\nwithout = 1\n"})
    done = mlird("check", "a.mlir")
    assert done.returncode == 2
    assert done.stderr.startswith("mlird.toml:2:1: error: 'without' must be a list of strings, but is 1 [config]\n")
