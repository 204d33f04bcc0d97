"""Policies. Each is a model, which estimates, and a rule, which chooses."""
