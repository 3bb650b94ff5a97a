"""The affine dialect."""

from mlird.dialects.affine import rules, syntax

__all__ = ["rules", "syntax"]
