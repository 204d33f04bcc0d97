"""Reading and checking the rewards and the propensities."""

import math

import numpy as np
import pyarrow.compute as pc

from bandit.logs import cells
from bandit.logs.checks.diagnostics import Diagnostics
from bandit.logs.ingest_report import IngestReport
from bandit.logs.pools.pools import Pools
from bandit.logs.table.columns import Numbers
from bandit.logs.table.table import LogTable

SMALLEST_PROPENSITY = 1e-12
# In a click column these can mean nothing else. In any other, `f` or `n` may be a category.
_YES = [*cells.YES, "1", "y", "t", "wahr", "vrai", "verdadero", "ja", "oui"]
_NO = [*cells.NO, "0", "n", "f", "falsch", "faux", "falso", "nein", "non"]
_ADVICE = "Write 1 or 0, true or false, yes or no, or a reward as a plain number."
_WINSORISED = 0.005  # as a share of the rewards that are not 0
_FEWEST_TO_JUDGE = 20

Range = tuple[float, float]


def read_rewards(table: LogTable, name: str) -> Numbers:
    """In the log's own unit."""
    _, word = table.columns[name].first_word or (0, "")
    if word.lower() in _YES + _NO and (labels := table.columns[name].labels()):
        words, codes = pc.utf8_lower(labels.values), labels.codes[table.order]
        table.refuse(~cells.among(words, _YES + _NO)[codes], name, f"is not yes or no. {_ADVICE}")
        return cells.among(words, _YES).astype(np.float32)[codes]
    rewards = table.numbers(name, _ADVICE)
    table.refuse(np.isnan(rewards), name, f"gives no outcome. {_ADVICE}")
    return rewards


def whole_range(rewards: Numbers) -> Range:
    """It holds the rewards and 0, and is [0, 1] at least unless one is negative."""
    least, most = float(rewards.min()), float(rewards.max())
    return (0.0, max(most, 1.0)) if least >= 0 else (least, max(most, 0.0))


def learning_range(
    rewards: Numbers, table: LogTable, name: str, report: IngestReport, diagnostics: Diagnostics
) -> Range:
    """What is mapped to [0, 1] for the policies.

    A few outliers are winsorised, since they would shrink all the rest beside a policy's bonus.
    """
    low, high = whole = whole_range(rewards)
    if whole != (0, 1):
        nonzero = np.sort(rewards[rewards != 0])
        outliers = math.ceil(_WINSORISED * len(nonzero)) if len(nonzero) >= _FEWEST_TO_JUDGE else 0
        near_low, near_high = whole_range(nonzero[[outliers, -1 - outliers]])
        if high - low >= 2 * (near_high - near_low):
            low, high = near_low, near_high
            far = (rewards < low) | (rewards > high)
            diagnostics.doubts.append(
                f"All but {far.sum():,} of the rewards lie from {low:g} to {high:g}. "
                f"{table.first_bad(far, name, 'does not.')} Policies learn from those as if they "
                "were at that edge, but every estimate counts them in full. Correct any mistake."
            )
    if (low, high) != (0, 1):
        report.remarks.append(
            f"Rewards were scaled from [{low:g}, {high:g}] to [0, 1] for learning."
        )
    return low, high


def read_propensities(table: LogTable, name: str) -> Numbers:
    advice = "Give the chance that the shown article had, above 0 and at most 1, like 0.05 or 5%."
    propensities = table.numbers(name, advice)
    possible = (propensities >= SMALLEST_PROPENSITY) & (propensities <= 1)
    table.refuse(~possible, name, f"is not a propensity. {advice}")
    return propensities


def unrounded(propensities: Numbers, pools: Pools, report: IngestReport) -> Numbers:
    """A uniform 1/6 may be written 0.17, which would leave 2% of traffic unexplained."""
    some = slice(None, None, 1 + len(propensities) // 10_000)
    for decimals in range(2, 5):
        if _are_rounded(propensities[some], 1 / pools.sizes[pools.pool_of[some]], decimals):
            even = 1 / pools.sizes[pools.pool_of]
            if _are_rounded(propensities, even, decimals):
                report.remarks.append("The propensities are rounded, and exact ones were used.")
                return even
    return propensities


def _are_rounded(written: Numbers, exact: Numbers, decimals: int) -> bool:
    gap = np.abs(written - exact).max()
    short = np.abs(written - written.round(decimals)).max() < 1e-7
    return bool(short and 1e-7 < gap <= 0.5 * 10**-decimals + 1e-7)


def sorted_by_reward(rewards: Numbers) -> bool:
    """Whether the rows are in order of outcome, with too many of each for a coincidence."""
    one_way = (rewards[1:] >= rewards[:-1]).all() or (rewards[1:] <= rewards[:-1]).all()
    return bool(one_way and min(np.count_nonzero(rewards != end) for end in rewards[[0, -1]]) >= 12)
