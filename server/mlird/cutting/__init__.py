"""Cuts a program down, by edits to its own text: slices, reduction, and leaving out weights."""
