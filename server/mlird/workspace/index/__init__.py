"""The names and symbols in all of a project's files."""
