"""TableGen records to op definitions."""
