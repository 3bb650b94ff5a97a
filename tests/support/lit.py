"""A small lit test, and the tools that it needs."""

import shutil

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
// CHECK: arith.subf
func.func @negate(%value: f32) -> f32 {
  %negated = arith.negf %value : f32
  return %negated : f32
}
"""
