"""The memref dialect."""

from mlird.dialects.memref import syntax

__all__ = ["syntax"]
