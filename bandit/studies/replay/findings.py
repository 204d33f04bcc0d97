"""What a replay's numbers show: who beats whom, what to be wary of, and what to test next."""

from collections.abc import Sequence
from functools import partial

from bandit.results.common import Call
from bandit.results.replay import AbTest, Arm, Caution, ReplayedPolicy, Stay
from bandit.stats.estimates import SIGNIFICANCE, holm, inverted_p_value
from bandit.stats.sample_size import SMALLEST_ARM, growth_to_settle, rounded_up, visits_per_arm
from bandit.studies.replay.accumulator import FEWEST_CLICKS, Accumulator

_MOSTLY_READERS = 1.5
"""If returning readers widen a gap's error by more than this, their further visits won't help."""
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
        if error > _MOSTLY_READERS * intervals.difference_error(a, b, None):
            return Call(gap, False, "few_readers")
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


def caution(accumulator: Accumulator, p: int, learned_from: float | None) -> Caution | None:
    """`learned_from` is None for a policy that does not learn."""
    intervals = accumulator.intervals()
    if intervals.sums.rate(p) is None:
        return Caution("no_match")
    mean, _ = intervals.mean_weight(p)
    if not intervals.can_judge(p):
        return Caution("no_support", 1 - mean) if mean < 1 else Caution("heavy_weights", mean)
    if off_pool := accumulator.share_off_pool(p):
        return Caution("off_pool", off_pool)
    if unseen := intervals.unseen_share(p):
        return Caution("part_support", unseen)
    if intervals.effective_clicks(p) >= FEWEST_CLICKS:
        return None
    return Caution("few_clicks") if learned_from is None else Caution("starved", learned_from)


def plan(
    accumulator: Accumulator,
    policies: Sequence[ReplayedPolicy],
    at: int,
    visits: int,
    readers: int | None,
) -> AbTest | Stay:
    """`at` is the place of the best policy, and the counts are of the events replayed."""
    best, intervals, (low, high) = policies[at], accumulator.intervals(), accumulator.reward_range
    assert best.gain
    logged, gain = (accumulator.logged_ctr - low) / (high - low), best.gain.value / (high - low)
    if not best.beats_log and gain <= _LEAST_LIFT * logged:
        clicks = min(intervals.effective_clicks(p) for p, one in enumerate(policies) if one.ctr)
        quarter = accumulator.events / 4
        slow = (one for one in policies if one.ctr and 0 < one.learned_from < quarter)
        return Stay(clicks < FEWEST_CLICKS, min(slow, key=lambda p: p.learned_from, default=None))

    traffic = intervals.sums.traffic
    between = traffic * sum(map(intervals.between_readers, (at, accumulator.logger)))

    def arm(events: float) -> Arm:
        pages = visits / accumulator.events
        if readers is None:
            return Arm(rounded_up(max(events * pages, SMALLEST_ARM)))
        people = max(events * readers / traffic, SMALLEST_ARM)
        return Arm(rounded_up(people * traffic / readers * pages), rounded_up(people))

    def size(change: float) -> Arm:
        return arm(visits_per_arm(logged, logged + change, intervals.dispersion(), between))

    planned = gain if best.beats_log else min(gain, _MODEST_LIFT * logged)
    test = AbTest(best, planned * (high - low), size(planned), size(planned))
    learning = arm(best.learned_from * traffic / accumulator.events)
    if learning.visits > test.arm.visits:
        return test._replace(arm=learning)
    if best.beats_log and best.gain.low:
        return test._replace(arm_at_low_end=size(best.gain.low / (high - low)))
    return test
