"""The emitc dialect."""

from mlird.dialects.emitc import expressions, statements, symbols, syntax, types

__all__ = ["expressions", "statements", "symbols", "syntax", "types"]
