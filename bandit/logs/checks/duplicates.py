"""Finding events that were logged twice, as by a bad join or by exports that overlap.

They would count as independent evidence, and a policy would be tested on what it has just learned.

Events with one time and one context may well be different readers. But the logger drew for each, so
another has this one's article only as often as its propensity says. If their chances differ, that
is so even less often on the whole. Any more are twins.
"""

import numpy as np
import pandas as pd

from bandit.logs.checks.diagnostics import Evidence
from bandit.logs.features.encoder import Feature
from bandit.logs.pools.pools import Pools
from bandit.logs.table.columns import Numbers
from bandit.visits import Flags

SOME, TOO_MANY = 0.01, 0.05
_STRETCHES, _STRETCH_EVENTS = 10, 20_000
_STANDARD_ERRORS = 5


def judge(
    ties: Flags,
    pools: Pools,
    rewards: Numbers,
    propensities: Numbers | None,
    context: list[Feature],
    evidence: Evidence,
) -> None:
    """`ties` says which events have the time of the one before."""
    if not ties.any():
        return
    step = max(len(ties) // _STRETCHES, _STRETCH_EVENTS)
    blocks = (slice(start, start + _STRETCH_EVENTS) for start in range(0, len(ties), step))
    events = pd.concat(
        (_events(rows, ties, pools, rewards, propensities, context) for rows in blocks),
        ignore_index=True,
    )
    events["group"] = events.groupby(["time", "reader"]).ngroup()
    clicks = events["reward"] != 0
    of_events = _repeated_share(events, ["article"], slice(None))
    of_clicks = _repeated_share(events, ["article", "reward"], clicks)
    # The clicks are fewer, so their share is less sure. It is told only if it changes the verdict.
    worse = any(of_events < limit <= of_clicks for limit in (SOME, TOO_MANY))
    share, what = (of_clicks, "clicks") if worse else (of_events, "events")
    found = (
        f"About {share:.0%} of the {what} repeat another in time, reader and article, beyond what "
        "the logger's chances allow"
    )
    if share >= TOO_MANY:
        evidence.refusal = (
            f"{found}. Export the log again without the rows that a join or overlapping files "
            "doubled. If they are separate events, --ignore the time column."
        )
    elif share >= SOME:
        evidence.doubts.append(f"{found}, so the intervals are a little too narrow.")


def _events(
    rows: slice,
    ties: Flags,
    pools: Pools,
    rewards: Numbers,
    propensities: Numbers | None,
    context: list[Feature],
) -> pd.DataFrame:
    """Without the first and last time, whose events the stretch may have cut in two."""
    times = rows.start + np.cumsum(~ties[rows])
    weights = np.random.default_rng(0).random(len(context))
    even = 1 / pools.sizes[pools.pool_of[rows]]
    columns = {
        "time": times,
        "reader": sum(w * feature[rows] for w, feature in zip(weights, context, strict=True)),
        "article": pools.shown[rows],
        "reward": rewards[rows],
        "chance": even if propensities is None else propensities[rows],
    }
    return pd.DataFrame(columns)[(times != times[0]) & (times != times[-1])]


def _repeated_share(events: pd.DataFrame, alike_in: list[str], among: pd.Series | slice) -> float:
    """Or 0, if chance could explain it."""
    others, alike = (
        events.groupby(keys)["group"].transform("size") - 1
        for keys in (["group"], ["group", *alike_in])
    )
    excess = (alike - others * events["chance"])[among].groupby(events["group"]).sum()
    if excess.sum() <= _STANDARD_ERRORS * np.sqrt(np.square(excess).sum()):
        return 0.0
    twins = excess.sum() / (1 - events["chance"][among]).sum()  # for each event
    return float(twins / max(2, 1 + twins))
