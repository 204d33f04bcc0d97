"""A run's numbers, ready to draw or export."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from bandit.runs.run import Run
from bandit.store.runs import Entry
from bandit.visits import Floats

RECENT_SHARE = 0.1
"""'Recent' is about this much of what is on a chart."""
EDITS = {"publish": "published", "pull": "pulled", "shift": "tastes shift"}
_MOST_MARKS = 20
_MOST_TRAILS = 100


@dataclass(frozen=True)
class Rates:
    visits: Floats
    policies: Floats
    """[policy, moment]"""
    guides: dict[str, Floats]


def click_rates(run: Run, recent: bool, measure: str = "clicks") -> Rates:
    """The CTR up to each moment: since the start, or over a trailing window."""
    totals = run.totals
    visits = totals.visits
    ends = np.arange(1, len(visits))
    starts = np.maximum(ends - _window(run), 0) if recent else np.zeros_like(ends)

    def rate(sums: Floats) -> Floats:
        shown = (visits[ends] - visits[starts]) * run.scenario.positions
        return (sums[..., ends] - sums[..., starts]) / shown

    guides = {"oracle": totals.baseline("oracle"), "random": totals.baseline("random")}
    return Rates(
        visits[ends], rate(totals.measure(measure)), {k: rate(v) for k, v in guides.items()}
    )


def recent_visits(run: Run) -> int:
    """How many visits the latest recent CTR covers."""
    visits = run.totals.visits
    return int(visits[-1] - visits[max(len(visits) - 1 - _window(run), 0)])


def regret(run: Run) -> Floats:
    """[policy, moment]: the expected clicks lost against the oracle."""
    return run.totals.baseline("oracle") - run.totals.measure("expected")


def marks(run: Run, edits: list[Entry]) -> list[tuple[int, str]]:
    """The latest moments at which an editor stepped in or tastes shifted."""
    shifts = run.scenario.shifts_before(run.visits + 1)[-_MOST_MARKS:]
    found = [(edit.visit, EDITS[edit.kind]) for edit in edits]
    return sorted(found + [(visit, EDITS["shift"]) for visit in shifts])[-_MOST_MARKS:]


def standings(run: Run) -> pd.DataFrame:
    """A row for each policy. Rates are NaN before the first visit."""
    shown, totals = run.visits * run.scenario.positions or np.nan, run.totals
    return pd.DataFrame(
        {
            "spec": run.names,
            "clicks": run.clicks,
            "ctr": np.array(run.clicks) / shown,
            "deployed_ctr": totals.measure("deployed")[:, -1] / shown,
            "lift": np.array(run.clicks) / (totals.baseline("random")[-1] or np.nan),
            "regret": regret(run)[:, -1],
        }
    )


def width_trails(run: Run, policy: int) -> pd.DataFrame:
    """Each story's width for the average reader, by visit, in the order to draw them."""
    rows = np.vstack([run.trails.past(), run.trail_now()])
    present = {run.trails.key(story.id): [story.topic, story.headline] for story in run.pool}
    titles = run.trails.titles | present
    ids = rows[:, 1].astype(int).astype(str)
    table = pd.DataFrame([titles[id] for id in ids], columns=["topic", "headline"])
    table = table.assign(story=ids, visit=rows[:, 0], width=rows[:, 2 + policy])
    table["in_pool"] = table["story"].isin(list(present))
    table = table[~table["story"].isin(list(present)[:-_MOST_TRAILS])]
    return table[np.isfinite(table["width"])].sort_values(["story", "visit"], kind="stable")


def traffic(run: Run) -> tuple[pd.DataFrame, Floats]:
    """The pool, best first for the average reader, and each [story, policy]'s recent share.

    What a policy's shares lack of 1 went to stories that have left the pool since.
    """
    now, past = run.trail_now(), run.trails.past()
    moments = run.trails.schedule.moments(run.visits)
    since = moments[max(len(moments) - 1 - max(int(len(moments) * RECENT_SHARE), 10), 0)]
    views = slice(2 + len(run.learners), None)
    earlier = {row[1]: row[views] for row in past[past[:, 0] == since]}
    shares = np.array([row[views] - earlier.get(row[1], 0) for row in now])
    audience = run.audience
    stories = pd.DataFrame(
        {
            "story": [story.id for story in run.pool],
            "headline": [story.headline for story in run.pool],
            "chance": run.environment.true_ctr(audience.context(audience.shares)),
        }
    ).sort_values("chance", ascending=False, kind="stable")
    return stories, shares[stories.index] / max((run.visits - since) * run.scenario.positions, 1)


def curves_table(run: Run) -> pd.DataFrame:
    """A row for each policy at each remembered moment."""
    totals, count = run.totals, len(run.learners)
    visits = totals.visits[1:]

    def rate(sums: Floats) -> Floats:
        shown = visits * run.scenario.positions
        return np.broadcast_to(sums[..., 1:] / shown, (count, len(visits))).ravel()

    return pd.DataFrame(
        {
            "policy": np.repeat(run.names, len(visits)),
            "visits": np.tile(visits, count).astype(np.int64),
            "clicks": totals.measure("clicks")[:, 1:].ravel().astype(np.int64),
            "ctr": rate(totals.measure("clicks")),
            "deployed_ctr": rate(totals.measure("deployed")),
            "regret": regret(run)[:, 1:].ravel(),
            "random_ctr": rate(totals.baseline("random")),
            "oracle_ctr": rate(totals.baseline("oracle")),
        }
    )


def answers_table(run: Run, answers: list[Entry]) -> pd.DataFrame:
    """A row for each story that a policy showed the person."""
    features = run.audience.feature_names
    rows: list[list[Any]] = [
        [
            number,
            run.names[card["policy"]],
            card.get("position", 1),
            *(card[key] for key in ("story", "headline", "topic")),
            int(card["opened"]),
            *entry.detail["context"],
        ]
        for number, entry in enumerate(answers, 1)
        for card in entry.detail["cards"]
    ]
    columns = ["round", "policy", "position", "article", "headline", "topic", "click", *features]
    return pd.DataFrame(rows, columns=columns)


def _window(run: Run) -> int:
    """In moments. Never so few that a rate is all noise at the very start."""
    return max(int(len(run.totals.visits) * RECENT_SHARE), 20)
