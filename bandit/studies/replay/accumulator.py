"""Everything that a replay adds up as it goes, and the estimates that follow, in the log's unit."""

from itertools import pairwise

import numpy as np

from bandit.policies.spec import Spec
from bandit.stats.curves import Curve, curve_points
from bandit.stats.estimates import SIGNIFICANCE, Estimate
from bandit.stats.weighting import DoublyRobust, WeightedRates
from bandit.studies.replay.reader_segments import Segmenter
from bandit.studies.replay.replicates import Steps
from bandit.studies.replay.result import (
    WEIGHT_EDGES,
    ReplayCurves,
    ReplayedPolicy,
    Segment,
    Segments,
)
from bandit.visits import Events, Floats, at_places

FEWEST_CLICKS = 10
"""A lead that rests on fewer effective clicks than this names no winner."""


class Accumulator:
    """Track p weights the events as policy p chose, and the track `logger` as the log did."""

    def __init__(
        self,
        specs: list[Spec],
        repeats: int,
        events: int,
        reward_range: tuple[float, float],
        segmenter: Segmenter | None,
        robust: bool,
    ) -> None:
        count = len(specs)
        self.specs, self.logger, self.reward_range = specs, count, reward_range
        self.in_clicks = reward_range == (0, 1)
        self.rates = WeightedRates(count + 1, repeats)
        self.clicks = 0
        self.offered: set[str] = set()
        self.learned = np.zeros(count)
        """[policy]: the events learned from, as a mean over the walks."""
        self._repeats, self._segmenter = repeats, segmenter
        self._deployed, self._plain = (WeightedRates(count, repeats) for _ in range(2))
        self._robust = DoublyRobust(self.rates, count, repeats) if robust else None
        names = segmenter.names if segmenter else []
        self._segments = [WeightedRates(count + 1, repeats) for _ in names]
        self._matched, self._paid, self._truth, self._largest = np.zeros((4, count))
        self._learns = np.array([spec.policy.learns for spec in specs])
        self._even = WeightedRates(1, 1)  # the track of a policy that shows any article
        self._weight_by_size = np.zeros((count, len(WEIGHT_EDGES) + 1))
        self._points = curve_points(events).tolist()
        self._logged: list[float] = []
        self._curves: list[list[Estimate | None]] = []  # [point, policy], like the next two
        self._plains: list[list[Estimate | None]] = []
        self._truths: list[Floats] = []

    def add(self, events: Events, steps: Steps, guesses: tuple[Floats, Floats] | None) -> None:
        """`guesses` are the reward model's, at the chosen places and at the logged one."""
        rewards, matches = events.rewards, steps.chosen == events.logged
        self.offered.update(events.visits.articles)
        paid = np.flatnonzero(rewards)
        low, high = self.reward_range
        self.clicks += int(np.count_nonzero(rewards > -low / (high - low)))
        for total, flags in [
            (self._matched, matches),
            (self.learned, steps.taught),
            (self._paid, steps.taught[..., paid]),
        ]:
            total += [np.count_nonzero(policy) / self._repeats for policy in flags]
        self._cap_starved_learners()
        self._measure_unevenness(events)
        self._deployed.add(steps.deployed, rewards)
        if guesses and self._robust:
            self._robust.add(steps.weights, rewards, *guesses)
        self._add_sizes(steps.weights)
        weights = np.concatenate([steps.weights, np.ones_like(steps.weights[:1])])
        if self._segmenter:
            segment_of = self._segmenter.assign(events.visits.contexts)
            for segment, rates in enumerate(self._segments):
                members = np.flatnonzero(segment_of == segment)
                rates.add(weights.take(members, axis=2), rewards[members])

        # The block is cut at each point of the curves, to take the estimates so far.
        start = self.rates.events
        cuts = [point - start for point in self._points if 0 < point - start < len(rewards)]
        chances = (
            None if events.visits.true_ctr is None else at_places(events.visits.truth, steps.chosen)
        )
        for first, last in pairwise([0, *cuts, len(rewards)]):
            self.rates.add(weights[..., first:last], rewards[first:last])
            if chances is not None:
                self._truth += chances[..., first:last].sum(axis=2).mean(axis=1)
                self._plain.add(matches[..., first:last].astype(np.float64), rewards[first:last])
            if start + last in self._points:
                self._mark_point()

    def _cap_starved_learners(self) -> None:
        """Walks that met hardly any click all stay alike, and their spread hides how differently
        one click would have sent them. Such an estimate is worth no more than its matches."""
        starved = (self._paid < FEWEST_CLICKS) & self._learns
        most = np.where(starved, np.maximum(self._matched, 1), np.inf)
        self.rates.most_trials[: self.logger] = self._deployed.most_trials[:] = most

    def _measure_unevenness(self, events: Events) -> None:
        """The relative variance of a random policy's weights, which is 0 on a uniform log."""
        visits = events.visits
        weights = 1 / events.propensities / visits.pool_sizes[visits.pool_of]
        self._even.add(weights[None, None], events.rewards)
        unevenness = max(self._even.events / self._even.effective_events(0) - 1, 0)
        for rates in (self.rates, self._deployed, *self._segments):
            rates.unevenness[: self.logger] = unevenness * self._learns

    def _add_sizes(self, weights: Floats) -> None:
        self._largest = np.maximum(self._largest, weights.max(axis=(1, 2)))
        for totals, first_walk in zip(self._weight_by_size, weights[:, 0], strict=True):
            heavy = first_walk[first_walk > 0]
            # A rounded propensity must not tip a weight of 10 over the edge at 10.
            sizes = np.searchsorted(WEIGHT_EDGES, heavy * 0.999)
            totals += np.bincount(sizes, heavy, len(totals))

    def _mark_point(self) -> None:
        policies = range(self.logger)
        self._logged.append(self._mean_reward(self.rates))
        self._curves.append([self.estimate(p) for p in policies])
        if self._plain.events:
            self._truths.append(self._truth / self.rates.events)
            plain = [self._plain.rate(p) for p in policies]
            self._plains.append([None if rate is None else Estimate(value=rate) for rate in plain])

    @property
    def events(self) -> int:
        return self.rates.events

    @property
    def logged_ctr(self) -> float:
        return self._logged[-1]

    def _mean_reward(self, rates: WeightedRates) -> float:
        low, high = self.reward_range
        return low + (high - low) * (rates.rate(self.logger) or 0.0)

    def _has_interval(self, track: int) -> bool:
        """One replay of a learner says nothing of how far its path might have gone otherwise."""
        return self._repeats > 1 or track == self.logger or not self.specs[track].policy.learns

    def _in_unit(self, estimate: Estimate, *tracks: int) -> Estimate:
        """Undoes the scaling of rewards. Two `tracks` make a difference, which has no offset."""
        low, high = self.reward_range
        estimate = estimate.scaled(high - low, 0.0 if len(tracks) == 2 else low)
        return estimate if all(map(self._has_interval, tracks)) else Estimate(value=estimate.value)

    def estimate(self, p: int, rates: WeightedRates | None = None) -> Estimate | None:
        rates = rates or self.rates
        return self._in_unit(rates.estimate(p), p) if rates.can_judge(p) else None

    def difference(
        self, a: int, b: int, risk: float = SIGNIFICANCE, rates: WeightedRates | None = None
    ) -> Estimate | None:
        rates = rates or self.rates
        if not (rates.can_judge(a) and rates.can_judge(b)):
            return None
        return self._in_unit(rates.difference(a, b, risk), a, b)

    def _ips(self, p: int) -> Estimate:
        """Unlike the others, it weights the rewards' offset too, and so gains some noise."""
        scaled, offset = self._in_unit(self.rates.ips(p), p), self.reward_range[0]
        mean, error = self.rates.mean_weight(p)
        moved, more = scaled.scaled(1, offset * (mean - 1)), 1.96 * abs(offset) * error
        if moved.low is None or moved.high is None:
            return moved
        return Estimate(value=moved.value, low=moved.low - more, high=moved.high + more)

    def standing(self, p: int, beats_log: bool, warning: str | None) -> ReplayedPolicy:
        judged, robust = self.rates.can_judge(p), self._robust
        return ReplayedPolicy(
            spec=self.specs[p].text,
            ctr=self.estimate(p),
            deployed_ctr=self.estimate(p, self._deployed) if judged else None,
            ips=self._ips(p) if judged else None,
            dr=self._in_unit(robust.estimate(p), p) if judged and robust else None,
            gain=self.difference(p, self.logger),
            beats_log=beats_log,
            matched=round(self._matched[p], 6),
            learned_from=round(self.learned[p], 6),
            effective_events=self.rates.effective_events(p),
            mean_weight=self.rates.mean_weight(p)[0],
            largest_weight=self._largest[p],
            true_ctr=self._truths[-1][p] if self._truths else None,
            warning=warning,
        )

    def segments(self) -> Segments | None:
        if self._segmenter is None:
            return None
        groups = []
        for name, rates in zip(self._segmenter.names, self._segments, strict=True):
            if rates.events:
                rates.most_trials = self.rates.most_trials * rates.events / self.rates.events
                gain = self._judged(
                    [
                        self.difference(p, self.logger, SIGNIFICANCE, rates)
                        for p in range(self.logger)
                    ]
                )
                logged = self._mean_reward(rates)
                groups.append(Segment(name=name, events=rates.events, logged_ctr=logged, gain=gain))
        return Segments(method=self._segmenter.method, groups=groups)

    def _judged(self, by_policy: list[Estimate | None]) -> list[Estimate | None]:
        """Luck in a part of the log can give an estimate to a policy that the whole refuses."""
        return [one if self.rates.can_judge(p) else None for p, one in enumerate(by_policy)]

    def curves(self) -> ReplayCurves:
        def by_policy(points: list[list[Estimate | None]]) -> list[Curve]:
            return [Curve.of_estimates(column) for column in zip(*points, strict=True)]

        totals = self._weight_by_size.sum(axis=1, keepdims=True)
        return ReplayCurves(
            events=self._points,
            logged=self._logged,
            ctr=by_policy(list(map(self._judged, self._curves))),
            truth=np.transpose(self._truths).tolist() if self._truths else None,
            plain=by_policy(self._plains) if self._truths else None,
            weight_shares=(self._weight_by_size / np.where(totals > 0, totals, 1)).tolist(),
        )
