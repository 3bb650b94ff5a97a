"""The vector dialect."""

from mlird.dialects.vector import masks, memory, reductions, shapes, syntax

__all__ = ["masks", "memory", "reductions", "shapes", "syntax"]
