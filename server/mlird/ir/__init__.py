"""Types, attributes, the op tree, and op definitions."""
