"""What to do after a replay: the policy to try, and the A/B test to confirm it."""

from collections.abc import Sequence

from bandit.policies.rules import OPTIMISM, SAMPLING
from bandit.results.replay import AbTest, ReplayedPolicy, Stay
from bandit.stats.sample_size import rounded_up, visits_per_arm
from bandit.studies.replay.accumulator import FEWEST_CLICKS, Accumulator

_LEAST_LIFT, _MODEST_LIFT = 0.01, 0.1
"""As shares of the logged rate. A gain that is not significant is not worth a test under the first,
and is planned for as no more than the second."""


def plan(accumulator: Accumulator, policies: Sequence[ReplayedPolicy], at: int) -> AbTest | Stay:
    """`at` is the place of the best policy."""
    best, intervals, (low, high) = policies[at], accumulator.intervals(), accumulator.reward_range
    assert best.gain
    logged, gain = (accumulator.logged_ctr - low) / (high - low), best.gain.value / (high - low)
    if not best.beats_log and gain <= _LEAST_LIFT * logged:
        clicks = min(intervals.effective_clicks(p) for p, one in enumerate(policies) if one.ctr)
        slow = (
            one for one in policies if one.ctr and 0 < one.learned_from < accumulator.events / 4
        )
        slowest = min(slow, key=lambda one: one.learned_from, default=None)
        return Stay(clicks < FEWEST_CLICKS, slowest)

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
