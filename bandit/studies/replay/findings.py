"""What a replay's numbers show: who beats whom, who beats the log, and what to be wary of."""

from collections.abc import Sequence
from functools import partial

from bandit.results.common import Call
from bandit.results.replay import Caution
from bandit.stats.estimates import SIGNIFICANCE, holm, inverted_p_value
from bandit.stats.intervals import Intervals
from bandit.stats.sample_size import growth_to_settle, rounded_up
from bandit.studies.replay.accumulator import FEWEST_CLICKS, Accumulator

_LEAST_GROWTH = 2
_MOST_GROWTH = 1000
"""A log that would have to grow more than this many times is not worth waiting for."""


def call_pairs(accumulator: Accumulator, pairs: Sequence[tuple[int, int]]) -> list[Call]:
    """Tests whether each two policies differ, with Holm's correction over all of `pairs`."""
    intervals, tests = accumulator.intervals(), len(pairs)

    def rejects(a: int, b: int, level: float) -> bool:
        gap = accumulator.difference(intervals, a, b, level)
        if gap is None or gap.low is None or gap.high is None:
            return False
        clicks = intervals.effective_clicks(a if gap.value > 0 else b)
        # Rounding is no difference.
        return (gap.low > 1e-12 or gap.high < -1e-12) and clicks >= FEWEST_CLICKS

    def call(a: int, b: int, decided: bool) -> Call:
        gap = accumulator.difference(intervals, a, b)
        if decided or gap is None:
            return Call(gap, decided)
        if gap.low is None or gap.high is None:
            return Call(gap, False, "one_repeat")
        if intervals.unseen_share(a) or intervals.unseen_share(b):
            return Call(gap, False, "unseen_traffic")
        low, high = accumulator.reward_range
        size, error = abs(gap.value) / (high - low), intervals.difference_error(a, b)
        # At Holm's strictest level, so that the forecast holds whatever the other pairs do.
        growth = max(growth_to_settle(size, error, SIGNIFICANCE / tests), _LEAST_GROWTH)
        found = Call(gap, False, "multiplicity" if gap.low * gap.high > 0 else None)
        if (clicks := intervals.effective_clicks(a if gap.value > 0 else b)) < FEWEST_CLICKS:
            found = Call(gap, False, "few_clicks")
            growth = max(growth, FEWEST_CLICKS / max(clicks, 1))
        events = rounded_up(min(growth, _MOST_GROWTH) * accumulator.events)
        return found._replace(events_to_settle=events, out_of_reach=growth > _MOST_GROWTH)

    decided = holm([inverted_p_value(partial(rejects, *pair), tests) for pair in pairs])
    return [call(*pair, verdict) for pair, verdict in zip(pairs, decided, strict=True)]


def caution(intervals: Intervals, p: int, learned_from: float | None) -> Caution | None:
    """`learned_from` is None for a policy that does not learn."""
    if intervals.sums.rate(p) is None:
        return Caution("no_match")
    mean, error = intervals.mean_weight(p)
    if not intervals.can_judge(p):
        return Caution("no_support", 1 - mean)
    if unseen := intervals.unseen_share(p):
        return Caution("part_support", unseen)
    if mean - 4 * error > 1.1:
        return Caution("heavy_weights", mean)
    if intervals.effective_clicks(p) >= FEWEST_CLICKS:
        return None
    return Caution("few_clicks") if learned_from is None else Caution("starved", learned_from)
