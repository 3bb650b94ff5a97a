"""The sdy dialect of Shardy, which says how tensors are spread over a mesh of devices."""

from mlird.dialects.hooks import Hooks
from mlird.dialects.sdy import attributes, collectives, computations, edges, explanations, factors, shardings

hooks = Hooks(
    attributes.hooks, shardings.hooks, computations.hooks, collectives.hooks, factors.hooks, edges.hooks,
    explanations.hooks,
)  # fmt: skip
