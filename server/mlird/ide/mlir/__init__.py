"""Editor features for MLIR files, one module each."""
