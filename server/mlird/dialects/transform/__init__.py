"""The transform dialect and its extensions."""

from mlird.dialects.transform import options, sequences, syntax

__all__ = ["options", "sequences", "syntax"]
