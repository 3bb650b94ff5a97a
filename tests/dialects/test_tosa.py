import pytest

from support.lone_ops import in_function, in_functions
from support.mistakes import with_mistake
from support.mlir import check_error, check_valid

CONV = (
    "%r = tosa.conv2d %i, %w, %b, %y, %z {acc_type = f32, dilation = array<i64: 2, 1>, pad = array<i64: 1, 1, 0, 0>, "
    "stride = array<i64: 1, 2>} : "
    "(tensor<1x8x9x4xf32>, tensor<6x3x3x4xf32>, tensor<6xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x6x4x6xf32>"
)
POOL = (
    "%r = tosa.max_pool2d %i {kernel = array<i64: 2, 3>, pad = array<i64: 0, 0, 1, 1>, stride = array<i64: 2, 1>, "
    "nan_mode = IGNORE} : (tensor<1x8x5x4xf32>) -> tensor<1x4x5x4xf32>"
)
RESCALE = (
    "%r = tosa.rescale %i, %m, %s, %y, %z {scale32 = true, rounding_mode = SINGLE_ROUND, per_channel = true, "
    "input_unsigned = false, output_unsigned = false} : "
    "(tensor<2x3xi32>, tensor<3xi32>, tensor<3xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<2x3xi8>"
)
OPS = """
%r = tosa.conv3d %i, %w, %b, %y, %z {acc_type = i32, dilation = array<i64: 1, 1, 1>, pad = array<i64: 0, 0, 0, 0, 0, 1>, stride = array<i64: 1, 1, 1>} : (tensor<1x4x5x6x2xi8>, tensor<3x1x2x3x2xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x4x4x5x3xi32>
%r = tosa.depthwise_conv2d %i, %w, %b, %y, %z {acc_type = f16, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x5x5x2xf16>, tensor<2x3x2x3xf16>, tensor<6xf16>, tensor<1xf16>, tensor<1xf16>) -> tensor<1x4x3x6xf16>
%r = tosa.transpose_conv2d %i, %w, %b, %y, %z {acc_type = f32, out_pad = array<i64: 0, -1, 0, 0>, stride = array<i64: 2, 1>} : (tensor<1x4x4x2xf32>, tensor<5x2x3x2xf32>, tensor<5xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x7x6x5xf32>
%r = tosa.avg_pool2d %i, %y, %z {acc_type = i32, kernel = array<i64: 2, 2>, pad = array<i64: 0, 1, 0, 1>, stride = array<i64: 1, 1>} : (tensor<1x7x7x9xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x7x7x9xi8>
%r = tosa.apply_scale %v, %m, %s {rounding_mode = #tosa.rounding_mode<DOUBLE_ROUND>} : (i32, i32, i8) -> i32
%r = tosa.argmax %i {axis = 1 : i32} : (tensor<2x3x4xf32>) -> tensor<2x4xi32>
%r = tosa.clamp %i {min_val = 0.0 : f32, max_val = 6.0 : f32, nan_mode = PROPAGATE} : (tensor<4xf32>) -> tensor<4xf32>
%r = tosa.clamp %i {min_val = 1 : i8, max_val = 2 : i8} : (tensor<4xi8>) -> tensor<4xi8>
%r = tosa.maximum %a, %b : (tensor<2x1xf32>, tensor<2x3xf32>) -> tensor<2x3xf32>
%r = tosa.equal %a, %b : (tensor<2x1xf32>, tensor<2x3xf32>) -> tensor<2x3xi1>
%r = tosa.mul %a, %b, %s : (tensor<2x1xi16>, tensor<2x3xi16>, tensor<1xi8>) -> tensor<2x3xi32>
%r = tosa.negate %a, %y, %z : (tensor<2x3xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<2x3xi8>
%r = tosa.select %c, %a, %b : (tensor<1xi1>, tensor<3xf32>, tensor<3xf32>) -> tensor<3xf32>
%r = tosa.table %a, %t : (tensor<2x3xi8>, tensor<256xi8>) -> tensor<2x3xi8>
%r = tosa.cast %a : (tensor<2x3xi8>) -> tensor<2x3xf32>
%r = tosa.matmul %a, %b, %y, %z : (tensor<1x2x3xi8>, tensor<1x3x4xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x2x4xi32>
%r:2 = tosa.fft2d %a, %b {inverse = false} : (tensor<1x4x8xf32>, tensor<1x4x8xf32>) -> (tensor<1x4x8xf32>, tensor<1x4x8xf32>)
%r:2 = tosa.rfft2d %a : (tensor<2x4x8xf32>) -> (tensor<2x4x5xf32>, tensor<2x4x5xf32>)
%r = tosa.reduce_max %a {axis = 1 : i32, nan_mode = IGNORE} : (tensor<2x3xf32>) -> tensor<2x1xf32>
%r = tosa.reduce_sum %a {axis = 0 : i32} : (tensor<2x3xf32>) -> tensor<1x3xf32>
%r = tosa.reverse %a {axis = 1 : i32} : (tensor<2x3xf32>) -> tensor<2x3xf32>
%r = tosa.concat %a, %b {axis = 1 : i32} : (tensor<2x3xf32>, tensor<2x4xf32>) -> tensor<2x7xf32>
%r = tosa.transpose %a {perms = array<i32: 2, 0, 1>} : (tensor<2x3x4xf32>) -> tensor<4x2x3xf32>
%r = tosa.gather %v, %i : (tensor<2x5x3xf32>, tensor<2x4xi32>) -> tensor<2x4x3xf32>
%r = tosa.scatter %v, %i, %x : (tensor<2x5x3xf32>, tensor<2x4xi32>, tensor<2x4x3xf32>) -> tensor<2x5x3xf32>
%r = "tosa.const"() {values = dense<1> : tensor<2xi8>} : () -> tensor<2xi8>
%r = tosa.const_shape {values = dense<[1, 2]> : tensor<2xindex>} : () -> !tosa.shape<2>
%r = tosa.dim %a {axis = 1 : i32} : (tensor<2x3xf32>) -> !tosa.shape<1>
%r = tosa.cast_from_block_scaled %d, %s {block_size = BLOCK_SIZE_32} : (tensor<4x64xf4E2M1FN>, tensor<4x2xf8E8M0FNU>) -> tensor<4x64xf32>
%r:2 = tosa.cast_to_block_scaled %d {block_size = BLOCK_SIZE_32} : (tensor<4x64xf32>) -> (tensor<4x64xf4E2M1FN>, tensor<4x2xf8E8M0FNU>)
%r = tosa.matmul_t_block_scaled %a, %s, %b, %t {block_size = BLOCK_SIZE_32} : (tensor<2x8x64xf8E5M2>, tensor<2x8x2xf8E8M0FNU>, tensor<2x4x64xf8E5M2>, tensor<2x4x2xf8E8M0FNU>) -> tensor<2x8x4xf32>
"""  # noqa: E501


def shape(name, *sizes):
    count = len(sizes)
    values = f"dense<{list(sizes)}> : tensor<{count}xindex>"
    return f"%{name} = tosa.const_shape {{values = {values}}} : () -> !tosa.shape<{count}>\n"


def scalar(name, value, element):
    return f'%{name} = "tosa.const"() {{values = dense<{value}> : tensor<1x{element}>}} : () -> tensor<1x{element}>\n'


PAD = "%r = tosa.pad %a, %s, %v : (tensor<2x3xf32>, !tosa.shape<4>, tensor<1xf32>) -> tensor<3x8xf32>"
RESHAPE = "%r = tosa.reshape %a, %s : (tensor<2x6xf32>, !tosa.shape<2>) -> tensor<3x4xf32>"
TILE = "%r = tosa.tile %a, %s : (tensor<2x3xf32>, !tosa.shape<2>) -> tensor<4x3xf32>"
RESIZE = (
    shape("s", 4, 2, 2, 1)
    + shape("o", -1, 0)
    + shape("b", 1, 0)
    + "%r = tosa.resize %a, %s, %o, %b {mode = BILINEAR} : "
    "(tensor<1x4x3x2xf32>, !tosa.shape<4>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<1x8x5x2xf32>"
)
MUL = "%r = tosa.mul %a, %a, %s : (tensor<2xf32>, tensor<2xf32>, tensor<1xi8>) -> tensor<2xf32>"
WITH_CONSTANTS = [
    shape("s", 0, 1, 2, 3) + PAD,
    shape("s", 3, 4) + RESHAPE,
    shape("s", -1, 4) + RESHAPE,
    shape("s", 2, 1) + TILE,
    RESIZE,
    scalar("s", 0, "i8") + MUL,
    scalar("y", 0.0, "f32") + CONV,
    scalar("y", 0, "i32") + scalar("z", 5, "i8") + RESCALE,
    shape("s", 0, 1) + shape("n", 2, 2)
    + "%r = tosa.slice %a, %s, %n : (tensor<2x3xf32>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<2x2xf32>",
    shape("s", 2, 1) + "%r = tosa.add_shape %s, %s : (!tosa.shape<2>, !tosa.shape<2>) -> !tosa.shape<2>",
    shape("s", 2, 1) + "%r = tosa.concat_shape %s, %s : (!tosa.shape<2>, !tosa.shape<2>) -> !tosa.shape<4>",
    shape("s", 4, 5, 6) + scalar("a", 1, "i32") + scalar("n", 2, "i32")
    + "%r = tosa.slice_shape %s, %a, %n : (!tosa.shape<3>, tensor<1xi32>, tensor<1xi32>) -> !tosa.shape<2>",
]  # fmt: skip
BRANCHES = """
func.func @f(%c: tensor<i1>, %a: tensor<2xf32>, %n: tensor<3xi32>) {
  %r = tosa.cond_if %c : tensor<i1> -> tensor<2xf32> {
    tosa.yield %a : tensor<2xf32>
  } else {
    tosa.yield %a : tensor<2xf32>
  }
  %s = tosa.cond_if %c (%x = %a) : tensor<i1> (tensor<2xf32>) -> tensor<?xf32> {
  ^bb0(%x: tensor<2xf32>):
    tosa.yield %x : tensor<2xf32>
  } else {
  ^bb0(%y: tensor<2xf32>):
    tosa.yield %y : tensor<2xf32>
  } {note}
  return
}
"""
LOOP = """
func.func @f(%c: tensor<1xi1>, %a: tensor<2xf32>, %n: tensor<3xi32>) {
  %r:2 = tosa.while_loop (%x = %a, %i = %n) : (tensor<2xf32>, tensor<3xi32>) -> (tensor<2xf32>, tensor<3xi32>) {
    tosa.yield %c : tensor<1xi1>
  } do {
  ^bb0(%x: tensor<2xf32>, %i: tensor<3xi32>):
    tosa.yield %x, %i : tensor<2xf32>, tensor<3xi32>
  } attributes {note}
  return
}
"""
VARIABLES = """
tosa.variable @state = dense<1.0> : tensor<2x4xf32>
tosa.variable @open : tensor<?x3xi8>
tosa.variable @one : tensor<i32>
func.func @f(%a: tensor<5x3xi8>) {
  %r = tosa.variable_read @state : tensor<2x4xf32>
  tosa.variable_write @open, %a : tensor<5x3xi8>
  return
}
"""


def test_valid_ops():
    check_valid(in_functions("\n".join([CONV, POOL, RESCALE]) + OPS))


def test_valid_with_constants():
    check_valid("".join(in_function(ops, f"f{number}") for number, ops in enumerate(WITH_CONSTANTS)))


@pytest.mark.parametrize("source", [BRANCHES, LOOP, VARIABLES], ids=["branches", "loop", "variables"])
def test_valid_programs(source):
    check_valid(source)


def sample(mnemonic):
    return next(line for line in OPS.splitlines() if f"tosa.{mnemonic}" in line)


@pytest.mark.parametrize(
    ("source", "old", "new", "words"),
    [
        (CONV, '1x6x4x6', '1x7x4x6', "dimension 1 of 'output' to be 6"),
        (CONV, '1x8x9x4', '1x8x10x4', 'a multiple of its step 2'),
        (CONV, 'tensor<6xf32>', 'tensor<5xf32>', 'each of the 6 output channels'),
        (CONV, 'acc_type = f32', 'acc_type = f16', "'acc_type' to be f32"),
        (CONV, '1, 2>', '0, 2>', "'stride' to be at least 1"),
        (CONV, '6x3x3x4xf32', '6x3x3x4xi8', 'both floats or both integers'),
        (POOL, '0, 0, 1, 1', '2, 0, 1, 1', 'smaller than the kernel'),
        (POOL, 'IGNORE', 'SKIP', "'PROPAGATE'"),
        (POOL, '1x4x5x4xf32', '1x4x5x4xf16', 'the same element type'),
        (RESCALE, 'scale32 = true', 'scale32 = false', 'a multiplier of i16'),
        (RESCALE, 'per_channel = true', 'per_channel = false', 'the shape [1]'),
        (sample("transpose_conv2d"), '1x7x6x5', '1x8x6x5', 'to be 7'),
        (sample("avg_pool2d"), 'tensor<1xi8>)', 'tensor<1xi16>)', "'output' and 'output_zp'"),
        (sample("argmax"), '2x4xi32', '2x3xi32', 'the shape [2, 4]'),
        (sample("clamp"), '0.0 : f32', '0 : i32', 'the element type f32'),
        (sample("clamp"), '6.0', '-6.0', "at most 'max_val'"),
        (sample("mul"), '2x3xi32', '2x3xi8', 'no wider than'),
        (sample("mul"), '2x1xi16', '2x2xi16', 'broadcast'),
        (sample("rfft2d"), '2x4x8', '2x3x8', 'powers of two'),
        (sample("reduce_sum"), '1x3xf32', '3xf32', 'the shape [1, 3]'),
        (sample("reduce_sum"), 'axis = 0', 'axis = 2', 'an axis from 0 to 1'),
        (sample("concat"), '2x7', '2x8', 'the shape [2, 7]'),
        (sample("concat"), '2x4', '3x4', 'differ only along axis 1'),
        (sample("transpose "), '2, 0, 1', '2, 1, 1', 'each number from 0 to 2'),
        (sample("transpose "), '4x2x3', '3x4x2', 'the shape [4, 2, 3]'),
        (sample("gather"), '2x4x3', '2x5x3', "like dimension 1 of 'indices'"),
        (sample("const_shape"), 'shape<2>', 'shape<3>', '!tosa.shape<2>'),
        (sample("cast_from"), '4x2xf8', '4x3xf8', 'the shape [4, 2]'),
        (shape("s", 0, 1, 2, 3) + PAD, '3x8', '3x7', 'the shape [3, 8]'),
        (shape("s", 3, 4) + RESHAPE, '2x6', '2x5', '10 elements'),
        (shape("s", 3, 4) + RESHAPE, '3x4xf32', '4x3xf32', 'the shape [3, 4]'),
        (RESHAPE, '%s', '%t', 'found a block argument'),
        (RESIZE, '1x8x5x2', '1x8x6x2', 'to be 5'),
        (shape("n", 2, 0) + TILE, '%s', '%n', 'multiples that are positive'),
        (scalar("n", 1, "i8") + MUL, '%s', '%n', 'a shift of 0'),
        (scalar("n", 1.0, "f32") + CONV, '%y', '%n', "'input_zp' to be 0"),
    ],
)  # fmt: skip
def test_mistakes(source, old, new, words):
    check_error(in_function(with_mistake(source, old, new, words)))


@pytest.mark.parametrize(
    ("source", "mistake"),
    [
        (BRANCHES, ("%a : tensor<2xf32>", "%n : tensor<3xi32>", "to fit tensor<2xf32>")),
        (BRANCHES, ("    tosa.yield %a : tensor<2xf32>\n", "", "end with 'tosa.yield'", "%r =")),
        (LOOP, ("%c : tensor<1xi1>", "%a : tensor<2xf32>", "a tensor of one i1")),
        (LOOP, ("%x, %i : tensor<2xf32>, tensor<3xi32>", "%x : tensor<2xf32>", "2 operands")),
        (VARIABLES, ("read @state", "read @stat", "no 'tosa.variable' named")),
        (VARIABLES, ("@state : tensor<2x4xf32>", "@state : tensor<4x4xf32>", "to fit tensor<2x4xf32>")),
    ],
    ids=lambda value: value[2] if isinstance(value, tuple) else "",
)
def test_mistakes_in_programs(source, mistake):
    check_error(with_mistake(source, *mistake))
