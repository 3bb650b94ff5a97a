"""Editor features for Toy files, one module each."""
