"""Decodes MLIR bytecode to generic text."""
