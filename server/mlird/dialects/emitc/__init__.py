"""The emitc dialect."""

from mlird.dialects.emitc import expressions, statements, symbols, syntax, types
from mlird.dialects.hooks import Hooks

hooks = Hooks(expressions.hooks, statements.hooks, symbols.hooks, syntax.hooks, types.hooks)
