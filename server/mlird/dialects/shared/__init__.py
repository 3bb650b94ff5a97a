"""Syntax and rules that several dialects have in common. Importing this registers those that apply to any dialect."""

from mlird.dialects.shared import functions, index_lists

__all__ = ["functions", "index_lists"]
