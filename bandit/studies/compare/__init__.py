"""Compare: policies on the same simulated readers, over many seeds."""
