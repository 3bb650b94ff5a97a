// StableHLO's types, attributes and enums.

include "stablehlo/values.td"

def StableHLO : Dialect {
  let name = "stablehlo";
  let cppNamespace = "::mlir::stablehlo";
}

def TokenType : TypeDef<StableHLO, "Token"> {
  let mnemonic = "token";
}

def FutureType : TypeDef<StableHLO, "Future"> {
  let mnemonic = "future";
  let parameters = (ins ArrayRefParameter<"::mlir::Type">:$types);
  let assemblyFormat = "`<` $types `>`";
}

// These name no C++ class, so that formats always write the type in full.
def Token : Type<TokenType.predicate>;
def Future : Type<FutureType.predicate>;

class Choice<string name, string mnemonic, list<string> cases, int first = 0>
    : EnumAttr<StableHLO, Keywords<StableHLO, name, cases, first>, mnemonic>;

def Direction : Choice<"ComparisonDirection", "comparison_direction", Directions>;
def Ordering : Choice<"ComparisonType", "comparison_type", Orderings>;
def Precision : Choice<"Precision", "precision", Precisions>;
def FftKind : Choice<"FftType", "fft_type", ["FFT", "IFFT", "RFFT", "IRFFT"]>;
def Transposition : Choice<"Transpose", "transpose", ["TRANSPOSE_INVALID", "NO_TRANSPOSE", "TRANSPOSE", "ADJOINT"]>;
def Distribution : Choice<"RngDistribution", "rng_distribution", ["UNIFORM", "NORMAL"], 1>;
def Generator : Choice<"RngAlgorithm", "rng_algorithm", ["DEFAULT", "THREE_FRY", "PHILOX"]>;
def AccuracyMode : Choice<"ResultAccuracyMode", "result_accuracy_mode", ["DEFAULT", "HIGHEST", "TOLERANCE"]> {
  let assemblyFormat = "`<` $value `>`";
}

def ApiVersion : Keywords<StableHLO, "CustomCallApiVersion", !foreach(
    each, ["UNSPECIFIED", "ORIGINAL", "STATUS_RETURNING", "STATUS_RETURNING_UNIFIED", "TYPED_FFI"],
    "API_VERSION_" # each)> {
  let genSpecializedAttr = 1;
}

// Without a format, attributes.py reads it.
class Record<string name, string keyword, dag fields, string format = ""> : AttrDef<StableHLO, name> {
  let mnemonic = keyword;
  let parameters = fields;
  let assemblyFormat = format;
}

defvar Keyed = "`<` struct(params) `>`";

def Bounds : Record<"Bounds", "bounds", (ins Axes:$bounds)>;
def : Record<"TypeExtensions", "type_extensions", (ins Axes:$bounds), "`<` `bounds` `=` `[` $bounds `]` `>`">;
def Channel : Record<"ChannelHandle", "channel_handle", (ins "int64_t":$handle, "int64_t":$type), Keyed>;

def DotDimensions : Record<"DotDimensionNumbers", "dot", (ins
  Axes:$lhs_batching_dimensions, Axes:$rhs_batching_dimensions,
  Axes:$lhs_contracting_dimensions, Axes:$rhs_contracting_dimensions)>;

def DotAlgorithm : Record<"DotAlgorithm", "dot_algorithm", (ins
  "Type":$lhs_precision_type, "Type":$rhs_precision_type, "Type":$accumulation_type,
  "int64_t":$lhs_component_count, "int64_t":$rhs_component_count, "int64_t":$num_primitive_operations,
  "bool":$allow_imprecise_accumulation), Keyed>;

def ConvDimensions : Record<"ConvDimensionNumbers", "conv", (ins
  "int64_t":$input_batch_dimension, "int64_t":$input_feature_dimension, Axes:$input_spatial_dimensions,
  "int64_t":$kernel_input_feature_dimension, "int64_t":$kernel_output_feature_dimension,
  Axes:$kernel_spatial_dimensions,
  "int64_t":$output_batch_dimension, "int64_t":$output_feature_dimension, Axes:$output_spatial_dimensions)>;

def GatherDimensions : Record<"GatherDimensionNumbers", "gather", (ins
  Axes:$offset_dims, Axes:$collapsed_slice_dims, Axes:$operand_batching_dims, Axes:$start_indices_batching_dims,
  Axes:$start_index_map, "int64_t":$index_vector_dim)>;

def ScatterDimensions : Record<"ScatterDimensionNumbers", "scatter", (ins
  Axes:$update_window_dims, Axes:$inserted_window_dims, Axes:$input_batching_dims,
  Axes:$scatter_indices_batching_dims, Axes:$scatter_dims_to_operand_dims, "int64_t":$index_vector_dim)>;

def Alias : Record<"OutputOperandAlias", "output_operand_alias", (ins
  Axes:$output_tuple_indices, "int64_t":$operand_index, Axes:$operand_tuple_indices), Keyed>;

def Accuracy : Record<"ResultAccuracy", "result_accuracy", (ins
  "double":$atol, "double":$rtol, "int64_t":$ulps, AccuracyMode:$mode)>;

def : Record<"SubAxisInfo", "sub_axis_info", (ins "int64_t":$pre_size, "int64_t":$size), "`(` $pre_size `)` `` $size">;
def : Record<"AxisRef", "axis_ref", (ins
  StringRefParameter<>:$name, OptionalParameter<"SubAxisInfoAttr">:$sub_axis_info), Keyed>;
def : Record<"MeshAxis", "mesh_axis", (ins StringRefParameter<>:$name, "int64_t":$size), Keyed>;
def : Record<"Mesh", "mesh", (ins
  ArrayRefParameter<"MeshAxisAttr">:$axes, OptionalParameter<"DenseIntElementsAttr">:$device_ids),
  "`<` `axes` `=` `[` $axes `]` (`,` `device_ids` `=` $device_ids^)? `>`">;
def MeshGroups : Record<"ReplicaGroupMeshAxes", "replica_group_mesh_axes", (ins
  "Attribute":$mesh, "ArrayAttr":$axes), Keyed>;
