"""What a log of pages says of its positions: their propensities, pools and examination."""

from dataclasses import replace

import numpy as np

from bandit.logs.checks.diagnostics import Diagnostics
from bandit.logs.ingest_report import IngestReport
from bandit.logs.pools.pools import STEP, Pools
from bandit.logs.sampling.pages import Pages
from bandit.logs.table.columns import Numbers
from bandit.logs.table.table import LogTable
from bandit.visits import Floats

_ROUNDING = 0.0051
_PRIOR_CLICKS = 5
_LEAST_EXAMINATION = 0.02  # a model would take a click below that for a very sure sign


def with_one_pool_a_page(pools: Pools, pages: Pages, table: LogTable, article: str) -> Pools:
    """That of its first row. Lower rows may list only what was left."""
    pool_of = pools.pool_of[pages.starts[pages.page_of]]
    others, step = np.flatnonzero(pool_of != pools.pool_of), STEP // int(pools.sizes.max())
    for first in range(0, len(others), step):
        rows = others[first : first + step]
        used, at = np.unique(pool_of[rows], return_inverse=True)
        if (absent := (pools.padded(used)[at] != pools.shown[rows, None]).all(axis=1)).any():
            row = int(np.arange(table.rows)[table.order][rows[absent.argmax()]])
            raise table.bad_cell(
                row,
                article,
                pools.articles[pools.shown[rows[absent.argmax()]]],
                "is not in the pool of its page's first row. If each position has a pool of its "
                "own, --ignore the page and position columns, and each row is a visit.",
            )
    return replace(pools, pool_of=pool_of)


def by_position(
    propensities: Numbers, pools: Pools, pages: Pages, report: IngestReport, found: Diagnostics
) -> Numbers:
    """Each article's probability at its position, where a logging policy wrote another one."""
    sizes, position = pools.sizes[pools.pool_of].astype(np.float32), pages.position_of
    places = np.unique(pools.shown[:STEP].astype(np.int64) * pages.positions + position[:STEP])
    if len(places) == len(np.unique(places // pages.positions)) < len(position) / 50:
        found.refusal = (
            "Each position has articles of its own, so they are separate modules, and no page. "
            "Replay each one's rows apart, or add a pool column and --ignore the position."
        )
    elif (position >= sizes).any():
        found.refusal = (
            "Some positions lie past the size of their pool, so no page could fill them. If one "
            "module moves about, name the position in --features, or --ignore it."
        )
    if found.refusal:
        return propensities
    others = {
        "given the articles above": np.maximum(sizes - position, 1),
        "of being anywhere on the page": np.maximum(sizes / pages.positions, 1),
    }
    for meaning, implied in others.items():
        if (excess := np.abs(propensities - 1 / sizes).max()) < 1e-7:
            break
        # Under any logging policy, 1 / p averages the number of articles that p is spread over.
        gap = np.abs(propensities - 1 / implied).max()
        if gap <= min(_ROUNDING, excess / 2):
            report.remarks.append(
                f"The propensities are those of a random page, but {meaning}. Each was replaced "
                "by the probability at its position."
            )
            return 1 / sizes.astype(np.float64)
        lower = position > 0
        short, off = ((1 / propensities[lower] - one[lower]) for one in (sizes, implied))
        error = short.std(dtype=float) / np.sqrt(len(short))
        shortfall, miss = -short.mean(dtype=float), abs(off.mean(dtype=float))
        if shortfall > 5 * error and miss < min(shortfall / 4, 4 * error + 0.01 * pools.mean_size):
            found.refusal = (
                f"The propensities seem to be each article's probability {meaning}. Log its "
                "probability of being at that position, over all pages that could have been "
                "shown. Or keep only the first position, with the probability there."
            )
    return propensities


def examination(
    pages: Pages,
    pools: Pools,
    rewards: Numbers,
    propensities: Numbers | None,
    sample: Numbers | None,
) -> Floats:
    """[position]: a random article's click rate there, by SNIPS, over that at the best position.

    Each rate is shrunk towards their mean by a few clicks, so that few clicks give no steep fall.
    """
    weights = np.ones(len(rewards)) if sample is None else sample.astype(np.float64)
    if propensities is not None:
        weights /= propensities * pools.sizes[pools.pool_of]
    clicks = weights * np.abs(rewards) / (np.abs(rewards).max() or 1)
    total, squares, earned = (
        np.bincount(pages.position_of, w) for w in (weights, weights**2, clicks)
    )
    if not earned.any():
        return np.ones(pages.positions)
    prior, events = _PRIOR_CLICKS * total.sum() / earned.sum(), total**2 / squares
    rates = (events * earned / total + _PRIOR_CLICKS) / (events + prior)
    return np.maximum(rates / rates.max(), _LEAST_EXAMINATION)
