import pytest

from support.mlir import check_error, check_valid, type_of


def function(body):
    return f"""
#csr = #sparse_tensor.encoding<{{ map = (i, j) -> (i : dense, j : compressed), posWidth = 32 }}>
!matrix = tensor<4x8xf32, #csr>
!space = !sparse_tensor.iter_space<#csr, lvls = 0 to 2>
func.func @f(%m: !matrix, %x: f32, %i: index, %space: !space) {{
{body}
return
}}"""


LOOPS = function("""
%rows = sparse_tensor.extract_iteration_space %m lvls = 0 : !matrix -> !sparse_tensor.iter_space<#csr, lvls = 0>
%a = sparse_tensor.iterate %it in %space at(_, %column) iter_args(%sum = %x) : !space -> f32 {
  %value = sparse_tensor.extract_value %m at %it : !matrix, !sparse_tensor.iterator<#csr, lvls = 0 to 2>
  sparse_tensor.yield %value : f32
}
sparse_tensor.iterate %it in %space : !space {}
%b = sparse_tensor.coiterate (%space, %space) at(%row) iter_args(%total = %i) : (!space, !space) -> index
case %left, _ { sparse_tensor.yield %row : index }
case %left, %right { sparse_tensor.yield %total : index }
""")


def test_loops():
    check_valid(LOOPS)
    assert [type_of(LOOPS, name) for name in ("%sum", "%column", "%value")] == ["f32", "index", "f32"]
    assert type_of(LOOPS, "%right").startswith("!sparse_tensor.iterator<")


def test_valid_ops():
    check_valid(
        function("""
        %a = sparse_tensor.positions %m {level = 1 : index} : !matrix to memref<?xi32>
        %b = sparse_tensor.values %m : !matrix to memref<?xf32>
        %c = sparse_tensor.convert %m : !matrix to tensor<?x8xf64>
        %d = sparse_tensor.concatenate %m, %m {dimension = 0 : index} : !matrix, !matrix to tensor<8x8xf32>
        %e:2 = sparse_tensor.crd_translate dim_to_lvl [%i, %i] as #csr : index, index
        %f = sparse_tensor.unary %x : f32 to index
          present = { ^bb0(%v: f32): sparse_tensor.yield %i : index } absent = {}
        %g = sparse_tensor.select %x : f32 {
        ^bb0(%v: f32):
          %keep = arith.cmpf ogt, %v, %x : f32
          sparse_tensor.yield %keep : i1
        }
        %h = sparse_tensor.foreach in %m init(%x) : !matrix, f32 -> f32 do {
        ^bb0(%row: index, %column: index, %v: f32, %sum: f32):
          sparse_tensor.yield %v : f32
        }
        %j = sparse_tensor.storage_specifier.init : !sparse_tensor.storage_specifier<#csr>
        %k = sparse_tensor.storage_specifier.get %j lvl_sz at 0 : !sparse_tensor.storage_specifier<#csr>
        sparse_tensor.sort hybrid_quick_sort %i, %a {perm_map = affine_map<(i) -> (i)>} : memref<?xi32>
        """)
    )


def test_encodings():
    maps = [
        "(i, j) -> (i : compressed(nonunique, nonordered), j : singleton(soa))",
        "(i, j) -> (i floordiv 2 : dense, j floordiv 3 : compressed, i mod 2 : dense, j mod 3 : dense)",
        "(i, j) -> (i : dense, j floordiv 4 : dense, j mod 4 : structured[2, 4])",
        "(i : #sparse_tensor<slice(1, ?, 1)>, j : #sparse_tensor<slice(?, 4, 2)>) -> (i : batch, j : loose_compressed)",
        "{a, b} (i = a, j = b) -> (a = i : dense, b = j : compressed), explicitVal = 1.0 : f32",
        "[s] (i, j) -> (j : dense, i : compressed)",
    ]
    tensors = ", ".join(f"tensor<?x?xf32, #sparse_tensor.encoding<{{ map = {each} }}>>" for each in maps)
    check_valid(f"func.func private @f({tensors})")


@pytest.mark.parametrize(
    ("contents", "words"),
    [
        ("map = (i) -> (i : sparse)", "expected one of 'dense'"),
        ("map = (i : #sparse_tensor<slice(0, 0, 1)>) -> (i : dense)", "a size from 1"),
        ("map = (i) -> (i : structured[4, 2])", "at most n entries"),
        ("map = (i) -> (j : dense)", "expected one of 'i'"),
        ("map = (i) -> (i : compressed(unique))", "expected one of 'nonunique'"),
        ("map = (i, j) -> (i : dense)", "at least 2 levels"),
        ("map = (i) -> (i : dense), posWidth = 12", "a width of"),
        ("map = (i) -> (i : dense), posWidht = 8", "expected one of 'map'"),
    ],
)
def test_errors_in_encodings(contents, words):
    check_error(f"#a = #sparse_tensor.encoding<{{ {contents} }}> // error: {words}")


@pytest.mark.parametrize(
    ("op", "words"),
    [
        ("%a = sparse_tensor.positions %m {level = 2 : index} : !matrix to memref<?xi32>", "with 2 levels"),
        ("%a = sparse_tensor.positions %m {level = 1 : index} : !matrix to memref<?xindex>", "elements of type i32"),
        ("%a = sparse_tensor.extract_iteration_space %m lvls = 1 : !matrix -> !space", "expects a parent iterator"),
        ("%a = sparse_tensor.extract_iteration_space %m lvls = 0 : !matrix -> !space", "'lvls = 0 to 1'"),
        ("%a = sparse_tensor.values %m : !matrix to memref<?xi32>", "elements of type f32"),
        ("%a = sparse_tensor.convert %m : !matrix to tensor<5x8xf32>", "with the shape of"),
        ("%a = sparse_tensor.concatenate %m, %m {dimension = 0 : index} : !matrix, !matrix to tensor<9x8xf32>",
         "dimension 0 of size 9"),
        ("%a = sparse_tensor.crd_translate dim_to_lvl [%i, %i] as #csr : index", "2 coordinates to 2"),
        ("%a = sparse_tensor.select %x : f32 { ^bb0(%v: f32): sparse_tensor.yield %v : f32 }", "to have type i1"),
        ("sparse_tensor.foreach in %m : !matrix do { ^bb0(%row: index, %v: f32): }", "3 block arguments"),
        ("sparse_tensor.iterate %it in %m : !matrix {}", "expected a '!sparse_tensor.iter_space'"),
        ("%a = sparse_tensor.iterate %it in %space iter_args(%s = %x) : !space -> f32 {"
         " sparse_tensor.yield %i : index }", "to have type f32"),
    ],
)  # fmt: skip
def test_errors(op, words):
    check_error(function(f"{op} // error: {words}"))
