// The ops by which torch-mlir passes values between its own types and MLIR's.

include "torch/types.td"

def ConversionDialect : Dialect {
  let name = "torch_c";
  let cppNamespace = "::mlir::torch::TorchConversion";
}

class Conversion<string name, Type from, Type to, string ending = ""> : Op<ConversionDialect, name, [Pure]> {
  let arguments = (ins from:$operand);
  let results = (outs to:$result);
  let assemblyFormat = "$operand attr-dict" # ending;
}

defvar types = " `:` qualified(type($operand)) `->` qualified(type($result))";
def : Conversion<"to_builtin_tensor", TVtensor, AnyTensor, types>;
def : Conversion<"from_builtin_tensor", AnyTensor, TVtensor, types>;
def : Conversion<"to_i1", TBool, I1>;
def : Conversion<"from_i1", I1, TBool>;
def : Conversion<"to_i64", TInt, I64>;
def : Conversion<"from_i64", I64, TInt>;
def : Conversion<"to_f64", TFloat, F64>;
def : Conversion<"from_f64", F64, TFloat>;
def : Conversion<"generator_to_i64", TGenerator, I64>;
def : Conversion<"i64_to_generator", I64, TGenerator>;

def : Op<ConversionDialect, "get_next_seed"> {
  let results = (outs I64:$result);
  let assemblyFormat = "attr-dict `:` `(` `)` `->` qualified(type($result))";
}
