"""How many times a study repeats its work, unless told otherwise, and at most."""

SEEDS, MOST_SEEDS = 10, 10_000
PAPER_SEEDS = 8
REPEATS, MOST_REPEATS = 5, 100
EXPLORE = 0.05
