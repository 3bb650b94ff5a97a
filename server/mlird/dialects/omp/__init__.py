"""The omp dialect (OpenMP)."""

from mlird.dialects.omp import clauses, loops, rules

__all__ = ["clauses", "loops", "rules"]
