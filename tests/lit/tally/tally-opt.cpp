#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/OpImplementation.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"

#include "TallyDialect.h.inc"
#define GET_OP_CLASSES
#include "Tally.h.inc"

#include "TallyDialect.cpp.inc"
#define GET_OP_CLASSES
#include "Tally.cpp.inc"

void tally::TallyDialect::initialize() { addOperations<CountOp, ReportOp>(); }

int main(int count, char **arguments) {
  mlir::DialectRegistry dialects;
  dialects.insert<tally::TallyDialect>();
  return mlir::failed(mlir::MlirOptMain(count, arguments, "tally-opt", dialects));
}
