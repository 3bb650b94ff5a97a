"""The spirv dialect."""

from mlird.dialects.spirv import attributes, control, images, memory, symbols, syntax, types, values

__all__ = ["attributes", "control", "images", "memory", "symbols", "syntax", "types", "values"]
