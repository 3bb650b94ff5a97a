"""The llvm dialect."""

from mlird.dialects.llvm import attributes, instructions, symbols, syntax, types

__all__ = ["attributes", "instructions", "symbols", "syntax", "types"]
