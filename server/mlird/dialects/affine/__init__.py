"""The affine dialect."""

from mlird.dialects.affine import rules, syntax
from mlird.dialects.hooks import Hooks

hooks = Hooks(rules.hooks, syntax.hooks)
