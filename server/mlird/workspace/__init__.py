"""Open documents, configuration, and which definitions apply to which file."""
