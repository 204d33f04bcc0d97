"""Contextual bandits on a simulated news site."""
