"""The fixes that have one certain answer, above all those of older forms."""
