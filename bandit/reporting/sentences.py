"""Findings in words: about any two policies, and for Compare, Tune and the paper's experiment."""

from collections.abc import Mapping, Sequence

from bandit.results.common import Call, Pair, rivals
from bandit.results.compare import ComparedPolicy, ComparisonData
from bandit.results.paper import PaperData
from bandit.results.tune import GridPoint, GridShape
from bandit.stats.estimates import Estimate
from bandit.text import counted, rate_style

_OBSTACLES = {
    "one_seed": "One seed cannot tell a gap from luck.",
    "one_repeat": "One walk cannot tell a gap from luck: use more repeats.",
    "unseen_traffic": "Only a log that tries every article on every reader can settle it.",
    "few_clicks": "Too few clicks stand behind it.",
    "few_readers": "It rests on a few busy readers: more readers would settle it, not more visits.",
    "multiplicity": "Among this many comparisons, chance could make such a gap.",
}
NO_AB_TEST = "To see what a bandit gains over an A/B test, add the policy ab-test."
_SOURCE = "Table 1 of Li, Chu, Langford and Schapire 2010, measured on Yahoo's real traffic"


def why_undecided(call: Call) -> str:
    parts = [_OBSTACLES[call.obstacle]] if call.obstacle else []
    if call.out_of_reach:
        parts.append(f"It would take over {call.events_to_settle:,} events to settle.")
    elif call.events_to_settle:
        parts.append(f"If the gap held, about {call.events_to_settle:,} events would settle it.")
    return " ".join(parts)


def worded_pair(a: str, b: str, call: Call, in_clicks: bool = True) -> Pair:
    winner, verdict = None, f"This log cannot compare {a} with {b}."
    if call.difference:
        ahead, behind, sign = (a, b, 1) if call.difference.value >= 0 else (b, a, -1)
        lead = call.difference.scaled(sign * (100 if in_clicks else 1))
        style, unit = ("z.3f", " points") if in_clicks else ("z.3g", "")
        gap = f"{lead.value:{style}}{unit}"
        if limits := lead.limits(style):
            gap += f" (95% interval {limits})"
        if call.decided:
            winner, verdict = ahead, f"{ahead} beats {behind} by {gap}."
        else:
            verdict = f"{ahead} and {behind} are too close to call: the gap is {gap}."
            verdict = f"{verdict} {why_undecided(call)}".strip()
    return Pair(a=a, b=b, difference=call.difference, winner=winner, verdict=verdict)


def in_a_row(names: Sequence[str]) -> str:
    return names[0] if len(names) == 1 else f"{', '.join(names[:-1])} and {names[-1]}"


def share_clause(share: float) -> str:
    return "" if share == 1 else f", learning from {100 * share:g}% of the outcomes"


def traffic_share(subject: str, learned_from: float, events: int) -> str:
    """What a learner's figure from a replay is for. Empty for a policy that learned nothing."""
    if not (share := learned_from / events):
        return ""
    part = f"1/{1 / share:,.0f}" if share < 0.55 else f"{share:.0%}"
    return (
        f" {subject} is for a site with {part} of this traffic, since it learned from "
        f"{counted(round(learned_from), 'event')}. With more to learn from, it may earn more."
    )


def compare_verdict(policies: Sequence[ComparedPolicy], pairs: Sequence[Pair]) -> str:
    """Who leads, and whether that lead is significant."""
    first = max(range(len(policies)), key=lambda p: policies[p].ctr.value)
    opening = f"{policies[first].spec} earns {policies[first].ctr.value:.2%} while learning"
    beaten = rivals(policies, pairs, first)
    close = [spec for spec, won in beaten.items() if not won]
    if not beaten:
        return f"{opening}."
    if not close:
        return f"{opening}, and beats every other policy beyond chance."
    if policies[first].ctr.low is None:
        return f"{opening}. One seed cannot tell a lead from luck: use more."
    if len(close) == len(beaten):
        return f"No clear winner. {opening}, and is too close to the others to call."
    return f"{opening}. Against {in_a_row(close)} it is too close to call; it beats the rest."


def gain_over_testing(
    bandit: str, test: str, gain: Estimate, base: float, unit: str, finishes: bool
) -> str:
    """`gain` and the A/B test's own `base` are in clicks."""
    way, sign = ("more", 1) if gain.value >= 0 else ("fewer", -1)
    size, style = gain.scaled(sign), "z,.0f" if abs(gain.value) >= 20 else "z.1f"
    limits = f" (95% interval {size.limits(style)})" if size.low is not None else ""
    said = (
        f"{bandit} earns {size.value:{style}} {way} clicks {unit}{limits} than the {base:,.0f} of "
        f"{test}, or {size.value / (base or 1):.1%} {way}"
    )
    if not finishes:
        return f"{said}, but that A/B test has too many views to finish. Try fewer."
    return f"{said}." if size.low and size.low > 0 else f"{said}, which may be chance."


def pages_clause(positions: int) -> str:
    about = f" Each visit is shown a page of {positions}, and CTR is clicks per story shown."
    return about if positions > 1 else ""


def compare_summary(result: ComparisonData) -> str:
    one = "story" if result.positions == 1 else "page"
    return (
        f"{result.scenario}, {counted(result.visits, 'visit')} on each of "
        f"{counted(result.seeds, 'seed')}{share_clause(result.learn_share)}."
        f"{pages_clause(result.positions)} A random {one} earns "
        f"{result.random_ctr:.2%}, the best single {one} {result.best_single_ctr:.2%}, and each "
        f"reader's own best (the oracle) {result.oracle_ctr:.2%}."
    )


def tune_verdict(winner: GridPoint, logged: float | None, in_clicks: bool) -> str:
    verdict, style = f"{winner.spec} did best in the search.", rate_style(in_clicks)
    if winner.ctr:
        rate = winner.ctr.text(style)
        verdict += f" On data that the search never saw, it earns {rate} while learning."
        if logged is not None:
            verdict += f" The log itself earned {logged:{style}} there."
    return verdict


def scenario_search(name: str, visits: int, seeds: int, positions: int) -> str:
    return (
        f"The search ran {counted(visits, 'visit')} on each of {counted(seeds, 'seed')} of "
        f"{name}. The winner's own figure is from {counted(seeds, 'other seed')}."
        f"{pages_clause(positions)}"
    )


def delay_sentence(delay: int) -> str:
    return f" Outcomes reached the learners once in {delay:,} events." if delay > 1 else ""


def log_search(name: str, searched: int, held_out: int) -> str:
    return (
        f"The search replayed the first {counted(searched, 'event')} of {name}. The "
        f"winner's own figure is from the last {held_out:,}, where it began again from nothing."
    )


def tune_notes(shape: GridShape, confirmed: Estimate | None) -> list[str]:
    notes = [
        f"The best {name}, {value:g}, is on the grid's edge. Try {way} values too."
        for name, value, way in shape.edges
    ]
    if shape.tied == shape.points > 1:
        notes.append("The grid is flat: these data cannot tell any setting from the best.")
    elif shape.tied > 1:
        where = " and ".join(
            f"{name} from {v[0]:g} to {v[-1]:g}" if len(v) > 1 else f"{name} at {v[0]:g}"
            for name, v in shape.tied_values.items()
        )
        notes.append(
            f"The top is flat: {shape.tied} settings, with {where}, are too close to call."
        )
    if confirmed is None:
        notes.append("The later part of the log cannot judge the winner, so it is not confirmed.")
    elif confirmed.low is None:
        notes.append("One seed or repeat cannot tell a better setting from a luckier one.")
    return notes


def paper_verdict(holds: Sequence[bool], with_change: bool, own: Estimate, strong: Estimate) -> str:
    """The last of `holds` is hybrid's lead at the paper's ridge, where its gain is `own`."""
    count = "all three" if all(holds) else f"{('none', 'one', 'two')[sum(holds)]} of the three"
    rest = ", and hybrid's lead only with a stronger ridge" if with_change and not holds[-1] else ""
    return (
        f"The simulation shows {count} findings in the paper{rest}. With 1% of the data, "
        f"linucb-hybrid's lead over linucb is {own.text('+.1%')} at the paper's ridge of 1, "
        f"and {strong.text('+.1%')} with ridge=300."
    )


def paper_evidence(where: str, gains: Mapping[tuple[str, str], Estimate]) -> str:
    listed = "; ".join(f"{a} over {b} {gain.text('+.1%')}" for (a, b), gain in gains.items())
    return f"{where}: {listed}."


def paper_claims(result: PaperData) -> list[str]:
    shown = {True: "shown", False: "not shown beyond chance"}
    return [f"{one.claim}: {shown[one.holds]}. {one.evidence}" for one in result.claims]


def paper_summary(result: PaperData) -> str:
    return (
        f"Our figures come from a simulation: a week of the scenario today on each of "
        f"{result.seeds} seeds, with settings tuned for learning CTR on one day of other seeds. "
        "Our hybrids have ridge=300, and the paper's have 1. "
        f"Those in brackets are from {_SOURCE}. Both are multiples of a random story's CTR."
    )
