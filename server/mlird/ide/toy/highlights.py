"""Marks the other mentions of the name at the cursor."""

from mlird.ide.toy.references import references as highlights

__all__ = ["highlights"]
