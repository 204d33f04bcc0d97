"""How well a log's click model does on events that it was not fitted to."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from bandit.environments.fitted.click_models import Basis, Regression
from bandit.environments.fitted.site import Checked
from bandit.logs.pools.pools import Pools
from bandit.stats.click_model import Fitted, Sample, predicted
from bandit.stats.intervals import Intervals
from bandit.stats.sums import Design, SnipsSums
from bandit.visits import Flags, Floats, Ints

HELD_OUT = 0.2
BLIND = (
    "It has too little to go on: what it takes for equal could well differ by a fifth, unseen. "
    "Gather more evenly spread traffic."
)
_POLICIES = (
    "A random story",
    "The best story for all",
    "Each reader's best",
    "Each reader's worst",
)
_BINS, _CLICKS_A_BIN, _CELLS = 8, 25, 2**17
_SURELY = 2.0
"""A miss counts if it is this many times the 95% interval's reach, since a dozen rates are tried
and the model has an error of its own."""
_POLICY_MISS, _BIN_MISS, _MISSED_SHARE = 0.05, 0.15, 0.1
_MOST_DOUBT, _DRAWS, _EVENTS_A_DRAW = 0.03, 40, 2000


class Logged(NamedTuple):
    """What else the log says of a `Sample`'s events."""

    events: Ints
    positions: Ints
    propensities: Floats
    held_out: Flags
    readers: Ints
    """Or -1 for all."""


class Check(NamedTuple):
    policies: tuple[Checked, ...]
    calibration: tuple[Checked, ...]
    problems: tuple[str, ...]
    notes: tuple[str, ...]


def is_off(one: Checked, share: float) -> bool:
    """Beyond chance, and by more than this share."""
    gap = one.predicted - one.observed
    reach = one.high - one.observed if gap > 0 else one.observed - one.low
    return abs(gap) > max(_SURELY * reach, share * one.predicted)


def policy_problems(policies: Sequence[Checked]) -> list[str]:
    return [
        f"On held-out events “{one.name.lower()}” earned {one.observed:.2%}, and the model "
        f"expected {one.predicted:.2%}."
        for one in policies
        if is_off(one, _POLICY_MISS)
    ][:1]


def check(
    fitted: Fitted,
    basis: Basis,
    sample: Sample,
    logged: Logged,
    pools: Pools,
    segment_of: Callable[[Floats], Ints],
) -> Check:
    """`fitted` has seen none of the held-out events. `basis` has landmarks, if any were tried."""
    model = fitted.model
    held, p = logged.held_out, predicted(model, sample)
    test, about = sample.part(held), Logged._make(column[held] for column in logged)
    design = Design(test.weights, about.readers if about.readers.min() >= 0 else None)

    chosen, values, spread = _fixed_policies(model, test, about, pools)
    rates = np.average(values * test.examination, axis=1, weights=test.weights)
    policies = _checked(_POLICIES, rates, chosen / about.propensities, test, design)
    count = int(np.clip(test.clicks.sum() // _CLICKS_A_BIN, 1, _BINS))
    cuts = np.quantile(
        p[held], np.arange(1, count) / count, weights=test.weights, method="inverted_cdf"
    )
    bin_of = np.unique(cuts.round(9).searchsorted(p[held].round(9)), return_inverse=True)[1]
    bins = bin_of == np.arange(bin_of.max() + 1)[:, None]
    means = bins @ (test.weights * p[held]) / (bins @ test.weights)
    names = [f"Group {n} of {len(bins)}" for n in range(1, len(bins) + 1)]
    calibration = _checked(names, means, bins * len(bins) * 1.0, test, design, judge=False)

    problems = policy_problems(policies)
    if any(is_off(one, _BIN_MISS) for one in calibration):
        problems.append("Its click probabilities are not calibrated on held-out events.")
    first, last = model.lives[sample.articles].T
    stage = (4 * (model.middles[sample.periods] - first) / (last - first)).astype(np.int64)
    ways = {"with the reader": _nearest(basis, sample.contexts), "over time": stage}
    ways["over time, by kind of reader"] = 4 * segment_of(sample.contexts) + stage
    for way, cells in ways.items():
        if _missed(sample, held, p, cells) > _MISSED_SHARE * spread:
            problems.append(f"Articles' appeal changes {way}, in ways that the model misses.")
            break

    doubt = _doubt(model, test, about, pools)
    if doubt > _MOST_DOUBT:
        problems.append(
            f"It has too little to go on: click rates may be off by {2 * doubt:.0%} of their size. "
            "Fit a longer log, or one with more random traffic."
        )
    elif fitted.blind:
        problems.append(BLIND)
    note = (
        f"The oracle's click rate is known to about {2 * doubt:.0%} of its size. Each seed draws "
        "its clicks' model from the posterior, so that doubt is in the intervals."
    )
    return Check(policies, calibration, tuple(problems), (note,))


def _rates(
    model: Regression,
    thetas: Iterable[Floats],
    test: Sample,
    about: Logged,
    pools: Pools,
    rows: Ints,
) -> tuple[Ints, Floats, list[Floats]]:
    """For these events, as [event, place]: the pool, its freshness, and the click probabilities
    under each of `thetas`. The last two are NaN past the end of a pool."""
    used, pool_of = np.unique(pools.pool_of[about.events[rows]], return_inverse=True)
    members = pools.padded(used)[pool_of]
    offered, members = members >= 0, np.where(members >= 0, members, test.articles[rows, None])
    fresh = model.freshness(np.repeat(test.periods[rows], members.shape[1]), members.ravel())
    fresh = np.where(offered, fresh.reshape(members.shape), np.nan)
    x = test.contexts[rows]
    return members, fresh, [np.minimum(fresh * model.appeal(t, x, members), 1) for t in thetas]


def _doubt(model: Regression, test: Sample, about: Logged, pools: Pools) -> float:
    """The posterior's standard deviation of the oracle's CTR, as a share of it."""
    rng, count = np.random.default_rng(0), min(_EVENTS_A_DRAW, _CELLS // int(pools.sizes.max()))
    rows = rng.choice(len(test.clicks), count, p=test.weights / test.weights.sum())
    *_, drawn = _rates(model, (model.sample(rng) for _ in range(_DRAWS)), test, about, pools, rows)
    oracle = np.array([np.nanmax(rates, axis=1).mean() for rates in drawn])
    return float(oracle.std(ddof=1) / oracle.mean() * (1 - HELD_OUT) ** 0.5)


def _fixed_policies(
    model: Regression, test: Sample, about: Logged, pools: Pools
) -> tuple[Floats, Floats, float]:
    """For `_POLICIES`, each event's probability of the logged article and the policy's expected
    appeal. Then the variance of appeal within a pool."""
    tables, some = [], test.contexts[:: 1 + len(test.contexts) // 64]
    overall = model.appeal(model.theta, some, np.arange(len(model.lives))[None]).mean(axis=0)
    parts = 1 + len(test.clicks) * int(pools.sizes.max()) // _CELLS
    for rows in np.array_split(np.arange(len(test.clicks)), min(parts, len(test.clicks))):
        members, fresh, (rates,) = _rates(model, [model.theta], test, about, pools, rows)
        sizes = np.count_nonzero(~np.isnan(rates), axis=1)
        position = np.minimum(about.positions[rows], sizes - 1)[:, None]
        merits = overall[members] * fresh, rates, -rates
        places = np.hstack([np.take_along_axis(np.argsort(-m), position, 1) for m in merits])
        shown = np.take_along_axis(members, places, 1) == test.articles[rows, None]
        values = np.nanmean(rates, axis=1), np.take_along_axis(rates, places, 1)
        tables.append(np.column_stack([1 / sizes, shown, *values, np.nanvar(rates, axis=1)]))
    table = np.concatenate(tables).T
    return table[:4], table[4:8], float(np.average(table[8], weights=test.weights))


def _checked(
    names: Sequence[str],
    rates: Floats,
    weights: Floats,
    test: Sample,
    design: Design,
    judge: bool = True,
) -> tuple[Checked, ...]:
    """Each row of `weights` gives a SNIPS estimate. `judge` drops those without support."""
    sums = SnipsSums.zeros(len(names) + 1, 1, design.readers is not None)
    sums.add(weights[:, None], test.clicks, design)
    intervals, found = Intervals(sums), []
    for at, (name, rate) in enumerate(zip(names, rates, strict=True)):
        if sums.rate(at) is not None and (intervals.can_judge(at) or not judge):
            value, low, high = dict(intervals.snips(at)).values()
            found.append(Checked(name=name, predicted=rate, observed=value, low=low, high=high))
    return tuple(found)


def _nearest(basis: Basis, contexts: Floats) -> Ints:
    if not len(basis.landmarks):
        return np.zeros(len(contexts), np.int64)
    parts = np.array_split(contexts, 1 + len(contexts) // 2**14)
    centre = basis.centre.astype(contexts.dtype)
    return np.concatenate([basis.distances(x[:, basis.columns] - centre).argmin(1) for x in parts])


def _missed(sample: Sample, held: Flags, p: Floats, cells: Ints) -> float:
    """The variance of what the model misses between an article's cells, or 0 if chance explains it.

    Under a right model, the residuals that it was fitted to cannot foretell the held-out ones.
    """
    cells = 2 * (sample.articles * (cells.max() + 1) + cells) + held
    residuals, counts = (
        np.bincount(cells, terms, cells.max() // 2 * 2 + 2).reshape(-1, 2).prod(axis=1)
        for terms in (sample.weights * (sample.clicks - p), sample.weights * sample.examination)
    )
    sure = residuals.sum() > 3 * np.sqrt(np.square(residuals).sum())
    return float(residuals.sum() / counts.sum()) if sure else 0.0
