"""How well a log's click model does on events that it was not fitted to."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from bandit.environments.fitted.click_models import Basis, Regression
from bandit.environments.fitted.site import Checked
from bandit.logs.pools.pools import Pools
from bandit.stats.click_model import Sample, predicted
from bandit.stats.estimators import WeightedEvents, snips
from bandit.stats.intervals import Intervals
from bandit.stats.sums import Design, SnipsSums
from bandit.visits import Flags, Floats, Ints

HELD_OUT = 0.2
_POLICIES = (
    "A random story",
    "The best story for all",
    "Each reader's best",
    "Each reader's worst",
)
_BINS, _CLICKS_A_BIN, _CELLS = 8, 25, 2**17
_SURELY = 1.6
"""A miss counts if it is this many times the 95% interval's reach, which is about three errors."""
_POLICY_MISS, _BIN_MISS, _MISSED_SHARE = 0.05, 0.15, 0.1
_FEWEST_CLICKS, _FEWEST_CLICKS_EACH, _MOST_GUESSED = 1000, 25, 0.2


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
    model: Regression,
    basis: Basis,
    sample: Sample,
    logged: Logged,
    pools: Pools,
    segment_of: Callable[[Floats], Ints],
) -> Check:
    """`model` has seen none of the held-out events. `basis` has landmarks, if any were tried."""
    held, p = logged.held_out, predicted(model, sample)
    test, about = sample.part(held), Logged._make(column[held] for column in logged)
    design = Design(test.weights, about.readers if about.readers.min() >= 0 else None)

    chosen, values, spread, guessed = _fixed_policies(model, test, about, pools)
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

    clicks = np.count_nonzero(sample.clicks)
    each = np.bincount(sample.articles, sample.clicks, len(model.lives))
    lives = np.diff(model.lives)[:, 0]
    usual = np.quantile(each, 0.5, weights=lives, method="inverted_cdf")
    if clicks < _FEWEST_CLICKS or usual < _FEWEST_CLICKS_EACH or guessed > _MOST_GUESSED:
        problems.append(
            f"It has too little to go on: {clicks:,} clicks, {usual:,.0f} of them on a typical "
            "article. Fit a longer log, or one with more random traffic."
        )
    note = (
        f"The log leaves {guessed:.0%} of the oracle's click rate in doubt, which each seed "
        "settles with a draw from the posterior."
    )
    return Check(policies, calibration, tuple(problems), (note,))


def _fixed_policies(
    model: Regression, test: Sample, about: Logged, pools: Pools
) -> tuple[Floats, Floats, float, float]:
    """For `_POLICIES`, each event's probability of the logged article and the policy's expected
    appeal. Then the variance of appeal within a pool, and the share of a drawn truth's oracle that
    the posterior mean misses."""
    rng, tables, step = np.random.default_rng(0), [], _CELLS // int(pools.sizes.max()) + 1
    some = test.contexts[:: 1 + len(test.contexts) // 64]
    overall = model.appeal(model.theta, some, np.arange(len(model.lives))[None]).mean(axis=0)
    for start in range(0, len(test.clicks), step):
        rows = slice(start, start + step)
        used, pool_of = np.unique(pools.pool_of[about.events[rows]], return_inverse=True)
        members = pools.padded(used)[pool_of]
        offered, members = members >= 0, np.where(members >= 0, members, test.articles[rows, None])
        periods = np.repeat(test.periods[rows], members.shape[1])
        fresh = model.freshness(periods, members.ravel()).reshape(members.shape)
        mean, drawn = (
            np.where(
                offered,
                np.minimum(fresh * model.appeal(t, test.contexts[rows], members), 1),
                np.nan,
            )
            for t in (model.theta, model.sample(rng))
        )
        position = np.minimum(about.positions[rows], offered.sum(axis=1) - 1)[:, None]
        merits = np.where(offered, overall[members] * fresh, np.nan), mean, -mean
        places = np.hstack([np.take_along_axis(np.argsort(-m), position, 1) for m in merits])
        shown = np.take_along_axis(members, places, 1) == test.articles[rows, None]
        tables.append(
            np.column_stack(
                [
                    1 / offered.sum(axis=1),
                    shown,
                    np.nanmean(mean, axis=1),
                    np.take_along_axis(mean, places, 1),
                    np.nanvar(drawn, axis=1),
                    np.nanmax(drawn, axis=1),
                    np.take_along_axis(drawn, np.nanargmax(mean, axis=1)[:, None], 1),
                ]
            )
        )
    table = np.concatenate(tables).T
    spread, oracle, known = np.average(table[8:], axis=1, weights=test.weights)
    return table[:4], table[4:8], float(spread), float(1 - known / oracle)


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
    with_logger = np.vstack([weights, np.ones(len(test.clicks))])[:, None]
    sums.add(snips(WeightedEvents(with_logger, test.clicks)), design)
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
