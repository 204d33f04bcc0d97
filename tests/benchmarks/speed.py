"""Decisions per CPU-second through `compare`, simulation included, beside a plain NumPy loop.

Run it as `python tests/benchmarks/speed.py`. It prints the table in docs/performance.md.
"""

import statistics
import time

import numpy as np
from threadpoolctl import threadpool_limits

import bandit

ROUNDS = 5
ALPHAS = (0.05, 0.1, 0.15, 0.2, 0.3, 0.5, 1, 2)
CASES = [("linucb", 20, 6, 400_000), ("linucb-hybrid", 20, 6, 60_000), ("linucb", 100, 32, 20_000)]


def numpy_loop(articles, features, visits=20_000):
    """Disjoint LinUCB, vectorised over articles, with Sherman-Morrison updates."""
    rng = np.random.default_rng(1)
    readers = rng.dirichlet(np.ones(features), visits)
    outcomes = rng.random((visits, articles)) < 0.04
    inverses = np.stack([np.identity(features)] * articles)
    weights = np.zeros((articles, features))
    started = time.process_time()
    for visit, reader in enumerate(readers):
        directions = inverses @ reader
        means, variances = weights @ reader, directions @ reader
        shown = np.argmax(means + 0.3 * np.sqrt(variances))
        gain = directions[shown] / (1 + variances[shown])
        weights[shown] += gain * (outcomes[visit, shown] - means[shown])
        inverses[shown] -= gain[:, None] * directions[shown]
    return visits / (time.process_time() - started)


def through_compare(policy, articles, features, visits):
    specs = [f"{policy}:alpha={alpha}" for alpha in ALPHAS]
    settings = {"articles": articles, "segments": features - 1}
    started = time.process_time()
    bandit.compare("today", specs, visits=visits, seeds=1, jobs=1, settings=settings)
    return len(specs) * visits / (time.process_time() - started)


def main():
    print("| Policy | Articles | Features | newsbandit | NumPy `linucb` | Ratio |")
    print("|---|--:|--:|--:|--:|--:|")
    for policy, articles, features, visits in CASES:
        through_compare(policy, articles, features, 100)  # start-up is not timed
        # In turns, so that a machine whose speed drifts treats both alike.
        pairs = [
            (through_compare(policy, articles, features, visits), numpy_loop(articles, features))
            for _ in range(ROUNDS)
        ]
        ours, theirs = (statistics.median(side) for side in zip(*pairs, strict=True))
        ratio = statistics.median(a / b for a, b in pairs)
        print(
            f"| `{policy}` | {articles} | {features} | {ours:,.0f} | {theirs:,.0f} | {ratio:.1f} |"
        )


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
