"""The vector dialect."""

from mlird.dialects.hooks import Hooks
from mlird.dialects.vector import masks, memory, reductions, shapes, syntax

hooks = Hooks(masks.hooks, memory.hooks, reductions.hooks, shapes.hooks, syntax.hooks)
