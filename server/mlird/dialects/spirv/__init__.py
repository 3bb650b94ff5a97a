"""The spirv dialect."""

from mlird.dialects.hooks import Hooks
from mlird.dialects.spirv import attributes, control, images, memory, symbols, syntax, types, values

hooks = Hooks(
    attributes.hooks, control.hooks, images.hooks, memory.hooks, symbols.hooks, syntax.hooks, types.hooks, values.hooks
)
