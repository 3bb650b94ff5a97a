"""MLIR text to the op tree, in full or after an edit."""
