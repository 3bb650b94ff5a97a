"""The buffer, edits, positions and diagnostics."""
