"""Decisions per CPU-second through `compare`, simulation included, beside other ways to do it.

Run it as `python tests/benchmarks/speed.py [TABLE]...`, with the extra `benchmarks` installed. It
prints the tables in docs/performance.md. The others meet the same readers and clicks, drawn ahead
of the clock, and choose and learn at every visit.
"""

import statistics
import sys
import time

import numpy as np
from threadpoolctl import threadpool_limits

import bandit
from bandit.environments.loading import load_scenario
from bandit.environments.news.simulator import Simulator
from bandit.policies.catalogue import CATALOGUE

ROUNDS = 5
ALPHAS = (0.05, 0.1, 0.15, 0.2, 0.3, 0.5, 1, 2)


def settings(articles, features):
    return {"articles": articles, "segments": features - 1}


def numpy_loop(articles, features):
    """Disjoint LinUCB, vectorised over articles, with Sherman-Morrison updates."""
    inverses = np.stack([np.identity(features)] * articles)
    weights = np.zeros((articles, features))

    def serve(reader, outcomes):
        directions = inverses @ reader
        means, variances = weights @ reader, directions @ reader
        shown = (means + 0.3 * np.sqrt(variances)).argmax()
        gain = directions[shown] / (1 + variances[shown])
        weights[shown] += gain * (outcomes[shown] - means[shown])
        inverses[shown] -= gain[:, None] * directions[shown]

    return serve


def vowpal_wabbit(articles, features):
    """It has no LinUCB. This is its linear epsilon-greedy, which keeps no matrices."""
    from vowpalwabbit import Workspace

    model, rng = Workspace(f"--cb_explore {articles} --quiet"), np.random.default_rng(0)

    def serve(reader, outcomes):
        text = "| " + " ".join(f"{at}:{entry:g}" for at, entry in enumerate(reader.tolist()))
        chances = model.predict(text)
        shown = chances.index(max(chances)) if rng.random() > 0.05 else int(rng.integers(articles))
        model.learn(f"{shown + 1}:{-outcomes[shown]}:{chances[shown]} {text}")

    return serve


def mabwiser(articles, features):
    from mabwiser.mab import MAB, LearningPolicy

    model = MAB(list(range(articles)), LearningPolicy.LinUCB(alpha=0.3, l2_lambda=1))
    model.fit([0], [0], np.zeros((1, features)))

    def serve(reader, outcomes):
        shown = model.predict(reader[None])
        model.partial_fit([shown], [outcomes[shown]], reader[None])

    return serve


def timed(peer, articles, features, seconds=0.5):
    environment = Simulator(load_scenario("today", settings(articles, features)), 0)
    serve, spent = peer(articles, features), 0.0
    while spent < seconds:
        for visits, _ in environment.blocks(environment.now + 100):
            started = time.process_time()
            for reader, outcomes in zip(visits.contexts, visits.outcomes[:, 0], strict=True):
                serve(reader, outcomes)
            spent += time.process_time() - started
    return environment.now / spent


def through_compare(specs, articles, features, visits, positions=1):
    started = time.process_time()
    site = settings(articles, features) | {"positions": positions}
    bandit.compare("today", specs, visits=visits, seeds=1, jobs=1, settings=site)
    return len(specs) * visits / (time.process_time() - started)


def eight(policy):
    return [f"{policy}:alpha={alpha}" for alpha in ALPHAS]


def medians(*contestants):
    """In turns, so that a machine whose speed drifts treats all alike. The first turn compiles."""
    turns = [[contestant() for contestant in contestants] for _ in range(1 + ROUNDS)]
    return [statistics.median(figures) for figures in zip(*turns[1:], strict=True)]


def peers():
    for articles, features, visits in [(20, 6, 400_000), (100, 32, 20_000), (1000, 6, 20_000)]:
        size = articles, features
        figures = medians(
            lambda size=size, visits=visits: through_compare(eight("linucb"), *size, visits),
            *(
                lambda p=p, size=size: timed(p, *size)
                for p in (numpy_loop, vowpal_wabbit, mabwiser)
            ),
        )
        print(f"| {articles:,} | {features} |", *(f"{figure:,.0f} |" for figure in figures))


def policies():
    """Each alone, with its defaults, so it bears the whole cost of the simulation."""
    for name in CATALOGUE:
        spec = "fixed:article=1" if name == "fixed" else name
        ours, loop = medians(
            lambda spec=spec: through_compare([spec], 20, 6, 100_000),
            lambda: timed(numpy_loop, 20, 6, 0.1),
        )
        print(f"| `{name}` | {ours:,.0f} | {ours / loop:.1f} |")


def through_agent(positions, visits=2000):
    agent, pool = bandit.Agent("linucb"), list(range(20))
    readers, started = np.random.default_rng(0).random((visits, 6)), time.process_time()
    for reader in readers:
        for decision in agent.rank(reader, pool, positions):
            agent.learn(reader, decision.article, 0, examination=0.5)
    return visits / (time.process_time() - started)


def pages():
    """What a page of four costs in single choices, with its four outcomes learned."""
    ways = {
        "`compare`, one policy": lambda k: through_compare(["linucb"], 20, 6, 400_000, k),
        "`compare`, eight settings": lambda k: through_compare(eight("linucb"), 20, 6, 100_000, k),
        "`Agent`": through_agent,
    }
    for name, rate in ways.items():
        (cost,) = medians(lambda rate=rate: rate(1) / rate(4))
        print(f"| {name} | {cost:.1f} |")


def jobs():
    def seconds(jobs):
        started = time.perf_counter()
        bandit.compare("today", eight("linucb"), visits=225_000, jobs=jobs)
        return time.perf_counter() - started

    one, two = medians(lambda: seconds(1), lambda: seconds(2))
    print(f"One job {one:.2f} s, two {two:.2f} s: {one / two:.2f} times as fast")


if __name__ == "__main__":
    with threadpool_limits(1):
        for table in (peers, policies, pages, jobs):
            if table.__name__ in sys.argv[1:] or len(sys.argv) == 1:
                table()
