import pytest

from support.lone_ops import in_function
from support.mlir import check_error


@pytest.mark.parametrize(("weights", "words"), [("1", "2 branch weights"), ("0, 0", "a branch weight above 0")])
def test_faulty_branch_weights(weights, words):
    check_error(in_function(f"cf.cond_br %c weights([{weights}]), ^next, ^next // error: {words}\n^next:"))


def test_visibility_is_not_an_attribute():
    check_error('func.func @f() attributes {sym_visibility = "private"} { return } // error: header')
