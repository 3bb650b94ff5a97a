"""The transform dialect and its extensions."""

from mlird.dialects.hooks import Hooks
from mlird.dialects.transform import options, sequences, syntax

hooks = Hooks(options.hooks, sequences.hooks, syntax.hooks)
