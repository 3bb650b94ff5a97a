"""Bodies that another process has verified give the answers of a plain reading, before and after edits."""

import os
import pickle
import random
from pathlib import Path

import pytest

from mlird.sema import bodies
from mlird.sema.analysis import MlirAnalysis
from mlird.sema.crew import Crew
from mlird.text.buffer import Buffer
from support.mlir import analyse
from support.snapshots import fresh, random_edit, snapshot, swapped_word

pytestmark = pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")

CREW = Crew(per_worker=1, per_job=1, smallest_body=1, cores=2)
PROGRAM = """\
!t = i32
#here = loc("a.py":1:1)
%top = acme.source : i32
module attributes {gpu.container_module} {
  gpu.module @kernels {
    gpu.func @kernel() kernel {
      gpu.return
    }
  }
  memref.global @table : memref<4xi32>
  func.func @twice(%a: !t) -> !t {
    %0 = arith.addi %a, %a : !t loc(#here)
    return %0 : !t
  }
  func.func @caller(%a: i32) -> i32 {
    %0 = call @twice(%a) : (i32) -> i32
    %1 = memref.get_global @table : memref<4xi32>
    return %0 : i32
  }
  func.func @launcher(%c: index) {
    gpu.launch_func @kernels::@kernel blocks in (%c, %c, %c) threads in (%c, %c, %c)
    return
  }
}
acme.function @unknown(%port: i32) {
  %0 = arith.addi %top, %port : i32
  other.op %0 : i32
}
acme.branch %top {
  %0 = arith.addi %top, %top : i32
} else {
  acme.stop
}
"""
PADDING = "// Only a small part of a file is put off.\n" * 80
FIXTURES = sorted(Path(__file__).parents[2].glob("fixtures/*.mlir"))


def all_in_a_fork(count, here, there, workers, waiting):
    reader, writer = os.pipe()
    if not (child := os.fork()):
        try:
            with open(writer, "wb") as stream:
                pickle.dump([(number, there(number)) for number in reversed(range(count))], stream)
        finally:
            os._exit(0)
    os.close(writer)
    with open(reader, "rb") as stream:
        reports = pickle.load(stream)
    os.waitpid(child, 0)
    return reports


def with_workers(text):
    analysis = MlirAnalysis(Buffer(text), analyse("").registry, large=0, crew=CREW)
    analysis.refresh()
    return analysis


def all_here(count, here, there, workers, waiting):
    return ((number, here(number)) for number in range(count))


@pytest.fixture(params=[all_in_a_fork, all_here])
def vouched(monkeypatch, request):
    """Gives all bodies to one process, whichever is quicker."""
    monkeypatch.setattr(bodies, "shared_out", request.param)
    return with_workers


def unread(analysis):
    found, pending = 0, [tree.root for tree in analysis.trees]
    while pending:
        for region in pending.pop().regions:
            found += region.unread is not None
            pending += [] if region.unread else [op for block in region.blocks for op in block.ops]
    return found


def plainly(analysis):
    other = MlirAnalysis(Buffer(analysis.buffer.text), analysis.registry, large=0)
    other.refresh()
    return other


def test_a_faultless_body_is_read_when_it_is_looked_at(vouched):
    analysis = vouched(PROGRAM + PADDING)
    assert [each.code for each in analysis.diagnostics()] == ["unknown-dialect"] * 2
    assert unread(analysis) == 1
    assert analysis.op_at(PROGRAM.index("arith.addi")).name == "arith.addi"
    assert unread(analysis) == 0


@pytest.mark.parametrize(
    ("old", "new", "code"),
    [
        ("@twice(%a: !t)", "@thrice(%a: !t)", "undefined-symbol"),
        ("!t = i32", "!t = i64", "call-mismatch"),
        ("#here =", "#there =", "undefined-alias"),
        ("@table : memref<4xi32>\n  func", "@table : memref<5xi32>\n  func", "op-rule"),
        ("%top = acme.source : i32", "%top = arith.constant 1 : i64", "type-mismatch"),
        ("%top =", "%other =", "undefined-value"),
        ("gpu.container_module", "a.b", "op-rule"),
        ("gpu.func @kernel", "gpu.func @other", "undefined-symbol"),
    ],
)
def test_an_edit_reaches_the_bodies_that_are_not_read(vouched, old, new, code):
    analysis, start = vouched(PROGRAM + PADDING[: len(PROGRAM)]), PROGRAM.index(old)
    assert unread(analysis) >= 3
    analysis.edit(start, start + len(old), new)
    analysis.refresh()
    assert code in [each.code for each in analysis.diagnostics()]
    assert snapshot(analysis) == snapshot(plainly(analysis))


@pytest.mark.parametrize("seed", range(24))
def test_random_faults_and_edits_equal_a_plain_reading(vouched, seed):
    rng = random.Random(seed)
    text = PROGRAM if seed % 2 else rng.choice(FIXTURES).read_text(encoding="utf-8")
    padding = rng.choice([PADDING[: len(text)], PADDING])
    for _ in range(seed % 3):
        start, end, typed = rng.choice([random_edit, swapped_word])(text, rng)
        text = text[:start] + typed + text[end:]
    analysis = vouched(text + padding)
    for _ in range(4):
        assert analysis.diagnostics() == plainly(analysis).diagnostics()
        analysis.edit(*rng.choice([random_edit, swapped_word])(analysis.buffer.text[: len(text)], rng))
        analysis.refresh()
    assert snapshot(analysis) == snapshot(plainly(analysis))


def test_a_body_that_is_read_in_the_middle_of_an_edit_sees_no_stale_table(vouched):
    analysis = vouched(PROGRAM + PADDING[: len(PROGRAM)])
    analysis.edit(PROGRAM.index("  memref.global"), PROGRAM.index("  func.func @launcher"), "")
    analysis.refresh()
    assert snapshot(analysis) == snapshot(plainly(analysis))


def test_a_note_is_given_at_its_first_place_among_bodies_that_are_not_read(vouched):
    function = "func.func @f{}(%a: i32) {{\n  %0 = arith.addi %a, %a lanes(2) : i32\n  return\n}}\n"
    analysis = vouched("".join(map(function.format, range(12))))
    [note] = analysis.diagnostics()
    assert (analysis.buffer.line_of(note.start), unread(analysis)) == (1, 11)
    for line in (5, 9, 13):
        start = analysis.buffer.text.index(" lanes(2)")
        analysis.edit(start, start + len(" lanes(2)"), "")
        analysis.refresh()
        [note] = analysis.diagnostics()
        assert analysis.buffer.line_of(note.start) == line
    assert len(analysis.notes_like(note)) == 9


def test_both_processes_report_their_faults():
    function = "func.func @f{}() {{\n  %0 = arith.addi %gone, %gone : i32\n  return\n}}\n"
    analysis = with_workers("".join(map(function.format, range(50))))
    assert [each.code for each in analysis.diagnostics()] == ["undefined-value"] * 50
    assert snapshot(analysis)[1:] == snapshot(fresh(analysis))[1:]
