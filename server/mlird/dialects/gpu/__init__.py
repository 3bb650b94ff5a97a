"""The gpu dialect."""

from mlird.dialects.gpu import rules, syntax

__all__ = ["rules", "syntax"]
