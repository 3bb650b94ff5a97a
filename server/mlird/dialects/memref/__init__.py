"""The memref dialect."""

from mlird.dialects.memref import accesses, syntax, views

__all__ = ["accesses", "syntax", "views"]
