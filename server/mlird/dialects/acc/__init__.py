"""The acc dialect (OpenACC)."""

from mlird.dialects.acc import constructs, data, syntax
from mlird.dialects.hooks import Hooks

hooks = Hooks(constructs.hooks, data.hooks, syntax.hooks)
