"""The rewards, and the chances with which the logger chose."""

import numpy as np

from bandit.logs.account import Account
from bandit.logs.columns import Numbers
from bandit.logs.table import Table

SMALLEST_PROPENSITY = 1e-12


def read_rewards(table: Table, name: str, account: Account) -> tuple[Numbers, tuple[float, float]]:
    """The rewards in the log's own unit, and the range that is mapped to [0, 1]."""
    advice = "Write 1 or 0, true or false, yes or no, or a reward as a plain number."
    rewards = table.numbers(name, advice)
    table.refuse(np.isnan(rewards), name, f"gives no outcome. {advice}")
    low, high = min(0.0, float(rewards.min())), max(0.0, float(rewards.max()))
    high = max(high, 1.0) if low == 0 else high
    if (low, high) != (0, 1):
        account.remarks.append(
            f"Rewards were scaled from [{low:g}, {high:g}] to [0, 1] for learning."
        )
    return rewards, (low, high)


def read_propensities(table: Table, name: str) -> Numbers:
    advice = "Give the chance that the shown article had, above 0 and at most 1, like 0.05 or 5%."
    propensities = table.numbers(name, advice)
    possible = (propensities >= SMALLEST_PROPENSITY) & (propensities <= 1)
    table.refuse(~possible, name, f"is not a propensity. {advice}")
    return propensities


def sorted_by_reward(rewards: Numbers) -> bool:
    """Whether the rows are in order of outcome, with too many of each for that to be chance."""
    one_way = (rewards[1:] >= rewards[:-1]).all() or (rewards[1:] <= rewards[:-1]).all()
    return bool(one_way and min(np.count_nonzero(rewards != end) for end in rewards[[0, -1]]) >= 12)
