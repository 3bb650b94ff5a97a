"""The transform dialect and its extensions."""

from mlird.dialects.hooks import Hooks
from mlird.dialects.transform import handles, names, options, sequences, syntax

hooks = Hooks(options.hooks, sequences.hooks, handles.hooks, names.hooks, syntax.hooks)
