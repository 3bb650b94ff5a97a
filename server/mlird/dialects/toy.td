// The dialect that Toy programs lower to.

include "mlir/IR/AttrTypeBase.td"
include "mlir/IR/OpBase.td"
include "mlir/IR/SymbolInterfaces.td"
include "mlir/Interfaces/CallInterfaces.td"
include "mlir/Interfaces/CastInterfaces.td"
include "mlir/Interfaces/FunctionInterfaces.td"
include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def Toy : Dialect {
  let name = "toy";
  let cppNamespace = "::mlir::toy";
}

def Toy_Struct : TypeDef<Toy, "Struct"> {
  let mnemonic = "struct";
  let parameters = (ins ArrayRefParameter<"::mlir::Type">:$elementTypes);
  let assemblyFormat = "`<` $elementTypes `>`";
}

// These name no C++ class, so that formats always write `!toy.struct` in full.
def ToyStruct : Type<Toy_Struct.predicate>;
def ToyValue : AnyTypeOf<[F64Tensor, ToyStruct]>;

def InfersShape : OpInterface<"ShapeInference">;

class ToyOp<string name, list<Trait> traits = []> : Op<Toy, name, traits>;

def Toy_ConstantOp : ToyOp<"constant", [Pure, ConstantLike, InfersShape]> {
  let arguments = (ins F64ElementsAttr:$value);
  let results = (outs F64Tensor:$result);
  let hasCustomAssemblyFormat = 1;
}

class ToyArithmeticOp<string name> : ToyOp<name, [Pure, InfersShape]> {
  let arguments = (ins F64Tensor:$lhs, F64Tensor:$rhs);
  let results = (outs F64Tensor:$result);
  let hasCustomAssemblyFormat = 1;
}

def Toy_AddOp : ToyArithmeticOp<"add">;
def Toy_MulOp : ToyArithmeticOp<"mul">;

class ToyShapeOp<string name, Type result, list<Trait> traits> : ToyOp<name, traits> {
  let arguments = (ins F64Tensor:$input);
  let results = (outs result:$result);
  let assemblyFormat = "`(` $input `:` type($input) `)` attr-dict `to` type($result)";
}

def Toy_TransposeOp : ToyShapeOp<"transpose", F64Tensor, [Pure, InfersShape]>;
def Toy_ReshapeOp : ToyShapeOp<"reshape", StaticShapeTensorOf<[F64]>, [Pure]>;

def Toy_CastOp : ToyOp<"cast", [Pure, CastOpInterface, SameOperandsAndResultShape, InfersShape]> {
  let arguments = (ins F64Tensor:$input);
  let results = (outs F64Tensor:$output);
  let assemblyFormat = "$input attr-dict `:` type($input) `to` type($output)";
}

def Toy_PrintOp : ToyOp<"print"> {
  let arguments = (ins AnyTypeOf<[F64Tensor, F64MemRef]>:$input);
  let assemblyFormat = "$input attr-dict `:` type($input)";
}

def Toy_GenericCallOp : ToyOp<"generic_call", [CallOpInterface]> {
  let arguments = (ins FlatSymbolRefAttr:$callee, Variadic<ToyValue>:$inputs);
  let results = (outs ToyValue:$result);
  let assemblyFormat = "$callee `(` $inputs `)` attr-dict `:` functional-type($inputs, results)";
}

def Toy_FuncOp : ToyOp<"func", [FunctionOpInterface, IsolatedFromAbove]> {
  let arguments = (ins SymbolNameAttr:$sym_name, TypeAttrOf<FunctionType>:$function_type,
                       OptionalAttr<DictArrayAttr>:$arg_attrs, OptionalAttr<DictArrayAttr>:$res_attrs);
  let regions = (region AnyRegion:$body);
  let hasCustomAssemblyFormat = 1;
}

def Toy_ReturnOp : ToyOp<"return", [Pure, Terminator, HasParent<"FuncOp">]> {
  let arguments = (ins Variadic<ToyValue>:$input);
  let assemblyFormat = "($input^ `:` type($input))? attr-dict";
}

def Toy_StructConstantOp : ToyOp<"struct_constant", [Pure, ConstantLike]> {
  let arguments = (ins ArrayAttr:$value);
  let results = (outs ToyStruct:$output);
  let assemblyFormat = "$value attr-dict `:` type($output)";
}

def Toy_StructAccessOp : ToyOp<"struct_access", [Pure]> {
  let arguments = (ins ToyStruct:$input, I64Attr:$index);
  let results = (outs ToyValue:$output);
  let assemblyFormat = "$input `[` $index `]` attr-dict `:` type($input) `->` type($output)";
}
