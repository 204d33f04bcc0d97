"""Checks on the logging policy: its propensities, its pools, and a claim that it was uniform."""

from collections.abc import Iterator

import numpy as np

from bandit.errors import BanditError
from bandit.logs.checks.diagnostics import FALSE_ALARM, Diagnostics
from bandit.logs.features.fitting import StoredFeature
from bandit.logs.pools.pools import Pools
from bandit.logs.roles import Roles
from bandit.logs.table.columns import Numbers
from bandit.logs.wording import quoted
from bandit.visits import Flags

ROUNDING = 0.02  # 0.33 will do for a third


def no_propensities(source: str, pools: Pools, rewards: Numbers) -> str:
    rate = (rewards > 0).mean() or 0.01
    # About 400 matched clicks put a 95% interval at a tenth of the click rate either way.
    enough = float(f"{400 * pools.mean_size / rate:.2g}")
    return (
        f"{source} has no propensities, so it can't be replayed. If a column holds them, name it "
        "with --propensity. If the articles were shown "
        "uniformly at random, say so with --uniform. Otherwise log the chance that each shown "
        f"article had, in a column named 'propensity', or serve about {enough:,.0f} visits at "
        "random, which would measure a policy's click rate to within a tenth of itself."
    )


def check_pools(
    pools: Pools, propensities: Numbers | None, inferred: bool, diagnostics: Diagnostics
) -> None:
    implied = None if propensities is None else _size_if_at_odds(pools, propensities)
    mismatch = implied and (
        f"The propensities imply about {implied:.3g} articles on offer at a time, but the "
        f"{'articles shown imply' if inferred else 'pools hold'} {pools.mean_size:.3g}."
    )
    if mismatch and not inferred and pools.sizes.max() == 1:
        diagnostics.refusal = f"{mismatch} List every article on offer, not only the one shown."
    elif not inferred or len(pools.sizes) == 1:
        # Too small a size only says that part of the pool was never shown, as Diagnostics notes.
        if implied and implied > pools.mean_size:
            diagnostics.doubts.append(
                f"{mismatch} One of the two is wrong, and estimates may be too."
            )
        if inferred:
            diagnostics.grounds.append(
                "There is no pool column, so every article is taken as on offer throughout. "
                "None is absent for longer than chance allows."
            )
    elif implied and implied < 1.1:
        diagnostics.refusal = (
            "Nearly every propensity is 1: the logger hardly ever explored, so the log can't judge "
            "another policy. Serve some visits at random, and log their pools."
        )
    elif mismatch or pools.mean_size < 1.5:
        diagnostics.refusal = (
            f"{mismatch or 'The log shows one article at a time, for long stretches.'} Add a pool "
            "column with the ids on offer, separated by |, and keep the rows in time order."
        )
    else:
        diagnostics.doubts.append(
            "There is no pool column, and articles come and go. Their time in the pool was "
            "inferred from when they were shown. "
            + (
                "There are no propensities to check that against."
                if propensities is None
                else "The propensities agree with the inferred pools."
            )
        )


def _size_if_at_odds(pools: Pools, propensities: Numbers) -> float | None:
    """Under any logging policy that explores, 1 / propensity averages the pool's size."""
    weights = 1 / propensities
    implied, size = float(weights.mean(dtype=float)), pools.mean_size
    margin = 4 * weights.std(dtype=float) / np.sqrt(len(weights))
    return None if implied + margin >= 0.8 * size and implied - margin <= 1.25 * size else implied


def is_uniform(
    pools: Pools, propensities: Numbers, roles: Roles, declared: bool, diagnostics: Diagnostics
) -> bool:
    """Whether the propensities are those of a uniform logging policy, as may be `declared`."""
    shares = propensities * pools.sizes[pools.pool_of]
    if roles.pool:
        uniform = shares.min() >= 1 - ROUNDING and shares.max() <= 1 + ROUNDING
    else:
        # Inferred pools miss articles that are yet to be shown, so their sizes are only close.
        # But a uniform propensity changes only when its pool does.
        changes = np.count_nonzero(propensities[1:] != propensities[:-1])
        uniform = changes <= 2 * (len(pools.sizes) - 1) and shares.mean() <= 1.1
    if declared and not uniform:
        raise BanditError(
            f"The propensities in {quoted(roles.propensity)} show that the log was not served "
            "uniformly at random. Drop --uniform, and they will be used."
        )
    diagnostics.grounds.append(
        "The propensities show that articles were served uniformly at random."
        if uniform
        else "Events are weighted by their propensities, of which the least is "
        f"{np.format_float_positional(propensities.min(), 2, fractional=False, trim='-')}."
    )
    return bool(uniform)


def check_uniform(pools: Pools, context: list[StoredFeature], diagnostics: Diagnostics) -> None:
    """Refuse if, in some group of events, an article plainly did not get its even share."""
    from scipy.special import bdtr, bdtrc  # slow to import, and seldom needed

    count = len(pools.articles)
    for group, within in _groups(context, len(pools.shown)):
        visits = np.bincount(pools.pool_of[within], minlength=len(pools.sizes))
        offered = pools.summed(visits).astype(np.int64)
        expected = pools.summed(visits / pools.sizes)
        observed = np.bincount(pools.shown[within], minlength=count)
        share = expected / np.maximum(offered, 1)
        p_value = np.minimum(bdtr(observed, offered, share), bdtrc(observed - 1, offered, share))
        gap = np.abs(observed - expected)
        if (significant := (p_value < FALSE_ALARM / count) & (gap > 0.1 * expected)).any():
            worst = np.argmax(gap * significant)
            raise BanditError(
                f"The log was not served uniformly at random: {group}, the article "
                f"{quoted(pools.articles[worst])} was shown {observed[worst]:,} times, where "
                f"about {expected[worst]:,.0f} were due. Drop --uniform and log the propensities."
            )
    diagnostics.grounds.append(
        "It was declared uniformly random, and no article plainly missed its even share."
    )


def _groups(context: list[StoredFeature], events: int) -> Iterator[tuple[str, Flags]]:
    """A logging policy that learns, or goes by the reader, may be even only on the whole."""
    yield "over all events", np.ones(events, bool)
    yield "in its second half", np.arange(events) >= events // 2
    for feature in context:
        values = feature.values()
        yield f"where {quoted(feature.name)} is high", values > values.mean()
