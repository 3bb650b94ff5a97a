"""The tt dialect of Triton: programs over blocks of values."""

from mlird.dialects.hooks import Hooks
from mlird.dialects.tt import memory, products, regions, shapes, tensors, types

hooks = Hooks(
    types.hooks, tensors.layout_hooks, tensors.hooks, shapes.hooks, products.hooks, memory.hooks, regions.hooks
)
