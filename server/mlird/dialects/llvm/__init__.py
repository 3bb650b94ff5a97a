"""The llvm dialect."""

from mlird.dialects.hooks import Hooks
from mlird.dialects.llvm import attributes, instructions, symbols, syntax, types

hooks = Hooks(attributes.hooks, instructions.hooks, symbols.hooks, syntax.hooks, types.hooks)
