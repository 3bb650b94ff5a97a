// StableHLO's ops. Operands, attributes and regions have the names that its generic form and its bindings use.

include "stablehlo/attributes.td"

class Hlo<string name, dag takes, dag gives, list<Trait> traits = [], string format = "">
    : Op<StableHLO, name, traits> {
  let arguments = takes;
  let results = gives;
  let assemblyFormat = format;
}

class WithSignature<string start> {
  string text = start # " attr-dict `:` functional-type(operands, results)";
}

// A pure op with one result, whose syntax ends in its signature.
class Function<string name, dag takes, string format, list<Trait> traits = [], Type result = Tensor>
    : Hlo<name, takes, (outs result:$result), !listconcat([Pure], traits), WithSignature<format>.text>;

def Buffer : MemRefOf<[Element]>;
def TensorOrToken : AnyTypeOf<[Tensor, Token]>;
def Carried : AnyTypeOf<[Tensor, Token, Buffer]>;
def Tuple : Called<"a tuple of tensors, tokens, buffers or such tuples", NestedTupleOf<[Carried]>>;
def Member : AnyTypeOf<[Carried, Tuple]>;
def Tensors : Variadic<Tensor>;
def FloatTensor : RankedTensorOf<[Float]>;
def RealTensor : RankedTensorOf<[Float, Quantized]>;
def FloatOrComplexTensor : RankedTensorOf<[Float, ComplexNumber]>;
def InexactTensor : RankedTensorOf<[Float, ComplexNumber, Quantized]>;
def NumberTensor : RankedTensorOf<[Integer, Float, ComplexNumber, Quantized]>;
def SignedTensor : RankedTensorOf<[Signed, Float, ComplexNumber, Quantized]>;
def BitTensor : RankedTensorOf<[Bool, Integer]>;
def QuantizedTensor : RankedTensorOf<[Quantized]>;
class StaticOfRank<int rank, list<Type> elements>
    : RankedTensorOf<elements, [HasStaticShapePred, HasAnyRankOfPred<[rank]>]>;
def Sizes : StaticOfRank<1, [Index, Integer]>;
def Starts : Variadic<0DTensorOf<[Integer]>>;

def OneBlock : SizedRegion<1>;
def EndsInReturn : SingleBlockImplicitTerminator<"ReturnOp">;
def MaybeNumbers : OptionalAttr<Numbers>;
def MaybePairs : OptionalAttr<I64ElementsAttr>;
def MaybeChannel : OptionalAttr<Channel>;
def MaybePrecisions : OptionalAttr<TypedArrayAttrBase<Precision, "">>;

// Element by element

class Unary<string name, Type operand, list<Trait> traits = [OneType], Type result = operand, dag more = (ins)>
    : Hlo<name, !con((ins operand:$operand), more), (outs result:$result), !listconcat(Pointwise, traits),
          "$operand attr-dict `:` custom<SameOperandsAndResultType>(type($operand), type($result))">;

class Binary<string name, Type operand, list<Trait> traits = [OneType]>
    : Hlo<name, (ins operand:$lhs, operand:$rhs), (outs operand:$result), !listconcat(Pointwise, traits),
          "$lhs `,` $rhs attr-dict `:` custom<SameOperandsAndResultType>(type($lhs), type($rhs), type($result))">;

foreach name = ["cbrt", "cosine", "exponential", "exponential_minus_one", "log", "log_plus_one", "logistic", "rsqrt",
                "sine", "sqrt", "tan", "tanh"] in
  def : Unary<name, InexactTensor, more = (ins OptionalAttr<Accuracy>:$result_accuracy)>;
foreach name = ["ceil", "floor", "round_nearest_afz", "round_nearest_even"] in
  def : Unary<name, RealTensor>;
foreach name = ["count_leading_zeros", "popcnt"] in
  def : Unary<name, IntegerTensor>;
foreach name = ["real", "imag"] in
  def : Unary<name, FloatOrComplexTensor, [], FloatTensor>;
def : Unary<"not", BitTensor>;
def : Unary<"negate", NumberTensor>;
def : Unary<"sign", SignedTensor>;
def : Unary<"abs", SignedTensor, [], RankedTensorOf<[Signed, Float, Quantized]>>;
def : Unary<"convert", RankedTensorOf<[Bool, Integer, Float, ComplexNumber]>, []>;
def : Unary<"uniform_quantize", RealTensor, [], QuantizedTensor>;
def : Unary<"uniform_dequantize", QuantizedTensor, [], FloatTensor>;

def Symmetric : NativeOpTrait<"IsCommutative">;

def : Binary<"add", Tensor, [Symmetric]>;
def : Binary<"atan2", InexactTensor>;
foreach name = ["maximum", "minimum", "multiply"] in
  def : Binary<name, Tensor, [OneType, Symmetric]>;
foreach name = ["and", "or", "xor"] in
  def : Binary<name, BitTensor, [OneType, Symmetric]>;
foreach name = ["divide", "power", "remainder", "subtract"] in
  def : Binary<name, NumberTensor>;
foreach name = ["shift_left", "shift_right_arithmetic", "shift_right_logical"] in
  def : Binary<name, IntegerTensor>;

def : Hlo<"is_finite", (ins RealTensor:$x), (outs BoolTensor:$y), Pointwise, WithSignature<"$x">.text>;
def : Hlo<"complex", (ins RankedTensorOf<[WideFloat]>:$lhs, RankedTensorOf<[WideFloat]>:$rhs),
          (outs RankedTensorOf<[ComplexNumber]>:$result), !listconcat(Pointwise, [SameOperandsElementType]),
          "$lhs `,` $rhs attr-dict `:` custom<ComplexOpType>(type($lhs), type($rhs), type($result))">;
def : Function<"compare",
               (ins Tensor:$lhs, Tensor:$rhs, Direction:$comparison_direction, OptionalAttr<Ordering>:$compare_type),
               "$comparison_direction `,` $lhs `,` $rhs (`,` $compare_type^)?", Pointwise, BoolTensor>;
def : Hlo<"select", (ins BoolTensor:$pred, Tensor:$on_true, Tensor:$on_false), (outs Tensor:$result), [Pure],
          "$pred `,` $on_true `,` $on_false attr-dict `:`"
          "custom<SelectOpType>(type($pred), type($on_true), type($on_false), type($result))">;
def : Hlo<"clamp", (ins Tensor:$min, Tensor:$operand, Tensor:$max), (outs Tensor:$result), [Pure, OneElement],
          "$min `,` $operand `,` $max attr-dict `:`"
          "custom<SameOperandsAndResultType>(type($min), type($operand), type($max), type($result))">;
def : Hlo<"reduce_precision",
          (ins RealTensor:$operand, ConfinedAttr<I32Attr, [IntPositive]>:$exponent_bits,
               ConfinedAttr<I32Attr, [IntNonNegative]>:$mantissa_bits),
          (outs RealTensor:$output), [Pure, Elementwise, OneType],
          "$operand `,` `format` `=` custom<ExponentMantissa>($exponent_bits, $mantissa_bits) attr-dict `:`"
          "custom<SameOperandsAndResultType>(type($operand), type($output))">;
def : Function<"bitcast_convert", (ins Tensor:$operand), "$operand">;

// New values

defvar ResultOnly = "attr-dict `:` type(results)";

let hasCustomAssemblyFormat = 1 in
def : Hlo<"constant", (ins ElementsAttr:$value), (outs StaticTensor:$output), [Pure, ConstantLike]>;
def : Hlo<"iota", (ins Dimension:$iota_dimension),
          (outs StaticShapeTensorOf<[Integer, Float, ComplexNumber, Quantized]>:$output), [Pure],
          "`dim` `=` $iota_dimension attr-dict `:` type($output)">;
def : Function<"dynamic_iota", (ins Sizes:$output_shape, Dimension:$iota_dimension),
               "$output_shape `,` `dim` `=` $iota_dimension">;
foreach name = ["replica_id", "partition_id"] in
  def : Hlo<name, (ins), (outs 0DTensorOf<[UI32]>:$result), [Pure], ResultOnly>;

def Limit : 0DTensorOf<[Bool, Integer, Float]>;
def State : RankedTensorOf<[Integer, Float]>;

def : Hlo<"rng", (ins Limit:$a, Limit:$b, Sizes:$shape, Distribution:$rng_distribution),
          (outs RankedTensorOf<[Bool, Integer, Float]>:$result), [],
          WithSignature<"$a `,` $b `,` $shape `,` `distribution` `=` $rng_distribution">.text>;
def : Hlo<"rng_bit_generator", (ins Generator:$rng_algorithm, State:$initial_state),
          (outs State:$output_state, StaticShapeTensorOf<[Integer, Float]>:$output), [Pure],
          WithSignature<"$initial_state `,` `algorithm` `=` $rng_algorithm">.text>;

// Moving elements

defvar SameElement = [SameOperandsAndResultElementType];

def : Function<"reshape", (ins Tensor:$operand), "$operand", [OneElement]>;
def : Function<"dynamic_reshape", (ins Tensor:$operand, Sizes:$output_shape), "$operand `,` $output_shape">;
def : Function<"transpose", (ins Tensor:$operand, Numbers:$permutation), "$operand `,` `dims` `=` $permutation",
               [OneElement]>;
def : Hlo<"reverse", (ins Tensor:$operand, Numbers:$dimensions), (outs Tensor:$result), !listconcat([Pure], SameElement),
          "$operand `,` `dims` `=` $dimensions attr-dict `:`"
          "custom<SameOperandsAndResultType>(type($operand), type($result))">;
def : Function<"broadcast", (ins Tensor:$operand, Numbers:$broadcast_sizes),
               "$operand `,` `sizes` `=` $broadcast_sizes", SameElement>;
def : Function<"broadcast_in_dim", (ins Tensor:$operand, Numbers:$broadcast_dimensions),
               "$operand `,` `dims` `=` $broadcast_dimensions", [OneElement]>;
def : Function<"dynamic_broadcast_in_dim",
               (ins Tensor:$operand, Sizes:$output_dimensions, Numbers:$broadcast_dimensions,
                    MaybeNumbers:$known_expanding_dimensions, MaybeNumbers:$known_nonexpanding_dimensions),
               "$operand `,` $output_dimensions `,` `dims` `=` $broadcast_dimensions">;
def : Function<"concatenate", (ins Tensors:$inputs, Dimension:$dimension),
               "custom<VariadicOperandWithAttribute>($inputs) `dim` `=` $dimension", SameElement>;
def : Function<"pad",
               (ins Tensor:$operand, ScalarTensor:$padding_value, Numbers:$edge_padding_low,
                    Numbers:$edge_padding_high, Numbers:$interior_padding),
               "$operand `,` $padding_value `,` `low` `=` $edge_padding_low `,` `high` `=` $edge_padding_high `,`"
               "`interior` `=` $interior_padding", SameElement>;
def : Function<"dynamic_pad",
               (ins Tensor:$operand, ScalarTensor:$padding_value, Sizes:$edge_padding_low, Sizes:$edge_padding_high,
                    Sizes:$interior_padding),
               "operands", [AllTypesMatch<["edge_padding_low", "edge_padding_high", "interior_padding"]>]>;
def : Function<"slice", (ins Tensor:$operand, Numbers:$start_indices, Numbers:$limit_indices, Numbers:$strides),
               "$operand custom<SliceRanges>($start_indices, $limit_indices, $strides)", SameElement>;
def : Function<"dynamic_slice", (ins Tensor:$operand, Starts:$start_indices, Numbers:$slice_sizes),
               "$operand `,` custom<VariadicOperandWithAttribute>($start_indices) `sizes` `=` $slice_sizes">;
def : Function<"dynamic_update_slice", (ins Tensor:$operand, Tensor:$update, Starts:$start_indices), "operands">;

def Positions : 1DTensorOf<[Index, Integer]>;

def : Function<"real_dynamic_slice",
               (ins Tensor:$operand, Positions:$start_indices, Positions:$limit_indices, Positions:$strides),
               "operands", [AllTypesMatch<["start_indices", "limit_indices", "strides"]>]>;
def : Function<"get_dimension_size", (ins Tensor:$operand, Dimension:$dimension), "$operand `,` `dim` `=` $dimension",
               result = 0DTensorOf<[I32]>>;
def : Function<"set_dimension_size", (ins Tensor:$operand, 0DTensorOf<[I32]>:$size, Dimension:$dimension),
               "$operand `,` $size `,` `dim` `=` $dimension">;

// Indexing

def : Hlo<"gather",
          (ins Tensor:$operand, IntegerTensor:$start_indices, GatherDimensions:$dimension_numbers,
               Numbers:$slice_sizes, Flag:$indices_are_sorted),
          (outs Tensor:$result), [Pure]>;
def : Hlo<"dynamic_gather",
          (ins Tensor:$operand, IntegerTensor:$start_indices, StaticOfRank<1, [Integer]>:$slice_sizes,
               GatherDimensions:$dimension_numbers, Flag:$indices_are_sorted),
          (outs Tensor:$result), [Pure]>;
def : Hlo<"torch_index_select", (ins Tensor:$operand, Tensor:$index, I64Attr:$dim, I64Attr:$batch_dims),
          (outs Tensor:$result), [Pure]>;
let regions = (region OneBlock:$update_computation) in
def : Hlo<"scatter",
          (ins Tensors:$inputs, RankedTensorOf<[AnyInteger, Index]>:$scatter_indices, Tensors:$updates,
               ScatterDimensions:$scatter_dimension_numbers, Flag:$indices_are_sorted, Flag:$unique_indices),
          (outs Tensors:$results), [SameVariadicOperandSize, RecursiveMemoryEffects]>;

// Linear algebra

def : Function<"dot", (ins Tensor:$lhs, Tensor:$rhs, MaybePrecisions:$precision_config),
               "$lhs `,` $rhs custom<PrecisionConfig>($precision_config)">;
def : Function<"dot_general",
               (ins Tensor:$lhs, Tensor:$rhs, DotDimensions:$dot_dimension_numbers, MaybePrecisions:$precision_config,
                    OptionalAttr<DotAlgorithm>:$algorithm),
               "$lhs `,` $rhs `,` custom<DotDimensionNumbers>($dot_dimension_numbers)"
               "custom<PrecisionConfigAndAlgorithm>($precision_config, $algorithm)">;
def : Function<"einsum", (ins Tensor:$lhs, Tensor:$rhs, StrAttr:$einsum_config),
               "$lhs `,` $rhs `,` `config` `=` $einsum_config">;
def : Function<"unary_einsum", (ins Tensor:$operand, StrAttr:$einsum_config),
               "$operand `,` `config` `=` $einsum_config">;

defvar Convolving = (ins
  MaybeNumbers:$window_strides, MaybeNumbers:$lhs_dilation, MaybeNumbers:$rhs_dilation,
  OptionalAttr<DenseBoolArrayAttr>:$window_reversal, ConvDimensions:$dimension_numbers, Count:$feature_group_count,
  Count:$batch_group_count, MaybePrecisions:$precision_config);

def : Function<"convolution", !con((ins Tensor:$lhs, Tensor:$rhs, MaybePairs:$padding), Convolving),
               "`(` $lhs `,` $rhs `)` `dim_numbers` `=` custom<ConvolutionDimensions>($dimension_numbers) `,`"
               "`window` `=` `{`"
               "custom<WindowAttributes>($window_strides, $padding, $lhs_dilation, $rhs_dilation, $window_reversal)"
               "`}`">;
def : Hlo<"dynamic_conv", !con((ins Tensor:$lhs, Tensor:$rhs, StaticOfRank<2, [Integer]>:$padding), Convolving),
          (outs Tensor:$result), [Pure]>;
def : Hlo<"cholesky", (ins InexactTensor:$a, Flag:$lower), (outs InexactTensor:$result), [Pure, OneElement],
          "$a (`,` `lower` `=` $lower^)? attr-dict `:` custom<SameOperandsAndResultType>(type($a), type($result))">;
def : Hlo<"triangular_solve",
          (ins FloatOrComplexTensor:$a, FloatOrComplexTensor:$b, BoolAttr:$left_side, BoolAttr:$lower,
               BoolAttr:$unit_diagonal, Transposition:$transpose_a),
          (outs FloatOrComplexTensor:$result), [Pure, OneElement]>;
def : Function<"fft", (ins FloatOrComplexTensor:$operand, FftKind:$fft_type, Numbers:$fft_length),
               "$operand `,` `type` `=` $fft_type `,` `length` `=` $fft_length", [], FloatOrComplexTensor>;

def Features : 1DTensorOf<[Float, Quantized]>;

class BatchNorm<string name, dag more, dag gives>
    : Hlo<"batch_norm_" # name,
          !con((ins RealTensor:$operand, Features:$scale), more, (ins F32Attr:$epsilon, Dimension:$feature_index)),
          gives, [Pure, OneElement]>;

def : BatchNorm<"inference", (ins Features:$offset, Features:$mean, Features:$variance), (outs RealTensor:$result)>;
def : BatchNorm<"training", (ins Features:$offset),
                (outs RealTensor:$output, Features:$batch_mean, Features:$batch_var)>;
def : BatchNorm<"grad", (ins Features:$mean, Features:$variance, RealTensor:$grad_output),
                (outs RealTensor:$grad_operand, Features:$grad_scale, Features:$grad_offset)>;

// Ops that apply a region to elements

let regions = (region OneBlock:$body) in {
  let hasCustomAssemblyFormat = 1 in
  def : Hlo<"reduce", (ins Tensors:$inputs, Tensors:$init_values, Numbers:$dimensions), (outs Tensors:$results),
            [SameVariadicOperandSize, EndsInReturn, RecursiveMemoryEffects]>;
  def : Hlo<"reduce_window",
            (ins Tensors:$inputs, Tensors:$init_values, Numbers:$window_dimensions, MaybeNumbers:$window_strides,
                 MaybeNumbers:$base_dilations, MaybeNumbers:$window_dilations, MaybePairs:$padding),
            (outs Tensors:$results), [SameVariadicOperandSize, EndsInReturn, RecursiveMemoryEffects]>;
}
let regions = (region OneBlock:$select, OneBlock:$scatter) in
def : Hlo<"select_and_scatter",
          (ins Tensor:$operand, Tensor:$source, Tensor:$init_value, MaybeNumbers:$window_dimensions,
               MaybeNumbers:$window_strides, MaybePairs:$padding),
          (outs Tensor:$result), [RecursiveMemoryEffects]>;
let regions = (region OneBlock:$computation) in
def : Hlo<"map", (ins Tensors:$inputs, Numbers:$dimensions), (outs Tensor:$result),
          [SameOperandsAndResultShape, EndsInReturn, RecursiveMemoryEffects]>;
let regions = (region OneBlock:$comparator) in
def : Hlo<"sort", (ins Tensors:$inputs, DefaultValuedOptionalAttr<I64Attr, "-1">:$dimension, Flag:$is_stable),
          (outs Tensors:$results), [SameOperandsAndResultShape, RecursiveMemoryEffects]>;

// Control flow and calls

def StableHLO_ReturnOp : Hlo<"return", (ins Variadic<Carried>:$results), (outs), [Pure, Terminator],
                             "$results attr-dict (`:` type($results)^)?">;
let regions = (region OneBlock:$true_branch, OneBlock:$false_branch) in
def : Hlo<"if", (ins 0DTensorOf<[I1]>:$pred), (outs Variadic<TensorOrToken>:$results),
          [EndsInReturn, RecursiveMemoryEffects]>;
let regions = (region VariadicRegion<OneBlock>:$branches) in
def : Hlo<"case", (ins 0DTensorOf<[I32]>:$index), (outs Variadic<TensorOrToken>:$results),
          [EndsInReturn, RecursiveMemoryEffects]>;
let regions = (region OneBlock:$cond, OneBlock:$body), hasCustomAssemblyFormat = 1 in
def : Hlo<"while", (ins Variadic<Carried>:$operand), (outs Variadic<Carried>:$results),
          [EndsInReturn, RecursiveMemoryEffects]>;
def : Hlo<"optimization_barrier", (ins Variadic<TensorOrToken>:$operand), (outs Variadic<TensorOrToken>:$result),
          [Pure], "attr-dict ($operand^ `:` custom<PairwiseOpType>(type($operand), type($result))) : (`(` `)`)?">;
def : Hlo<"tuple", (ins Variadic<Member>:$val), (outs Tuple:$result), [Pure],
          "$val attr-dict `:` custom<TupleOpType>(type($val), type($result))">;
def : Function<"get_tuple_element", (ins Tuple:$operand, ConfinedAttr<I32Attr, [IntNonNegative]>:$index),
               "$operand `[` $index `]`", [], Member>;

def Composed : Variadic<AnyTypeOf<[TensorOrToken, Tuple]>>;

let regions = (region VariadicRegion<AnyRegion>:$composite_regions) in
def : Hlo<"composite",
          (ins Composed:$inputs, StrAttr:$name, OptionalAttr<DictionaryAttr>:$composite_attributes,
               FlatSymbolRefAttr:$decomposition, DefaultValuedOptionalAttr<I32Attr, "0">:$version),
          (outs Composed:$results), [], WithSignature<"$name $inputs (`(` $composite_regions^ `)`)?">.text>;

def ForeignPart : AnyTypeOf<[TensorOf<[Element]>, Buffer, Token]>;
def Foreign : Variadic<AnyTypeOf<[ForeignPart, Future, Called<"a tuple of those", NestedTupleOf<[ForeignPart]>>]>>;
def Layouts : OptionalAttr<TypedArrayAttrBase<AttrCalled<"a dense literal of indices", IndexElementsAttr>, "">>;

def : Hlo<"custom_call",
          (ins Foreign:$inputs, StrAttr:$call_target_name, Flag:$has_side_effect,
               OptionalAttr<AnyAttrOf<[StrAttr, DictionaryAttr]>>:$backend_config,
               OptionalAttr<ApiVersion>:$api_version, OptionalAttr<FlatSymbolRefArrayAttr>:$called_computations,
               Layouts:$operand_layouts, Layouts:$result_layouts,
               OptionalAttr<TypedArrayAttrBase<Alias, "">>:$output_operand_aliases,
               OptionalAttr<ArrayAttr>:$result_tilings),
          (outs Foreign:$results), [], WithSignature<"custom<CustomCallTarget>($call_target_name) `(` $inputs `)`">.text>;

let regions = (region OneBlock:$body) in
def : Hlo<"async_start", (ins Tensors:$operands), (outs Future:$result), [IsolatedFromAbove, EndsInReturn]>;
def : Hlo<"async_done", (ins Future:$operand), (outs Tensor:$result)>;

// Between processes

def Groups : AnyAttrOf<[AttrCalled<"a dense literal of i64", I64ElementsAttr>, MeshGroups]>;

class Collective<string name, dag takes, dag gives = (outs Tensors:$results), list<Trait> traits = []>
    : Hlo<name, !con(takes, (ins Groups:$replica_groups, MaybeChannel:$channel_handle)), gives, traits>;

def : Collective<"all_gather", (ins Tensors:$operands, Dimension:$all_gather_dim, UnitAttr:$use_global_device_ids)>;
def : Collective<"all_to_all",
                 (ins Tensors:$operands, Dimension:$split_dimension, Dimension:$concat_dimension, Count:$split_count)>;
def : Collective<"collective_broadcast", (ins Tensors:$operands, UnitAttr:$has_dynamic_root)>;
let regions = (region OneBlock:$computation) in {
  def : Collective<"all_reduce", (ins Tensors:$operands, UnitAttr:$use_global_device_ids), traits = [EndsInReturn]>;
  def : Collective<"collective_reduce",
                   (ins Tensors:$operands, UnitAttr:$use_global_device_ids, UnitAttr:$has_dynamic_root),
                   traits = [EndsInReturn]>;
  def : Collective<"reduce_scatter",
                   (ins Tensor:$operand, Dimension:$scatter_dimension, UnitAttr:$use_global_device_ids),
                   (outs Tensor:$result)>;
}
def : Hlo<"collective_permute",
          (ins Tensor:$operand, I64ElementsAttr:$source_target_pairs, MaybeChannel:$channel_handle),
          (outs Tensor:$result), SameElement>;
def : Hlo<"cross-replica-sum", (ins Tensor:$operand, I64ElementsAttr:$replica_groups), (outs Tensor:$result),
          [Pure, OneType]>;

def Received : Variadic<AnyTypeOf<[StaticTensor, Token]>>;
defvar Route = (ins Token:$token, Channel:$channel_handle, Flag:$is_host_transfer, MaybePairs:$source_target_pairs);

def : Hlo<"send", !con((ins Tensors:$inputs), Route), (outs Token:$result)>;
def : Hlo<"recv", Route, (outs Received:$results)>;
def : Hlo<"outfeed", (ins Tensors:$inputs, Token:$token, OptionalAttr<StrAttr>:$outfeed_config), (outs Token:$result)>;
def : Hlo<"infeed", (ins Token:$token, OptionalAttr<StrAttr>:$infeed_config, OptionalAttr<ArrayAttr>:$layout),
          (outs Received:$results)>;
def : Hlo<"create_token", (ins), (outs Token:$output), [Pure], ResultOnly>;
def : Hlo<"after_all", (ins Variadic<Token>:$inputs), (outs Token:$result), [Pure],
          "$inputs attr-dict `:` custom<VariadicSameOperandsAndResultType>(ref($inputs), type($inputs), type($result))">;
