"""What the propensities say of the logging policy and its pools."""

import numpy as np

from bandit.errors import BanditError
from bandit.logs.checks.diagnostics import Diagnostics
from bandit.logs.pools.pools import Pools
from bandit.logs.roles import Roles
from bandit.logs.table.columns import Numbers
from bandit.logs.wording import quoted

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
    pools: Pools,
    propensities: Numbers | None,
    sample: Numbers | None,
    inferred: bool,
    diagnostics: Diagnostics,
) -> None:
    """`sample` holds the sample weights."""
    implied = None if propensities is None else _size_if_at_odds(pools, propensities, sample)
    mismatch = implied and (
        f"The propensities imply about {implied:.3g} articles on offer at a time, but the "
        f"{'articles shown imply' if inferred else 'pools hold'} {pools.mean_size:.3g}."
    )
    if mismatch and not inferred and pools.sizes.max() == 1:
        diagnostics.refusal = f"{mismatch} List every article on offer, not only the one shown."
    elif not inferred or len(pools.sizes) == 1:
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


def _size_if_at_odds(pools: Pools, propensities: Numbers, sample: Numbers | None) -> float | None:
    """Under any logging policy that explores, 1 / propensity averages the pool's size."""
    weights = (1 if sample is None else sample / sample.mean()) / propensities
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
            "uniformly at random. Drop --uniform, and they will be used. If that column is "
            "something else, such as a predicted click rate, --ignore it."
        )
    diagnostics.grounds.append(
        "The propensities show that articles were served uniformly at random."
        if uniform
        else "Events are weighted by their propensities, of which the least is "
        f"{np.format_float_positional(propensities.min(), 2, fractional=False, trim='-')}."
    )
    return bool(uniform)
