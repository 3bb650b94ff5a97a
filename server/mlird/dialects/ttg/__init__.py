"""The ttg dialect of Triton: layouts, shared memory and warps."""

from mlird.dialects.hooks import Hooks
from mlird.dialects.tt.tensors import layout_hooks
from mlird.dialects.ttg import buffers, explanations, layouts, memdesc, offsets, warps

hooks = Hooks(layouts.hooks, offsets.hooks, memdesc.hooks, layout_hooks, buffers.hooks, warps.hooks, explanations.hooks)
