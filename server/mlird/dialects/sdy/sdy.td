// Shardy's ops. Operands, attributes and regions have the names that its generic form and its bindings use.

include "sdy/attributes.td"
include "mlir/IR/SymbolInterfaces.td"
include "mlir/Interfaces/ControlFlowInterfaces.td"
include "mlir/Interfaces/InferTypeOpInterface.td"

class Sdy<string name, dag takes, dag gives, list<Trait> traits, string format> : Op<Shardy, name, traits> {
  let arguments = takes;
  let results = gives;
  let assemblyFormat = format;
}

// Its result is its operand, perhaps laid out in another way.
class Passing<string name, Type type, dag takes, string start, list<Trait> traits = []>
    : Sdy<name, takes, (outs type:$result), !listconcat([SameOperandsAndResultType], traits),
          start # " attr-dict `:` type($result)">;

def : Sdy<"mesh", (ins SymbolNameAttr:$sym_name, Mesh:$mesh), (outs), [Symbol, HasParent<"ModuleOp">],
          "$sym_name `=` $mesh attr-dict">;
let hasCustomAssemblyFormat = 1 in
def : Sdy<"constant", (ins ElementsAttr:$value), (outs AnyStaticShapeTensor:$output), [Pure], "">;

// Steering the propagation

def : Passing<"sharding_constraint", AnyType, (ins AnyType:$input, Sharding:$sharding), "$input $sharding">;
def : Passing<"reshard", AnyType, (ins AnyType:$input, Sharding:$sharding), "$input $sharding", [Pure]>;
def : Passing<"propagation_barrier", AnyRankedTensor, (ins AnyRankedTensor:$input, Direction:$allowed_direction),
              "$input `allowed_direction` `` `=` `` $allowed_direction", [Pure]>;
def : Passing<"data_flow_edge", AnyShaped, (ins AnyShaped:$input, OptionalAttr<Sharding>:$sharding),
              "$input (`sharding` `` `=` `` $sharding^)?">;
def : Passing<"func_data_flow_edge", AnyShaped, (ins AnyShaped:$operand), "$operand">;
def : Sdy<"sharding_group", (ins AnyRankedTensor:$input, I64Attr:$group_id), (outs), [],
          "$input `group_id` `` `=` `` $group_id attr-dict `:` type($input)">;

// Ops with a body

def Shardy_ReturnOp : Sdy<"return", (ins Variadic<AnyType>:$results), (outs), [Pure, ReturnLike, Terminator],
                          "attr-dict ($results^ `:` type($results))?">;

class Listed<string name> {
  string text = "`" # name # "` `` `=` `` custom<StrippedTensorShardingPerValueAttr>($" # name # ")";
}

let regions = (region SizedRegion<1>:$body) in
class Computation<string name, dag takes, string start>
    : Sdy<name, takes, (outs Variadic<AnyType>:$results),
          [RecursiveMemoryEffects, IsolatedFromAbove, SingleBlockImplicitTerminator<"ReturnOp">],
          start # " custom<SingleBlockRegionNoBlockId>($body) attr-dict `:` functional-type(operands, results)">;

def : Computation<"manual_computation",
                  (ins Variadic<AnyType>:$tensors, Shardings:$in_shardings, Shardings:$out_shardings,
                       ManualAxes:$manual_axes),
                  "`(` $tensors `)`" # Listed<"in_shardings">.text # Listed<"out_shardings">.text #
                  "`manual_axes` `` `=` `` $manual_axes">;
def : Computation<"named_computation",
                  (ins StrAttr:$name, Variadic<AnyType>:$operands, OptionalAttr<Shardings>:$in_shardings,
                       OptionalAttr<Shardings>:$out_shardings),
                  "`<` $name `>` `` `(` $operands `)` (" # Listed<"in_shardings">.text # "^)? (" #
                  Listed<"out_shardings">.text # "^)?">;

// Between devices

class Collective<string name, dag takes, string start>
    : Passing<name, AnyShaped, !con((ins AnyShaped:$tensor), takes, (ins Sharding:$out_sharding)),
              start # " $tensor `out_sharding` `` `=` `` $out_sharding">;

def Combiner : DefaultValuedAttr<Reduction, "ReductionOp::SUM">;

def : Collective<"all_gather", (ins AxisLists:$gathering_axes), "$gathering_axes">;
def : Collective<"all_slice", (ins AxisLists:$slicing_axes), "$slicing_axes">;
def : Collective<"all_to_all", (ins Moves:$params), "$params">;
def : Collective<"collective_permute", (ins), "">;
def : Collective<"all_reduce", (ins AxisList:$reduction_axes, Combiner:$reduction_op),
                 "($reduction_op^)? $reduction_axes">;
def : Collective<"reduce_scatter", (ins AxisLists:$reduce_scatter_axes, Combiner:$reduction_op),
                 "($reduction_op^)? $reduce_scatter_axes">;
def : Collective<"sharded_to_unreduced", (ins AxisLists:$axes), "$axes">;
def : Collective<"replicated_to_unreduced", (ins AxisList:$axes), "$axes">;
