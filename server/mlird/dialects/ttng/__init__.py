"""The ttng dialect of Triton: what NVIDIA's GPUs add."""

from mlird.dialects.hooks import Hooks
from mlird.dialects.tt.tensors import layout_hooks
from mlird.dialects.ttng import clusters, copies, tensor_cores

hooks = Hooks(layout_hooks, copies.hooks, tensor_cores.hooks, clusters.hooks)
