"""A replay's findings in words."""

from collections.abc import Sequence

from bandit.reporting.sentences import (
    delay_sentence,
    in_a_row,
    share_clause,
    traffic_share,
    why_undecided,
)
from bandit.results.common import Call, Pair, rivals
from bandit.results.replay import AbTest, Arm, Caution, ReplayData, ReplayedPolicy, Stay
from bandit.stats.estimates import SIGNIFICANCE
from bandit.stats.sample_size import POWER
from bandit.text import counted, rate_style

PAIRING = "Gaps while learning, paired by event and corrected for the number of pairs."
EVIDENCE = (
    "IPS and doubly robust estimate the same rate in other ways, and should roughly agree with it. "
    "Effective events is how many plain visits the weighted ones are worth. A mean weight well "
    "under 1 means that the policy goes where the logger did not."
)
NO_CLICKS = "No clear winner: this log has no clicks to tell one policy from another."
CAVEAT = " But this log can be trusted only so far: see the warnings."
LOG_AT_RANDOM = (
    "Serve a share of the traffic uniformly at random, and log each visit's pool and "
    "the chance that its article had. Then replay that log."
)
_CAUTIONS = {
    "no_match": "This log cannot judge {spec}, which never chose the logged article.",
    "no_support": "This log cannot judge {spec}: about {amount:.0%} of its choices are ones that "
    "the logger seldom or never made. Log some traffic at random to judge it.",
    "part_support": "About {amount:.0%} of the traffic of {spec} goes where the logger never did. "
    "Its estimate is for the rest, and its interval allows any reward there.",
    "off_pool": "At {amount:.2%} of the events, {spec} names an article that was not on offer. Its "
    "estimate is for the rest.",
    "heavy_weights": "This log cannot judge {spec}, whose weights average {amount:.2f} and should "
    "average 1. The propensities are too small, or features give the logged choice away: correct "
    "the first, or leave out any column that was computed after the choice.",
    "starved": "{spec} learned from {events}, and its estimate rests on few clicks.",
    "few_clicks": "The estimate of {spec} rests on few clicks.",
}


def warning(spec: str, caution: Caution) -> str:
    events = counted(round(caution.amount), "event")
    return _CAUTIONS[caution.code].format(spec=spec, amount=caution.amount, events=events)


def summary(result: ReplayData) -> str:
    served = "uniformly at random" if result.uniform else "with unequal chances"
    by = "" if result.readers is None else f" by {counted(result.readers, 'reader')}"
    pages = ""
    if result.positions > 1:
        shares = ", ".join(f"{share:.0%}" for share in result.examination)
        pages = f" Rates are for each story on a page of {result.positions}, examined {shares}."
    return (
        f"{result.log}: {counted(result.events, 'event')}{by}, "
        f"{counted(result.clicks, 'click')} and "
        f"{counted(result.articles, 'article')}, served {served}. The log itself earned "
        f"{result.logged_ctr:{rate_style(result.in_clicks)}}. Learners were replayed "
        f"{counted(result.repeats, 'time')}{share_clause(result.learn_share)}."
        f"{delay_sentence(result.delay)}{pages}"
    )


def no_estimate(logged: float, in_clicks: bool) -> str:
    style = rate_style(in_clicks)
    return f"This log cannot judge any of these policies. It earned {logged:{style}}."


def verdict(best: ReplayedPolicy, against_log: Call, logged: float, in_clicks: bool) -> str:
    """Leads with the gain over what the site runs today, which is the log's own rate."""
    assert best.ctr and best.gain
    style = rate_style(in_clicks)
    rates = f"{best.ctr.value:{style}} against {logged:{style}}"
    if in_clicks:
        gain = best.gain.scaled(100).text("z.2f", " points")
    else:
        gain = best.gain.text("z.3g", " a visit")
    if best.beats_log:
        lift = f", or {best.gain.value / logged:.0%} more clicks" if in_clicks else ""
        return f"{best.spec} would gain {gain} over what the site runs today: {rates}{lift}."
    if against_log.decided:
        return (
            "None of these would gain on what the site runs today. The best, "
            f"{best.spec}, would earn {rates}, a change of {gain}."
        )
    opening = f"No clear winner over what the site runs today. The best, {best.spec}, would"
    if abs(best.gain.value) < 1e-6 * abs(logged):
        return f"{opening} earn the same {logged:{style}}."
    close = "" if best.gain.low is None else ", which is too close to call"
    return f"{opening} earn {rates}, a change of {gain}{close}. {why_undecided(against_log)}"


def against_rivals(policies: Sequence[ReplayedPolicy], pairs: Sequence[Pair], best: int) -> str:
    met = rivals(policies, pairs, best)
    if close := [spec for spec, won in met.items() if not won]:
        return f" Against {in_a_row(close)} it is too close to call."
    judged = "" if all(policy.ctr for policy in policies) else " with an estimate"
    return f" It beats every other policy{judged}." if met else ""


def scope(policies: Sequence[ReplayedPolicy], best: int, events: int) -> str:
    """What the best policy's figure is for or, if that learns nothing, the best learner's."""
    learners = {p: one.ctr.value for p, one in enumerate(policies) if one.ctr and one.learned_from}
    if not learners:
        return ""
    one = policies[best if best in learners else max(learners, key=learners.__getitem__)]
    return traffic_share(f"The figure for {one.spec}", one.learned_from, events)


def advice_to_stay(plan: Stay, events: int) -> list[str]:
    advice = ["Keep what the site runs today: this log gives no reason to change it."]
    if plan.few_clicks:
        advice.append("It has too few clicks to rule a gain out, so replay a longer one.")
    elif slow := plan.slowest_learner:
        advice.append(
            f"Replay is hard on learners: {slow.spec} learned from "
            f"{slow.learned_from / events:.1%} of the events, and would learn faster on all of the "
            "traffic. A longer log, a more even one or other settings may change the answer."
        )
    return advice


def advice_to_test(plan: AbTest, events: int, in_clicks: bool) -> list[str]:
    def amount(gain: float) -> str:
        return f"{100 * gain:.2g} points" if in_clicks else f"{gain:.3g}"

    def size(arm: Arm) -> str:
        visits = f"{arm.visits:,} visits"
        return f"{arm.readers:,} readers (about {visits})" if arm.readers else visits

    best = plan.policy
    opening = f"Try {best.spec} in an A/B test against what the site runs today."
    if not best.beats_log:
        opening = (
            f"This log does not show that {best.spec} is better, so do not launch on it. It is the "
            "best candidate: replay a longer log, or let an A/B test decide."
        )
    aim = f"find a gain of {amount(plan.gain)}, with {POWER:.0%} power"
    aim += f" at the {SIGNIFICANCE:.0%} level"
    why = f"to {aim}."
    if plan.arm.visits > plan.arm_for_power.visits:
        why = f"as the policy took {counted(round(best.learned_from), 'event')} to learn here."
        why += f" After that, {size(plan.arm_for_power)} would {aim}."
    elif plan.arm_at_low_end and best.gain and best.gain.low:
        why += f" For {amount(best.gain.low)}, the low end of its interval,"
        why += f" it takes {size(plan.arm_at_low_end)}."
    advice = [opening, f"Give each arm {size(plan.arm)}, {why}"]
    if plan.arm.readers:
        advice.append("Keep each reader in one arm, and run it for about as long as this log ran.")
    if best.learned_from:
        advice.append(
            f"It learned from {best.learned_from / events:.1%} of the log. On a larger share of "
            "the traffic it will learn faster and may earn much more; on a smaller one, less."
        )
    advice.append(
        "Serve a few percent of its visits at random, as a trained agent does, and log each "
        "visit's pool and propensity. Then that log can be replayed in turn."
    )
    return advice
