// The two upstream ops that are written wholly in C++, and so have no record.

include "mlir/Dialect/Affine/IR/AffineOps.td"

// The maps decide where each memref and its indices stand among the operands. They are not declared, because
// these ops have no properties: the generic form holds the maps as plain attributes.
def AffineDmaStartOp : Op<Affine_Dialect, "dma_start"> {
  let arguments = (ins Variadic<AnyType>:$operands);
  let hasCustomAssemblyFormat = 1;
}

def AffineDmaWaitOp : Op<Affine_Dialect, "dma_wait"> {
  let arguments = (ins Variadic<AnyType>:$operands);
  let hasCustomAssemblyFormat = 1;
}
