"""What to do after a replay: the policy to try, its code, and the A/B test to confirm it."""

from collections.abc import Sequence

from bandit.logs.features.encoding import Encodings
from bandit.policies.rules import OPTIMISM, SAMPLING
from bandit.stats.estimates import SIGNIFICANCE
from bandit.stats.sample_size import POWER, rounded_up, visits_per_arm
from bandit.studies.replay.accumulator import FEWEST_CLICKS, Accumulator
from bandit.studies.replay.agent_code import agent_code
from bandit.studies.replay.result import NextStep, ReplayedPolicy
from bandit.studies.replay.verdicts import Verdicts
from bandit.text import counted

_LEAST_LIFT, _MODEST_LIFT = 0.01, 0.1
"""As shares of the logged rate. A gain that may be luck is not worth a test under the first, and
is planned for as no more than the second."""


def next_step(accumulator: Accumulator, verdicts: Verdicts, encodings: Encodings) -> NextStep:
    if verdicts.best is None:
        return NextStep(
            advice=[
                "Serve a share of the traffic uniformly at random, and log each visit's pool and "
                "the chance that its article had. Then replay that log."
            ]
        )
    best, spec = verdicts.standings[verdicts.best], accumulator.specs[verdicts.best]
    assert best.gain
    low, high = accumulator.reward_range
    logged = (accumulator.logged_ctr - low) / (high - low)
    gain = best.gain.value / (high - low)
    if not best.beats_log and gain <= _LEAST_LIFT * logged:
        return NextStep(advice=_stay(accumulator, verdicts.standings))

    if best.beats_log:
        opening, planned = f"Try {best.spec} in an A/B test against what the site runs today.", gain
    else:
        opening = (
            f"This log does not show that {best.spec} is better, so do not launch on it. It is the "
            "best candidate: replay a longer log, or let an A/B test decide."
        )
        planned = min(gain, _MODEST_LIFT * logged)

    def size(change: float) -> int:
        return rounded_up(visits_per_arm(logged, logged + change, accumulator.rates.dispersion()))

    def in_words(change: float) -> str:
        return (
            f"{100 * change:.2g} points"
            if accumulator.in_clicks
            else f"{change * (high - low):.3g}"
        )

    visits = size(planned)
    test = f"find a gain of {in_words(planned)}, with {POWER:.0%} power at the {SIGNIFICANCE:.0%} level"
    if best.learned_from > visits:
        learned, enough = counted(round(best.learned_from), "event"), visits
        visits = rounded_up(best.learned_from)
        why = f", as the policy took {learned} to learn here. After that, {enough:,} would {test}."
    else:
        why = f", to {test}."
        if best.beats_log and best.gain.low:
            least = best.gain.low / (high - low)
            why += f" For {in_words(least)}, the low end of its interval, it takes {size(least):,}."
    advice = [opening, f"Give each arm {visits:,} visits{why}"]
    if best.learned_from:
        advice.append(
            f"It learned from {_share(best, accumulator.events)} of the log. On a smaller share of the "
            "traffic it will learn more slowly, and earn less."
        )
    if spec.rule().kind in (OPTIMISM, SAMPLING):
        advice.append(
            "Its own choices cannot be replayed. To judge other policies later, serve a few "
            "percent of the visits at random, and log those with their pools."
        )
    code = agent_code(spec, encodings)
    return NextStep(advice=advice, spec=best.spec, visits_per_arm=visits, code=code)


def _stay(accumulator: Accumulator, standings: Sequence[ReplayedPolicy]) -> list[str]:
    advice = ["Keep what the site runs today: this log gives no reason to change it."]
    judged = [p for p, standing in enumerate(standings) if standing.ctr]
    learners = [
        standings[p] for p in judged if 0 < standings[p].learned_from < accumulator.events / 4
    ]
    if min(map(accumulator.rates.effective_clicks, judged)) < FEWEST_CLICKS:
        advice.append("It has too few clicks to rule a gain out, so replay a longer one.")
    elif learners:
        least = min(learners, key=lambda standing: standing.learned_from)
        advice.append(
            f"Replay is hard on learners: {least.spec} learned from {_share(least, accumulator.events)} "
            "of the events, and would learn faster on all of the traffic. A longer log, a more "
            "even one or other settings may change the answer."
        )
    return advice


def _share(standing: ReplayedPolicy, events: int) -> str:
    return f"{standing.learned_from / events:.1%}"
