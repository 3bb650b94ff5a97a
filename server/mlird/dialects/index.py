"""The index dialect."""

from __future__ import annotations

from mlird.dialects.arith import one_side_is_index
from mlird.dialects.hooks import Hooks

hooks = Hooks()

hooks.rule("index.casts", "index.castu")(one_side_is_index)
