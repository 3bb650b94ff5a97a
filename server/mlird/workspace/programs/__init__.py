"""The user's own programs and Python packages: finding them, and asking them."""
