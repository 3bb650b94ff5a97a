"""The xegpu dialect."""

from mlird.dialects.hooks import Hooks
from mlird.dialects.xegpu import rules, syntax

hooks = Hooks(rules.hooks, syntax.hooks)
