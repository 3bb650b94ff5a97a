"""What feeds an op, as a file of its own. `// here` marks the op."""

import pytest

from mlird.cutting.flow import Flow
from mlird.cutting.slices import op_on_line, slice_of
from mlird.dialects.bundled import bundled_registry
from mlird.text.diagnostics import Refusal
from mlird.view.generic import print_generic
from support.cutting import program, text
from support.mlir import check_valid

CHAIN = """
    #unused = affine_map<(d0) -> (d0)>
    !word = i32
    module attributes {acme.target = "x"} {
      func.func @other() { return }
      func.func @f(%a: !word {acme.tag}, %idle: f32, %b: i32) -> f32 attributes {acme.entry} {
        // The sum.
        %sum = arith.addi %a, %a : i32  // Twice.
        %aside = arith.negf %idle : f32
        %square = arith.muli %sum, %sum : i32
        %less = arith.subi %square, %b : i32 // here
        %cast = arith.sitofp %less : i32 to f32
        return %cast : f32
      }
    }
"""


def sliced(source, **options):
    whole = program(source)
    return slice_of(whole, op_on_line(whole, whole.text.index("// here")), **options)


def valid_slice(source, **options):
    found = sliced(source, **options)
    check_valid(found.text, round_trip=False)
    return found.text


def marked(source, forward=False):
    """The tags of the lines of the ops."""
    whole = program(source)
    flow = Flow(whole, op_on_line(whole, whole.text.index("// here")))
    lines = (whole.text[op.offset :].partition("\n")[0] for op in (flow.fed() if forward else flow.feeding()))
    return {line.rpartition("// ")[2] for line in lines if "// " in line} - {"here"}


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_keeps_the_users_text_and_only_what_it_needs(newline):
    assert valid_slice(text(CHAIN).replace("\n", newline)) == text("""
        !word = i32
        module attributes {acme.target = "x"} {
          func.func @f(%a: !word {acme.tag}, %b: i32) -> i32 attributes {acme.entry} {
            // The sum.
            %sum = arith.addi %a, %a : i32  // Twice.
            %square = arith.muli %sum, %sum : i32
            %less = arith.subi %square, %b : i32 // here
            return %less : i32
          }
        }
    """)


def test_values_beyond_the_depth_become_arguments():
    found = valid_slice(CHAIN, depth=1)
    assert "@f(%b: i32, %sum: i32) -> i32" in found and "arith.addi" not in found and "!word" not in found


def test_forward():
    found = valid_slice(CHAIN, forward=True)
    assert "@f(%b: i32, %square: i32) -> f32" in found and "return %cast : f32" in found and "muli" not in found


def test_the_generic_form_gets_a_new_type_and_label():
    generic = print_generic(text(CHAIN), bundled_registry()).replace('"arith.sitofp"', '"acme.cast"')
    found = valid_slice(generic.replace("(i32) -> f32\n", "(i32) -> f32 // here\n"), depth=1)
    assert "function_type = (i32, i32) -> f32" in found and "^bb0(%b: i32, %square: i32):" in found
    assert "arg_attrs = [{}, {}]" in found


def test_a_cut_off_name_that_is_taken_or_has_a_number_changes():
    found = valid_slice(
        """
        func.func @f(%c: i1, %a: i32) -> i32 {
          %0:2 = arith.addui_extended %a, %a : i32, i1
          %1 = arith.select %0#1, %0#0, %a : i32 // here
          return %1 : i32
        }
        """,
        depth=0,
    )
    assert "@f(%a: i32, %v0_1: i1, %v0_0: i32)" in found and "arith.select %v0_1, %v0_0, %a" in found


def test_symbols_and_resources_come_along():
    found = valid_slice("""
        memref.global @table : memref<1xi8> = dense_resource<mine>
        memref.global @spare : memref<1xi8> = dense_resource<other>
        func.func private @leaf() -> memref<1xi8> {
          %0 = memref.get_global @table : memref<1xi8>
          return %0 : memref<1xi8>
        }
        func.func @f() {
          %0 = call @leaf() : () -> memref<1xi8> // here
          return
        }
        {-# dialect_resources: { builtin: { mine: "0x0100000007", other: "0x0100000008" } } #-}
    """)
    assert "@table :" in found and "get_global" in found and 'mine: "0x0100000007"' in found
    assert "@spare" not in found and "other" not in found


MEMORY = """
    func.func private @opaque()
    func.func @f(%outside: memref<f32>, %x: f32, %n: index) {
      %mine = memref.alloc() : memref<f32> // mine
      %spare = memref.alloc() : memref<f32> // spare
      %view = memref.cast %mine : memref<f32> to memref<f32> // view
      memref.store %x, %view[] : memref<f32> // to-view
      memref.store %x, %spare[] : memref<f32> // to-spare
      memref.store %x, %outside[] : memref<f32> // to-outside
      func.call @opaque() : () -> () // call
      scf.for %i = %n to %n step %n { // loop
        %0 = memref.load WHAT[] : memref<f32> // here
        memref.store %0, WHAT[] : memref<f32> // in-loop
      }
      memref.store %x, WHAT[] : memref<f32> // later
      return
    }
"""


@pytest.mark.parametrize(
    ("buffer", "tags"), [("%mine", "mine view to-view loop in-loop"), ("%outside", "to-outside call loop in-loop")]
)
def test_stores_that_may_matter(buffer, tags):
    assert marked(MEMORY.replace("WHAT", buffer)) == set(tags.split())
    assert valid_slice(MEMORY.replace("WHAT", buffer)).count("memref.store") == 2


def test_an_unknown_op_that_takes_the_buffer_may_write_it():
    source = """
        func.func @f(%t: tensor<f32>) {
          %m = memref.alloc() : memref<f32> // m
          %0 = acme.fill %m : memref<f32> -> i32 // fill
          %1 = acme.neg %t : tensor<f32> // aside
          %2 = arith.addi %0, %0 : i32
          %3 = arith.negf %1 : tensor<f32>
          %4 = memref.load %m[] : memref<f32> // here
          return
        }
    """
    assert marked(source) == {"m", "fill"}


def test_a_store_through_a_buffers_address_feeds_its_loads():
    source = """
        func.func @f(%v: i32) {
          %m = memref.alloc() : memref<i32> // m
          %i = memref.extract_aligned_pointer_as_index %m : memref<i32> -> index // address
          %n = arith.index_cast %i : index to i64 // number
          %p = llvm.inttoptr %n : i64 to !llvm.ptr // pointer
          llvm.store %v, %p : i32, !llvm.ptr // store
          %l = memref.load %m[] : memref<i32> // here
          return
        }
    """
    assert marked(source) == {"m", "address", "number", "pointer", "store"}


def test_a_store_feeds_later_loads():
    source = """
        func.func @f(%m: memref<f32>, %x: f32) {
          %0 = memref.load %m[] : memref<f32> // before
          memref.store %x, %m[] : memref<f32> // here
          %1 = memref.load %m[] : memref<f32> // after
          return
        }
    """
    assert marked(source, forward=True) == {"after"}


def test_a_call_of_a_function_without_effects_is_only_its_results():
    source = """
        func.func private @id(%x: f32) -> f32 { return %x : f32 }
        func.func @f(%x: f32) {
          %0 = call @id(%x) : (f32) -> f32 // first
          %1 = call @id(%x) : (f32) -> f32 // here
          return
        }
    """
    assert marked(source) == set()


@pytest.mark.parametrize(("used", "tags"), [("%i", {"loop"}), ("%sum", {"loop", "next", "yield"})])
def test_a_yield_feeds_only_what_the_loop_carries(used, tags):
    source = f"""
        func.func @f(%n: index) {{
          %0 = scf.for %i = %n to %n step %n iter_args(%sum = %n) -> index {{ // loop
            %1 = arith.addi {used}, %n : index // here
            %2 = arith.muli %n, %n : index // next
            scf.yield %2 : index // yield
          }}
          return
        }}
    """
    assert marked(source) == tags


BLOCKS = """
    llvm.func @f(%c: i1, %a: i32) -> i32 {
      %0 = llvm.add %a, %a : i32
      llvm.cond_br %c, ^loop(%a : i32), ^out
    ^loop(%i: i32):
      %1 = llvm.mul WHAT, %0 : i32 // here
      llvm.cond_br %c, ^loop(%1 : i32), ^out
    ^out:
      %2 = llvm.sub %a, %a : i32
      llvm.return %2 : i32
    }
"""


def test_blocks_stay_only_where_a_branch_matters():
    found = valid_slice(BLOCKS.replace("WHAT", "%i"))
    assert found.count("llvm.cond_br") == 2 and "llvm.sub" not in found
    assert "^" not in valid_slice(BLOCKS.replace("WHAT", "%a"))


def test_a_bounded_slice_starts_at_its_loop():
    source = BLOCKS.replace("WHAT", "%i").replace(
        "llvm.cond_br %c, ^loop(%a", "llvm.br ^far\n^far:\nllvm.cond_br %c, ^loop(%a"
    )
    found = valid_slice(source, depth=1)
    assert "^far" not in found and found.count("llvm.cond_br") == 2
    assert "^far" in valid_slice(source)


def test_unknown_syntax_is_cut_only_where_a_type_is_borne_out():
    found = sliced(
        """
        acme.func public @f(%x: !acme.t) -> !acme.t {
          %n = acme.int 3
          %0 = acme.neg %x : !acme.t -> !acme.t
          %1 = acme.pow %0, %n : !acme.t, !acme.int -> !acme.t // here
          %2 = acme.abs %1 : !acme.t -> !acme.t
          acme.return %2 : !acme.t
        }
        """,
        depth=0,
    )
    assert found.text == text("""
        acme.func public @f(%0: !acme.t) -> !acme.t {
          %n = acme.int 3
          %1 = acme.pow %0, %n : !acme.t, !acme.int -> !acme.t // here
          acme.return %1 : !acme.t
        }
    """)
    assert "guesses: %0" in found.notes[0]


def test_takes_more_where_less_is_not_valid():
    source = """
        func.func @f(%t: tensor<4xf32>) -> tensor<2x2xf32> {
          %shape = tosa.const_shape {values = dense<2> : tensor<2xindex>} : () -> !tosa.shape<2>
          %0 = tosa.reshape %t, %shape : (tensor<4xf32>, !tosa.shape<2>) -> tensor<2x2xf32> // here
          return %0 : tensor<2x2xf32>
        }
    """
    assert "tosa.const_shape" in valid_slice(source, depth=0) and sliced(source, depth=0).notes


def test_a_named_op_keeps_the_body_that_it_implies():
    named = "func.func @f(%m: memref<2x2xf32>) { linalg.matmul ins(%m, %m : T, T) outs(%m : T)\n return }"
    lines = print_generic(named.replace("T", "memref<2x2xf32>"), bundled_registry()).split("\n")
    source = "\n".join(line + " // here" * ("arith.mulf" in line) for line in lines)
    assert "arith.addf" in valid_slice(source, depth=0)


@pytest.mark.parametrize("line", ["// here", "#a = 1 // here"])
def test_a_line_without_an_op_is_refused(line):
    with pytest.raises(Refusal, match="no op"):
        sliced(f"{line}\nfunc.func @f() {{ return }}")


def test_a_torch_op_may_change_a_tensor_in_place():
    source = """
        func.func @f(%x: TYPE, %y: TYPE) -> (TYPE, TYPE) {
          %0 = torch.aten.mul_.Tensor %x, %y : TYPE, TYPE -> TYPE // scale
          %1 = torch.aten.tanh %x : TYPE -> TYPE // here
          return %0, %1 : TYPE, TYPE
        }
    """
    assert marked(source.replace("TYPE", "!torch.tensor<[4],f32>")) == {"scale"}
    assert marked(source.replace("TYPE", "!torch.vtensor<[4],f32>").replace("mul_", "mul")) == set()


def test_a_global_comes_with_the_initializers_that_may_set_it():
    source = """
        util.global private @w : i32
        util.global private @other : i32
        util.initializer {
          util.call @set() : () -> () // sets
          util.return
        }
        util.initializer {
          %w = util.global.load @w : i32
          util.global.store %w, @other : i32
          util.return
        }
        util.func private @set() {
          %c = arith.constant 7 : i32
          util.global.store %c, @w : i32
          util.return
        }
        func.func @main() -> i32 {
          %w = util.global.load @w : i32 // here
          return %w : i32
        }
    """
    found = sliced(source).text
    assert "// sets" in found and "arith.constant 7" in found and "@other" not in found


def test_ranges_in_braces_are_operands_of_their_op():
    whole = program("""
        func.func @f(%a: !acme.buffer, %n: index) {
          acme.launch {
            ro %a[%n for %n] : !acme.buffer,
            wo %a[%n for %n] : !acme.buffer
          }
          return
        }
    """)
    assert [each.name for each in whole.ops] == ["func.func", "acme.launch", "func.return"]
    assert {each.name for each in whole.used_by(whole.ops[1])} == {"%a", "%n"}


def test_an_initializer_that_loads_one_global_still_sets_the_next():
    source = """
        util.global private @a : i32
        util.global private @b : i32
        util.global private @c : i32
        util.initializer {
          %a = util.global.load @a : i32
          util.global.store %a, @b : i32 // sets
          util.return
        }
        util.initializer {
          %a = util.global.load @a : i32 // idle
          util.global.store %a, @c : i32
          util.return
        }
        func.func @main() -> i32 {
          %b = util.global.load @b : i32
          %a = util.global.load @a : i32
          %r = arith.addi %a, %b : i32 // here
          return %r : i32
        }
    """
    found = sliced(source).text
    assert "// sets" in found and "// idle" not in found


def test_a_torch_op_may_change_a_list_whose_result_is_used():
    source = """
        func.func @f(%a: !torch.int) -> (!torch.int, !torch.int, !torch.list<int>) {
          %l = torch.prim.ListConstruct %a : (!torch.int) -> !torch.list<int>
          %old = torch.aten.len.t %l : !torch.list<int> -> !torch.int // reads
          %m = torch.aten.append.t %l, %a : !torch.list<int>, !torch.int -> !torch.list<int> // grows
          %new = torch.aten.len.t %l : !torch.list<int> -> !torch.int // here
          return %old, %new, %m : !torch.int, !torch.int, !torch.list<int>
        }
    """
    assert marked(source) == {"grows"}
