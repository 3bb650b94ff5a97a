"""The chlo dialect."""

from mlird.dialects.chlo import elementwise, ragged, scan
from mlird.dialects.hooks import Hooks

hooks = Hooks(elementwise.hooks, ragged.hooks, scan.hooks)


@hooks.reference
def page_of(op: str) -> str:
    return "https://openxla.org/stablehlo/generated/chlo"
