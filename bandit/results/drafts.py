"""What a study has found so far, while it runs.

Most drafts are never looked at, so those whose cost grows with the seeds hold a function.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from bandit.results.compare import CompareCurves
from bandit.results.replay import ReplayCurves
from bandit.stats.curves import Curve


class CompareDraft(NamedTuple):
    basis: str
    """What it rests on, such as "3 of 10 seeds"."""
    specs: Sequence[str]
    curves: Callable[[], CompareCurves]


class SweepDraft(NamedTuple):
    basis: str
    policy: str
    axes: Mapping[str, Sequence[float]]
    rates: Callable[[], Curve]
    """Each setting's, while learning."""
    in_clicks: bool


class ReplayDraft(NamedTuple):
    specs: Sequence[str]
    curves: ReplayCurves
    """With every point in `events`, and only those reached so far in the rest."""
    in_clicks: bool

    @property
    def basis(self) -> str:
        events = [0, *self.curves.events]
        return f"{events[len(self.curves.logged)]:,} of {events[-1]:,} events"


Draft = CompareDraft | SweepDraft | ReplayDraft
Watch = Callable[[Draft], None]
