"""How fast `Agent` chooses and learns, in multiples of a NumPy loop of LinUCB at the same size.

Run it as `python -m tests.benchmarks.agent_speed [WORD]...` for the rows whose names have any of
those words. All inputs are made ahead of the clock, which counts CPU seconds.
"""

import sys
import time
from functools import partial

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

import bandit
from tests.benchmarks.speed import medians, numpy_loop

VISITS = 10_000


def traffic(articles, features, visits=VISITS):
    rng = np.random.default_rng(0)
    return rng.dirichlet(np.full(features, 0.3), visits), rng.random(visits) < 0.05


def rate(serve, visits=VISITS):
    started = time.process_time()
    serve()
    return visits / (time.process_time() - started)


def in_numpy(articles, features):
    (readers, clicks), choose_and_learn = (
        traffic(articles, features),
        numpy_loop(articles, features),
    )
    outcomes = clicks[:, None].repeat(articles, 1).astype(float)
    return rate(lambda: list(map(choose_and_learn, readers, outcomes)))


def one_by_one(agent, readers, pools, clicks):
    def serve():
        for reader, pool, click in zip(readers, pools, clicks, strict=True):
            agent.learn(reader, agent.choose(reader, pool).article, click)

    serve()  # as a server would have, it has then met its articles and refits seldom
    return rate(serve)


def singly(articles, features, spec="linucb", pools=None, lists=False):
    readers, clicks = traffic(articles, features)
    offered = pools(articles) if pools else [list(range(articles))] * VISITS
    readers = readers.tolist() if lists else readers
    return one_by_one(bandit.Agent(spec), readers, offered, clicks.tolist())


def text_ids(articles):
    return [[f"story-{id}" for id in range(articles)]] * VISITS


def differing(articles):
    rng = np.random.default_rng(0)
    return [rng.permutation(2 * articles)[:articles].tolist() for _ in range(VISITS)]


def described(articles):
    return [dict(enumerate(np.random.default_rng(0).random((articles, 6))))] * VISITS


def changing(articles):
    tables = np.random.default_rng(0).random((100, articles, 6))
    return [dict(enumerate(table)) for table in tables] * (VISITS // 100)


def pages(articles, features):
    agent, pool, (readers, _) = bandit.Agent(), list(range(articles)), traffic(articles, features)

    def serve():
        for reader in readers:
            for decision in agent.rank(reader, pool, 4):
                agent.learn(reader, decision.article, 0, examination=0.5)

    return rate(serve)


def in_batches(agent, readers, pool, clicks, size):
    batches = [
        (readers[at : at + size], clicks[at : at + size]) for at in range(0, len(clicks), size)
    ]

    def serve():
        for rows, rewards in batches:
            agent.learn_many(rows, agent.choose_many(rows, pool).articles, rewards)

    serve()
    return rate(serve, len(clicks))


def batched(articles, features, size):
    readers, clicks = traffic(articles, features, 200_000)
    return in_batches(bandit.Agent(), readers, list(range(articles)), clicks, size)


def trained(articles, features, size=None):
    """Two numbers and two columns of text, which make more features than the NumPy loop has."""
    rng, pool = np.random.default_rng(0), list(range(articles))
    cells = pd.DataFrame(
        {
            "age": rng.integers(18, 80, VISITS),
            "spend": rng.random(VISITS),
            "device": rng.choice(["phone", "laptop"], VISITS),
            "region": rng.choice(["north", "south", "west"], VISITS),
        }
    )
    clicks = rng.random(VISITS) < 0.05
    log = cells.assign(article=rng.choice(pool, VISITS), click=clicks, propensity=1 / articles)
    agent = bandit.train(log, "linucb")
    if size:
        return in_batches(agent, cells, pool, clicks, size)
    return one_by_one(agent, cells.to_dict("records"), [pool] * VISITS, clicks.tolist())


ROWS = [
    ("`choose` and `learn`", 20, 6, singly),
    ("The same, with lists and text ids", 20, 6, partial(singly, pools=text_ids, lists=True)),
    ("Another pool at every call", 20, 6, partial(singly, pools=differing)),
    ("Many features", 100, 32, singly),
    ("Many articles", 1000, 6, singly),
    ("`lints`", 20, 6, partial(singly, spec="lints")),
    ("`linucb-hybrid`", 20, 6, partial(singly, spec="linucb-hybrid", pools=described)),
    ("The same, as features change", 20, 6, partial(singly, spec="linucb-hybrid", pools=changing)),
    ("`rank` four, and `learn` each", 20, 6, pages),
    ("Batches of 1,000", 20, 6, partial(batched, size=1000)),
    ("Batches of 100,000", 20, 6, partial(batched, size=100_000)),
    ("Trained, on a row of cells", 20, 6, trained),
    ("Trained, on DataFrames of 1,000", 20, 6, partial(trained, size=1000)),
]

if __name__ == "__main__":
    print("| Calls | Articles | Features | Visits a second | Times NumPy |\n|---|--:|--:|--:|--:|")
    with threadpool_limits(1):
        for name, *size, measure in ROWS:
            if any(word in name for word in sys.argv[1:] or [""]):
                ours, loop = medians(partial(measure, *size), partial(in_numpy, *size))
                print(f"| {name} | {size[0]:,} | {size[1]} | {ours:,.0f} | {ours / loop:.1f} |")
