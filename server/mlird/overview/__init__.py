"""A program at a glance: its totals, and its graphs."""
