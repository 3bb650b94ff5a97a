"""A small lit test, and the tools that it needs."""

import fcntl
import shutil
import sys
import time

import pytest

needs_filecheck = pytest.mark.skipif(
    not (shutil.which("FileCheck-22") and shutil.which("mlir-opt-22")), reason="needs FileCheck-22 and mlir-opt-22"
)

# The second chunk's last directive is out of date.
STALE = """\
// RUN: mlir-opt %s --split-input-file --cse | FileCheck %s

// CHECK-LABEL: func.func @twice
// CHECK: %[[SUM:.*]] = arith.addi
// CHECK-NEXT: arith.muli %[[SUM]], %[[SUM]]
func.func @twice(%a: i32) -> i32 {
  %x = arith.addi %a, %a : i32
  %y = arith.addi %a, %a : i32
  %square = arith.muli %x, %y : i32
  return %square : i32
}

// -----

// CHECK-LABEL: func.func @negate
// CHECK: arith.subf %arg0
func.func @negate(%value: f32) -> f32 {
  %negated = arith.negf %value : f32
  return %negated : f32
}
"""

LIT_CONFIGURATION = """\
import lit.formats
config.name = "own"
config.suffixes = [".mlir"]
config.test_format = lit.formats.ShTest()
"""


def waiting_test():
    """It holds a lock on the file `busy` in its folder for as long as it lives."""
    script = "import fcntl, sys, time; busy = open(sys.argv[1], 'w'); fcntl.flock(busy, fcntl.LOCK_EX); time.sleep(600)"
    return f'// RUN: {sys.executable} -c "{script}" %S/busy\n'


def is_running(folder):
    """Whether a `waiting_test` in this folder is."""
    with open(folder / "busy", "a") as busy:
        try:
            fcntl.flock(busy, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
    return False


def wait_until(condition):
    deadline = time.monotonic() + 50
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)
