"""Names, symbols, dominance and the verifier."""
