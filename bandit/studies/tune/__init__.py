"""Tune: a sweep of one policy's parameters."""
