"""Estimates with 95% intervals, and verdicts on pairs of policies."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np
from pydantic import BaseModel
from scipy import special

from bandit.visits import Floats

SIGNIFICANCE = 0.05
"""The chance that an interval misses, and that any of a study's verdicts is a false one."""
AMONG_MANY = "Among this many comparisons, chance could make such a gap."


class Estimate(BaseModel, frozen=True):
    value: float
    low: float | None = None
    high: float | None = None

    def text(self, style: str = ".2%") -> str:
        if self.low is None or self.high is None:
            return format(self.value, style)
        return f"{self.value:{style}} ({self.low:{style}} to {self.high:{style}})"

    def scaled(self, factor: float, offset: float = 0.0) -> "Estimate":
        value = offset + factor * self.value
        if self.low is None or self.high is None:
            return Estimate(value=value)
        low, high = sorted((offset + factor * self.low, offset + factor * self.high))
        return Estimate(value=value, low=low, high=high)


class Pair(BaseModel, frozen=True):
    a: str
    b: str
    difference: Estimate | None
    """a's CTR less b's."""
    winner: str | None
    verdict: str


def pairs_of(count: int) -> list[tuple[int, int]]:
    return list(combinations(range(count), 2))


def margin(samples: Floats, risk: float = SIGNIFICANCE) -> Floats:
    """Half the width of Student's interval for the mean along the first axis."""
    count = len(samples)
    spread = samples.std(axis=0, ddof=1) / count**0.5
    return np.asarray(special.stdtrit(count - 1, 1 - risk / 2) * spread)


def mean_estimate(samples: Floats, floor: float = -np.inf, ceiling: float = np.inf) -> Estimate:
    value = float(samples.mean())
    if len(samples) < 2:
        return Estimate(value=value)
    half = float(margin(samples))
    return Estimate(value=value, low=max(value - half, floor), high=min(value + half, ceiling))


def p_value(differences: Floats) -> float:
    """Of the paired t-test that the mean difference is zero."""
    if len(differences) < 2 or np.abs(differences).max() < 1e-12:  # rounding is no difference
        return 1.0
    error = differences.std(ddof=1) / len(differences) ** 0.5
    if error == 0:
        return 0.0
    return float(2 * special.stdtr(len(differences) - 1, -abs(differences.mean()) / error))


def holm(p_values: Sequence[float]) -> list[bool]:
    """Holm's correction: which tests pass, at an overall risk of RISK."""
    passed = [False] * len(p_values)
    for rank, at in enumerate(np.argsort(p_values)):
        if p_values[at] > SIGNIFICANCE / (len(p_values) - rank):
            break
        passed[at] = True
    return passed


def judge(
    a: str, b: str, difference: Estimate, decided: bool, advice: str = "", in_clicks: bool = True
) -> Pair:
    """Puts a paired difference in words. `advice` follows a verdict of too close to call."""
    ahead, behind, sign = (a, b, 1) if difference.value >= 0 else (b, a, -1)
    lead = difference.scaled(sign * (100 if in_clicks else 1))
    style, unit = ("z.3f", " points") if in_clicks else ("z.3g", "")
    points = f"{lead.value:{style}}{unit}"
    if lead.low is not None and lead.high is not None:
        points += f" (95% interval {lead.low:{style}} to {lead.high:{style}})"
    if decided:
        verdict = f"{ahead} beats {behind} by {points}."
    else:
        verdict = f"{ahead} and {behind} are too close to call: the gap is {points}."
        if lead.low is not None and lead.low > 0 and not advice:
            advice = AMONG_MANY
    return Pair(
        a=a,
        b=b,
        difference=difference,
        winner=ahead if decided else None,
        verdict=verdict if decided else f"{verdict} {advice}".strip(),
    )


def headline(
    specs: Sequence[str],
    rates: Sequence[float | None],
    pairs: Sequence[Pair],
) -> str:
    """One sentence on who leads, and whether that lead is beyond chance."""
    rated = {at: rate for at, rate in enumerate(rates) if rate is not None}
    if not rated:
        return "No policy could be estimated."
    first = max(rated, key=rated.__getitem__)
    leader = specs[first]
    opening = f"{leader} earns {rated[first]:.2%} while learning"
    beaten = rivals(specs, pairs, first)
    close = [spec for spec, won in beaten.items() if not won]
    if not beaten:
        return f"{opening}."
    if not close:
        others = "" if len(rated) == len(specs) else " with an estimate"
        return f"{opening}, and beats every other policy{others} beyond chance."
    if all(pair.difference is None or pair.difference.low is None for pair in pairs):
        return f"{opening}. One seed cannot tell a lead from luck: use more."
    if len(close) == len(beaten):
        return f"No clear winner. {opening}, and is too close to the others to call."
    return f"{opening}. Against {in_a_row(close)} it is too close to call; it beats the rest."


def rivals(specs: Sequence[str], pairs: Sequence[Pair], leader: int) -> dict[str, bool]:
    """Each other policy that the leader could be compared with, and whether the leader won."""
    return {
        specs[a + b - leader]: pair.winner == specs[leader]
        for (a, b), pair in zip(pairs_of(len(specs)), pairs, strict=True)
        if leader in (a, b) and pair.difference is not None and pair.a != pair.b
    }


def in_a_row(names: Sequence[str]) -> str:
    return names[0] if len(names) == 1 else f"{', '.join(names[:-1])} and {names[-1]}"
