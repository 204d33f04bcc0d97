"""A replay's findings in words: who beats whom, who beats the log, and what to be wary of."""

import math
from typing import NamedTuple

from bandit.stats import estimates
from bandit.stats.estimates import SIGNIFICANCE, Estimate, Pair
from bandit.stats.sample_size import growth_to_settle, rounded_up
from bandit.studies.replay.accumulator import FEWEST_CLICKS, Accumulator
from bandit.studies.replay.result import ReplayedPolicy
from bandit.text import counted, rate_style

_LEAST_GROWTH = 2
_MOST_GROWTH = 1000
"""A log that would have to grow more than this many times is not worth waiting for."""


class Call(NamedTuple):
    decided: bool
    advice: str = ""
    """Why a gap is not decided, and what would settle it."""


class Verdicts:
    def __init__(self, accumulator: Accumulator) -> None:
        self._accumulator, self._in_clicks = accumulator, accumulator.in_clicks
        count = len(accumulator.specs)
        self.against_log = [self._call(p, accumulator.logger, count) for p in range(count)]
        self.standings = [
            accumulator.standing(p, self._beats_log(p), self._warning(p)) for p in range(count)
        ]
        places = estimates.pairs_of(count)
        self.pairs = [self._pair(a, b, len(places)) for a, b in places]
        rated = {p: standing for p, standing in enumerate(self.standings) if standing.ctr}
        self.best = max(rated, key=lambda p: _merit(rated[p]), default=None)
        """The highest earner of those that beat the log, or else of all with an estimate."""

    def _beats_log(self, p: int) -> bool:
        gain = self._accumulator.difference(p, self._accumulator.logger)
        return self.against_log[p].decided and gain is not None and gain.value > 0

    def _call(self, a: int, b: int, tests: int) -> Call:
        """Whether two tracks differ beyond chance, when this is one of `tests` such questions."""
        rates, risk = self._accumulator.rates, SIGNIFICANCE / tests
        gap = self._accumulator.difference(a, b, risk)
        if gap is None:
            return Call(False)
        if gap.low is None or gap.high is None:
            return Call(False, "One walk cannot tell a gap from luck: use more repeats.")
        size, clicks = abs(gap.value), rates.effective_clicks(a if gap.value > 0 else b)
        reach = gap.value - gap.low if gap.value > 0 else gap.high - gap.value
        if size > reach + 1e-12 and clicks >= FEWEST_CLICKS:  # rounding is no difference
            return Call(True)
        if rates.unseen_share(a) or rates.unseen_share(b):
            return Call(False, "Only a log that tries every article on every reader can settle it.")
        low, high = self._accumulator.reward_range
        growth = growth_to_settle(size / (high - low), rates.difference_error(a, b), risk)
        growth = max(growth, _LEAST_GROWTH)
        why, alone = "", self._accumulator.difference(a, b)
        if clicks < FEWEST_CLICKS:
            why = "Too few clicks stand behind it. "
            growth = max(growth, FEWEST_CLICKS / max(clicks, 1))
        elif alone and (alone.low or 0) * (alone.high or 0) > 0:
            why = f"{estimates.AMONG_MANY} "
        if growth > _MOST_GROWTH:
            events = rounded_up(_MOST_GROWTH * rates.events)
            return Call(
                False,
                f"{why}It would take over {events:,} events to settle.",
            )
        events = rounded_up(growth * rates.events)
        return Call(False, f"{why}If the gap held, about {events:,} events would settle it.")

    def _pair(self, a: int, b: int, tests: int) -> Pair:
        one, other = self.standings[a].spec, self.standings[b].spec
        if (difference := self._accumulator.difference(a, b)) is None:
            verdict = f"This log cannot compare {one} with {other}."
            return Pair(a=one, b=other, difference=None, winner=None, verdict=verdict)
        return estimates.judge(one, other, difference, *self._call(a, b, tests), self._in_clicks)

    def headline(self) -> str:
        """Leads with the gain over what the site runs today, which is what the log earned."""
        style = rate_style(self._in_clicks)
        logged = self._accumulator.logged_ctr
        if self.best is None:
            return f"This log cannot judge any of these policies. It earned {logged:{style}}."
        if not self._accumulator.rates.rate(self._accumulator.logger):
            return "No clear winner: this log has no clicks to tell one policy from another."
        best, call = self.standings[self.best], self.against_log[self.best]
        assert best.ctr and best.gain
        rates = f"{best.ctr.value:{style}} against {logged:{style}}"
        gain = self._gain(best.gain)
        if best.beats_log:
            lift = f", or {best.gain.value / logged:.0%} more clicks" if self._in_clicks else ""
            opening = f"{best.spec} would gain {gain} over what the site runs today"
            return f"{opening}: {rates}{lift}.{self._rivals(self.best)}"
        if call.decided:
            return (
                "None of these would gain on what the site runs today. The best, "
                f"{best.spec}, would earn {rates}, a change of {gain}."
            )
        opening = f"No clear winner over what the site runs today. The best, {best.spec}, would"
        if abs(best.gain.value) < 1e-6 * abs(logged):
            return f"{opening} earn the same {logged:{style}}."
        close = "" if best.gain.low is None else ", which is too close to call"
        return f"{opening} earn {rates}, a change of {gain}{close}. {call.advice}"

    def _gain(self, gain: Estimate) -> str:
        text = gain.scaled(100).text("z.2f") if self._in_clicks else gain.text("z.3g")
        value, bracket, interval = text.partition(" (")
        return f"{value} {'points' if self._in_clicks else 'a visit'}{bracket}{interval}"

    def _rivals(self, best: int) -> str:
        met = estimates.rivals([standing.spec for standing in self.standings], self.pairs, best)
        if close := [spec for spec, won in met.items() if not won]:
            return f" Against {estimates.in_a_row(close)} it is too close to call."
        judged = "" if all(standing.ctr for standing in self.standings) else " with an estimate"
        return f" It beats every other policy{judged}." if met else ""

    def _warning(self, p: int) -> str | None:
        rates, spec = self._accumulator.rates, self._accumulator.specs[p]
        if rates.rate(p) is None:
            return f"This log cannot judge {spec.text}, which never chose the logged article."
        mean, error = rates.mean_weight(p)
        if not rates.can_judge(p):
            return (
                f"This log cannot judge {spec.text}: about {1 - mean:.0%} of its choices are ones "
                "that the logger seldom or never made. Log some traffic at random to judge it."
            )
        if unseen := rates.unseen_share(p):
            return (
                f"About {unseen:.0%} of the traffic of {spec.text} goes where the logger never "
                "did. Its estimate is for the rest, and its interval allows any reward there."
            )
        if mean - 4 * error > 1.1:
            return (
                f"The weights of {spec.text} average {mean:.2f} and should average 1, so the "
                "propensities look too small. That inflates ips most."
            )
        if spec.policy.learns and rates.effective_clicks(p) < FEWEST_CLICKS:
            learned = counted(round(self._accumulator.learned[p]), "event")
            return f"{spec.text} learned from {learned}, and its estimate rests on few clicks."
        if rates.effective_clicks(p) < FEWEST_CLICKS:
            return f"The estimate of {spec.text} rests on few clicks."
        return None


def _merit(standing: ReplayedPolicy) -> tuple[bool, float]:
    return standing.beats_log, standing.ctr.value if standing.ctr else -math.inf
