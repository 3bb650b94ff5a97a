"""Projects, their configuration, and which definitions apply to which file."""
