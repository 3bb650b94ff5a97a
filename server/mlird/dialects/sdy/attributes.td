// Shardy's attributes. The formats describe them; attributes.py, factors.py and edges.py read them.

include "shared/own.td"

def Shardy : Dialect {
  let name = "sdy";
  let cppNamespace = "::mlir::sdy";
}

class Record<string name, string keyword, dag fields, string format> : AttrDef<Shardy, name> {
  let mnemonic = keyword;
  let parameters = fields;
  let assemblyFormat = format;
}

class Several<string kind> : OptionalArrayRefParameter<kind>;
class ListOf<string name, string keyword, string kind, string format>
    : Record<name, keyword, (ins Several<kind>:$value), format>;

def AxisRefs : Several<"AxisRefAttr">;
def Indices : Several<"int64_t">;

// Meshes and their axes

def : Record<"MeshAxis", "mesh_axis", (ins StringRefParameter<>:$name, "int64_t":$size), "$name `=` $size">;
def Mesh : Record<"Mesh", "mesh", (ins Several<"MeshAxisAttr">:$axes, Indices:$device_ids),
                  "`<` `[` $axes `]` (`,` `device_ids` `=` `[` $device_ids^ `]`)? `>`">;
def : Record<"SubAxisInfo", "sub_axis_info", (ins "int64_t":$pre_size, "int64_t":$size), "`(` $pre_size `)` $size">;
def : Record<"AxisRef", "axis_ref",
             (ins StringRefParameter<>:$name, OptionalParameter<"SubAxisInfoAttr">:$sub_axis_info),
             "$name (`:` $sub_axis_info^)?">;
def AxisList : ListOf<"AxisRefList", "axis_ref_list", "AxisRefAttr", "`{` $value `}`">;
def AxisLists : ListOf<"ListOfAxisRefLists", "list_of_axis_ref_lists", "AxisRefListAttr", "`[` $value `]`">;
def ManualAxes : ListOf<"ManualAxes", "manual_axes", "StringAttr", "`{` $value `}`">;
def : Record<"AllToAllParam", "all_to_all_param", (ins AxisRefs:$axes, "int64_t":$src_dim, "int64_t":$tgt_dim),
             "`{` $axes `}` `:` $src_dim `->` $tgt_dim">;
def Moves : ListOf<"AllToAllParamList", "all_to_all_param_list", "AllToAllParamAttr", "`[` $value `]`">;

// Shardings

let genSpecializedAttr = 1 in {
  def Reduction : I32EnumAttr<"ReductionOp", "", [
    I32EnumAttrCase<"SUM", 0, "sum">, I32EnumAttrCase<"MAX", 1, "max">, I32EnumAttrCase<"MIN", 2, "min">]> {
    let cppNamespace = Shardy.cppNamespace;
  }
  def Direction : Keywords<Shardy, "PropagationDirection", ["NONE", "FORWARD", "BACKWARD", "BOTH"]>;
}

def : Record<"DimensionSharding", "dimension_sharding",
             (ins AxisRefs:$axes, "bool":$is_closed, OptionalParameter<"int64_t">:$priority), "">;
def Sharding : Record<"TensorSharding", "sharding", (ins
    "Attribute":$mesh_or_ref, Several<"DimensionShardingAttr">:$dim_shardings, AxisRefs:$replicated_axes,
    AxisRefs:$unreduced_axes, DefaultValuedParameter<"ReductionOp", "ReductionOp::SUM">:$reduction_op),
    "`<` $mesh_or_ref `,` `[` $dim_shardings `]` (`,` `replicated` `=` `{` $replicated_axes^ `}`)?"
    "(`,` `unreduced` `=` $reduction_op `{` $unreduced_axes^ `}`)? `>`">;
def Shardings : Record<"TensorShardingPerValue", "sharding_per_value", (ins Several<"TensorShardingAttr">:$shardings),
                       "`<` `[` $shardings `]` `>`">;

// Sharding rules

def : Record<"DimMapping", "dim_mapping", (ins Indices:$factor_indices), "">;
def : Record<"TensorMapping", "tensor_mapping", (ins Several<"DimMappingAttr">:$dim_mappings), "`[` $dim_mappings `]`">;
def : Record<"OpShardingRule", "op_sharding_rule", (ins
    Indices:$factor_sizes, Several<"TensorMappingAttr">:$operand_mappings,
    Several<"TensorMappingAttr">:$result_mappings, Indices:$reduction_factors, Indices:$need_replication_factors,
    Indices:$permutation_factors, Indices:$blocked_propagation_factors,
    DefaultValuedParameter<"bool", "false">:$is_custom_rule),
    "`<` `(` $operand_mappings `)` `->` `(` $result_mappings `)` `{` $factor_sizes `}` `>`">;

// The trace of a propagation

def : Record<"EdgeValueRef", "edge_value_ref", (ins "EdgeNodeType":$type, "int64_t":$index), "$type `-` $index">;
def : Record<"AxisToPropagationDetails", "axis_to_propagation_details",
             (ins "AxisRefAttr":$axis_name, "EdgeValueRefAttr":$source, Several<"EdgeValueRefAttr">:$targets),
             "`{` $axis_name `=` $source `->` `[` $targets `]` `}`">;
def : Record<"PropagationOneStep", "propagation_one_step",
             (ins "int64_t":$step_index, Several<"AxisToPropagationDetailsAttr">:$axis_entries),
             "`{` `step` `-` $step_index `=` `[` $axis_entries `]` `}`">;
def : ListOf<"PropagationEdges", "propagation_edges", "PropagationOneStepAttr", "`<` `[` $value `]` `>`">;
