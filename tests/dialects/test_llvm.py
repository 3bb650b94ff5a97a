import pytest

from support.lone_ops import each_line
from support.mlir import check_error, check_valid, errors, type_of

PARAMETERS = (
    "%i: i32, %f: f32, %p: !llvm.ptr, %q: !llvm.ptr<1>, %c: i1, %v: vector<4xf32>, %w: vector<[4]xi32>, "
    "%s: !llvm.struct<(i32, array<2 x f32>)>"
)


def in_function(body):
    return f"""
        llvm.func @printf(!llvm.ptr, ...) -> i32
        llvm.func @twice(i32) -> i32
        llvm.mlir.global @shared() {{addr_space = 3 : i32}} : i32
        llvm.func @f({PARAMETERS}) attributes {{personality = @twice}} {{
          {body}
          llvm.return
        }}
    """


@pytest.mark.parametrize(
    ("written", "printed"),
    [
        ("!llvm.ptr<0>", "!llvm.ptr"),
        ("!llvm.array<0x10 x i8>", "!llvm.array<16 x i8>"),
        ("!llvm.array<-1 x i8>", "!llvm.array<18446744073709551615 x i8>"),
        ("!llvm<ptr<3>>", "!llvm.ptr<3>"),
        ("!llvm.array<0 x !llvm.ptr<0>>", "!llvm.array<0 x ptr>"),
        ("!llvm.struct<packed(i8,!llvm.array<2 x i8>)>", "!llvm.struct<packed (i8, array<2 x i8>)>"),
        ("!llvm.struct<(vector<2x!llvm.ptr>)>", "!llvm.struct<(vector<2x!llvm.ptr>)>"),
        ('!llvm.struct<"a",opaque>', '!llvm.struct<"a", opaque>'),
        ('!llvm.struct<"a", (i8, struct<"a">)>', '!llvm.struct<"a", (i8, struct<"a">)>'),
        ("!llvm.func<!llvm.void(!llvm.ptr,...)>", "!llvm.func<void (ptr, ...)>"),
        ('!llvm.target<"t",!llvm.void,1>', '!llvm.target<"t", !llvm.void, 1>'),
    ],
)
def test_types_are_printed_one_way(written, printed):
    source = f'%x = "a.b"() : () -> {written}\n"a.c"(%x) : ({printed}) -> ()'
    assert type_of(source, "%x") == printed
    check_valid(source)


def test_symbols():
    check_valid("""
        llvm.comdat @group { llvm.comdat_selector @any any }
        llvm.mlir.global private constant @text("hé\\00")
        llvm.mlir.global internal hidden thread_local unnamed_addr @n(1 : i32) {alignment = 4} : i32
        llvm.mlir.global @listed(dense<1> : tensor<2xi8>) comdat(@group::@any) : !llvm.array<2 x i8>
        llvm.mlir.global weak @built() : !llvm.ptr {
          %0 = llvm.mlir.addressof @n : !llvm.ptr
          llvm.return %0 : !llvm.ptr
        }
        llvm.mlir.alias private thread_local unnamed_addr @other {dso_local} : i32 {
          %0 = llvm.mlir.addressof @n : !llvm.ptr
          llvm.return %0 : !llvm.ptr
        }
        llvm.func extern_weak protected local_unnamed_addr fastcc @g(i32 {llvm.signext}, ...) -> (i8 {llvm.noundef})
        llvm.func @h() vscale_range(1, 2) comdat(@group::@any) attributes {sym_visibility = "private"}
        llvm.func @ranged(i32 {llvm.range = #llvm.constant_range<i32, -1, 5>})
        llvm.func @empty() {}
        llvm.func @declared() attributes {optimize_none}
        llvm.func @resolve() -> !llvm.ptr {
          %0 = llvm.mlir.addressof @h : !llvm.ptr
          llvm.call @chosen() : () -> ()
          llvm.return %0 : !llvm.ptr
        }
        llvm.mlir.ifunc weak hidden @chosen : !llvm.func<void ()>, !llvm.ptr @resolve
        llvm.mlir.ifunc @plain : !llvm.func<void ()>, !llvm.ptr @resolve
        llvm.mlir.global_ctors ctors = [@resolve], priorities = [0 : i32], data = [#llvm.zero]
    """)


def test_instructions():
    check_valid(
        in_function("""
          %0 = llvm.alloca inalloca %i x !llvm.array<4 x i8> {alignment = 0} : (i32) -> !llvm.ptr
          %1 = llvm.icmp "slt" %w, %w : vector<[4]xi32>
          %2 = llvm.fcmp "_true" %f, %f {fastmathFlags = #llvm.fastmath<nnan, ninf>} : f32
          %3 = llvm.call @printf(%p, %f) vararg(!llvm.func<i32 (ptr, ...)>) : (!llvm.ptr, f32) -> i32
          %4 = llvm.call fastcc tail %p(%i) ["a"(%i, %f : i32, f32), "b"()] : !llvm.ptr, (i32 {llvm.noundef}) -> f32
          %5 = llvm.call_intrinsic "llvm.abs"(%i) [] : (i32) -> (i32 {llvm.noundef})
          llvm.intr.assume %c ["align"(%p, %i : !llvm.ptr, i32)] : i1
          llvm.intr.assume %c : i1
          %6 = llvm.extractvalue %s[1, 0] : !llvm.struct<(i32, array<2 x f32>)>
          %7 = llvm.insertvalue %6, %s[1, 1] : !llvm.struct<(i32, array<2 x f32>)>
          %8 = llvm.shufflevector %v, %v [0, -1] : vector<4xf32>
          %9 = llvm.getelementptr inbounds|nuw %p[%i, 1, %i]
            : (!llvm.ptr, i32, i32) -> !llvm.ptr, !llvm.struct<(i8, array<2 x i8>)>
          %10 = llvm.cmpxchg %p, %i, %i acq_rel monotonic : !llvm.ptr, i32
          %11 = llvm.extractvalue %10[1] : !llvm.struct<(i32, i1)>
          %12 = llvm.load volatile %q atomic syncscope("a") acquire {alignment = 4} : !llvm.ptr<1> -> f32
          %13 = llvm.atomicrmw fadd %p, %v monotonic : !llvm.ptr, vector<4xf32>
          %14 = llvm.mlir.constant(1 : index) : i64
          %15 = llvm.mlir.constant(dense<1.0> : tensor<2x4xf32>) : !llvm.array<2 x vector<4xf32>>
          %16 = llvm.mlir.constant([1.0 : f32, 2 : i8]) : !llvm.struct<(f32, i8)>
          %17 = llvm.mlir.constant(1.0 : f8E5M2) : i8
          %18 = llvm.add %i, %i overflow<nsw, nuw> : i32
          %19 = llvm.inline_asm has_side_effects asm_dialect = att "nop", "=r" %i : (i32) -> i32
          %20 = llvm.intr.sincos(%f) : (f32) -> !llvm.struct<(f32, f32)>
          %21 = llvm.select %1, %w, %w : vector<[4]xi1>, vector<[4]xi32>
          %null = llvm.mlir.zero : !llvm.ptr
          %23 = llvm.getelementptr %p[true] : (!llvm.ptr) -> !llvm.ptr, i8
          %22 = llvm.extractelement %v[%i : i32] : vector<4xf32>
          llvm.switch %i : i32, ^a [-1: ^b(%i : i32), 2: ^a] {branch_weights = array<i32: 1, 2, 3>}
        ^a:
          llvm.switch %i : i32, ^b(%i : i32) []
        ^b(%x: i32):
          %r = llvm.invoke @twice(%x) to ^c unwind ^pad : (i32) -> i32
        ^pad:
          %e = llvm.landingpad cleanup (catch %null : !llvm.ptr) : !llvm.struct<(ptr, i32)>
          llvm.resume %e : !llvm.struct<(ptr, i32)>
        ^c:
          llvm.indirectbr %p : !llvm.ptr, [^b(%i : i32), ^d]
        ^d:
          llvm.cond_br %c weights([1, 2]), ^b(%i : i32), ^e
        ^e:
        """)
    )


def test_debug_info():
    check_valid("""
        #file = #llvm.di_file<"a.c" in "/">
        #int = #llvm.di_basic_type<tag = DW_TAG_base_type, name = "int", sizeInBits = 32, encoding = DW_ATE_signed>
        #unit = #llvm.di_compile_unit<id = distinct[0]<>, sourceLanguage = DW_LANG_C, file = #file,
          isOptimized = true, emissionKind = None>
        #pair = #llvm.di_composite_type<tag = DW_TAG_structure_type, flags = "Public|Vector", elements = #int, #int>
        #kind = #llvm.di_subroutine_type<callingConvention = DW_CC_normal, types = #llvm.di_null_type, #pair>
        #scope = #llvm.di_subprogram<compileUnit = #unit, scope = #file, name = "f", file = #file,
          subprogramFlags = "Definition|Optimized", type = #kind>
        #local = #llvm.di_local_variable<scope = #scope, name = "x", type = #int>
        llvm.func @f(%x: i32) {
          llvm.intr.dbg.value #local #llvm.di_expression<[DW_OP_LLVM_fragment(0, 8), DW_OP_deref]> = %x : i32
          llvm.intr.dbg.value #local = %x : i32
          llvm.return
        }
    """)


@pytest.mark.parametrize(
    ("op", "expected"),
    [
        ('llvm.icmp "eq" %w, %w : vector<[4]xi32>', "vector<[4]xi1>"),
        ("llvm.extractvalue %s[1] : !llvm.struct<(i32, array<2 x f32>)>", "!llvm.array<2 x f32>"),
        ("llvm.shufflevector %w, %w [0, 0] : vector<[4]xi32>", "vector<[2]xi32>"),
        ("llvm.cmpxchg %p, %p, %p acquire acquire : !llvm.ptr, !llvm.ptr", "!llvm.struct<(ptr, i1)>"),
    ],
)
def test_inferred_types(op, expected):
    assert type_of(in_function(f"%r = {op}"), "%r") == expected


@pytest.mark.parametrize(
    "line",
    [
        "%0 = llvm.load %q : !llvm.ptr -> i32 // error: !llvm.ptr<1>",
        "%0 = llvm.mlir.undef : !llvm.ptr<i8> // error: no element type",
        "%0 = llvm.mlir.undef : !llvm.array<2 x void> // error: element of an array",
        "%0 = llvm.call @twice(%f) : (f32) -> i32 // error: argument #0",
        "%0 = llvm.call @thrice(%i) : (i32) -> i32 // error: @thrice",
        "llvm.call @twice(%i) : (i32) -> () // error: 1 result",
        "llvm.call @shared() : () -> () // error: llvm.mlir.global",
        "%0 = llvm.call @printf(%p) : (!llvm.ptr) -> i32 // error: vararg(",
        "llvm.call %p() : !llvm.ptr, () // error: '->'",
        "llvm.call %i() : i32, () -> () // error: pointer",
        'llvm.call_intrinsic "abs"() : () -> () // error: starts with',
        "%0 = llvm.mlir.addressof @shared : !llvm.ptr // error: !llvm.ptr<3>",
        "%0 = llvm.mlir.constant(1 : i32) : f32 // error: integer type",
        "%0 = llvm.mlir.constant(1.0) : i32 // error: 64 bits",
        "%0 = llvm.mlir.constant(1.0 : f16) : bf16 // error: the type f16",
        "%0 = llvm.mlir.undef : !llvm.array<2xi8> // error: 'x'",
        '%0 = llvm.mlir.constant("ab") : !llvm.array<3 x i8> // error: <2 x i8>',
        "%0 = llvm.mlir.constant(dense<1> : vector<2xi8>) : vector<3xi8> // error: 3 elements",
        "%0 = llvm.mlir.constant(dense<1> : vector<2xi32>) : vector<2xf32> // error: integer elements",
        "%0 = llvm.mlir.constant([1, 2]) : !llvm.struct<(i64)> // error: 1 value",
        "%0 = llvm.zext %i : i32 to i32 // error: wider",
        "%0 = llvm.sext %w : vector<[4]xi32> to vector<4xi64> // error: one shape",
        "%0 = llvm.bitcast %p : !llvm.ptr to i64 // error: only to or from a pointer",
        "%0 = llvm.bitcast %p : !llvm.ptr to !llvm.ptr<1> // error: addrspacecast",
        "%0 = llvm.extractvalue %s[2] : !llvm.struct<(i32, array<2 x f32>)> // error: below 2",
        "%0 = llvm.insertvalue %i, %s[0, 0] : !llvm.struct<(i32, array<2 x f32>)> // error: struct or an array",
        "%0 = llvm.getelementptr %p[0, 0] : (!llvm.ptr) -> !llvm.ptr, i8 // error: too many",
        "%0 = llvm.getelementptr %p[0, %i] : (!llvm.ptr, i32) -> !llvm.ptr, !llvm.struct<(i8)> // error: constant",
        "%0 = llvm.shufflevector %w, %w [0, 1] : vector<[4]xi32> // error: zeros",
        '%0 = llvm.icmp "oeq" %i, %i : i32 // error: expected one of',
        "%0 = llvm.load %p atomic acquire : !llvm.ptr -> i32 // error: alignment",
        "llvm.store %c, %p atomic release {alignment = 1} : i1, !llvm.ptr // error: 8, 16, 32",
        "%0 = llvm.atomicrmw fadd %p, %i monotonic : !llvm.ptr, i32 // error: floats",
        "%0 = llvm.cmpxchg %p, %i, %i acquire release : !llvm.ptr, i32 // error: for failure",
        "llvm.fence monotonic // error: seq_cst",
        "%0 = llvm.intr.sincos(%f) : (f32) -> !llvm.struct<(f32)> // error: two f32",
        "llvm.br ^a // error: 1 value\n^a(%x: i32):",
        "llvm.cond_br %c weights([1]), ^a, ^a // error: 2 branch weights\n^a:",
        "llvm.switch %i : i32, ^a [1: ^a(%i : i32)] // error: 0 values\n^a:",
        "%0 = llvm.invoke @twice(%i) to ^a unwind ^a : (i32) -> i32 // error: landingpad\n^a:",
        "%0 = llvm.landingpad : i32 // error: cleanup",
        "llvm.return %i : i32 // error: 0 operands\n^a:",
    ],
)
def test_mistakes_in_functions(line):
    check_error(in_function(line))


@pytest.mark.parametrize(
    "source",
    [
        "llvm.func @f(index) // error: LLVM-compatible",
        "llvm.func @f() -> (i8, i8) // error: at most one result",
        "llvm.func internal @f() // error: no body",
        "llvm.func @f(i32 {llvm.noalias}) // error: on a pointer",
        "llvm.func @f() -> (!llvm.ptr {llvm.nocapture}) // error: not on its result",
        "llvm.func @f() attributes {optimize_none} { llvm.return } // error: no_inline",
        "llvm.func @f() comdat(@a::@b) // error: @a::@b",
        'llvm.mlir.global @g("abc") : !llvm.array<4 x i8> // error: <3 x i8>',
        "llvm.mlir.global @g(1) // error: ':'",
        "llvm.mlir.global @g() : index // error: in memory",
        "llvm.mlir.global appending @g() : i8 // error: array",
        "llvm.mlir.global @g() : i8 { // error: return i8\n%0 = llvm.mlir.zero : i32\nllvm.return %0 : i32\n}",
        "llvm.mlir.global_ctors ctors = [@f], priorities = [0 : i32], data = [#llvm.zero] // error: @f",
        "#a = #llvm.di_derived_type<tag = DW_TAG_member, baseType = #b> // error: #b",
    ],
)
def test_mistakes_in_symbols(source):
    check_error(source)


def test_types_of_unknown_dialects_pass():
    assert errors("llvm.func @f(!acme.handle {llvm.noalias}) -> !llvm.struct<(!acme.handle)>") == []


@each_line("""
llvm.getelementptr %p[0, -1] : (!llvm.ptr) -> !llvm.ptr, !llvm.struct<(i32)> // error: to be below 1
llvm.mlir.constant([1 : i32, 2 : i64]) : !llvm.struct<(i32, i32)> // error: a number of type i32
llvm.mlir.constant([1 : i32, #llvm.zero]) : !llvm.struct<(i32, ptr)> // error: integers and floats
llvm.mlir.constant([1 : i32]) : !llvm.array<1 x i32> // error: an array of structs
llvm.mlir.constant([[1 : i32]]) : !llvm.array<2 x struct<(i32)>> // error: a list of 2 values
llvm.mlir.constant(dense<[1, 2]> : vector<2xi32>) : vector<[2]xi32> // error: one value for all
llvm.inline_asm tail_call_kind = <musttail> "", "" : () -> i32 // error: 'musttail'
llvm.landingpad (catch %p : !llvm.ptr) : i32 // error: expects to catch
llvm.getelementptr %p[2147483648] : (!llvm.ptr) -> !llvm.ptr, i8 // error: fits i32
llvm.load %p dereferenceable<bytes = 4> : !llvm.ptr -> i32 // error: a pointer as its result
llvm.blockaddress <function = @absent, tag = <id = 1>> : !llvm.ptr // error: '@absent'
llvm.linker_options ["a"] // error: must stand in a module
""")
def test_faulty_operands_and_values(op):
    check_error(in_function(op))


@each_line("""
llvm.func @f(!llvm.struct<(i32, array<2 x index>)>) // error: but found index
llvm.func @f(vector<4xi32> {llvm.signext}) // error: on an integer
llvm.mlir.global @g() {alignment = 3} : i32 // error: a power of two
llvm.mlir.global common @g(1.0) : f64 // error: the value 0
llvm.func @f() attributes {sym_name = "g"} // error: belongs in the function's header
llvm.mlir.global_ctors ctors = [@absent], priorities = [0 : i32], data = [#llvm.zero] // error: '@absent'
llvm.module_flags [1] // error: #llvm.mlir.module_flag
""")
def test_faulty_declarations(op):
    check_error(op)


def test_an_initializer_has_no_side_effects():
    check_error("""
        llvm.mlir.global @g() : i32 {
          %0 = llvm.mlir.zero : !llvm.ptr
          %1 = llvm.load %0 : !llvm.ptr -> i32 // error: has side effects
          llvm.return %1 : i32
        }
    """)


def test_an_array_of_structs_is_a_nested_list():
    check_valid(in_function("llvm.mlir.constant([[1 : i32], #llvm.zero]) : !llvm.array<2 x struct<(i32)>>"))


def test_exceptions_have_one_type():
    check_error("""
        llvm.func @f(%a: i64) attributes {personality = @f} {
          %0 = llvm.landingpad cleanup : i32
          llvm.resume %a : i64 // error: the type i32
        }
    """)
