"""The tosa dialect."""

from mlird.dialects.hooks import Hooks
from mlird.dialects.tosa import control, elementwise, layout, shapes, syntax, windows

hooks = Hooks(control.hooks, elementwise.hooks, shapes.hooks, layout.hooks, syntax.hooks, windows.hooks)
