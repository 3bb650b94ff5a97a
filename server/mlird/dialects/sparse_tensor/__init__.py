"""The sparse_tensor dialect."""

from mlird.dialects.hooks import Hooks
from mlird.dialects.sparse_tensor import encoding, iteration, rules

hooks = Hooks(encoding.hooks, iteration.hooks, rules.hooks)
