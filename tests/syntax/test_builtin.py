"""Builtin types, attributes and locations, and the generic form."""

import pytest

from support.mlir import analyse, check_error, check_valid, errors, type_of


def test_every_part_of_the_generic_form():
    check_valid("""
        #here = loc("a.py":1:2)
        "acme.graph"() ({
        ^entry(%x: i32 loc(#here), %y: f32):
          %pair:2, %third = "acme.split"(%x) <{mode = "fast"}> {flag} : (i32) -> (i8, i16, i1) loc(#below)
          "acme.jump"(%pair#1, %third)[^next, ^next] : (i16, i1) -> ()
        ^next:
          "acme.end"() <1 : i8> ({}, {
          ^empty(%z: index):
            "acme.end"() : () -> ()
          }) : () -> ()
        }) {"odd key" = [1, 2.5, "s"]} : () -> ()
        #below = loc(callsite("f"("a.py":3:4) at fused<"why">[#here, unknown, "b.py":1:1 to 2:9, "c.py":5:1 to :7]))
    """)


def test_every_builtin_attribute():
    check_valid(r"""
        !pair = tuple<i1, none>
        #map = affine_map<(i, j)[n] -> (2 * i + n - 3, j floordiv 4, -j mod 5, (i + j) ceildiv n)>
        "acme.all"() {
          a = -128 : i8, b = 0xFF : ui8, c = 1.5e-3 : f16, d = 0x7FC00000 : f32, e = "tab\t\"\E2\82\AC é" : i32,
          f = @a::@"b c", g = [unit, true, !pair, {k}], h = #map, i = affine_set<(i)[n] : (i >= 0, i <= n, i == 2)>,
          j = dense<[[1, 2], [3, 4]]> : tensor<2x2xi32>, k = dense<(1.0, -2.0)> : tensor<3xcomplex<f32>>,
          l = dense<"0x0100FF7F"> : vector<2xi16>, m = dense<["a", "b>"]> : tensor<2x!acme.text>,
          n = sparse<[[0, 1]], [7]> : tensor<2x2xi8>, o = dense_resource<blob> : tensor<1xi32>,
          p = array<i1: true, false>, q = array<f32: 1.0>, r = array<i64>, s = strided<[?, 1], offset: ?>,
          t = distinct[0]<42 : i32>, u = distinct[1]<>, v = #acme<raw "(" x>, w = #acme.box<#map> : i32,
          x = loc("n"), y = dense<> : tensor<0xf32>, z = () -> (() -> ())
        } : () -> ()
        {-#
          dialect_resources: { builtin: { blob: "0x0400000001000000" } }
        #-}
    """)


@pytest.mark.parametrize(
    ("written", "printed"),
    [
        ("tensor< 0 x ? x 0xf32 >", "tensor<0x?x0xf32>"),
        ("tensor<*xcomplex<f64>>", "tensor<*xcomplex<f64>>"),
        ("vector<[4]x2xindex>", "vector<[4]x2xindex>"),
        ("memref<4xf32, affine_map<(a) -> (a)>, 0>", "memref<4xf32>"),
        ("memref<4xf32, strided<[1], offset: 0>, 3 : i64>", "memref<4xf32, strided<[1]>, 3>"),
        (
            "memref<4xi8, affine_map<(a)[b] -> (1 + b - 2 * a)>>",
            "memref<4xi8, affine_map<(d0)[s0] -> (d0 * -2 + s0 + 1)>>",
        ),
        ("(i1, si8) -> (ui64)", "(i1, si8) -> ui64"),
        ("!acme.tile< 4,   !element >", "!acme.tile<4, bf16>"),
        ("!acme<tile<4>>", "!acme.tile<4>"),
    ],
)
def test_types_print_as_mlir_prints_them(written, printed):
    assert type_of(f'!element = bf16\n%v = "acme.make"() : () -> ({written})', "%v") == printed


@pytest.mark.parametrize(
    ("attribute", "words"),
    [
        ("256 : i8", "does not fit in i8"),
        ("-1 : ui8", "does not fit in ui8"),
        ("128 : si8", "does not fit in si8"),
        ("1 : f32", "needs a decimal point"),
        ("1.0 : i32", "must be an integer"),
        ("dense<[1, 2]> : tensor<3xi32>", "has the shape 2"),
        ("dense<[[1], [2, 3]]> : tensor<2x1xi32>", "another shape"),
        ("dense<[1.0, 2]> : tensor<2xf32>", "needs a decimal point"),
        ("dense<1> : tensor<?xi32>", "static shape"),
        ("dense<1> : i32", "must be a tensor"),
        ('dense<"0x010203"> : tensor<2xi16>', "takes 4 bytes"),
        ("sparse<[[0, 5]], [1]> : tensor<2x2xi32>", "'5' lies outside a dimension of size 2"),
        ("sparse<[[0, -1]], [1]> : tensor<2x2xi32>", "'-1' lies outside"),
        ("sparse<2, 1> : tensor<3x2xi32>", "'2' lies outside a dimension of size 2"),
        ("sparse<[1, 0], [1]> : tensor<2x2xi32>", "with 2 coordinates each"),
        ("sparse<[[1, 0]], [1, 2]> : tensor<2x2xi32>", "a flat list of 1 value"),
        ("sparse<[[1, 0]], [1]> : tensor<2x2xf32>", "needs a decimal point"),
        ("sparse<[[1, 0]]> : tensor<2x2xi32>", "expected ','"),
        ("vector<0xf32>", "must be positive"),
        ("vector<?xf32>", "must be positive"),
        ("tensor<2xtensor<f32>>", "can't have elements"),
        ("memref<2x2xf32, strided<[1]>>", "for rank 1"),
        ("complex<index>", "integers or floats"),
        ("affine_map<(i, j) -> (i * j)>", "not affine"),
        ("affine_map<(i) -> (k)>", "'k' is not one of"),
        ("#nowhere", "no alias '#nowhere'"),
        (r'"\q"', "backslash"),
        ("{k, k}", "already in this dictionary"),
        ('{"" = 1}', "can't be empty"),
    ],
)
def test_faulty_attribute(attribute, words):
    check_error(f'"acme.op"() {{a = {attribute}}} : () -> () // error: {words}')


@pytest.mark.parametrize(
    "attribute",
    [
        "sparse<> : tensor<2x2xi32>",
        "sparse<[], []> : tensor<2xi32>",
        "sparse<0, 1> : tensor<i32>",
        "sparse<[[]], [1]> : tensor<i32>",
        "sparse<1, 7> : tensor<2x2xi32>",
        "sparse<[1, 0], 7> : tensor<2xi32>",
        'sparse<[[1, 1], [0, 0]], "0x0100000002000000"> : tensor<2x2xi32>',
        'sparse<[[1, 1]], ["a"]> : tensor<2x2x!acme.text>',
        "sparse<[[1, 1]], (1.0, 2.0)> : tensor<2x2xcomplex<f32>>",
    ],
)
def test_short_forms_of_sparse(attribute):
    check_valid(f'"acme.op"() {{a = {attribute}}} : () -> ()')


@pytest.mark.parametrize(("brackets", "words"), [("[]", "expected a block"), ("()", "expected a region")])
def test_empty_brackets_in_the_generic_form(brackets, words):
    check_error(f'"acme.op"() {brackets} : () -> () // error: {words}')


@pytest.mark.parametrize(
    ("written", "printed"),
    [
        ("d1 + d0", "d0 + d1"),
        ("(d0 * 4 + d1) floordiv 4", "d0 + d1 floordiv 4"),
        ("(d0 * 4 + d1) mod 2", "d1 mod 2"),
        ("(d0 mod 8) mod 4", "d0 mod 4"),
        ("d0 - (d0 floordiv 4) * 4", "d0 mod 4"),
        ("d1 + d0 - (d0 floordiv 4) * 4", "d0 + d1 - (d0 floordiv 4) * 4"),
        ("d0 + d1 - (d1 floordiv 4) * 4", "d0 + d1 mod 4"),
        ("(d0 * 6) ceildiv 3", "d0 * 2"),
        ("(d0 + 1) - (d0 + 1)", "0"),
        ("d0 + (d0 + d1)", "d0 + (d0 + d1)"),
    ],
)
def test_affine_maps_are_simplified_as_mlir_does(written, printed):
    first, second = (f"memref<4x4xi8, affine_map<(d0, d1) -> ({each})>>" for each in (written, printed))
    source = f'%v = "acme.make"() : () -> {first}\n"acme.use"(%v) : ({second}) -> ()'
    check_valid(source)
    assert type_of(source, "%v") == second


def test_segment_sizes_are_32_bits_wide():
    check_error("""
        func.func @f(%a: i1) {
          "cf.cond_br"(%a)[^b, ^b] <{operandSegmentSizes = array<i64: 1, 0, 0>}> : (i1) -> () // error: 'array<i32>'
        ^b:
          return
        }
    """)


def test_error_sits_on_the_op_and_not_at_its_location():
    assert errors('"acme.op"(%x) : (i1) -> () loc("other.py":9:9)') == [(1, "undefined-value", "%x")]


def test_spellings_of_an_unknown_type_are_not_told_apart():
    source = """
        %t = "acme.make"() : () -> tensor<2x!acme.ptr<f32>, #acme.short<1>>
        "acme.use"(%t) : (tensor<2x!acme.ptr<f32, 1>, #acme.long<size = 1>>) -> ()
        "acme.use"(%t) : (tensor<2x!acme.ptr<f16>, #acme.short<1>>) -> ()
    """
    assert errors(source) == [(3, "type-mismatch", "%t")]


@pytest.mark.parametrize("type", ["memref<4xf32, 1.0>", "memref<*xf32, 2.5 : f16>", "memref<4xf32, strided<[1]>, 0.0>"])
def test_a_float_is_no_memory_space(type):
    check_error(f"func.func private @f({type}) // error: not a float")


@pytest.mark.parametrize("space", ["[1]", "unit", "i32"])
def test_newer_versions_take_other_memory_spaces(space):
    assert [each.code for each in analyse(f"func.func private @f(memref<f32, {space}>)").diagnostics()] == [
        "unlisted-syntax"
    ]


@pytest.mark.parametrize(
    "literal", ["[[1, -128], [255, 0]]> : tensor<2x2xi8>", "[1.5, -2.0e+00]> : tensor<2xf32>", "[0, 1]> : tensor<2xi1>"]
)
def test_printed_lists_fit(literal):
    check_valid(f"%c = arith.constant dense<{literal}")


@pytest.mark.parametrize(
    ("literal", "blamed"),
    [
        ("[1, 256]> : tensor<2xi8>", "256"),
        ("[-129, 1]> : tensor<2xi8>", "-129"),
        ("[1.5, 0]> : tensor<2xf32>", "0"),
        ("[1, 2.0]> : tensor<2xi8>", "2.0"),
        ("[[1, 2], [3, 4]]> : tensor<4xi8>", "dense"),
    ],
)
def test_printed_lists_that_do_not_fit(literal, blamed):
    analysis = analyse(f"%c = arith.constant dense<{literal}")
    [error] = [each for each in analysis.diagnostics() if not each.faded]
    assert (error.code, analysis.buffer.slice(error.start, error.end)) == ("invalid-literal", blamed)
