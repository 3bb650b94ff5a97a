// The ops of torch-mlir that have a form of their own. `survey.py` finds all others in its wheel.

include "torch/types.td"
include "mlir/IR/BuiltinAttributes.td"
include "mlir/IR/SymbolInterfaces.td"
include "mlir/Interfaces/ControlFlowInterfaces.td"

// Without a format, its syntax is in `ops.py`.
class Torch<string name, dag takes, dag gives, string format = "", list<Trait> traits = []>
    : Op<TorchDialect, name, traits> {
  let arguments = takes;
  let results = gives;
  let assemblyFormat = format;
  let hasCustomAssemblyFormat = !empty(format);
}

class Typed<string name> { string text = " qualified(type($" # name # ")) "; }
class Ending<string name> { string text = " attr-dict `:`" # Typed<name>.text; }
class Mapping<string from, string arrow, string to> { string text = Ending<from>.text # "`" # arrow # "`" # Typed<to>.text; }
class Listing<string name> { string text = " ($" # name # "^ `:`" # Typed<name>.text # ")? "; }
class Ends<string parent> { list<Trait> traits = [Terminator, HasParent<parent>]; }

// Constants

class Constant<string name, dag takes, Type type, string format = "$value attr-dict">
    : Torch<"constant." # name, takes, (outs type:$result), format, [ConstantLike, Pure]>;

def : Constant<"none", (ins), TNone, "attr-dict">;
def : Constant<"bool", (ins I1Attr:$value), TBool>;
def : Constant<"int", (ins I64Attr:$value), TInt, "">;
def : Constant<"float", (ins F64Attr:$value), TFloat>;
def : Constant<"str", (ins StrAttr:$value), TStr>;
def : Constant<"device", (ins StrAttr:$value), TDevice>;
let hasCustomAssemblyFormat = 0 in
def : Constant<"number", (ins AnyAttrOf<[F64Attr, I64Attr]>:$value), TNumber, "">;

defvar literal = "`(` $value `)`" # Ending<"result">.text;
def : Torch<"tensor.literal", (ins ElementsAttr:$value), (outs TTensor:$result), literal>;
def : Torch<"vtensor.literal", (ins ElementsAttr:$value), (outs TVtensor:$result), literal, [ConstantLike, Pure]>;

// Casts and copies

defvar conversion = "$operand" # Mapping<"operand", "to", "result">.text;
def : Torch<"derefine", (ins Anything:$operand), (outs Anything:$result), conversion, [Pure]>;
def : Torch<"tensor_static_info_cast", (ins Tensor:$operand), (outs Tensor:$result), conversion, [Pure]>;
def : Torch<"copy.to_tensor", (ins TVtensor:$operand), (outs TTensor:$result)>;
def : Torch<"copy.to_vtensor", (ins TTensor:$operand), (outs TVtensor:$result)>;
def : Torch<"overwrite.tensor.contents", (ins TVtensor:$value, TTensor:$overwritten), (outs),
            "$value `overwrites` $overwritten" # Mapping<"value", ",", "overwritten">.text>;

// Containers

class Signed<string start> { string text = start # " attr-dict `:` functional-type(operands, results) "; }
def : Torch<"prim.ListConstruct", (ins Variadic<Anything>:$elements), (outs TList:$result), Signed<"$elements">.text, [Pure]>;
def : Torch<"prim.TupleConstruct", (ins Variadic<Anything>:$elements), (outs TTuple:$result),
            "$elements" # Mapping<"elements", "->", "result">.text, [Pure]>;
def : Torch<"prim.DictConstruct", (ins Variadic<Key>:$keys, Variadic<Anything>:$values), (outs TDict:$result),
            "`keys` `(`" # Listing<"keys">.text # "`)` `values` `(`" # Listing<"values">.text # "`)` attr-dict `->`" #
            Typed<"result">.text, [SameVariadicOperandSize]>;
def : Torch<"prim.ListUnpack", (ins Anything:$operand), (outs Variadic<Anything>:$results),
            "$operand" # Mapping<"operand", "->", "results">.text>;
def : Torch<"prim.TupleUnpack", (ins Anything:$tup), (outs Variadic<Anything>:$results),
            "$tup" # Mapping<"tup", "->", "results">.text>;

// Calls with any number of operands

defvar arguments = (ins Variadic<Anything>:$operands);
def : Torch<"aten.format", arguments, (outs TStr:$result), "`(` $operands `)`" # Mapping<"operands", "->", "result">.text>;
def : Torch<"prim.Print", arguments, (outs), "`(` $operands `)`" # Ending<"operands">.text>;
def : Torch<"prim.tolist", arguments, (outs Variadic<Anything>:$results),
            "`(` $operands `)`" # Mapping<"operands", "->", "results">.text>;
let regions = (region VariadicRegion<AnyRegion>:$regions) in
def OperatorOp : Torch<"operator", !con((ins StrAttr:$name), arguments), (outs Variadic<Anything>:$results),
                       "$name `(` $operands `)` attr-dict `:` functional-type($operands, $results) $regions">;
def : Torch<"operator_terminator", arguments, (outs), "$operands" # Ending<"operands">.text, Ends<"OperatorOp">.traits>;

// Control flow

defvar yielded = (ins Variadic<Anything>:$results);
defvar yield = "attr-dict" # Listing<"results">.text;
let regions = (region SizedRegion<1>:$thenRegion, SizedRegion<1>:$elseRegion) in
def PrimIfOp : Torch<"prim.If", (ins TBool:$condition), (outs Variadic<Anything>:$results)>;
def : Torch<"prim.If.yield", yielded, (outs), yield, !listconcat(Ends<"PrimIfOp">.traits, [ReturnLike, Pure])>;
let regions = (region SizedRegion<1>:$region) in
def PrimLoopOp : Torch<"prim.Loop", (ins TInt:$maxTripCount, TBool:$initialCondition, Variadic<Anything>:$iterArgsInit),
                       (outs Variadic<Anything>:$results),
                       Signed<"$maxTripCount `,` $initialCondition `,` `init` `(` $iterArgsInit `)` $region">.text>;
def : Torch<"prim.Loop.condition", (ins TBool:$shouldContinue, Variadic<Anything>:$iterArgs), (outs),
            "$shouldContinue `,` `iter` `(`" # Listing<"iterArgs">.text # "`)` attr-dict", Ends<"PrimLoopOp">.traits>;
def : Torch<"prim.Enter", (ins Anything:$inp), (outs TNone:$result), "$inp" # Ending<"inp">.text>;
def : Torch<"prim.Exit", (ins Anything:$inp), (outs Tensor:$result), "$inp" # Mapping<"inp", "->", "result">.text>;
def : Torch<"runtime.assert", (ins TBool:$condition, StrAttr:$message), (outs), "$condition `,` $message attr-dict">;

// Shapes and element types

multiclass Calculation<string what, Type answer> {
  let regions = (region SizedRegion<1>:$body, SizedRegion<1>:$calculation) in
  def Op : Torch<what # ".calculate", (ins), (outs Variadic<Anything>:$results),
                 "$body `" # what # "s` $calculation" # Ending<"results">.text>;
  def YieldOp : Torch<what # ".calculate.yield", yielded, (outs), yield, !listconcat(Ends<NAME # "Op">.traits, [ReturnLike])>;
  def AnswerOp : Torch<what # ".calculate.yield." # what # "s", (ins Variadic<answer>:$results), (outs), yield,
                       Ends<NAME # "Op">.traits>;
}
defm ShapeCalculate : Calculation<"shape", Ints>;
defm DtypeCalculate : Calculation<"dtype", TInt>;

def : Torch<"promote_dtypes", (ins SomeInts:$ranks, Ints:$dtypes), (outs TInt:$result), Signed<"$ranks `,` $dtypes">.text>;
def : Torch<"symbolic_int", (ins StrAttr:$symbol_name, I64Attr:$min_val, I64Attr:$max_val), (outs TInt:$result),
            "$symbol_name ` ` `{` `min_val` `=` $min_val `,` `max_val` `=` $max_val `}`" # Ending<"result">.text, [Pure]>;
def : Torch<"bind_symbolic_shape",
            (ins TVtensor:$operand, Variadic<TInt>:$shape_symbols, Builtin_AffineMapAttr:$shape_expressions), (outs)>;

// TorchScript's objects

let regions = (region SizedRegion<1>:$region) in {
  def NnModuleOp : Torch<"nn_module", (ins), (outs TModule:$result), "$region" # Ending<"result">.text,
                         [SingleBlockImplicitTerminator<"NnModuleTerminatorOp">]>;
  def ClassTypeOp : Torch<"class_type", (ins SymbolNameAttr:$sym_name), (outs), "$sym_name $region attr-dict",
                          [Symbol, SingleBlockImplicitTerminator<"ClassTypeTerminatorOp">]>;
}
def NnModuleTerminatorOp : Torch<"nn_module_terminator", (ins), (outs), "attr-dict", Ends<"NnModuleOp">.traits>;
def ClassTypeTerminatorOp : Torch<"class_type_terminator", (ins), (outs), "attr-dict", Ends<"ClassTypeOp">.traits>;

defvar named = (ins StrAttr:$name, Anything:$value);
def : Torch<"slot", named, (outs), "$name `,` $value" # Ending<"value">.text, [HasParent<"NnModuleOp">]>;
def : Torch<"prim.Store", named, (outs), "$name `,` $value" # Ending<"value">.text>;
def : Torch<"prim.Load", (ins StrAttr:$name), (outs Anything:$result), "$name" # Ending<"result">.text>;

class Member<string word, dag takes, string format>
    : Torch<word, !con((ins StrAttr:$name), takes, (ins UnitAttr:$isPrivate)), (outs),
            "(`private` $isPrivate^)? $name " # format # " attr-dict", [HasParent<"ClassTypeOp">]>;
def : Member<"method", (ins FlatSymbolRefAttr:$function), "`,` $function">;
def : Member<"attr", (ins TypeAttr:$type), "`:` $type">;

class Access<string word, dag takes, dag gives, string format>
    : Torch<"prim." # word, !con((ins StrAttr:$name, TModule:$receiver), takes), gives, "$receiver `[` $name `]`" # format>;
def : Access<"GetAttr", (ins), (outs Anything:$result), Mapping<"receiver", "->", "result">.text>;
def : Access<"SetAttr", (ins Anything:$value), (outs), " `=` $value" # Mapping<"receiver", ",", "value">.text>;
def : Access<"CallMethod", (ins Variadic<Anything>:$methodOperands), (outs Anything:$result),
             " `(` $methodOperands `)`" # Ending<"receiver">.text # "`,` functional-type($methodOperands, $result)">;
def : Torch<"prim.CreateObject", (ins), (outs TModule:$result), "attr-dict" # Typed<"result">.text, [Pure]>;

def GlobalSlotOp : Torch<"global_slot",
                         (ins SymbolNameAttr:$sym_name, OptionalAttr<StrAttr>:$sym_visibility, TypeAttr:$typeBound), (outs),
                         "($sym_visibility^)? $sym_name attr-dict `:` $typeBound", [Symbol]>;
def : Torch<"global_slot.init", (ins Anything:$initialValue), (outs), "$initialValue" # Ending<"initialValue">.text,
            Ends<"GlobalSlotOp">.traits>;
def : Torch<"global_slot.get", (ins FlatSymbolRefAttr:$slot), (outs Anything:$result), "$slot" # Ending<"result">.text>;
def : Torch<"global_slot.set", (ins FlatSymbolRefAttr:$slot, Anything:$value), (outs),
            "$slot `=` $value" # Ending<"value">.text>;
let regions = (region SizedRegion<1>:$initializer) in
def InitializerOp : Torch<"global_slot.module_initializer", (ins), (outs), "$initializer attr-dict",
                          [IsolatedFromAbove, SingleBlockImplicitTerminator<"InitializeOp">]>;
def InitializeOp : Torch<"initialize.global_slots", (ins SymbolRefArrayAttr:$slotSymNames, Variadic<Anything>:$initialValues),
                         (outs), "", Ends<"InitializerOp">.traits>;

// Others

def : Torch<"linear_params.create", (ins Tensor:$weight, Optional<Tensor>:$bias), (outs TLinearParams:$result),
            "$weight (`,` $bias^)?" # Ending<"weight">.text # "(`,` qualified(type($bias))^)?">;
def : Torch<"hop_flex_attention",
            (ins Tensor:$query, Tensor:$key, Tensor:$value, MaybeFloat:$scale, TBool:$return_lse, TBool:$return_max_scores,
                 OptionalAttr<BoolAttr>:$enable_gqa, OptionalAttr<FlatSymbolRefAttr>:$score_mod_fn,
                 OptionalAttr<FlatSymbolRefAttr>:$mask_mod_fn),
            (outs Tensor:$output, MaybeTensor:$logsumexp, MaybeTensor:$max_scores)>;
