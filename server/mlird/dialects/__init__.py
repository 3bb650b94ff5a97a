"""The bundled catalog, and each dialect's hand-written syntax, inference and rules."""
