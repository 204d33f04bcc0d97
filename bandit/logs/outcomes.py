"""The rewards, and the chances with which the logger chose."""

from collections.abc import Iterable

import numpy as np

from bandit.errors import BanditError
from bandit.logs.columns import Numbers
from bandit.logs.pools import Pools
from bandit.logs.table import Table
from bandit.logs.wording import quoted
from bandit.visits import Flags

SMALLEST_PROPENSITY = 1e-12
ROUNDING = 0.02  # 0.33 will do for a third
FALSE_ALARM = 1e-6


def read_rewards(table: Table, name: str, notes: list[str]) -> tuple[Numbers, tuple[float, float]]:
    """The rewards in the log's own unit, and the range that is mapped to [0, 1]."""
    advice = "Write 1 or 0, true or false, yes or no, or a reward as a plain number."
    rewards = table.numbers(name, advice)
    table.refuse(np.isnan(rewards), name, f"gives no outcome. {advice}")
    low, high = min(float(rewards.min()), 0.0), max(float(rewards.max()), 1.0)
    if (low, high) != (0, 1):
        notes.append(f"Rewards were scaled from [{low:g}, {high:g}] to [0, 1] for learning.")
    return rewards, (low, high)


def read_propensities(table: Table, name: str) -> Numbers:
    advice = "Give the chance that the shown article had, above 0 and at most 1, like 0.05 or 5%."
    propensities = table.numbers(name, advice)
    possible = (propensities >= SMALLEST_PROPENSITY) & (propensities <= 1)
    table.refuse(~possible, name, f"is not a propensity. {advice}")
    return propensities


def sorted_by_reward(rewards: Numbers) -> bool:
    """Whether the rows are in order of outcome, with too many of each for that to be chance."""
    steps = np.diff(rewards)
    one_way = (steps >= 0).all() or (steps <= 0).all()
    return bool(one_way and min(np.count_nonzero(rewards != end) for end in rewards[[0, -1]]) >= 12)


def no_propensities(source: str, pools: Pools, rewards: Numbers) -> str:
    size = pools.sizes[pools.pool_of].mean()
    rate = (rewards > 0).mean() or 0.01
    # About 400 matched clicks put a 95% interval at a tenth of the click rate either way.
    enough = float(f"{400 * size / rate:.2g}")
    return (
        f"{source} has no propensities, so it can't be replayed. If the articles were shown "
        "uniformly at random, say so with --uniform. Otherwise log the chance that each shown "
        f"article had, in a column named 'propensity', or serve about {enough:,.0f} visits at "
        "random, which would measure a policy's click rate to within a tenth of itself."
    )


def look_uniform(pools: Pools, propensities: Numbers, inferred: bool) -> bool:
    shares = propensities * pools.sizes.astype(np.float32)[pools.pool_of]
    if not inferred:
        return bool(shares.min() >= 1 - ROUNDING and shares.max() <= 1 + ROUNDING)
    # Inferred pools miss articles that are yet to be shown, so their sizes are only close.
    # But a uniform logger's propensity changes only when its pool does.
    changes = np.count_nonzero(np.diff(propensities))
    return bool(changes <= 2 * (len(pools.sizes) - 1) and shares.mean() <= 1.1)


def pool_mismatch(pools: Pools, propensities: Numbers) -> str | None:
    """Check inferred pools: under any logger that explores, 1 / propensity averages their size."""
    weights = 1 / propensities
    size = pools.sizes[pools.pool_of].mean()
    margin = 4 * weights.std() / np.sqrt(len(weights))
    if weights.mean() + margin >= 0.8 * size and weights.mean() - margin <= 1.25 * size:
        return None
    return (
        f"The propensities imply about {weights.mean():.3g} articles on offer at a time, but "
        f"the articles shown imply {size:.3g}."
    )


def check_uniform(pools: Pools, groups: Iterable[tuple[str, Flags]]) -> None:
    """Refuse if, in some group of events, an article plainly did not get its even share."""
    from scipy.special import bdtr, bdtrc  # slow to import, and seldom needed

    count = len(pools.articles)
    for group, within in groups:
        visits = np.bincount(pools.pool_of[within], minlength=len(pools.sizes))
        offered = np.bincount(pools.members, pools.spread(visits), count).astype(np.int64)
        due = np.bincount(pools.members, pools.spread(visits / pools.sizes), count)
        seen = np.bincount(pools.shown[within], minlength=count)
        share = due / np.maximum(offered, 1)
        chance = np.minimum(bdtr(seen, offered, share), bdtrc(seen - 1, offered, share))
        plain = (chance < FALSE_ALARM / count) & (np.abs(seen - due) > 0.1 * due)
        if plain.any():
            worst = np.argmax(np.abs(seen - due) * plain)
            raise BanditError(
                f"The log was not served uniformly at random: {group}, the article "
                f"{quoted(pools.articles[worst])} was shown {seen[worst]:,} times, where about "
                f"{due[worst]:,.0f} were due. Drop --uniform and log the propensities."
            )
