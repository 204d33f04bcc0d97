"""Finding events that were logged twice, as by a bad join or by exports that overlap.

They would count as independent evidence, and a policy would be tested on what it has just learned.

Events with one time and one context may well be different readers. But the logging policy drew
for each, so another has this one's article only as often as its propensity says. If their
propensities differ, that is so even less often on the whole. Any more are duplicates.
"""

import numpy as np
import pandas as pd

from bandit.logs.checks.diagnostics import Diagnostics
from bandit.logs.features.fitting import StoredFeature
from bandit.logs.pools.pools import Pools
from bandit.logs.table.columns import Numbers
from bandit.visits import Flags

SOME, TOO_MANY = 0.01, 0.05
_WINDOWS, _WINDOW_EVENTS = 10, 20_000
_STANDARD_ERRORS = 5


def check_duplicates(
    ties: Flags,
    pools: Pools,
    rewards: Numbers,
    propensities: Numbers | None,
    context: list[StoredFeature],
    diagnostics: Diagnostics,
) -> None:
    """`ties` says which events have the time of the one before."""
    if not ties.any():
        return
    weights = np.random.default_rng(0).random(len(context))  # which hash a context to one number

    def window(start: int) -> pd.DataFrame:
        """Without the first and last time, whose events the window may have cut in two."""
        rows = slice(start, start + _WINDOW_EVENTS)
        times = start + np.cumsum(~ties[rows])
        even = 1 / pools.sizes[pools.pool_of[rows]]
        columns = {
            "time": times,
            "reader": sum(w * one.values(rows) for w, one in zip(weights, context, strict=True)),
            "article": pools.shown[rows],
            "reward": rewards[rows],
            "propensity": even if propensities is None else propensities[rows],
        }
        return pd.DataFrame(columns)[(times != times[0]) & (times != times[-1])]

    starts = range(0, len(ties), max(len(ties) // _WINDOWS, _WINDOW_EVENTS))
    events = pd.concat(map(window, starts), ignore_index=True)
    events["group"] = events.groupby(["time", "reader"]).ngroup()
    clicks = events["reward"] != 0
    of_events = _duplicate_share(events, ["article"], slice(None))
    of_clicks = _duplicate_share(events, ["article", "reward"], clicks)
    # The clicks are fewer, so their share is less sure. It is told only if it changes the verdict.
    worse = any(of_events < limit <= of_clicks for limit in (SOME, TOO_MANY))
    share, what = (of_clicks, "clicks") if worse else (of_events, "events")
    found = (
        f"About {share:.0%} of the {what} repeat another in time, reader and article, beyond what "
        "the logger's chances allow"
    )
    if share >= TOO_MANY:
        diagnostics.refusal = (
            f"{found}. Export the log again without the rows that a join or overlapping files "
            "doubled. If they are separate events, --ignore the time column."
        )
    elif share >= SOME:
        diagnostics.doubts.append(f"{found}, so the intervals are a little too narrow.")


def _duplicate_share(events: pd.DataFrame, alike_in: list[str], among: pd.Series | slice) -> float:
    """Or 0, if it is not significant."""
    others, alike = (
        events.groupby(keys)["group"].transform("size") - 1
        for keys in (["group"], ["group", *alike_in])
    )
    excess = (alike - others * events["propensity"])[among].groupby(events["group"]).sum()
    if excess.sum() <= _STANDARD_ERRORS * np.sqrt(np.square(excess).sum()):
        return 0.0
    duplicates = excess.sum() / (1 - events["propensity"][among]).sum()  # for each event
    return float(duplicates / max(2, 1 + duplicates))
