import pytest

from support.mlir import check_error, check_valid, errors, type_of

HEADER = """#one = affine_map<(d0)[s0] -> (d0 + s0)>
#two = affine_map<(d0) -> (d0, 8)>
#set = affine_set<(d0)[s0] : (d0 - s0 >= 0)>
func.func @f(%n: index, %k: index, %x: f32, %w: i32, %m: memref<?x8xf32>, %cells: memref<4xindex>) {
"""


def function(body):
    return f"{HEADER}{body}\n  return\n}}\n"


def in_loop(body):
    return function(f"affine.for %i = 0 to 4 {{\n%loaded = affine.load %cells[%i] : memref<4xindex>\n{body}\n}}")


VALID = function("""
  %0 = affine.apply #one(%n)[%k] {tag}
  %1 = affine.min #two(%n)
  %2 = affine.max affine_map<()[s0] -> (s0, 1)>(%n)
  affine.for %i loc("i") = -1 to %n {}
  %3 = affine.for %i = max #two(%n) to min #one(%n)[%k] step 2 iter_args(%sum = %x) -> f32 {
    %element = affine.load %m[%i + symbol(%n), %i floordiv 2] {tag} : memref<?x8xf32>
    affine.store %element, %m[%i, 0] : memref<?x8xf32>
    %row = affine.vector_load %m[%i, %k] : memref<?x8xf32>, vector<8xf32>
    affine.vector_store %row, %m[%k, %k] : memref<?x8xf32>, vector<8xf32>
    affine.prefetch %m[%i, 1], write, locality<3>, instr : memref<?x8xf32>
    affine.yield %sum : f32
  } {tag}
  affine.if #set(%n)[%k] {} else {}
  %4 = affine.if #set(%n)[%k] -> f32 { affine.yield %x : f32 } else { affine.yield %x : f32 }
  affine.parallel () = () to () {}
  affine.parallel (%p, %q) = (max(%n, %k + 1), symbol(%n)) to (min(%k, 8), %k * 2) step (2, 1 + 2) {}
  %5:2 = affine.parallel (%p) = (0) to (8) reduce ("addf", "muli") -> (f32, i32) {
    affine.yield %x, %w : f32, i32
  }
  %6:3 = affine.delinearize_index %n into (4, %k) : index, index, index
  %7 = affine.linearize_index disjoint [%n, %k] by (%n, 4) : index
""")


def test_valid_ops():
    check_valid(VALID)


def test_transfers():
    types = "memref<?x8xf32>, memref<?x8xf32>, memref<4xindex>"
    body = f"""
      affine.dma_start %m[%i, %i + 1], %m[0, symbol(%n)], %cells[%i], %n, : {types}
      affine.dma_start %m[0, 0], %m[1, 0], %cells[0], %loaded, %k, %k : {types}
      affine.dma_wait %cells[%i], %n : memref<4xindex>
    """
    check_valid(in_loop(body))


@pytest.mark.parametrize(
    ("name", "expected"), [("%i", "index"), ("%sum", "f32"), ("%element", "f32"), ("%row", "vector<8xf32>")]
)
def test_implied_types(name, expected):
    assert type_of(VALID, name) == expected


def test_values_that_are_dimensions_and_symbols():
    body = """
      %zero = arith.constant 0 : index
      %size = memref.dim %m, %zero : memref<?x8xf32>
      %twice = arith.addi %size, %n : index
      %next = affine.apply #one(%i)[%twice]
      %parts:2 = affine.delinearize_index %next into (2, 2) : index, index
      %free = affine.apply #one(%loaded)[%loaded]
      affine.for %j = #one(%parts#1)[%zero] to %twice {
        affine.store %x, %m[%j, %next] : memref<?x8xf32>
      }
    """
    check_valid(in_loop(body))


@pytest.mark.parametrize(
    "body",
    [
        "affine.store %x, %m[%loaded, 0] : memref<?x8xf32> // error: affine dimension",
        "%a = arith.addi %i, %n : index\naffine.store %x, %m[%a, 0] : memref<?x8xf32> // error: '%a' is not one",
        "%a = affine.apply #one(%loaded)[%n]\naffine.if #set(%a)[%n] {} // error: affine dimension",
        "scf.for %a = %n to %n step %n {\naffine.store %x, %m[%a, 0] : memref<?x8xf32> // error: affine dimension\n}",
        "affine.store %x, %m[symbol(%i), 0] : memref<?x8xf32> // error: affine symbol",
        "affine.for %j = 0 to %i {} // error: affine symbol",
        "affine.if #set(%i)[%i] {} // error: affine symbol",
        "affine.parallel (%j) = (0) to (symbol(%i)) {} // error: affine symbol",
        "%a = affine.apply #one(%n)[%i] // error: affine symbol",
        "affine.dma_wait %cells[%loaded], %n : memref<4xindex> // error: affine dimension",
    ],
)
def test_values_that_are_not(body):
    check_error(in_loop(body))


@pytest.mark.parametrize(
    "body",
    [
        "%a = acme.thread_id : index\naffine.for %j = 0 to %a {}",
        "acme.kernel {\naffine.for %j = 0 to %loaded {}\n}",
    ],
)
def test_unknown_ops_may_give_symbols_or_start_a_scope(body):
    assert errors(in_loop(body)) == []


@pytest.mark.parametrize(
    "body",
    [
        "%0 = affine.apply #one(%n, %k) // error: 1 dimension and 1 symbol",
        "%0 = affine.apply #set(%n)[%k] // error: an affine map",
        "affine.apply #two(%n) // error: one result",
        "%0 = affine.min #two(%n, %k) // error: 1 operand",
        "affine.for %i = 0 to #two(%n) {} // error: 'min'",
        "affine.for %i = 0 to {} // error: as the bound",
        "affine.for %i = 0 to 4 step -1 {} // error: positive step",
        "affine.for %i = 0 to affine_map<() -> ()>() {} // error: at least one result",
        "%0 = affine.for %i = 0 to 4 iter_args(%s = %x) -> f32 { affine.yield %w : i32 } // error: type f32",
        "affine.if #one(%n)[%k] {} // error: an integer set",
        "%0 = affine.if #set(%n)[%k] -> f32 { affine.yield %x : f32 } // error: else",
        "%0 = affine.load %m[%n] : memref<?x8xf32> // error: 2 indices",
        "%0 = affine.load %m[%n * %k, 0] : memref<?x8xf32> // error: not affine",
        "affine.store %w, %m[0, 0] : memref<?x8xf32> // error: i32",
        "%0 = affine.vector_load %m[0, 0] : memref<?x8xf32>, vector<8xi32> // error: element type f32",
        "affine.prefetch %m[0, 0], read, locality<4>, data : memref<?x8xf32> // error: localityHint",
        "affine.prefetch %m[0, 0], load, locality<1>, data : memref<?x8xf32> // error: 'read'",
        "affine.parallel (%p, %q) = (0, 0) to (4) {} // error: for each loop",
        "affine.parallel (%p) = (0) to (4) step (%n) {} // error: constant step",
        "%0 = affine.parallel (%p) = (0) to (4) -> f32 { affine.yield %x : f32 } // error: a reduction for each",
        'affine.parallel (%p) = (0) to (4) reduce ("sum") -> f32 { affine.yield %x : f32 } // error: kind of reduction',
        'affine.parallel (%p) = (0) to (4) reduce ("addi") -> f32 { affine.yield %x : f32 } // error: an integer',
        'affine.parallel (%p) = (0) to (4) reduce ("maxs") -> i32 { affine.yield %w : i32 } // error: signed',
        "affine.parallel (%p) = (max()) to (4) {} // error: at least one expression",
        '"affine.dma_wait"(%w, %n) {tag_map = affine_map<() -> ()>} : (i32, index) -> () // error: a memref',
        "scf.execute_region { affine.yield } // error: must stand directly",
        "%0:3 = affine.delinearize_index %n into (4) : index, index, index // error: 1 or 2 indices",
        "%0:2 = affine.delinearize_index %n into (4, 0) : index, index // error: positive",
        "%0 = affine.linearize_index [%n] by (2, 2) : index // error: 2 or 3 indices",
    ],
)
def test_faults(body):
    check_error(function(body))
