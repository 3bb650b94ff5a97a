"""The vector dialect."""

from mlird.dialects.vector import syntax

__all__ = ["syntax"]
