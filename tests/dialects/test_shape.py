import pytest

from support.mlir import check_error, check_valid


def function(body):
    return f"func.func @f(%s: !shape.shape, %n: !shape.size, %t: tensor<2x?xf32>) {{\n{body}\nreturn\n}}"


def test_valid_syntax():
    library = """
    shape.function_library @library {
      func @same(%v: !shape.value_shape) -> !shape.shape {
        %s = shape_of %v : !shape.value_shape -> !shape.shape
        return %s : !shape.shape
      }
    } mapping { acme.op = @same }
    """
    body = """
    %a = shape.const_shape [1, 2] : tensor<2xindex>
    %b = shape.const_shape {note} [] : !shape.shape
    %c = shape.shape_of %t : tensor<2x?xf32> -> tensor<2xindex>
    %w = shape.cstr_broadcastable %a, %s : tensor<2xindex>, !shape.shape
    %d = shape.assuming %w -> (!shape.size) { shape.assuming_yield %n : !shape.size }
    shape.assuming %w {} {note}
    %e = shape.reduce(%s, %n) : !shape.shape -> !shape.size {
    ^bb0(%i: index, %extent: !shape.size, %total: !shape.size):
      %product = shape.mul %total, %extent : !shape.size, !shape.size -> !shape.size
      shape.yield %product : !shape.size
    }
    """
    check_valid(library + function(body))


@pytest.mark.parametrize(
    ("op", "words"),
    [
        ("%a = shape.rank %s : !shape.shape -> index", "a result of type !shape.size"),
        ("%a = shape.shape_of %t : tensor<2x?xf32> -> tensor<3xindex>", "2 extents"),
        ("%a = shape.const_shape [1, 2] : tensor<3xindex>", "2 extents"),
        ("%a = shape.const_shape [1.0] : !shape.shape", "a list of integers"),
        ("%a = shape.cstr_broadcastable %s : !shape.shape", "2 or more operands"),
        ("shape.reduce(%s) : !shape.shape { ^bb0(%i: index, %e: index): shape.yield }", "block argument #1"),
        ("%a = shape.reduce(%s, %n) : !shape.shape -> !shape.size {\n"
         "^bb0(%i: index, %e: !shape.size, %x: !shape.size): shape.yield %i : index }", "operand #0 to have type"),
    ],
)  # fmt: skip
def test_errors(op, words):
    check_error(function(f"{op} // error: {words}"))
