"""Sample weights: how many visits each row stands for, where only some were kept."""

from collections.abc import Callable

import numpy as np

from bandit.errors import BanditError
from bandit.logs import limits
from bandit.logs.ingest_report import IngestReport
from bandit.logs.roles import Roles, find, named_like
from bandit.logs.table.columns import Numbers
from bandit.logs.table.table import LogTable
from bandit.logs.wording import quoted
from bandit.visits import Floats, Ints

_ADVICE = "Give the number of visits that the row stands for, above 0, or --ignore the column."
_RATE = ".*(rate|prob|probability|pct|percent|fraction)"
_APART, _WIDEST_RATIO = 1.5, 1e9
_MOST_COPIES = 100  # for the average event
_GOLDEN_RATIO = (5**0.5 - 1) / 2


def read_weights(
    table: LogTable,
    roles: Roles,
    rewards: Numbers,
    propensities: Numbers | None,
    describes_article: Callable[[Numbers], bool],
    report: IngestReport,
) -> Numbers | None:
    """Scaled so that a typical click has 1, since clicks are what a sample is made to keep."""
    if not (name := next(iter(roles.weights), None)):
        return None
    if "weight" not in roles.given:
        bare = bool(find(["weight"], [name]))
        if bare and not table.columns[name].holds_numbers:
            return None
        values = table.numbers(name, _ADVICE)
        if propensities is not None and np.allclose(values * propensities, 1, 0.02):
            report.leave_out({name: "describing the logged choice"})
            return None
        if bare and (describes_article(values) or not _like_sample_weights(values, rewards)):
            report.remarks.append(
                f"{quoted(name)} does not look like a sample weight. If it is, give --weight."
            )
            return None
    weights = table.numbers(name, _ADVICE)
    if np.nanmin(weights, initial=1) == np.nanmax(weights, initial=1):
        weights = np.ones_like(weights)  # also where files that have no such column are mixed in
    table.refuse(~(weights > 0), name, f"is not a sample weight. {_ADVICE}")
    favours_clicks = _lead_of_skips(weights, rewards) < 1 / _APART
    if named_like(_RATE, name) and (weights.max() <= 1 or favours_clicks):
        weights = (100 if weights.max() > 1 else 1) / weights  # the probability of being kept
    elif favours_clicks and not named_like("sampl(e|ing)_weight", name):
        raise BanditError(
            f"{quoted(name)} is larger for clicks than for other rows, unlike the weights of most "
            "samples. If it is the probability of being kept, rename it 'sample_rate'. If it is "
            "how many visits a row stands for, rename it 'sample_weight'. Otherwise --ignore it."
        )
    far = weights > _WIDEST_RATIO * weights.min()
    table.refuse(far, name, f"is over a billion times the least sample weight. {_ADVICE}")
    report.use(name, "sample weight")
    if weights.min() == weights.max():
        return None
    report.remarks.append(
        f"The log is a sample that stands for {weights.sum(dtype=float):,.0f} visits, and every "
        "rate is weighted."
    )
    weights = weights / weights.max()
    of_clicks = (weights[rewards != 0] if rewards.any() else weights).astype(np.float64)
    return weights / float(np.average(of_clicks, weights=of_clicks))


def copies(weights: Floats, start: int, mean: float) -> Ints:
    """How many times a policy learns each outcome: its weight, rounded up or down without bias."""
    dither = np.arange(start, start + len(weights)) * _GOLDEN_RATIO**2 * 2**0.5 % 1
    return (weights * min(1, _MOST_COPIES / mean) + dither).astype(np.int64)


def _like_sample_weights(values: Numbers, rewards: Numbers) -> bool:
    """They have a value for each stratum from 1 up, or set clicks apart. A reader's weight does
    neither."""
    if not (least := np.fmin.reduce(values)) > 0:
        return False
    strata = least == 1 and len(np.unique(values[:10_000])) <= limits.CATEGORIES
    return bool(strata or _lead_of_skips(values, rewards) > _APART)


def _lead_of_skips(values: Numbers, rewards: Numbers) -> float:
    """Their mean value over that of the clicks."""
    clicks, skips = values[rewards != 0], values[rewards == 0]
    return float(skips.mean() / clicks.mean()) if min(len(clicks), len(skips)) >= 10 else 1.0
