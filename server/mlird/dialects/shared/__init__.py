"""Syntax and rules that several dialects have in common. The hooks that are declared here apply to any dialect."""

from mlird.dialects.hooks import Hooks
from mlird.dialects.shared import annotations, downstream, functions, index_lists

hooks = Hooks(annotations.hooks, functions.hooks, index_lists.hooks, downstream.hooks)
