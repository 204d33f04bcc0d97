"""Logs whose true answers are known by construction."""

import numpy as np
import pandas as pd

A, B = "fixed:article=a", "fixed:article=b"


def two_article_log(
    events, probability_of_a=(0.5, 0.5), rate_of_a=(0.1, 0.5), seed=0, rate_of_b=0.1
):
    """The propensity of `a`, and its click rate, each depend on a coin that is in the log."""
    rng = np.random.default_rng(seed)
    coin = rng.integers(2, size=events)
    probability = np.take(probability_of_a, coin)
    shown = rng.random(events) < probability
    rate = np.where(shown, np.take(rate_of_a, coin), rate_of_b)
    return pd.DataFrame(
        {
            "article": np.where(shown, "a", "b"),
            "click": (rng.random(events) < rate) * 1,
            "propensity": np.where(shown, probability, 1 - probability),
            "coin": coin,
        }
    )
