"""What a replay's numbers show: who beats whom, what to be wary of, and what to test next."""

from collections.abc import Sequence
from functools import partial

from bandit.policies.rules import OPTIMISM, SAMPLING
from bandit.results.common import Call
from bandit.results.replay import AbTest, Caution, ReplayedPolicy, Stay
from bandit.stats.estimates import SIGNIFICANCE, holm, inverted_p_value
from bandit.stats.intervals import Intervals
from bandit.stats.sample_size import growth_to_settle, rounded_up, visits_per_arm
from bandit.studies.replay.accumulator import FEWEST_CLICKS, Accumulator

_LEAST_GROWTH = 2
_MOST_GROWTH = 1000
"""A log that would have to grow more than this many times is not worth waiting for."""
_LEAST_LIFT, _MODEST_LIFT = 0.01, 0.1
"""As shares of the logged rate. A gain that is not significant is not worth a test under the first,
and is planned for as no more than the second."""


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


def plan(accumulator: Accumulator, policies: Sequence[ReplayedPolicy], at: int) -> AbTest | Stay:
    """`at` is the place of the best policy."""
    best, intervals, (low, high) = policies[at], accumulator.intervals(), accumulator.reward_range
    assert best.gain
    logged, gain = (accumulator.logged_ctr - low) / (high - low), best.gain.value / (high - low)
    if not best.beats_log and gain <= _LEAST_LIFT * logged:
        clicks = min(intervals.effective_clicks(p) for p, one in enumerate(policies) if one.ctr)
        quarter = accumulator.events / 4
        slow = (one for one in policies if one.ctr and 0 < one.learned_from < quarter)
        return Stay(clicks < FEWEST_CLICKS, min(slow, key=lambda p: p.learned_from, default=None))

    def size(change: float) -> int:
        return rounded_up(visits_per_arm(logged, logged + change, intervals.dispersion()))

    planned = gain if best.beats_log else min(gain, _MODEST_LIFT * logged)
    replayable = accumulator.specs[at].rule().kind not in (OPTIMISM, SAMPLING)
    test = AbTest(best, planned * (high - low), size(planned), size(planned), replayable)
    if best.learned_from > test.visits:
        return test._replace(visits=rounded_up(best.learned_from))
    if best.beats_log and best.gain.low:
        return test._replace(visits_at_low_end=size(best.gain.low / (high - low)))
    return test
