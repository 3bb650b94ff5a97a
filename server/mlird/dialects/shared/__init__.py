"""Syntax and rules that several dialects have in common. Importing this registers those that apply to any dialect."""

from mlird.dialects.shared import annotations, functions, index_lists

__all__ = ["annotations", "functions", "index_lists"]
