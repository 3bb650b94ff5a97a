import re
from itertools import product

import pytest

from mlird.dialects.bundled import bundled_registry
from mlird.dialects.linalg.bodies import recipe_for
from mlird.dialects.linalg.named import subscripts_of
from mlird.passes.diff import Diff
from mlird.passes.pictures import listing_of_file
from mlird.view.operations import Viewer
from support.mlir import ORACLE, check_error, check_valid, errors, run_oracle, type_of

NAMED = [
    name.removeprefix("linalg.")
    for name, op in bundled_registry().dialect_of("linalg.add").ops.items()
    if op.has_custom_syntax and op.results and op.results[0].name == "result_tensors"
    if name not in ("linalg.generic", "linalg.contract", "linalg.elementwise")
]
IDENTITY = "affine_map<(i) -> (i)>"
ONE_LOOP = f'{{indexing_maps = [{IDENTITY}, {IDENTITY}], iterator_types = ["parallel"]}}'
COPY_BODY = "{ ^bb0(%x: f32, %y: f32): linalg.yield %x : f32 }"


def function(*ops):
    """Declares an argument for each `$type`, and puts the values before the types in `ins(...)` and `outs(...)`."""
    arguments = []

    def declare(spelled):
        arguments.append(f"%v{len(arguments)}: {spelled}")
        return f"%v{len(arguments) - 1}"

    def operands(match):
        types = match[2].split("; ")
        return f"{match[1]}({', '.join(map(declare, types))} : {', '.join(types)})"

    body = re.sub(r"\b(ins|outs)\(([^%()]+)\)", operands, "\n".join(ops))
    body = re.sub(r"\$(\S+)", lambda match: declare(match[1]), body)
    return f"func.func @f({', '.join(arguments)}) {{\n{body}\nreturn\n}}"


def maps(loops, *results):
    return f"indexing_maps = [{', '.join(f'affine_map<({loops}) -> ({each})>' for each in results)}]"


def named_op(mnemonic):
    """With a different size for each loop, and windows that only just fit."""
    integers = re.search("unsigned|quantized|_q$", mnemonic)
    inputs = recipe_for(mnemonic).inputs
    subscripts = (subscripts_of(mnemonic) or ",".join(["ij"] * (inputs + 1))).partition(";")[0].split(",")
    elements = {"select": ["i1", "f32", "f32", "f32"], "fill_rng_2d": ["f64", "f64", "i32", "f32"]}.get(mnemonic)
    if mnemonic == "fill":
        subscripts[0] = ""
    elif elements is None and subscripts_of(mnemonic):
        elements = ["i8" if integers else "f16"] * inputs + ["i32" if integers else "f32"]
    sizes = {letter: ord(letter) - 95 for letter in "".join(subscripts) if letter.islower()}
    windows = list(filter(str.isupper, subscripts[0]))
    stepped = "strides" in bundled_registry().op(f"linalg.{mnemonic}").fields
    steps = {letter: (n + 2, n + 5) if stepped else (1, 1) for n, letter in enumerate(windows)}
    for letter, (stride, dilation) in steps.items():
        kernel = sizes[{"D": "z", "H": "y", "W": "x"}[letter]]
        sizes[letter] = (sizes[letter.lower()] - 1) * stride + (kernel - 1) * dilation + 1
    types = [
        f"tensor<{''.join(f'{sizes[each]}x' for each in letters)}{element}>" if letters or n == inputs else element
        for n, (letters, element) in enumerate(
            zip(subscripts, elements or ["i32" if integers else "f32"] * (inputs + 1), strict=True)
        )
    ]
    pairs = zip(("strides", "dilations"), zip(*steps.values(), strict=True), strict=False)
    attributes = ", ".join(f"{name} = dense<{list(each)}> : tensor<{len(each)}xi64>" for name, each in pairs if stepped)
    return f"linalg.{mnemonic} {{{attributes}}} ins({'; '.join(types[:-1])}) outs({types[-1]}) -> {types[-1]}"


def test_every_named_op_has_the_maps_and_the_body_that_mlir_gives_it():
    assert len(NAMED) > 80
    check_valid(text := function(*map(named_op, NAMED)))
    if ORACLE:
        viewer = Viewer(bundled_registry())
        assert Diff(*(listing_of_file(each, viewer) for each in (text, run_oracle(text).stdout))).hunks() == []


def test_casts_in_implied_bodies():
    scalars = ["i1", "i8", "i32", "f16", "f64"]
    pairs = [*product(scalars, [*scalars, "complex<f32>"]), ("index", "i32"), ("complex<f64>", "complex<f32>")]
    casts = ["", "{cast = #linalg.type_fn<cast_unsigned>}", "<{cast = #linalg.type_fn<cast_unsigned>}>"]
    ops = [f"linalg.copy {cast} ins(memref<2x{a}>) outs(memref<2x{b}>)" for cast in casts for a, b in pairs]
    for op, element in product(("add", "mul", "dot"), ("i1", "i16", "complex<f32>")):
        operand = f"memref<2x{element}>"
        ops.append(f"linalg.{op} ins({operand}; {operand}) outs(memref<{'2x' * (op != 'dot')}{element}>)")
    for op, output in (("batch_matmul", "?x?x?"), ("batch_reduce_matmul", "?x?")):
        ops.append(f"linalg.{op} {casts[1]} ins(memref<?x?x?xi8>; memref<?x?x?xi8>) outs(memref<{output}xi32>)")
    check_valid(function(*ops))


def test_valid_syntax():
    check_valid(
        f"#traits = {ONE_LOOP}\n"
        + function(
            f"%a = linalg.generic #traits ins(tensor<4xf32>) outs(tensor<?xf32>) attrs = {{x}} {COPY_BODY}",
            "  -> tensor<?xf32>",
            f"linalg.generic {{{maps('i, j', 'i + j', 'j', '', 'i')},",
            '  iterator_types = ["parallel", "reduction"]}',
            "  ins(memref<7xf32>; memref<3xf32>; vector<2xf32>) outs(memref<4xindex>) {",
            "^bb0(%x: f32, %y: f32, %z: vector<2xf32>, %o: index):",
            "  %i = linalg.index 1 : index",
            "  linalg.yield %i {note} : index }",
            f"linalg.matmul {maps('i, j, k', 'k', 'j, k', 'i, j')}",
            "  ins(memref<5xf32>; memref<7x5xf32>) outs(memref<3x7xf32>)",
            f"linalg.contract {maps('i, k', 'i, k', 'k', 'i')} ins(memref<3x5xi8>; memref<5xi8>) outs(memref<3xi32>)",
            "linalg.elementwise kind=#linalg.elementwise_kind<square> ins(memref<4xf32>) outs(memref<4xf32>)",
            f"linalg.elementwise kind=#linalg.elementwise_kind<max_signed> {maps('i', '', 'i', 'i')}",
            "  ins(i32; memref<4xi32>) outs(memref<4xi32>)",
            "%m = linalg.map { arith.cmpf {predicate = 1} } ins(tensor<4xf32>; tensor<4xf32>) outs(tensor<4xi1>)",
            "linalg.map ins(memref<4xf32>) outs(memref<4xf32>) (%x: f32, %o: f32) { linalg.yield %x : f32 }",
            "%r = linalg.reduce { arith.subf } ins(tensor<4x?xf32>) outs(tensor<?xf32>) dimensions = [0]",
            "%s:2 = linalg.reduce ins(tensor<4xf32>; tensor<4xi8>) outs(tensor<f32>; tensor<i8>) dimensions = [0]",
            "  (%x: f32, %y: i8, %p: f32, %q: i8) { linalg.yield %x, %y : f32, i8 }",
            "linalg.transpose ins(memref<2x3x4xf32>) outs(memref<3x4x2xf32>) permutation = [1, 2, 0] {note}",
            "%b = linalg.broadcast ins(tensor<3xf32>) outs(tensor<2x3xf32>) dimensions = [0]",
            "%p = linalg.pack $tensor<7x?xf32> padding_value($f32 : f32) outer_dims_perm = [1, 0]",
            "  inner_dims_pos = [0, 1] inner_tiles = [2, $index ] into $tensor<?x4x2x?xf32>",
            "  : tensor<7x?xf32> -> tensor<?x4x2x?xf32>",
            "%u = linalg.unpack $tensor<4x2xf32> inner_dims_pos = [0] inner_tiles = [2] into $tensor<7xf32>",
            "  : tensor<4x2xf32> -> tensor<7xf32>",
            "linalg.softmax dimension(0) ins(memref<4xf32>) outs(memref<?xf32>)",
            "linalg.winograd_filter_transform fmr(F_4_3) ins(tensor<2x3x1x5xf32>) outs(tensor<6x1x5x2xf32>)",
            "  -> tensor<6x1x5x2xf32>",
            "linalg.winograd_input_transform fmr(F_4_3) ins(tensor<2x10x1x5xf32>) outs(tensor<6x1x2x1x2x5xf32>)",
            "  -> tensor<6x1x2x1x2x5xf32>",
            "linalg.winograd_output_transform fmr(F_4_3) ins(tensor<6x1x2x1x2x5xf32>) outs(tensor<2x8x1x5xf32>)",
            "  -> tensor<2x8x1x5xf32>",
        )
    )


def test_results_follow_the_outputs():
    source = function("%t = linalg.transpose ins(tensor<2x3xf32>) outs(tensor<3x2xf32>) permutation = [1, 0]")
    assert type_of(source, "%t") == "tensor<3x2xf32>"


def test_a_dialect_type_may_be_any_scalar_or_container():
    add = "linalg.add ins(memref<4x!acme.real>; memref<4x!acme.real>) outs(memref<4x!acme.real>)"
    assert errors(function(add, "linalg.matvec ins(!acme.matrix; !acme.row) outs(!acme.row)")) == []


def test_a_result_that_only_equals_a_loop_may_give_its_size():
    assert errors(function(generic(one_loop("0", "(i floordiv 2) * 2 + i mod 2")))) == []


def test_memoized_maps_replace_those_of_a_named_op():
    memoized = maps("i", "i", "0", "").replace("indexing_maps", "linalg.memoized_indexing_maps")
    dot = "linalg.dot {{{}}} ins(memref<4xf32>; memref<1xf32>) outs(memref<f32>)"
    assert errors(function(dot.format(memoized))) == []
    assert len(errors(function(dot.format("")))) == 1


V4, M23 = "memref<4xf32>", "memref<2x3xf32>"


def generic(attributes=ONE_LOOP, operands=f"ins({V4}) outs({V4})", body=COPY_BODY):
    return f"linalg.generic {attributes} {operands} {body}"


def one_loop(*results):
    return f'{{{maps("i", *results)}, iterator_types = ["parallel"]}}'


def pack(options, packed, plain="tensor<8x6xf32>"):
    return f"%p = linalg.pack ${plain} {options} into ${packed} : {plain} -> {packed}"


@pytest.mark.parametrize(
    ("op", "words"),
    [
        (generic(one_loop("i")), "an indexing map for each of 2 operands, but found 1"),
        (generic(one_loop("i, i", "i")), "operand #0 to have rank 2"),
        (generic(one_loop("i + 1", "i")), "a size of at least 5, but found 4"),
        (generic(one_loop("i - 1", "i")), "reaches -1"),
        (generic(one_loop("0", "i * 2")), "can't tell the size of loop d0"),
        (generic(ONE_LOOP.replace('"parallel"', '"parallel", "parallel"')), "to take 2 loops"),
        (generic(ONE_LOOP.replace("parallel", "window")), 'but found "window"'),
        (generic(f"{{{maps('i', 'i', 'i')}}}"), "'iterator_types'"),
        (generic(operands=f"ins({V4}) outs(memref<5xf32>)"), "size 4 like dimension 0 of operand #0, but found 5"),
        (generic(operands=f"ins(memref<0xf32>) outs({V4})"), "size 0 like"),
        (generic(operands=f"ins(tensor<4xf32>) outs({V4})"), "only tensors or only memrefs"),
        (generic(operands="ins(tensor<4xf32>) outs(tensor<4xf32>)"), "expects 1 result"),
        (generic(body="{ ^bb0(%x: f32): linalg.yield %x : f32 }"), "expects 2 block arguments"),
        (generic(body="{ ^bb0(%x: i8, %y: f32): linalg.yield %y : f32 }"), "block argument #0 to have type f32"),
        (generic(body="{ ^bb0(%x: f32, %y: f32): linalg.yield }"), "expects 1 operand"),
        (generic(body="{\n^bb0(%x: f32, %y: f32):\n%z = arith.negf %x : f32 $0\n}"), "must end with 'linalg.yield'"),
        (generic(body=COPY_BODY.replace("linalg", "%i = linalg.index 1 : index\nlinalg")).replace("x\n", "x $0\n"),
         "has 1 loop"),
        ("%i = linalg.index 0 : index", "must stand directly in a structured op"),
        (f"linalg.matmul ins({M23}; {M23}) outs({M23})", "size 3 like dimension 1 of operand #0, but found 2"),
        (f"linalg.matmul ins({M23}) outs({M23})", "2 inputs and 1 output, but found 1 input"),
        (f"linalg.matvec ins({M23}; {M23}) outs({V4})", "operand #1 to have rank 1"),
        (f"linalg.matmul {maps('i, j, k', 'i', 'k, j', 'i, j')} ins(memref<2xf32>; {M23}) outs({M23})",
         "can't broadcast"),
        (f"linalg.contract {maps('i', 'i', 'i', 'i')} ins({V4}; {V4}) outs({V4})", "a loop to contract"),
        (f"linalg.contract ins({V4}; {V4}) outs({V4})", "expected 'indexing_maps'"),
        (f"linalg.conv_1d ins({V4}; memref<2xf32>) outs({V4})", "a size of at least 5"),
        ("linalg.pooling_nwc_sum {strides = dense<0> : tensor<1xi64>}"
         f" ins(memref<?x?x?xf32>; {V4}) outs(memref<?x?x?xf32>)", "no 0 among its 'strides'"),
        (f"linalg.add ins({V4}; memref<4xf16>) outs({V4})", "one element type, but found f32 and f16"),
        ("linalg.exp ins(memref<4xi32>) outs(memref<4xi32>)", "floating-point elements"),
        ("linalg.sub ins(memref<4xi1>; memref<4xi1>) outs(memref<4xi1>)", "can't compute 'sub'"),
        (f"linalg.copy ins(memref<4xindex>) outs({V4})", "can't convert elements of type index to f32"),
        (f"linalg.fill ins(i32) outs({V4})", "an output with elements of type i32"),
        (f"linalg.fill ins(memref<f32>) outs({V4})", "a scalar to fill with"),
        (f"linalg.elementwise kind=#linalg.elementwise_kind<add> ins({V4}) outs({V4})", "2 inputs"),
        (f"linalg.map {{ math.exp }} ins(memref<?xf32>) outs({V4})", "the shape [4] of its output"),
        (f"linalg.map {{ arith.addi }} ins({V4}; {V4}) outs({V4})", "can't apply its op"),
        (f"linalg.map {{ arith.addf }} ins({V4}) outs({V4})", "can't apply its op"),
        (f"linalg.map {{ math.expp }} ins({V4}) outs({V4})", "did you mean"),
        (f"linalg.reduce {{ arith.addf }} ins({M23}) outs({V4}) dimensions = [0]", "the shape [3]"),
        (f"linalg.reduce {{ arith.addf }} ins({M23}) outs({V4}) dimensions = [2]", "of a shape of rank 2"),
        (f"linalg.transpose ins({M23}) outs({M23}) permutation = [1, 0]", "the shape [3, 2]"),
        (f"linalg.transpose ins({M23}) outs({M23}) permutation = [1, 1]", "a permutation"),
        (f"linalg.broadcast ins({V4}) outs({M23}) dimensions = [0]", "the shape [3]"),
        (f"linalg.softmax dimension(1) ins({V4}) outs({V4})", "of rank 1, but found 1"),
        (pack("inner_dims_pos = [0] inner_tiles = [3]", "tensor<3x6x3xf32>"), "needs a padding value"),
        (pack("inner_dims_pos = [0] inner_tiles = [2]", "tensor<3x6x2xf32>"), "packed shape to be [4, 6, 2]"),
        (pack("inner_dims_pos = [0] inner_tiles = [2]", "tensor<4x6x?xf32>"), "end with the tile sizes [2]"),
        (pack("inner_dims_pos = [0, 0] inner_tiles = [2, 2]", "tensor<2x6x2x2xf32>"), "at most once"),
        (pack("inner_dims_pos = [0] inner_tiles = [0]", "tensor<4x6x0xf32>"), "positive tile sizes"),
        (pack("padding_value($i8 : i8) inner_dims_pos = [0] inner_tiles = [2]", "tensor<4x6x2xf32>"), "of type f32"),
        ("linalg.winograd_filter_transform fmr(F_4_3) ins(tensor<2x3x3x5xf32>) outs(tensor<6x5x5x2xf32>)"
         " -> tensor<6x5x5x2xf32>", "to be [6, 6, 5, 2]"),
    ],
)  # fmt: skip
def test_errors(op, words):
    comment = f"// error: {words}"
    check_error(function(op.replace("$0", comment) if "$0" in op else f"{op} {comment}"))
