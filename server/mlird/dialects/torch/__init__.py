"""The torch dialect of torch-mlir."""

from mlird.dialects.hooks import Hooks
from mlird.dialects.torch import explanations, ops, types

hooks = Hooks(types.hooks, ops.hooks, explanations.hooks)
