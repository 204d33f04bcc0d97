"""Finding events that were logged twice, as by a bad join or by exports that overlap.

They would count as independent evidence, and a policy would be tested on what it has just learned.

Events with one time and one context may well be different readers. But the logging policy drew
for each, so another has this one's article only as often as its propensity says. If their
propensities differ, that is so even less often on the whole. Any more are duplicates. The same
holds for events with one id, which files that were numbered apart may share.
"""

import numpy as np
import pandas as pd

from bandit.logs.checks.diagnostics import Diagnostics
from bandit.logs.features.fitting import StoredFeature
from bandit.logs.pools.pools import Pools
from bandit.logs.roles import EVENT_ID, Roles, named_like
from bandit.logs.sampling.pages import Pages
from bandit.logs.table.columns import Numbers
from bandit.logs.table.table import LogTable
from bandit.logs.wording import quoted
from bandit.visits import Flags, Ints

SOME, TOO_MANY = 0.01, 0.05
_WINDOWS, _WINDOW_EVENTS = 10, 20_000
_STANDARD_ERRORS = 5


def check_duplicates(
    table: LogTable,
    roles: Roles,
    ties: Flags | None,
    pages: Pages | None,
    pools: Pools,
    rewards: Numbers,
    propensities: Numbers | None,
    context: list[StoredFeature],
    diagnostics: Diagnostics,
) -> None:
    """`ties` says which events have the time of the one before."""

    def events(rows: slice | Ints, **keys: np.ndarray) -> pd.DataFrame:
        even = 1 / pools.sizes[pools.pool_of[rows]]
        chance = even if propensities is None else propensities[rows]
        columns = {"article": pools.shown[rows], "reward": rewards[rows], "propensity": chance}
        # A page's articles are distinct, so only rows at one position are draws of their own.
        position = pages.position_of[rows] if pages else 0
        return pd.DataFrame(columns | keys).assign(position=position)

    of_events = [name for name in roles.ids if named_like(EVENT_ID, name)]
    for name in dict.fromkeys([*of_events, *(roles.pages if pages else [])]):
        rows, ids = _events_by_id(table, name)
        if _judge(events(rows, id=ids), ["id"], quoted(name), "that column", diagnostics):
            return
    if ties is None or not ties.any():
        return
    weights = np.random.default_rng(0).random(len(context))  # which hash a context to one number

    def window(start: int) -> pd.DataFrame:
        """Without the first and last time, whose events the window may have cut in two."""
        rows = slice(start, start + _WINDOW_EVENTS)
        times = start + np.cumsum(~ties[rows])
        hashes = (w * one.values(rows) for w, one in zip(weights, context, strict=True))
        found = events(rows, time=times, context=sum(hashes, np.zeros(len(times))))
        return found[(times != times[0]) & (times != times[-1])]

    starts = range(0, len(ties), max(len(ties) // _WINDOWS, _WINDOW_EVENTS))
    found = pd.concat(map(window, starts), ignore_index=True)
    _judge(found, ["context", "time"], "time, features", "the time column", diagnostics)


def _events_by_id(table: LogTable, name: str) -> tuple[Ints, np.ndarray]:
    """A sample of the rows that keeps those of one id together, and their ids."""
    ids = table.columns[name].hashes()[table.order]
    rows = np.flatnonzero((ids != 0) & (ids % (1 + len(ids) // (_WINDOWS * _WINDOW_EVENTS)) == 0))
    return rows, ids[rows]


def _judge(
    events: pd.DataFrame, keys: list[str], alike_in: str, column: str, diagnostics: Diagnostics
) -> bool:
    """Whether there are enough duplicates to speak of."""
    room, clicks = 1 - events["propensity"], events["reward"] != 0
    events = events[events[keys[0]].duplicated(keep=False)]  # the rest add nothing but room
    events = events.assign(group=events.groupby([*keys, "position"]).ngroup())
    of_events = _duplicate_share(events, ["article"], slice(None), room.sum())
    of_clicks = _duplicate_share(
        events, ["article", "reward"], events["reward"] != 0, room[clicks].sum()
    )
    # The clicks are fewer, so their share is less sure. It is told only if it changes the verdict.
    worse = any(of_events < limit <= of_clicks for limit in (SOME, TOO_MANY))
    share, what = (of_clicks, "clicks") if worse else (of_events, "events")
    found = (
        f"About {share:.0%} of the {what} repeat another in {alike_in} and article, beyond what "
        "the logger's chances allow"
    )
    if share >= TOO_MANY:
        diagnostics.refusal = (
            f"{found}. Export the log again without the rows that a join or overlapping files "
            f"doubled. If they are separate events, --ignore {column}."
        )
    elif share >= SOME:
        diagnostics.doubts.append(f"{found}, so the intervals are a little too narrow.")
    return share >= SOME


def _duplicate_share(
    events: pd.DataFrame, alike_in: list[str], among: pd.Series | slice, room: float
) -> float:
    """Or 0, if it is not significant. `room` sums the chances of drawing another article."""
    others, alike = (
        events.groupby(keys)["group"].transform("size") - 1
        for keys in (["group"], ["group", *alike_in])
    )
    excess = (alike - others * events["propensity"])[among].groupby(events["group"]).sum()
    if excess.sum() <= _STANDARD_ERRORS * np.sqrt(np.square(excess).sum()):
        return 0.0
    duplicates = excess.sum() / room  # for each event
    return float(duplicates / max(2, 1 + duplicates))
