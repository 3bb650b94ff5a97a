"""A language server for MLIR of any dialect, and for Toy."""

__version__ = "0.3.0"
