"""Long work: deep stacks, slices of time, other processes, and the cycle collector."""
