"""The linalg dialect."""

from mlird.dialects.hooks import Hooks
from mlird.dialects.linalg import indexing, layouts, structured, syntax

hooks = Hooks(indexing.hooks, structured.hooks, layouts.hooks, syntax.hooks)
