"""StableHLO and CHLO. Each line of a table is one op, in a function whose parameters are the values that it uses."""

import pytest

from support.lone_ops import in_function, table
from support.mlir import analyse, check_error, errors, errors_of, type_of
from support.xla import check_jaxlib_agrees, check_read_exactly, needs_jaxlib, spelled_out


def region(arguments, body):
    return f"{{ ^bb0({arguments}): {body} }}"


def binary(element):
    return region(f"%p: {element}[], %q: {element}[]", f"stablehlo.return %p : {element}[]")


WORDS = {
    "$KEEP": binary("f32"),
    "$KEEP_INT": binary("i32"),
    "$LESS": region(
        "%p: f32[], %q: f32[]",
        "%c = stablehlo.compare LT, %p, %q : (f32[], f32[]) -> i1[] stablehlo.return %c : i1[]",
    ),
    "$PAIR": "replica_groups = dense<[[0, 1]]> : i64[1,2]",
    "$CHANNEL": "channel_handle = #stablehlo.channel_handle<handle = 1, type = 1>",
    "$NHWC": "dim_numbers = [b, 0, 1, f]x[0, 1, i, o]->[b, 0, 1, f]",
    "$NWC": "dimension_numbers = #stablehlo.conv<[b, 0, f]x[0, i, o]->[b, 0, f]>",
    "$UNGROUPED": "batch_group_count = 1 : i64, feature_group_count = 1 : i64",
    "$ROWS": "#stablehlo.gather<offset_dims = [1], collapsed_slice_dims = [0], start_index_map = [0], "
    "index_vector_dim = 1>",
    "$TO_ROWS": "scatter_dimension_numbers = #stablehlo.scatter<update_window_dims = [1], inserted_window_dims = [0], "
    "scatter_dims_to_operand_dims = [0], index_vector_dim = 1>",
    "$TF32": "algorithm = <lhs_precision_type = tf32, rhs_precision_type = tf32, accumulation_type = f32, "
    "lhs_component_count = 1, rhs_component_count = 1, num_primitive_operations",
    "$PRECISE": "allow_imprecise_accumulation = false",
    "$WHOLE": "operand_tuple_indices = []",
    "$RAGGED": "ragged_dot_dimension_numbers = #chlo.ragged_dot<lhs_contracting_dimensions = [1], "
    "rhs_contracting_dimensions = [1], lhs_ragged_dimensions = [0], rhs_group_dimensions = [0]>",
    "$ALIAS": "output_operand_aliases = [#stablehlo.output_operand_alias<output_tuple_indices = [], operand_index",
    "!T": "!stablehlo.token",
    "!Q": "!quant.uniform<i8:f32, 0.5>",
    "!Q_OTHER": "!quant.uniform<i8:f32, 0.25:1>",
    "!Q_WIDE": "!quant.uniform<i16:f32, 0.5>",
    "!Q_ROWS": "!quant.uniform<i8:f32:0, {0.5, 0.25}>",
    "!Q_COLUMNS": "!quant.uniform<i8:f32:1, {0.5, 0.25}>",
    "$BOUNDED": "tensor<?xf32, #stablehlo.bounds<4>>",
}
CALLEE = "func.func private @twice(%x: tensor<2xf32>) -> tensor<2xf32>\n"


def source_of(line):
    op, marker, words = line.partition(" // error: ")
    op = spelled_out(op)
    for word in sorted(WORDS, key=len, reverse=True):
        op = op.replace(word, spelled_out(WORDS[word]))
    return CALLEE + in_function(op + marker + words)


VALID = table("""
%r = stablehlo.add %a, %b : f32[2]
%r = stablehlo.multiply %a, %b : (f32[?], f32[2]) -> f32[2]
%r = stablehlo.add %a, %b : (!Q[2,2], !Q_ROWS[2,2]) -> !Q_ROWS[2,2]
%r = stablehlo.abs %a : (c64[2]) -> f32[2]
%r = stablehlo.exponential %a {result_accuracy = #stablehlo.result_accuracy<ulps = 2,
    mode = #stablehlo.result_accuracy_mode<TOLERANCE>>} : f32[2]
%r = stablehlo.complex %a, %b : c64[2]
%r = stablehlo.compare LT, %a, %b, FLOAT : (f32[2], f32[2]) -> i1[2]
%r = stablehlo.select %p, %a, %b : i1[], f32[2]
%r = stablehlo.clamp %low, %a, %high : (f32[], f32[2], f32[2]) -> f32[2]
%r = stablehlo.reduce_precision %a, format = e5m10 : f32[2]
%r = stablehlo.bitcast_convert %a : (f32[2]) -> i8[2,4]
%r = stablehlo.convert %a : (f32[2]) -> bf16[2]
%r = stablehlo.constant {note} dense<[1.0, 2.0]> : f32[2]
%r = stablehlo.constant() <{value = dense<1> : i8[2]}> : () -> !Q[2]
%r = stablehlo.iota dim = 1 : i32[2,3]
%r = stablehlo.replica_id : ui32[]
%r = stablehlo.rng %a, %b, %s, distribution = NORMAL : (f32[], f32[], i64[2]) -> f32[2,3]
%r:2 = stablehlo.rng_bit_generator %s, algorithm = PHILOX : (ui64[2]) -> (ui64[2], ui32[4])
%r = stablehlo.reshape %a : (f32[2,3]) -> f32[6]
%r = stablehlo.transpose %a, dims = [1, 0] : (!Q_ROWS[2,3]) -> !Q_COLUMNS[3,2]
%r = stablehlo.reverse %a, dims = [0] : f32[2,3]
%r = stablehlo.broadcast_in_dim %a, dims = [0, 2] : (f32[1,3]) -> f32[5,4,3]
%r = stablehlo.concatenate %a, %b, dim = 0 : (f32[2,3], f32[1,3]) -> f32[3,3]
%r = stablehlo.concatenate %a, %a, dim = 0 : ($BOUNDED, $BOUNDED) -> tensor<?xf32, #stablehlo.bounds<8>>
%r = stablehlo.pad %a, %z, low = [1], high = [-1], interior = [2] : (f32[3], f32[]) -> f32[7]
%r = stablehlo.slice %a [1:6:2, 0:3] : (f32[8,3]) -> f32[3,3]
%r = stablehlo.dynamic_slice %a, %i, %j, sizes = [1, 2] : (f32[4,3], i32[], i32[]) -> f32[1,2]
%r = stablehlo.dynamic_update_slice %a, %u, %i : (f32[4], f32[2], i32[]) -> f32[4]
%r = stablehlo.set_dimension_size %a, %n, dim = 0 : (f32[4], i32[]) -> $BOUNDED
%r = stablehlo.dynamic_broadcast_in_dim %a, %s, dims = [1] : (f32[3], i64[2]) -> f32[?,3]
%r = "stablehlo.gather"(%a, %i) <{dimension_numbers = $ROWS, slice_sizes = array<i64: 1, 3>}>
    : (f32[8,3], i32[5,1]) -> f32[5,3]
%r = "stablehlo.scatter"(%a, %i, %u) <{$TO_ROWS}> ($KEEP) : (f32[8,3], i32[5,1], f32[5,3]) -> f32[8,3]
%r = stablehlo.dot %a, %b, precision = [DEFAULT, HIGH] : (f32[2,3], f32[3]) -> f32[2]
%r = stablehlo.dot_general %a, %b, batching_dims = [0] x [0], contracting_dims = [2] x [1]
    : (f32[7,2,3], f32[7,3,4]) -> f32[7,2,4]
%r = stablehlo.dot_general %a, %b, contracting_dims = [0] x [0], precision = [DEFAULT, DEFAULT], $TF32 = 3,
    $PRECISE>
    : (f32[3], f32[3]) -> f32[]
%r = stablehlo.convolution(%a, %k) $NHWC, window = {stride = [2, 2], pad = [[1, 1], [0, 0]], reverse = [false, true]}
    {$UNGROUPED} : (f32[1,8,8,3], f32[3,3,3,4]) -> f32[1,4,3,4]
%r = stablehlo.cholesky %a, lower = true : f32[3,3]
%r = stablehlo.fft %a, type = RFFT, length = [8] : (f32[2,8]) -> c64[2,5]
%r = stablehlo.reduce(%a init: %z) applies stablehlo.add across dimensions = [1] : (f32[2,3], f32[]) -> f32[2]
%r:2 = stablehlo.reduce(%a init: %y), (%b init: %z) across dimensions = [0] : (f32[2], i32[2], f32[], i32[])
    -> (f32[], i32[]) reducer(%p: f32[], %q: f32[]) (%m: i32[], %n: i32[]) { stablehlo.return %q, %m : f32[], i32[] }
%r = "stablehlo.reduce_window"(%a, %z) <{window_dimensions = array<i64: 2>, window_strides = array<i64: 2>}> ($KEEP)
    : (f32[8], f32[]) -> f32[4]
%r = "stablehlo.select_and_scatter"(%a, %s, %z) <{window_dimensions = array<i64: 2>}> ($LESS, $KEEP)
    : (f32[4], f32[3], f32[]) -> f32[4]
%r = "stablehlo.sort"(%a) ($LESS) : (f32[4]) -> f32[4]
%r:2 = stablehlo.while(%i = %a, %go = %b) : f32[2], i1[] cond { stablehlo.return %go : i1[] }
    do { stablehlo.return %i, %go : f32[2], i1[] }
%r = "stablehlo.if"(%p) ({ stablehlo.return %a : f32[2] }, { stablehlo.return %b : f32[?] }) : (i1[]) -> f32[2]
%r:2 = stablehlo.optimization_barrier %a, %t : f32[2], !T
%r = stablehlo.tuple %a, %t : tuple<f32[2], !T>
%r = stablehlo.get_tuple_element %a[1] : (tuple<f32[2], !T>) -> !T
%r = stablehlo.composite "my.twice" %a {decomposition = @twice} : (f32[2]) -> f32[2]
%r = stablehlo.custom_call @nowhere(%a) {$ALIAS = 0, $WHOLE>]} : (f32[2]) -> f32[2]
%r = stablehlo.after_all %a, %b : !T
%r = "stablehlo.all_reduce"(%a) <{$PAIR, $CHANNEL, use_global_device_ids}> ($KEEP) : (f32[2]) -> f32[2]
%r = "stablehlo.all_gather"(%a) <{all_gather_dim = 0 : i64, $PAIR}> : (f32[2]) -> f32[4]
%r = "stablehlo.send"(%a, %t) <{$CHANNEL}> : (f32[2], !T) -> !T
%r = chlo.broadcast_add %a, %b : (f32[2,1], f32[3]) -> f32[2,3]
%r = chlo.broadcast_compare %a, %b {comparison_direction = #chlo<comparison_direction EQ>} : (f32[], f32[3]) -> i1[3]
%r = chlo.erf %a : f32[2] -> f32[2]
%r = chlo.constant dense<1> : i32[2]
%r:2 = chlo.top_k(%a, k = 2) : f32[3,5] -> (f32[3,2], i32[3,2])
%r = "chlo.ragged_dot"(%a, %b, %g) <{$RAGGED}> : (f32[6,5], f32[3,5,7], i64[3]) -> f32[6,7]
%r:2 = chlo.scan(%a) inits(%z) dimension = 0 { ^bb0(%p: f32[], %q: f32[]): stablehlo.return %p, %q : f32[], f32[] }
    : (f32[4], f32[]) -> (f32[4], f32[])
""")

FAULTY = table("""
%r = stablehlo.mulitply %a, %b : f32[2] // error: did you mean 'stablehlo.multiply'?
%r = stablehlo.multiply %a, %b : (f32[2], i32[2]) -> f32[2] // error: elements of f32, but found i32 (C1)
%r = stablehlo.add %a, %b : (f32[2], f32[2]) -> f16[2] // error: elements of f32, but found f16 (C1)
%r = stablehlo.sine %a : i32[2] // error: but found tensor<2xi32>
%r = stablehlo.reshape %a : (f32[2]) -> i32[2] // error: elements of f32, but found i32
%r = stablehlo.abs %a : (c64[2]) -> f64[2] // error: elements of f32, but found f64 (C2)
%r = stablehlo.complex %a, %b : (f64[2], f64[2]) -> c64[2] // error: elements of complex<f64>
%r = stablehlo.complex %a, %b : f32[2] // error: expected a tensor of complex numbers
%r = stablehlo.compare EQ, %a, %b : (f32[2], i32[2]) -> i1[2] // error: 'rhs' to have elements of f32
%r = stablehlo.select %p, %a, %b : i1[3], f32[2] // error: the shape [2], but found [3] (C1)
%r = stablehlo.clamp %low, %a, %high : (f32[3], f32[2], f32[2]) -> f32[2] // error: 'min', unless it is a scalar
%r = stablehlo.reduce_precision %a, format = half : f32[2] // error: such as 'e5m10'
%r = stablehlo.bitcast_convert %a : (f32[2]) -> i8[2,2] // error: the shape [2, 4], but found [2, 2]
%r = stablehlo.bitcast_convert %a : (c64[2]) -> f64[2] // error: on both sides or on neither
%r = "stablehlo.constant"() <{value = dense<1> : i32[2]}> : () -> i32[3] // error: the shape [2], but found [3]
%r = stablehlo.iota dim = 2 : i32[2,3] // error: 0 to 1, but found 2 (C1)
%r = stablehlo.rng %a, %b, %s, distribution = UNIFORM : (f32[], f32[], i64[1]) -> f32[2,3] // error: (C3)
%r:2 = stablehlo.rng_bit_generator %s, algorithm = PHILOX : (ui64[2]) -> (ui64[3], ui32[4]) // error: 'output_state'
%r = stablehlo.exponential %a {result_accuracy = #stablehlo.result_accuracy<ulps = 2,
    mode = #stablehlo.result_accuracy_mode<HIGHEST>>} : f32[2] // error: expected the mode TOLERANCE

%r = stablehlo.reshape %a : (f32[2,3]) -> f32[?] // error: a result with a static shape
%r = stablehlo.reshape %a : (f32[2,3]) -> f32[5] // error: 6 elements, like [2, 3], but [5] has 5 (C2)
%r = stablehlo.transpose %a, dims = [0, 0] : (f32[2,2]) -> f32[2,2] // error: found 0 twice (C2)
%r = stablehlo.transpose %a, dims = [1, 0] : (f32[2,3]) -> f32[2,3] // error: [3, 2], but found [2, 3] (C3)
%r = stablehlo.reverse %a, dims = [2] : f32[2,3] // error: but found 2 (C3)
%r = stablehlo.broadcast %a, sizes = [4] : (f32[2]) -> f32[2,4] // error: [4, 2], but found [2, 4]
%r = stablehlo.broadcast_in_dim %a, dims = [0] : (f32[3]) -> f32[4,3] // error: to be 1 or 4
%r = stablehlo.broadcast_in_dim %a, dims = [] : (f32[3]) -> f32[3] // error: 1 entry in 'broadcast_dimensions'
%r = stablehlo.concatenate %a, %b, dim = 0 : (f32[2,3], f32[1,4]) -> f32[3,3] // error: apart from dimension 0
%r = stablehlo.concatenate %a, %b, dim = 0 : (f32[2], f32[1]) -> f32[4] // error: [3], but found [4] (C6)
%r = stablehlo.pad %a, %z, low = [1], high = [0], interior = [2] : (f32[3], f32[]) -> f32[7] // error: [8], but
%r = stablehlo.pad %a, %z, low = [-5], high = [0], interior = [0] : (f32[3], f32[]) -> f32[?] // error: pads it to -2
%r = stablehlo.slice %a [0:9] : (f32[8]) -> f32[9] // error: of size 8, but found 9 (C3)
%r = stablehlo.slice %a [0:5:2] : (f32[8]) -> f32[2] // error: [3], but found [2] (C5)
%r = stablehlo.slice %a [0:5] : ($BOUNDED) -> f32[5] // error: of size 4, but found 5
%r = stablehlo.dynamic_slice %a, %i, sizes = [5] : (f32[4], i32[]) -> f32[5] // error: of size 4, but found 5 (C4)
%r = stablehlo.dynamic_slice %a, %i, %j, sizes = [1, 1] : (f32[4,3], i32[], i64[]) -> f32[1,1] // error: one type
%r = stablehlo.dynamic_update_slice %a, %u, %i : (f32[4], f32[5], i32[]) -> f32[4] // error: the update to fit
%r = ub.poison : tensor<4xf32, #stablehlo.bounds<4>> // error: expected '?' as the bound of dimension 0

%r = stablehlo.dynamic_reshape %a, %s : (f32[4], i64[1]) -> i32[?] // error: elements of f32
%r = stablehlo.dynamic_reshape %a, %s : (f32[4], i64[1]) -> f32[?,?] // error: 2 entries in 'output_shape'
%s = stablehlo.constant dense<[3, 2]> : i64[2] %r = stablehlo.dynamic_reshape %a, %s : (f32[4], i64[2]) -> f32[?,?]
    // error: a shape of 4 elements, but [3, 2] has 6
%r = stablehlo.dynamic_broadcast_in_dim %a, %s, dims = [0] {known_expanding_dimensions = array<i64: 1>}
    : (f32[?], i64[1]) -> f32[?] // error: 'known_expanding_dimensions' to name a dimension
%r = stablehlo.dynamic_pad %a, %z, %n, %n, %n : (f32[4], f32[], i64[2], i64[2], i64[2]) -> f32[?] // error: 1 entry
%n = stablehlo.constant dense<1> : i64[1] %r = stablehlo.dynamic_pad %a, %z, %n, %n, %n
    : (f32[4], f32[], i64[1], i64[1], i64[1]) -> f32[8] // error: [9], but found [8]
%r = stablehlo.real_dynamic_slice %a, %n, %n, %n : (f32[4], i64[2], i64[2], i64[2]) -> f32[?] // error: 1 entry
%r = stablehlo.get_dimension_size %a, dim = 1 : (f32[4]) -> i32[] // error: 0 to 0, but found 1 (C1)
%r = stablehlo.set_dimension_size %a, %n, dim = 0 : (f32[4], i32[]) -> f32[5] // error: within the bound 4

%r = "stablehlo.gather"(%a, %i) <{dimension_numbers = $ROWS, slice_sizes = array<i64: 2, 3>}>
    : (f32[8,3], i32[5,1]) -> f32[5,3] // error: at most 1 in dimension 0
%r = "stablehlo.gather"(%a, %i) <{dimension_numbers = $ROWS, slice_sizes = array<i64: 1, 3>}>
    : (f32[8,3], i32[5,2]) -> f32[5,3] // error: 2 entries in 'start_index_map'
%r = "stablehlo.gather"(%a, %i) <{dimension_numbers = $ROWS, slice_sizes = array<i64: 1, 2>}>
    : (f32[8,3], i32[5,1]) -> f32[5,3] // error: [5, 2], but found [5, 3] (C22)
%r = "stablehlo.gather"(%a, %i) <{dimension_numbers = #stablehlo.gather<ofset_dims = [0]>,
    slice_sizes = array<i64: 1>}> : (f32[8], i32[0]) -> f32[1] // error: did you mean 'offset_dims'?
%r = "stablehlo.dynamic_gather"(%a, %i, %s) <{dimension_numbers = $ROWS}> : (f32[8,3], i32[5,1], i64[3])
    -> f32[5,?] // error: 2 entries in 'slice_sizes'
%s = stablehlo.constant dense<[1, 2]> : i64[2] %r = "stablehlo.dynamic_gather"(%a, %i, %s) <{dimension_numbers = $ROWS}>
    : (f32[8,3], i32[5,1], i64[2]) -> f32[5,3] // error: [5, 2], but found [5, 3]
%r = "stablehlo.scatter"(%a, %i, %u) <{$TO_ROWS}> ($KEEP) : (f32[8,3], i32[5,1], f32[4,3]) -> f32[8,3]
    // error: dimension 0 of 'updates' is 4 and dimension 0 of 'scatter_indices' is 5
%r = "stablehlo.scatter"(%a, %i, %u) <{$TO_ROWS}> ($KEEP) : (f32[8,3], i32[5,1], f32[5,4]) -> f32[8,3]
    // error: of size 3, but found 4
%r = "stablehlo.scatter"(%a, %i, %u) <{$TO_ROWS}> ($KEEP_INT) : (f32[8,3], i32[5,1], f32[5,3]) -> f32[8,3]
    // error: to work on f32 or a wider type

%r = stablehlo.dot %a, %b : (f32[2,2,3], f32[3]) -> f32[2,2] // error: rank 1 or 2
%r = stablehlo.dot_general %a, %b, contracting_dims = [1] x [0] : (f32[2,3], f32[4,5]) -> f32[2,5]
    // error: dimension 1 of 'lhs' is 3 and dimension 0 of 'rhs' is 4 (C10)
%r = stablehlo.dot_general %a, %b, contracting_dims = [1] x [0] : (f32[2,3], f32[3,5]) -> f32[5,2]
    // error: [2, 5], but found [5, 2] (C12)
%r = stablehlo.dot_general %a, %b, contracting_dims = [0] x [] : (f32[3], f32[3]) -> f32[3] // error: equally long
%r = stablehlo.dot_general %a, %b, contracting_dims = [0] x [0], $TF32 = 2, $PRECISE> : (f32[3], f32[3]) -> f32[]
    // error: an algorithm that some hardware has
%r = stablehlo.convolution(%a, %k) $NHWC, window = {} {$UNGROUPED} : (f32[1,8,3], f32[3,3,4]) -> f32[1,6,4]
    // error: 1 spatial dimensions for the input
%r = stablehlo.convolution(%a, %k) $NHWC, window = {} {$UNGROUPED} : (f32[1,8,8,3], f32[3,3,2,4]) -> f32[1,6,6,4]
    // error: the kernel to take 3 features
%r = stablehlo.convolution(%a, %k) $NHWC, window = {stride = [2, 2]} {$UNGROUPED}
    : (f32[1,8,8,3], f32[3,3,3,4]) -> f32[1,4,4,4] // error: [1, 3, 3, 4], but found [1, 4, 4, 4] (C25)
%r = stablehlo.convolution(%a, %k) dim_numbers = [b, 0, 0, f]x[0, 1, i, o]->[b, 0, 1, f], window = {} {$UNGROUPED}
    : (f32[1,8,8,3], f32[3,3,3,4]) -> f32[1,6,6,4] // error: expected each of b, f, 0, 1 once
%r = "stablehlo.dynamic_conv"(%a, %k, %p) <{$NWC, $UNGROUPED}> : (f32[1,8,3], f32[3,3,4], i64[2,2]) -> f32[1,?,4]
    // error: 'padding' to have the shape [1, 2]
%p = stablehlo.constant dense<0> : i64[1,2] %r = "stablehlo.dynamic_conv"(%a, %k, %p)
    <{$NWC, $UNGROUPED, window_strides = array<i64: 0>}> : (f32[1,8,3], f32[3,3,4], i64[1,2]) -> f32[1,?,4]
    // error: 'window_strides' to be at least 1
%r = "stablehlo.batch_norm_inference"(%a, %s, %s, %s, %s) <{epsilon = 0.1 : f32, feature_index = 0 : i64}>
    : (f32[2,3], f32[3], f32[3], f32[3], f32[3]) -> f32[2,3] // error: with a value for each feature
%r = stablehlo.cholesky %a : f32[2,3] // error: square matrices
%r = "stablehlo.triangular_solve"(%a, %b) <{left_side = true, lower = true, unit_diagonal = true,
    transpose_a = #stablehlo<transpose ADJOINT>}> : (f32[3,3], f32[2,3]) -> f32[2,3] // error: [3, ?], but found [2, 3]
%r = stablehlo.fft %a, type = RFFT, length = [8] : (f32[8]) -> c64[8] // error: [5], but found [8]

%r = stablehlo.reduce(%a init: %z) applies stablehlo.add across dimensions = [1] : (f32[2,3], f32[]) -> f32[3]
    // error: [2], but found [3] (C7)
%r = stablehlo.reduce(%a init: %z) applies stablehlo.subtract across dimensions = [0] : (f32[2], f32[]) -> f32[]
    // error: expected a commutative op
%r = "stablehlo.reduce"(%a, %z) <{dimensions = array<i64: 0>}> ($LESS) : (f32[2], f32[]) -> f32[]
    // error: to be tensor<i1>, which it returns
%r = "stablehlo.reduce_window"(%a, %z) <{window_dimensions = array<i64: 2>}> ($KEEP) : (f32[8], f32[]) -> f32[4]
    // error: [7], but found [4] (C15)
%r = "stablehlo.reduce_window"(%a, %z) <{window_dimensions = array<i64: 2>}> ($KEEP_INT) : (f32[8], f32[]) -> f32[7]
    // error: it works on i32 (C13)
%r = "stablehlo.select_and_scatter"(%a, %s, %z) <{window_dimensions = array<i64: 2>}> ($LESS, $KEEP)
    : (f32[4], f32[2], f32[]) -> f32[4] // error: with a value for each window
%r = "stablehlo.select_and_scatter"(%a, %s, %z) <{window_dimensions = array<i64: 2>}> ($KEEP, $KEEP)
    : (f32[4], f32[3], f32[]) -> f32[4] // error: to return tensor<i1>
%r = "stablehlo.map"(%a, %b) <{dimensions = array<i64: 1>}> ($KEEP) : (f32[2], f32[2]) -> f32[2]
    // error: the dimensions [0], but found [1]
%r = "stablehlo.map"(%a) <{dimensions = array<i64: 0>}> ($KEEP) : (f32[2]) -> f32[2] // error: to take (tensor<f32>)
%r = "stablehlo.sort"(%a) <{dimension = 1 : i64}> ($LESS) : (f32[4]) -> f32[4] // error: rank 1, but found 1
%r = "stablehlo.sort"(%a) ($KEEP) : (f32[4]) -> f32[4] // error: to return tensor<i1>

%r = "stablehlo.if"(%p) ({ stablehlo.return %a : f32[2] }, { stablehlo.return %b : f32[3] }) : (i1[]) -> f32[2]
    // error: what its region 'false_branch' returns
%r = "stablehlo.case"(%i) ({ stablehlo.return %a : f32[2] }) : (i32[]) -> f32[3] // error: its results to be
%r = stablehlo.while(%i = %a) : f32[] cond { stablehlo.return %i : f32[] } do { stablehlo.return %i : f32[] }
    // error: 'cond' to return tensor<i1>
%r = stablehlo.while(%i = %a) : i1[] cond { stablehlo.return %i : i1[] } do { stablehlo.return %b : f32[] }
    // error: what its region 'body' returns
%r = "stablehlo.optimization_barrier"(%a) : (f32[2]) -> f32[3] // error: its results to be (tensor<2xf32>)
%r = "stablehlo.tuple"(%a) : (f32[2]) -> tuple<f32[3]> // error: to be tuple<tensor<2xf32>>
%r = stablehlo.get_tuple_element %a[1] : (tuple<f32[2]>) -> f32[2] // error: an index below 1
%r = "stablehlo.async_start"(%a) ({ ^bb0(%p: f32[2]): %n = stablehlo.negate %p : f32[2]
    stablehlo.return %n : f32[2] }) : (f32[2]) -> !stablehlo.future<f32[2]> // error: a collective or a slice
%r = "stablehlo.async_done"(%a) : (!stablehlo.future<f32[2]>) -> f32[3] // error: its results to be (tensor<2xf32>)

%r = stablehlo.composite "twice" %a {decomposition = @twice} : (f32[2]) -> f32[2] // error: such as "my.op"
%r = stablehlo.composite "my.twice" %a {decomposition = @twice} : (f32[3]) -> f32[2] // error: parameters of '@twice'
%r = stablehlo.composite "my.twice" %a {decomposition = @thrice} : (f32[2]) -> f32[2] // error: no function '@thrice'
stablehlo.custom_call @c() {backend_config = {}} : () -> () // error: 'backend_config' to be a string
stablehlo.custom_call @c(%a) {operand_layouts = [dense<0> : tensor<2xindex>], result_layouts = []} : (f32[2,3]) -> ()
    // error: to list each dimension once
%r = stablehlo.custom_call @c(%a) {$ALIAS = 0, $WHOLE>]} : (f32[2]) -> f32[3] // error: an alias between equal types
%r = stablehlo.custom_call @c(%a) {$ALIAS = 1, $WHOLE>]} : (f32[2]) -> f32[2] // error: an 'operand_index' below 1
%r = stablehlo.custom_call @Pin(%a) : (f32[2]) -> f32[2] // error: take a tensor and give a memref

%r = "stablehlo.all_gather"(%a) <{all_gather_dim = 0 : i64, replica_groups = dense<[[0, 0]]> : i64[1,2]}>
    : (f32[2]) -> f32[4] // error: found 0 again
%r = "stablehlo.all_gather"(%a) <{all_gather_dim = 0 : i64, $PAIR}> : (f32[2]) -> f32[5] // error: 5, to be a multiple
%r:2 = "stablehlo.all_gather"(%a) <{all_gather_dim = 0 : i64, $PAIR}> : (f32[2]) -> (f32[4], f32[4])
    // error: expects 1 result
%r = "stablehlo.all_gather"(%a) <{all_gather_dim = 0 : i64,
    replica_groups = #stablehlo.replica_group_mesh_axes<mesh = @grid, axes = []>}> : (f32[2]) -> f32[4]
    // error: no mesh '@grid'
%r = "stablehlo.all_reduce"(%a) <{$PAIR, use_global_device_ids}> ($KEEP) : (f32[2]) -> f32[2]
    // error: a positive 'channel_handle'
%r = "stablehlo.all_reduce"(%a) <{$PAIR}> ($KEEP) : (f32[2]) -> f32[4] // error: [2], but found [4]
%r = "stablehlo.all_reduce"(%a) <{$PAIR}> ($KEEP_INT) : (f32[2]) -> f32[2] // error: it works on i32 (C5)
%r = "stablehlo.all_to_all"(%a) <{split_dimension = 0 : i64, concat_dimension = 1 : i64, split_count = 2 : i64,
    $PAIR}> : (f32[4,3]) -> f32[4,3] // error: [2, 6], but found [4, 3]
%r = "stablehlo.reduce_scatter"(%a) <{scatter_dimension = 0 : i64, $PAIR}> ($KEEP) : (f32[4]) -> f32[3]
    // error: 4, to be a multiple of the result's, 3
%r = "stablehlo.collective_broadcast"(%a) <{$PAIR}> : (f32[2]) -> f32[3] // error: its results to be
%r = "stablehlo.collective_permute"(%a) <{source_target_pairs = dense<[[0, 1], [2, 1]]> : i64[2,2]}>
    : (f32[2]) -> f32[2] // error: as a target, but found 1 again
%r = "stablehlo.send"(%a, %t) <{$CHANNEL, is_host_transfer = true}> : (f32[2], !T) -> !T // error: of type 2
%r = "stablehlo.infeed"(%t) : (!T) -> f32[2] // error: tensors and then a token
%r:2 = "stablehlo.infeed"(%t) <{layout = []}> : (!T) -> (f32[2], !T) // error: as many layouts as tensors

%r = stablehlo.negate %a : !Q_ROWS[2] // error: one scale for the whole tensor
%r = stablehlo.uniform_dequantize %a : (!Q_ROWS[3]) -> f32[3] // error: 3 scales
%r = stablehlo.add %a, %b : (!Q[2], !Q_WIDE[2]) -> !Q[2] // error: one storage type, but found i8 and i16
%r = stablehlo.uniform_quantize %a : (f16[2]) -> !Q[2] // error: one expressed type
%r = stablehlo.uniform_dequantize %a : (!Q[2]) -> f16[2] // error: elements of f32
%r = stablehlo.transpose %a, dims = [1, 0] : (!Q_ROWS[2,2]) -> !Q_ROWS[2,2] // error: quantized along dimension 1
%r = stablehlo.reshape %a : (!Q[2]) -> !Q_OTHER[1,2] // error: to keep the scale and zero point
%r = stablehlo.broadcast_in_dim %a, dims = [1] : (!Q_ROWS[2]) -> !Q_ROWS[2,2] // error: quantized along dimension 1
%r = stablehlo.dot_general %a, %b, contracting_dims = [0] x [0] : (!Q[2], !Q_OTHER[2]) -> !Q[] // error: to be 0
%r = stablehlo.convolution(%a, %k) $NHWC, window = {} {$UNGROUPED} : (!Q[1,1,1,1], f32[1,1,1,1]) -> f32[1,1,1,1]
    // error: only 'rhs' to be quantized

%r = chlo.broadcast_add %a, %b : (f32[2,1], f32[3]) -> f32[2,1] // error: [2, 3], but found [2, 1]
%r = chlo.broadcast_add %a, %b : (f32[2], f32[2]) -> i32[2] // error: elements of f32, but found i32
%r = chlo.erf %a : f32[2] -> f16[2] // error: elements of f32, but found f16
%r = "chlo.constant"() <{value = dense<1> : i32[2]}> : () -> i32[3] // error: [2], but found [3]
%r = "chlo.constant_like"(%a) <{value = 1 : i32}> : (f32[2]) -> f32[2] // error: like its value
%r:2 = chlo.top_k(%a, k = 6) : f32[5] -> (f32[6], i32[6]) // error: of size 5, but found 6
%r = "chlo.ragged_dot"(%a, %b, %g) <{$RAGGED}> : (f32[6,5], f32[3,5,7], i64[4]) -> f32[6,7] // error: group dimensions
%r:2 = chlo.scan(%a) inits(%z) dimension = 0 { ^bb0(%p: f32[], %q: f32[]): stablehlo.return %p, %q : f32[], f32[] }
    : (f32[4], f32[]) -> (f32[5], f32[]) // error: its results to be (tensor<4xf32>, tensor<f32>)
""")


@pytest.mark.parametrize("line", VALID, ids=lambda line: line.partition(" = ")[2][:40])
def test_valid(line):
    check_read_exactly(source_of(line))


@pytest.mark.parametrize("line", FAULTY, ids=lambda line: line.partition("// error: ")[2])
def test_faulty(line):
    check_error(source_of(line), oracle=None)


@needs_jaxlib
def test_jaxlib_agrees():
    check_jaxlib_agrees(list(map(source_of, VALID)), list(map(source_of, FAULTY)))


def test_message_links_to_the_specification():
    [error] = errors_of(analyse(source_of("%r = stablehlo.reshape %a : (f32[2,3]) -> f32[5]")))
    assert error.message.endswith("(C2); see https://openxla.org/stablehlo/spec#reshape")


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("%r = stablehlo.select %p, %a, %b : i1[2], f32[2]", "tensor<2xf32>"),
        ("%r = stablehlo.tuple %a : tuple<f32[2]>", "tuple<tensor<2xf32>>"),
        ("%r = chlo.constant dense<1> : i32[2]", "tensor<2xi32>"),
        ("%r = stablehlo.abs %a : tensor<?xf32, #stablehlo.type_extensions<bounds = [4]>>", WORDS["$BOUNDED"]),
    ],
)
def test_result_type(line, expected):
    assert type_of(source_of(line), "%r") == expected


@pytest.mark.parametrize(
    "line",
    [
        "%r = stablehlo.fused_attention %a : f32[2]",
        "%r = stablehlo.dot_general %a, %b, contracting_dims = [0] x [0], sparsity = [2] : (f32[2], f32[2]) -> f32[]",
        '%r = "stablehlo.gather"(%a, %i) <{dimension_numbers = #stablehlo.gather<wrapped_axes = [0]>, '
        "slice_sizes = array<i64: 1>}> : (f32[8], i32[1]) -> f32[1]",
    ],
)
def test_text_of_another_version_is_no_error(line):
    assert errors(source_of(line)) == []


def test_can_be_turned_off():
    source = spelled_out("%r = stablehlo.mulitply : f32[2]\n%s = chlo.erf %r : f32[2] -> f16[2]")
    assert len(errors(source)) == 2
    assert errors(source, without=["stablehlo", "chlo"]) == []
