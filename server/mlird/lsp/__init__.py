"""The Language Server Protocol: handlers, conversion and scheduling."""
