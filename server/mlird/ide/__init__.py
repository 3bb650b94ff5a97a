"""Editor features: an analysis and an offset in, plain data out."""
