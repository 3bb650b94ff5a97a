"""Imports a project's dialects from its `.td` files."""
