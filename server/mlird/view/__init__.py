"""Each op as MLIR has it, however it was spelled."""
