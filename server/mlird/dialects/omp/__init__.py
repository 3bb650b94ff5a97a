"""The omp dialect (OpenMP)."""

from mlird.dialects.hooks import Hooks
from mlird.dialects.omp import clauses, loops, rules

hooks = Hooks(clauses.hooks, loops.hooks, rules.hooks)
