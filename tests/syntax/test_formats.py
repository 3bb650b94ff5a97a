import pytest

from support.mlir import check_valid, errors


@pytest.mark.parametrize("name", ["llvm.nand", "spirv.IAd"])
def test_a_dialect_that_allows_unknown_ops(name):
    assert errors(f'"{name}"() : () -> ()') == []
    assert errors(name) == [(1, "unknown-op", name)]


def test_an_affine_map_as_a_parameter():
    mapping = "#gpu.loop_dim_map<processor = thread_x, map = (d0) -> (d0), bound = (d0) -> (d0)>"
    check_valid(f"module attributes {{a.m = {mapping}}} {{}}")


def test_an_optional_property_is_a_list_in_the_generic_form():
    check_valid("""
        func.func @f(%v: vector<4xf32>, %p: !ptr.ptr<#ptr.generic_space>, %m: vector<4xi1>) {
          ptr.masked_store %v, %p, %m alignment = 8 : vector<4xf32>, !ptr.ptr<#ptr.generic_space>
          return
        }
    """)
