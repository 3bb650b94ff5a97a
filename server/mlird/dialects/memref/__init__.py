"""The memref dialect."""

from mlird.dialects.hooks import Hooks
from mlird.dialects.memref import accesses, syntax, views

hooks = Hooks(accesses.hooks, syntax.hooks, views.hooks)
