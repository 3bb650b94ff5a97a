"""The linalg dialect."""

from mlird.dialects.linalg import indexing, layouts, structured, syntax

__all__ = ["indexing", "layouts", "structured", "syntax"]
