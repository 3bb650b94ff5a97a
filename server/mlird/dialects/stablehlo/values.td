// The tensors, attributes and traits that StableHLO and CHLO share.

include "shared/own.td"

def Bool : Called<"a boolean", I1>;
def Signed : Called<"a signless integer of 2 to 64 bits", SignlessIntOfWidths<[2, 4, 8, 16, 32, 64]>>;
def Integer : Called<"an integer of 2 to 64 bits", AnyTypeOf<[Signed, UnsignedIntOfWidths<[2, 4, 8, 16, 32, 64]>]>>;
// Small floats are added often, so this names the ones that are left out.
def Float : Called<"a float", Type<And<[AnyFloat.predicate, Neg<AnyTypeOf<[TF32, F80, F128]>.predicate>]>>>;
def WideFloat : AnyTypeOf<[F32, F64]>;
def ComplexNumber : Called<"a complex number of f32 or f64", Complex<WideFloat>>;
// A rule of ours tells a scale for the whole tensor from one for each slice.
def Quantized : Called<"a quantized integer", Type<CPred<"isa<quant::UniformQuantizedType>($_self)">>>;
def Element : Called<"a number or boolean", AnyTypeOf<[Bool, Integer, Float, ComplexNumber, Quantized]>>;

def Tensor : RankedTensorOf<[Element]>;
def StaticTensor : StaticShapeTensorOf<[Element]>;
def ScalarTensor : 0DTensorOf<[Element]>;
def BoolTensor : RankedTensorOf<[I1]>;
def IntegerTensor : RankedTensorOf<[Integer]>;

def Dimension : ConfinedAttr<I64Attr, [IntNonNegative]>;
def Count : ConfinedAttr<I64Attr, [IntPositive]>;
def Numbers : DenseArrayAttrBase<"DenseI64ArrayAttr", "int64_t", "i64">;
def Flag : DefaultValuedOptionalAttr<BoolAttr, "false">;
def Axes : ArrayRefParameter<"int64_t">;

defvar Directions = ["EQ", "NE", "GE", "GT", "LE", "LT"];
defvar Orderings = ["NOTYPE", "FLOAT", "TOTALORDER", "SIGNED", "UNSIGNED"];
defvar Precisions = ["DEFAULT", "HIGH", "HIGHEST"];

// Equal, but for dynamic sizes, bounds, sparsity and the scales of quantized types.
def OneType : NativeOpTrait<"CompatibleOperandsAndResultType">;
def OneElement : NativeOpTrait<"CompatibleOperandsAndResultElementType">;

defvar Pointwise = [Pure, Elementwise, SameOperandsAndResultShape];
