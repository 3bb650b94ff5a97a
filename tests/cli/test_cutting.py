"""`mlird slice`, `reduce` and `strip` as commands."""

import signal
import subprocess
from pathlib import Path

import pytest

from mlird.cli.main import main
from support.lsp_client import MLIRD

SOURCE = """\
func.func @f(%a: f32) -> f32 {
  %0 = math.exp %a : f32
  %1 = math.log %0 : f32 // caf\udce9
  return %1 : f32
}
"""
FAILS = 'if grep -q math.log "$0"; then ACTION; fi'


@pytest.fixture(autouse=True)
def source(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("a.mlir").write_text(SOURCE, errors="surrogateescape")


def reduce(action, *options, output="small.mlir"):
    return ["reduce", "a.mlir", "--output", output, *options, "--", "sh", "-c", FAILS.replace("ACTION", action), "{}"]


def test_slices_the_chunk_of_a_line_as_it_was_saved(capsysbinary):
    saved = f"\ufeff{SOURCE.replace('exp', 'sin')}// -----\n{SOURCE}".replace("\n", "\r\n")
    Path("a.mlir").write_bytes(saved.encode(errors="surrogateescape"))
    assert main(["slice", "a.mlir:9"]) == 0
    assert capsysbinary.readouterr().out == SOURCE.encode(errors="surrogateescape")


def test_strips_weights_by_default_and_else_only_what_is_named(capsys):
    constant = f"%0 = arith.constant dense<{[1] * 200}> : tensor<200xi8>"
    Path("a.mlir").write_text(f"{constant} loc(unknown)\n")
    assert main(["strip", "a.mlir"]) == main(["strip", "--locations", "a.mlir"]) == 0
    light = "%0 = arith.constant dense_resource<__elided__> : tensor<200xi8> loc(unknown)"
    assert capsys.readouterr().out.splitlines() == [light, constant]


@pytest.mark.parametrize(
    ("action", "options"),
    [("kill -SEGV $$", []), ("echo oops 12", ["--match", r"oops \d+"]), ("sleep 60", ["--timeout", "0.5"])],
)
def test_reduces(action, options):
    assert main(reduce(action, *options)) == 0
    small = Path("small.mlir").read_text(errors="surrogateescape")
    assert "caf\udce9" in small and "math.exp" not in small
    assert Path("a.mlir").read_text(errors="surrogateescape") == SOURCE


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["slice", "a.mlir"], "FILE:LINE"),
        (["slice", "a.mlir:99"], "no line 99"),
        (["strip", "gone.mlir"], "can't be read"),
        (reduce("exit 1", output="./a.mlir"), "the input itself"),
        (reduce("exit 1", output="gone/small.mlir"), "can't be written"),
        (reduce("true"), "does not fail"),
        (["reduce", "a.mlir", "-o", "small.mlir", "--", "false"], "needs a '{}'"),
        (["reduce", "a.mlir", "-o", "small.mlir", "--", "./gone", "{}"], "can't be run"),
    ],
)
def test_says_what_is_wrong(arguments, message, capsys):
    assert main(arguments) == 2
    assert message in capsys.readouterr().err and not Path("small.mlir").exists()


def test_words_that_look_like_a_place_in_standard_input_stay_as_they_are():
    assert main([*reduce('echo "$1: error: bad"; exit 1', "--match", "-:2: error"), "-:2"]) == 0
    assert main([*reduce('test "$1" != -:2'), "-:2"]) == 0
    assert "math.log" in Path("small.mlir").read_text(errors="replace")


def test_an_interrupt_leaves_the_best_result():
    action = 'grep -q math.exp "$0" && exit 1; kill -INT $PPID; sleep 60'
    done = subprocess.run([*MLIRD, *reduce(action)], capture_output=True, timeout=50)
    assert done.returncode == 128 + signal.SIGINT and b"small.mlir: 4 of 4 ops" in done.stdout
    assert "math.log" in Path("small.mlir").read_text(errors="replace")
