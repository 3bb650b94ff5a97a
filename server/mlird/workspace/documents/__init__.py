"""The text of each open file, and its analysis."""
