// The types of torch-mlir. The words of the constraints are those of PyTorch's schemas.

#ifndef MLIRD_TORCH_TYPES
#define MLIRD_TORCH_TYPES

include "shared/own.td"

def TorchDialect : Dialect {
  let name = "torch";
  let cppNamespace = "::mlir::torch::Torch";
}

class Plain<string name, string word> : TypeDef<TorchDialect, name> {
  let mnemonic = word;
}

class Holding<string name, string word, dag parts> : Plain<name, word> {
  let parameters = parts;
  let hasCustomAssemblyFormat = 1;
}

def TAny : Plain<"Any", "any">;
def TBool : Plain<"Bool", "bool">;
def TDevice : Plain<"Device", "Device">;
def TFloat : Plain<"Float", "float">;
def TGenerator : Plain<"Generator", "Generator">;
def TInt : Plain<"Int", "int">;
def TLinearParams : Plain<"LinearParams", "LinearParams">;
def TNone : Plain<"None", "none">;
def TNumber : Plain<"Number", "number">;
def TStr : Plain<"String", "str">;
foreach name = ["QInt8", "QUInt8", "QInt16", "QInt32"] in
def T # name : Plain<name, !tolower(name)>;

defvar ofTensor = (ins ArrayRefParameter<"int64_t">:$optionalSizes, "::mlir::Type":$optionalDtype,
                       "::mlir::Attribute":$optionalSparsity);
def TTensor : Holding<"NonValueTensor", "tensor", ofTensor>;
def TVtensor : Holding<"ValueTensor", "vtensor", ofTensor>;
def TList : Holding<"List", "list", (ins "::mlir::Type":$containedType)>;
def TOptional : Holding<"Optional", "optional", (ins "::mlir::Type":$containedType)>;
def TTuple : Holding<"Tuple", "tuple", (ins ArrayRefParameter<"::mlir::Type">:$containedTypes)>;
def TUnion : Holding<"Union", "union", (ins ArrayRefParameter<"::mlir::Type">:$containedTypes)>;
def TDict : Holding<"Dict", "dict", (ins "::mlir::Type":$keyType, "::mlir::Type":$valueType)>;
def TModule : Holding<"NnModule", "nn.Module", (ins StringRefParameter<>:$className)>;

class ListOf<string words, Type item> : Called<words, Type<And<[TList.predicate,
    SubstLeaves<"$_self", "::llvm::cast<::mlir::torch::Torch::ListType>($_self).getContainedType()", item.predicate>]>>>;
// Whatever a `!torch.optional` holds, torch-mlir takes it.
class Maybe<string words, Type type> : Called<words # " or None", AnyTypeOf<[type, TOptional, TNone]>>;

def Tensor : Called<"a torch tensor", AnyTypeOf<[TVtensor, TTensor]>>;
def Scalar : Called<"a torch scalar", AnyTypeOf<[TInt, TFloat, TNumber, TUnion]>>;
def Anything : Called<"a torch type", AnyTypeOf<[
    Tensor, Scalar, TAny, TBool, TDevice, TDict, TGenerator, TLinearParams, TList, TModule, TNone, TOptional, TStr, TTuple]>>;
def Key : Called<"a key of a torch dictionary", AnyTypeOf<[Tensor, TAny, TBool, TFloat, TInt, TStr]>>;

def MaybeTensor : Maybe<"a torch tensor", Tensor>;
def MaybeMutable : Maybe<"!torch.tensor", TTensor>;
def MaybeScalar : Maybe<"a torch scalar", Scalar>;
def MaybeBool : Maybe<"!torch.bool", TBool>;
def MaybeDevice : Maybe<"!torch.Device", TDevice>;
def MaybeFloat : Maybe<"!torch.float", TFloat>;
def MaybeGenerator : Maybe<"!torch.Generator", TGenerator>;
def MaybeInt : Maybe<"!torch.int", TInt>;
def MaybeStr : Maybe<"!torch.str", TStr>;

def Bools : ListOf<"!torch.list<bool>", TBool>;
def Floats : ListOf<"!torch.list<float>", TFloat>;
def Ints : ListOf<"!torch.list<int>", TInt>;
def Strs : ListOf<"!torch.list<str>", TStr>;
def Tensors : ListOf<"a list of torch tensors", Tensor>;
def Mutables : ListOf<"a list of !torch.tensor", TTensor>;
def SomeInts : ListOf<"a list of optional integers", MaybeInt>;
def SomeTensors : ListOf<"a list of optional tensors", MaybeTensor>;
def SomeMutables : ListOf<"a list of optional !torch.tensor", MaybeMutable>;
def MaybeFloats : Maybe<"!torch.list<float>", Floats>;
def MaybeInts : Maybe<"!torch.list<int>", Ints>;

#endif
