"""The sparse_tensor dialect."""

from mlird.dialects.sparse_tensor import encoding, iteration, rules

__all__ = ["encoding", "iteration", "rules"]
