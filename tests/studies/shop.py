"""A site that shares no code with the simulator: ten articles, and clicks that are logistic in a
reader's age and device."""

import numpy as np
import pandas as pd
from scipy.special import expit

ARTICLES = [f"a{n}" for n in range(10)]
DEVICES = ["PC", "Phone", "Tablet"]
WEIGHTS = np.random.default_rng(2024).normal(0, 0.6, (4, len(ARTICLES)))


def readers(seed, count):
    rng = np.random.default_rng([seed, 0])
    return pd.DataFrame({"age": rng.integers(18, 80, count), "device": rng.choice(DEVICES, count)})


def rates(people):
    """[reader, article]"""
    x = np.column_stack([(people.age - 49) / 30, *(people.device == one for one in DEVICES)])
    return expit(x.astype(float) @ WEIGHTS - 2.7)


RANDOM_CTR = rates(readers(0, 20_000)).mean()


def logged(seed, count):
    """Served uniformly at random."""
    rng, people = np.random.default_rng([seed, 1]), readers(seed, count)
    shown = rng.integers(len(ARTICLES), size=count)
    clicks = rng.random(count) < rates(people)[np.arange(count), shown]
    return people.assign(article=np.take(ARTICLES, shown), click=clicks * 1, propensity=0.1)


def serve(agent, seed, count, batch=100):
    """The agent's own log, and the mean true click probability of its choices."""
    rng, people, parts = np.random.default_rng([seed, 2]), readers(seed, count), []
    truth = pd.DataFrame(rates(people), columns=ARTICLES)
    for start in range(0, count, batch):
        rows = people[start : start + batch]
        made = agent.choose_many(rows, ARTICLES)
        true = truth.to_numpy()[rows.index, truth.columns.get_indexer(made.articles)]
        clicks = (rng.random(len(rows)) < true) * 1
        agent.learn_many(rows, made.articles, clicks)
        parts.append(
            rows.assign(
                article=made.articles, click=clicks, propensity=made.probabilities, true=true
            )
        )
    log = pd.concat(parts)
    return log.drop(columns="true").assign(pool="|".join(ARTICLES)), log.true.mean()
