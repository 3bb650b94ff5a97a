"""The tosa dialect."""

from mlird.dialects.tosa import control, elementwise, layout, shapes, syntax, windows

__all__ = ["control", "elementwise", "layout", "shapes", "syntax", "windows"]
