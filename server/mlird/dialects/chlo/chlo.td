// CHLO: the ops that frameworks emit above StableHLO. Unlike there, tensors may be unranked.

include "mlir/IR/BuiltinAttributeInterfaces.td"
include "stablehlo/values.td"

def CHLO : Dialect {
  let name = "chlo";
  let cppNamespace = "::mlir::chlo";
}

class Choice<string name, string mnemonic, list<string> cases> : EnumAttr<CHLO, Keywords<CHLO, name, cases>, mnemonic>;

def Direction : Choice<"ComparisonDirection", "comparison_direction", Directions>;
def Ordering : Choice<"ComparisonType", "comparison_type", Orderings>;
def Precision : Choice<"Precision", "precision", Precisions>;

def RaggedDimensions : AttrDef<CHLO, "RaggedDotDimensionNumbers"> {
  let mnemonic = "ragged_dot";
  let parameters = (ins
    Axes:$lhs_batching_dimensions, Axes:$rhs_batching_dimensions, Axes:$lhs_contracting_dimensions,
    Axes:$rhs_contracting_dimensions, Axes:$lhs_ragged_dimensions, Axes:$rhs_group_dimensions);
}

def Elements : TensorOf<[Element]>;
def Bools : TensorOf<[I1]>;
def Bits : TensorOf<[Bool, Integer]>;
def Floats : TensorOf<[Float]>;
def Complexes : TensorOf<[ComplexNumber]>;
def FloatsOrComplexes : TensorOf<[Float, ComplexNumber]>;

class Chlo<string name, dag takes, dag gives, list<Trait> traits, string format = ""> : Op<CHLO, name, traits> {
  let arguments = takes;
  let results = gives;
  let assemblyFormat = format;
}

// With broadcasting

class Broadcasting<string name, list<Trait> traits, Type operand = Elements, Type result = operand, dag more = (ins)>
    : Chlo<"broadcast_" # name,
           !con((ins operand:$lhs, operand:$rhs, OptionalAttr<Numbers>:$broadcast_dimensions), more),
           (outs result:$result), !listconcat([Pure, NativeOpTrait<"Broadcasting">], traits),
           "$lhs `,` $rhs attr-dict `:` `(` type($lhs) `,` type($rhs) `)` `->` type(results)">;

foreach name = ["add", "maximum", "minimum"] in
  def : Broadcasting<name, [OneElement]>;
foreach name = ["atan2", "divide", "multiply", "next_after", "polygamma", "power", "remainder", "shift_left",
                "shift_right_arithmetic", "shift_right_logical", "subtract"] in
  def : Broadcasting<name, [SameOperandsAndResultElementType]>;
foreach name = ["and", "or", "xor"] in
  def : Broadcasting<name, [], Bits>;
def : Broadcasting<"zeta", [SameOperandsAndResultElementType], Floats>;
def : Broadcasting<"complex", [], Floats, Complexes>;
def : Broadcasting<"compare", [], Elements, Bools,
                   (ins Direction:$comparison_direction, OptionalAttr<Ordering>:$compare_type)>;
def : Chlo<"broadcast_select", (ins BoolTensor:$pred, Elements:$on_true, Elements:$on_false), (outs Elements:$result),
           [Pure, NativeOpTrait<"Broadcasting">],
           "$pred `,` $on_true `,` $on_false attr-dict `:`"
           "`(` type($pred) `,` type($on_true) `,` type($on_false) `)` `->` type(results)">;

// Element by element

class Unary<string name, Type operand, list<Trait> traits = [OneType], Type result = operand>
    : Chlo<name, (ins operand:$operand), (outs result:$result), !listconcat(Pointwise, traits),
           "$operand attr-dict `:` type($operand) `->` type($result)">;

class Binary<string name, string first, string second, Type operand = Floats>
    : Chlo<name, !dag(ins, [operand, operand], [first, second]), (outs operand:$result), [Pure, OneType],
           "$" # first # " `,` $" # second # " attr-dict `:` type($" # first # ") `,` type($" # second
           # ") `->` type($result)">;

foreach name = ["acos", "acosh", "asin", "asinh", "atan", "atanh", "bessel_i1e", "conj", "cosh", "sinh", "square",
                "tan"] in
  def : Unary<name, FloatsOrComplexes>;
foreach name = ["digamma", "erf", "erf_inv", "erfc", "lgamma"] in
  def : Unary<name, Floats>;
foreach name = ["is_inf", "is_neg_inf", "is_pos_inf"] in
  def : Unary<name, Floats, [], Bools>;
def : Unary<"_asin_acos_kernel", Complexes>;
def : Binary<"next_after", "x", "y">;
def : Binary<"polygamma", "n", "x">;
def : Binary<"zeta", "x", "q">;
def : Binary<"mulhi", "lhs", "rhs", IntegerTensor>;

// The rest

def : Chlo<"constant", (ins ElementsAttr:$value), (outs StaticTensor:$output), [Pure, ConstantLike],
           "attr-dict $value">;
def : Chlo<"constant_like", (ins TypedAttrInterface:$value, Elements:$operand), (outs Elements:$result),
           [Pure, SameOperandsAndResultShape]>;
def : Chlo<"top_k", (ins Elements:$operand, I64Attr:$k, DefaultValuedOptionalAttr<BoolAttr, "true">:$is_stable),
           (outs Elements:$values, Elements:$indices), [Pure],
           "`(` $operand `,` `k` `=` $k (`,` `is_stable` `=` $is_stable^)? `)` attr-dict `:`"
           "type($operand) `->` `(` type($values) `,` type($indices) `)`">;
def : Chlo<"ragged_dot",
           (ins Elements:$lhs, Elements:$rhs, IntegerTensor:$group_sizes,
                RaggedDimensions:$ragged_dot_dimension_numbers,
                OptionalAttr<TypedArrayAttrBase<Precision, "">>:$precision_config),
           (outs Elements:$result), [Pure]>;
let regions = (region SizedRegion<1>:$body), hasCustomAssemblyFormat = 1 in
def : Chlo<"scan",
           (ins Variadic<Elements>:$inputs, Variadic<Elements>:$inits, Dimension:$dimension,
                OptionalAttr<Dimension>:$scan_dim_size, Flag:$is_reverse, OptionalAttr<BoolAttr>:$is_associative),
           (outs Variadic<Elements>:$outputs, Variadic<Elements>:$carries),
           [AttrSizedOperandSegments, AttrSizedResultSegments, IsolatedFromAbove]>;
