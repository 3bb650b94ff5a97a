"""The gpu dialect."""

from mlird.dialects.gpu import rules, syntax
from mlird.dialects.hooks import Hooks

hooks = Hooks(rules.hooks, syntax.hooks)
