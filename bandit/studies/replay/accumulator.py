"""Everything that a replay adds up as it goes, and the estimates that follow, in the log's unit."""

from collections.abc import Iterable
from functools import partial
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from pydantic import BaseModel

from bandit.policies.spec import Spec
from bandit.results.replay import WEIGHT_EDGES, ReplayCurves, Segmentation, SegmentResult
from bandit.snapshot import Snapshot
from bandit.stats.curves import Curve, curve_points
from bandit.stats.estimates import SIGNIFICANCE, Estimate
from bandit.stats.estimators import FURTHER_ESTIMATORS, WeightedEvents
from bandit.stats.intervals import Intervals
from bandit.stats.sums import Design, MeanSums, SnipsSums
from bandit.studies.replay.rankers import OFF_POOL
from bandit.studies.replay.reader_segments import Segmenter
from bandit.studies.replay.replicates import Trajectories
from bandit.visits import Events, Floats

FEWEST_CLICKS = 10
"""A lead that rests on fewer effective clicks than this names no winner."""


class _PolicyCounts(NamedTuple):
    """By policy. The first five are means over the replicates."""

    matched: Floats
    learned: Floats
    learned_clicks: Floats
    off_pool: Floats
    true_clicks: Floats
    largest_weight: Floats
    weight_by_size: Floats


class _CurvePoint(BaseModel):
    logged: float
    ctr: list[Estimate | None]
    truth: list[float]
    plain: list[float | None]


class Accumulator:
    """Policies go by their place in `specs`. After them comes `logger`, whose weights are all 1."""

    def __init__(
        self,
        specs: list[Spec],
        repeats: int,
        events: int,
        reward_range: tuple[float, float],
        segmenter: Segmenter | None,
        clustered: bool,
        every_point: bool,
    ) -> None:
        self.specs, self.reward_range, self.in_clicks = specs, reward_range, reward_range == (0, 1)
        self.logger = count = len(specs)
        self._repeats, self._segmenter = repeats, segmenter
        self._learns = np.array([*(spec.policy.learns for spec in specs), False])
        self._cuts = curve_points(events).tolist()  # the same either way, and so the last bits too
        self._curve_events = self._cuts if every_point else self._cuts[::-7][::-1]

        self.clicks = 0
        self.offered: set[str] = set()
        self._points: list[_CurvePoint] = []
        sizes = np.zeros((count, len(WEIGHT_EDGES) + 1))
        self._counts = _PolicyCounts._make([*np.zeros((6, count)), sizes])
        zeros = partial(SnipsSums.zeros, count + 1, repeats, clustered)
        self._snips, self._deployed, self._plain = zeros(), zeros(), zeros()
        self._random = SnipsSums.zeros(2, 1, clustered)  # of a policy that shows any article
        self._further = {
            name: MeanSums.zeros(count, repeats, clustered) for name in FURTHER_ESTIMATORS
        }
        self._segments = [zeros() for _ in (segmenter.names if segmenter else [])]

    def _arrays(self) -> dict[str, Floats]:
        groups: list[tuple[Floats, ...]] = [self._counts, self._snips, self._deployed, self._plain]
        groups += [self._random, *self._further.values(), *self._segments]
        return {f"{n}.{at}": a for n, group in enumerate(groups) for at, a in enumerate(group)}

    def snapshot(self) -> Snapshot:
        points = [point.model_dump() for point in self._points]
        facts = {"clicks": self.clicks, "offered": sorted(self.offered), "points": points}
        return Snapshot(facts, self._arrays())

    def restore(self, saved: Snapshot) -> None:
        self.clicks, self.offered = saved.facts["clicks"], set(saved.facts["offered"])
        self._points = [_CurvePoint(**point) for point in saved.facts["points"]]
        for name, array in self._arrays().items():
            array[:] = saved.arrays[name]

    def add(
        self, events: Events, taken: Trajectories, predictions: tuple[Floats, Floats] | None
    ) -> None:
        visits, rewards, matches = events.visits, events.rewards, taken.chosen == events.logged
        self.offered.update(visits.articles)
        low, high = self.reward_range
        self.clicks += int(np.count_nonzero(rewards > -low / (high - low)))
        for total, flags in [
            (self._counts.matched, matches),
            (self._counts.learned, taken.learned),
            (self._counts.off_pool, taken.chosen == OFF_POOL),
            (self._counts.learned_clicks, taken.learned[..., np.flatnonzero(rewards)]),
        ]:
            total += [np.count_nonzero(policy) / self._repeats for policy in flags]
        self._add_sizes(taken.weights)
        design = Design(events.traffic, events.readers)
        for name, estimator in FURTHER_ESTIMATORS.items():
            if terms := estimator(WeightedEvents(taken.weights, rewards, predictions)):
                self._further[name].add(terms, design)

        def add_snips(sums: SnipsSums, weights: Floats, part: Any = slice(None)) -> None:
            sums.add(weights, rewards[part], design.part(part))

        random = 1 / events.propensities / visits.pool_sizes[events.pool_of]
        add_snips(self._random, random[None, None])
        add_snips(self._deployed, taken.deployed)
        weights = taken.weights
        if self._segmenter:
            segment_of = self._segmenter.assign(visits.contexts)[events.visit_of]
            for segment, sums in enumerate(self._segments):
                members = np.flatnonzero(segment_of == segment)
                add_snips(sums, weights.take(members, axis=2), members)

        # The block is cut at each point of the curves, to take the estimates so far.
        start = self.events
        cuts = [point - start for point in self._cuts if 0 < point - start < len(rewards)]
        truth = None
        if visits.true_ctr is not None:
            truth = visits.page_truth[events.visit_of, events.position_of, taken.chosen]
        for first, last in pairwise([0, *cuts, len(rewards)]):
            part = slice(first, last)
            add_snips(self._snips, weights[..., part], part)
            if truth is not None:
                self._counts.true_clicks[:] += truth[..., part].sum(axis=2).mean(axis=1)
                add_snips(self._plain, matches[..., part].astype(np.float64), part)
            if start + last in self._curve_events:
                self._points.append(self._point())

    def _add_sizes(self, weights: Floats) -> None:
        largest = self._counts.largest_weight
        np.maximum(largest, weights.max(axis=(1, 2)), out=largest)
        for totals, first_replicate in zip(self._counts.weight_by_size, weights[:, 0], strict=True):
            heavy = first_replicate.take(np.flatnonzero(first_replicate > 0))
            # A rounded propensity must not tip a weight of 10 over the edge at 10.
            totals += np.bincount(np.searchsorted(WEIGHT_EDGES, heavy * 0.999), heavy, len(totals))

    def _point(self) -> _CurvePoint:
        policies, intervals = range(self.logger), self.intervals()
        return _CurvePoint(
            logged=self._mean_reward(self._snips),
            ctr=[self.estimate(intervals, p) for p in policies],
            truth=(self._counts.true_clicks / self.events).tolist() if self._plain.events else [],
            plain=[self._plain.rate(p) for p in policies],
        )

    @property
    def events(self) -> int:
        return self._snips.events

    @property
    def logged_ctr(self) -> float:
        return self._mean_reward(self._snips)

    def _mean_reward(self, sums: SnipsSums) -> float:
        low, high = self.reward_range
        return low + (high - low) * (sums.rate(self.logger) or 0.0)

    def intervals(self, sums: SnipsSums | None = None) -> Intervals:
        """As they stand, for the policies while learning unless other `sums` are given."""
        sums = sums or self._snips
        # Replicates that met hardly any click all stay alike, and their spread hides how
        # differently one click would have sent them. Such a sample is no larger than its matches.
        starved = (self._counts.learned_clicks < FEWEST_CLICKS) & self._learns[:-1]
        caps = np.append(np.where(starved, np.maximum(self._counts.matched, 1), np.inf), np.inf)
        if sums.events < self.events:
            caps = caps * sums.events / self.events
        # The relative variance of a random policy's weights, which is 0 on a uniform log.
        unevenness = max(self._random.traffic / self._random.effective_traffic(0) - 1, 0)
        return Intervals(sums, caps, unevenness * self._learns)

    def _in_unit(self, estimate: Estimate, *policies: int) -> Estimate:
        """Undoes the scaling of rewards. Two `policies` make a difference, which has no offset."""
        low, high = self.reward_range
        estimate = estimate.scaled(high - low, 0.0 if len(policies) == 2 else low)
        # One replicate of a learner says nothing of how far its path might have gone otherwise.
        unknown = self._repeats == 1 and any(self._learns[p] for p in policies)
        return Estimate(value=estimate.value) if unknown else estimate

    def estimate(self, intervals: Intervals, p: int) -> Estimate | None:
        return self._in_unit(intervals.snips(p), p) if intervals.can_judge(p) else None

    def difference(
        self, intervals: Intervals, a: int, b: int, level: float = SIGNIFICANCE
    ) -> Estimate | None:
        if not (intervals.can_judge(a) and intervals.can_judge(b)):
            return None
        return self._in_unit(intervals.difference(a, b, level), a, b)

    def _ips(self, intervals: Intervals, p: int) -> Estimate:
        """Unlike the others, it weights the rewards' offset too, and so gains some noise."""
        scaled, offset = self._in_unit(intervals.ips(p), p), self.reward_range[0]
        mean, error = intervals.mean_weight(p)
        moved, more = scaled.scaled(1, offset * (mean - 1)), 1.96 * abs(offset) * error
        if moved.low is None or moved.high is None:
            return moved
        return Estimate(value=moved.value, low=moved.low - more, high=moved.high + more)

    def share_off_pool(self, p: int) -> float:
        return float(self._counts.off_pool[p] / self.events)

    def numbers(self, p: int) -> dict[str, Any]:
        """The fields of `ReplayedPolicy` that need no verdict."""
        intervals, truth = self.intervals(), self._points[-1].truth
        judged = intervals.can_judge(p)
        further = {
            name: self._in_unit(intervals.mean_of(p, sums), p)
            for name, sums in self._further.items()
            if judged and sums.residuals[0] and np.isfinite(sums.totals[p]).all()
        }
        return {
            "ctr": self.estimate(intervals, p),
            "deployed_ctr": self.estimate(self.intervals(self._deployed), p) if judged else None,
            "ips": self._ips(intervals, p) if judged else None,
            "gain": self.difference(intervals, p, self.logger),
            "matched": round(self._counts.matched[p], 6),
            "learned_from": round(self._counts.learned[p], 6),
            "effective_events": self._snips.effective_events(p),
            "mean_weight": intervals.mean_weight(p)[0],
            "largest_weight": self._counts.largest_weight[p],
            "true_ctr": truth[p] if truth else None,
        } | {name: further.get(name) for name in self._further}

    def segments(self) -> Segmentation | None:
        if self._segmenter is None:
            return None

        def segment(name: str, sums: SnipsSums) -> SegmentResult:
            intervals, logged = self.intervals(sums), self._mean_reward(sums)
            gains = (self.difference(intervals, p, self.logger) for p in range(self.logger))
            gain = self._judged(gains)
            return SegmentResult(name=name, events=sums.events, logged_ctr=logged, gain=gain)

        named = zip(self._segmenter.names, self._segments, strict=True)
        groups = [segment(name, sums) for name, sums in named if sums.events]
        return Segmentation(method=self._segmenter.method, groups=groups)

    def _judged(self, by_policy: Iterable[Estimate | None]) -> list[Estimate | None]:
        """Noise in a part of the log can give an estimate to a policy that the whole refuses."""
        whole = self.intervals()
        return [one if whole.can_judge(p) else None for p, one in enumerate(by_policy)]

    def curves(self) -> ReplayCurves:
        points, simulated, sizes = self._points, self._plain.events, self._counts.weight_by_size
        ctr = zip(*(self._judged(point.ctr) for point in points), strict=True)
        plain = zip(*(point.plain for point in points), strict=True)
        totals = sizes.sum(axis=1, keepdims=True)
        return ReplayCurves(
            events=self._curve_events,
            logged=[point.logged for point in points],
            ctr=list(map(Curve.of_estimates, ctr)),
            truth=np.transpose([point.truth for point in points]).tolist() if simulated else None,
            plain=[Curve(value=list(rates)) for rates in plain] if simulated else None,
            weight_shares=(sizes / np.where(totals > 0, totals, 1)).tolist(),
        )
