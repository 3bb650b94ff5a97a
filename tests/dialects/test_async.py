import pytest

from support.mlir import check_error, check_valid, type_of

SOURCE = """
async.func private @wrap(%x: f32) -> (!async.token, !async.value<f32>) {
  return %x : f32
}
func.func @f(%x: f32) {
  %t, %v = async.call @wrap(%x) : (f32) -> (!async.token, !async.value<f32>)
  %done, %w = async.execute [%t] (%v as %inner: !async.value<f32>) -> !async.value<f32> attributes {a.b} {
    async.yield %inner : f32
  }
  %idle = async.execute {
    async.yield
  }
  async.await %done : !async.token
  %y = async.await %w : !async.value<f32>
  %z = async.runtime.load %w : <f32>
  async.runtime.store %z, %w : !async.value<f32>
  return
}
"""


def test_syntax_and_types():
    check_valid(SOURCE)
    assert [type_of(SOURCE, name) for name in ("%inner", "%y", "%z", "%done")] == ["f32", "f32", "f32", "!async.token"]


@pytest.mark.parametrize(
    "source",
    [
        "%t = async.execute {\n%c = arith.constant 1 : i32 // error: async.yield\n}",
        "async.func @f() -> !async.token // error: private",
        "async.func private @f() // error: at least one result",
        "async.func private @f() -> f32 // error: !async.value or token",
        "async.func @f(%x: i32) -> !async.value<f32> {\nreturn %x : i32 // error: type f32\n}",
        "%t = async.call @lost() : () -> !async.token // error: '@lost'",
        "%t, %v = async.execute -> !async.value<f32> {\nasync.yield // error: 1 operand\n}",
    ],
)
def test_mistakes(source):
    check_error(source)
