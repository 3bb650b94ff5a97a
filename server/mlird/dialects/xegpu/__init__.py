"""The xegpu dialect."""

from mlird.dialects.xegpu import rules, syntax

__all__ = ["rules", "syntax"]
