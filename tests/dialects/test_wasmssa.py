import pytest

from support.mlir import check_error, check_valid, errors, type_of

SOURCE = """
wasmssa.import_global "g" from "env" as @g mutable : i64
wasmssa.memory exported @memory !wasmssa<limit[0: 4]>
wasmssa.table @table !wasmssa<tabletype !wasmssa.funcref [1:]>
wasmssa.global exported @one i32 mutable : {
  %c = wasmssa.const 1 : i32
  wasmssa.return %c : i32
}
wasmssa.func exported @f(%p: !wasmssa<local ref to i32>) -> i32 {
  %local = wasmssa.local of type i32
  %x = wasmssa.local_get %p : ref to i32
  %y = wasmssa.local_tee %local : ref to i32 to %x : i32
  wasmssa.if %x : {
    wasmssa.block_return
  } else {
    wasmssa.block_return
  }> ^end
^end:
  wasmssa.return %y : i32
}
"""


def test_syntax_and_types():
    check_valid(SOURCE)
    assert [type_of(SOURCE, name) for name in ("%local", "%y")] == ["!wasmssa<local ref to i32>", "i32"]


def test_else_as_mlir_prints_it():
    assert errors(SOURCE.replace("} else {", '} "else "{')) == []


@pytest.mark.parametrize(
    "line",
    [
        "wasmssa.local_set %p : ref to f32 to %x : i32 // error: f32",
        "%y = wasmssa.extend 32 low bits from %x : i32 // error: fewer than i32",
    ],
)
def test_mistakes(line):
    check_error(
        f"wasmssa.func @f(%p: !wasmssa<local ref to f32>) {{\n%x = wasmssa.const 1 : i32\n{line}\nwasmssa.return\n}}"
    )
