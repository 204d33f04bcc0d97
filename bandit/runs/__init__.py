"""A run: a scenario, a seed and a few policies, with all that they have learned."""
