"""The acc dialect (OpenACC)."""

from mlird.dialects.acc import constructs, data, syntax

__all__ = ["constructs", "data", "syntax"]
