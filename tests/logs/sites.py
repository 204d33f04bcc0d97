"""Logs shaped like a real site's, with known answers. They owe nothing to the simulator."""

import numpy as np
import pandas as pd

RATE = 0.05
LOGGERS = ("uniform", "epsilon-greedy", "softmax")


def with_regulars(seed, share, events=40_000, lift=1.0, decay=0.0):
    """Ten readers make `share` of the visits, the k-th in proportion to 1 / k^decay.

    Each reader has an appetite and a taste for each article, both of mean 1. So over all readers
    `a`, `b` and `c` earn RATE, and `d` earns `lift` times that.
    """
    rng = np.random.default_rng([seed, round(1000 * share)])
    zeal = np.arange(1, 11) ** -decay
    regular = rng.random(events) < share
    others = 10 + rng.integers(events // 3, size=events)
    reader = np.where(regular, rng.choice(10, events, p=zeal / zeal.sum()), others)
    people = reader.max() + 1
    liking = rng.gamma(4, 1 / 4, (people, 1)) * rng.gamma(1.5, 1 / 1.5, (people, 4))
    shown = rng.integers(4, size=events)
    rate = RATE * liking[reader, shown] * np.where(shown == 3, lift, 1)
    return pd.DataFrame(
        {
            "article": np.array(list("abcd"))[shown],
            "click": (rng.random(events) < rate) * 1,
            "propensity": 0.25,
            "visitor_id": 7000 + 13 * reader,
        }
    )


def honest(seed, logger, events, size=6, turnover=False):
    """The logging policy goes by the reader, changes its mind, and logs its true probabilities."""
    rng = np.random.default_rng(seed)
    age, device = rng.integers(18, 80, events), rng.choice(3, events, p=[0.7, 0.25, 0.05])
    loyalty = rng.lognormal(0, 1, events).round(2)
    x = np.column_stack([(age - 49) / 18, device == 1, np.log(loyalty + 0.01), np.ones(events)])
    era = np.arange(events) * 8 // events
    oldest = era * max(size // 4, 1) * turnover
    tastes = rng.normal(0, 1, (oldest[-1] + size, 4))
    offered = oldest[:, None] + np.arange(size)
    appeal = np.take_along_axis(x @ tastes.T, offered, axis=1)
    beliefs = appeal + rng.normal(0, 1, (8, size))[era]
    if logger == "uniform":
        chances = np.ones_like(beliefs)
    elif logger == "softmax":
        chances = np.exp(rng.choice([1, 2, 4]) * (beliefs - beliefs.max(axis=1, keepdims=True)))
        chances += 1e-7
    else:
        epsilon = rng.choice([0.01, 0.05, 0.3])
        chances = epsilon / size + (1 - epsilon) * (beliefs == beliefs.max(axis=1, keepdims=True))
    chances /= chances.sum(axis=1, keepdims=True)
    place = (np.log(chances) + rng.gumbel(size=chances.shape)).argmax(axis=1)
    rows = np.arange(events)
    pools = {first: "|".join(f"s{first + at}" for at in range(size)) for first in set(oldest)}
    return pd.DataFrame(
        {
            "article": np.char.add("s", offered[rows, place].astype(str)),
            "click": (rng.random(events) < 2 * RATE / (1 + np.exp(-appeal[rows, place]))) * 1,
            "propensity": chances[rows, place],
            "pool": pd.Series(oldest).map(pools),
            "age": age,
            "device": np.array(["phone", "desktop", "tv"])[device],
            "loyalty": loyalty,
        }
    )


def any_honest(seed, largest=300_000):
    """Of any logger, length and size of pool. Some lack a pool column, or have readers."""
    rng = np.random.default_rng([seed, 1])
    events = round(np.exp(rng.uniform(np.log(200), np.log(largest))))
    size, turnover = rng.choice([2, 5, 20, 50]), seed // 3 % 2 == 1
    log = honest(seed, LOGGERS[seed % 3], events, size, turnover)
    if rng.random() < 0.3:
        log["user_id"] = rng.zipf(1.3, events)
    return log.drop(columns="pool") if not turnover and rng.random() < 0.5 else log


def equal_articles(seed, events, size=5, rate=RATE):
    """Uniformly random, and no policy can earn more than `rate`."""
    rng = np.random.default_rng([seed, 4])
    shown, click = rng.integers(size, size=events), (rng.random(events) < rate) * 1
    return pd.DataFrame({"article": shown, "click": click, "propensity": 1 / size})


def with_reading_time(seed, events, size=5, rate=RATE):
    """`engaged` takes in the time spent on the clicked article, and later ones are longer."""
    log, rng = equal_articles(seed, events, size, rate), np.random.default_rng([seed, 2])
    reading = log.click * (1 + 5 * log.article / size) * rng.gamma(8, 6, events)
    return log.assign(engaged=(rng.gamma(2, 20, events) + reading).round(1))


def secretly_personal(seed, events, size=5, favour=0.3):
    """The log claims to be uniform, but keen readers get article 0 more often. All are equal."""
    log, rng = equal_articles(seed, events, size), np.random.default_rng([seed, 3])
    keenness = rng.random(events).round(3)
    log["article"] = log.article.mask((keenness > 0.6) & (rng.random(events) < favour), 0)
    return log.assign(click=(rng.random(events) < 3 * RATE * keenness**2) * 1, keenness=keenness)


EXAMINATION = np.array([1, 0.5, 0.25])
APPEAL = np.array([0.3, 0.2, 0.1, 0.1, 0.05, 0.05])


def pages(seed, count, epsilon=1.0):
    """Pages of three from six articles. With probability 1 - epsilon, a page is 5, 0, 3."""
    rng, usual = np.random.default_rng([seed, 5]), np.array([5, 0, 3])
    shown = rng.permuted(np.tile(np.arange(6), (count, 1)), axis=1)[:, :3]
    shown[rng.random(count) >= epsilon] = usual
    return pd.DataFrame(
        {
            "request_id": np.repeat(rng.permutation(count) + 10**6, 3),
            "position": np.tile([1, 2, 3], count),
            "article": shown.ravel(),
            "click": (rng.random(shown.shape) < APPEAL[shown] * EXAMINATION).ravel() * 1,
            "propensity": (epsilon / 6 + (1 - epsilon) * (shown == usual)).ravel(),
            "age": np.repeat(rng.integers(18, 80, count), 3),
        }
    )
