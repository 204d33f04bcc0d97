"""Replay: off-policy evaluation on a click log."""
