"""Runs a policy: over blocks of visits, or one visit at a time, on the same kernels."""
