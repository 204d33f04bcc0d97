"""Replay: what policies would have earned on a log (Li, Chu, Langford and Schapire 2010)."""

from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from bandit.engine.learner import Learner, teaching_visits
from bandit.errors import BanditError, check_share, check_whole_number
from bandit.logs import Log, LogOptions, open_log
from bandit.policies.spec import Spec, parse_line_up
from bandit.studies import estimates
from bandit.studies.curves import Curve, curve_points
from bandit.studies.estimates import RISK, Estimate, Pair
from bandit.studies.replay_result import Replay, ReplayCurves, ReplayStanding
from bandit.studies.simulated_log import SimulatedLog
from bandit.studies.weighting import WeightedRates
from bandit.studies.work import Progress, count_jobs, part_of, silent
from bandit.text import counted
from bandit.visits import Events, Floats, at_places

if TYPE_CHECKING:
    import pandas as pd

LINE_UP = ("random", "egreedy", "linucb", "linucb-hybrid")
MOST_REPEATS = 100
FEWEST_CLICKS = 10
"""A lead that rests on fewer effective clicks than this names no winner."""


def replay(
    log: "str | Path | Sequence[str | Path] | pd.DataFrame | SimulatedLog",
    policies: Iterable[str] | None = None,
    *,
    repeats: int = 5,
    seed: int = 0,
    learn_share: float = 1.0,
    jobs: int | None = None,
    progress: Progress = silent,
    **options: Any,
) -> Replay:
    """Walks each policy through `log`, `repeats` times. `options` are those of `LogOptions`."""
    specs = parse_line_up(LINE_UP if policies is None else policies)
    repeats = check_whole_number("repeats", repeats, 1, MOST_REPEATS)
    seed = check_whole_number("seed", seed, 0)
    learn_share = check_share("learn_share", learn_share)
    jobs = count_jobs(jobs)
    if isinstance(log, SimulatedLog):
        source: Log | SimulatedLog = log
    else:
        source = open_log(log, LogOptions.typed(**options), part_of(progress, 0, 0.2))
        progress = part_of(progress, 0.2, 1)

    walk = _Walk(source, specs, repeats, seed, learn_share)
    with ThreadPoolExecutor(jobs) as threads:
        for events in source.blocks():
            walk.add(events, threads)
            progress(walk.rates.events / source.events)
    return walk.result()


class _Walk:
    """All replays of all policies, taken through the log together so that it is read once.

    Track p weights events as policy p chose, the next P as each would choose when deployed, and
    the last as the logger did.
    """

    def __init__(
        self, log: Log | SimulatedLog, specs: list[Spec], repeats: int, seed: int, share: float
    ) -> None:
        self._log, self._specs = log, specs
        self._repeats, self._seed, self._share = repeats, seed, share
        self._logger = 2 * len(specs)
        self.rates = WeightedRates(self._logger + 1, repeats)
        self._learners: dict[tuple[int, int], Learner] = {}
        self._matched, self._learned, self._paid, self._truth = np.zeros((4, len(specs), repeats))
        self._clicks = 0
        self._articles: set[str] = set()
        self._points = curve_points(log.events).tolist()
        self._curves: list[list[Estimate | None]] = []  # [point, policy]
        self._truths: list[list[float]] = []
        self._logged: list[float] = []

    def add(self, events: Events, threads: ThreadPoolExecutor) -> None:
        visits, count = events.visits, len(self._specs)
        if not self._learners:
            lengths = visits.contexts.shape[1], visits.features.shape[1]
            for p, repeat in np.ndindex(count, self._repeats):
                self._learners[p, repeat] = Learner(self._specs[p], *lengths, self._seed, repeat)
        weights = np.ones((self._logger + 1, self._repeats, len(visits)))
        chances = np.zeros((count, self._repeats, len(visits)))
        teaches = teaching_visits(visits, self._share)

        def walk(key: tuple[int, int]) -> None:
            p, repeat = key
            choices = self._learners[key].walk(visits, self._share)
            weights[p, repeat], weights[count + p, repeat] = choices.expected, choices.deployed
            matches = at_places(visits.worth, choices.chosen) > 0
            self._matched[key] += np.count_nonzero(matches)
            self._learned[key] += np.count_nonzero(matches & teaches)
            self._paid[key] += np.count_nonzero(events.rewards[matches & teaches])
            if events.chances is not None:
                chances[key] = at_places(events.chances, choices.chosen)

        list(threads.map(walk, self._learners))
        # Walks that met hardly any click all stay alike, and their spread hides how differently
        # one click would have sent them. Such an estimate is worth no more than its matches.
        for p, spec in enumerate(self._specs):
            starved = spec.policy.learns and self._paid[p].mean() < FEWEST_CLICKS
            self.rates.most_trials[[p, count + p]] = (
                max(self._matched[p].mean(), 1) if starved else np.inf
            )
        self._clicks += int(np.count_nonzero(events.rewards))
        self._articles.update(visits.articles)
        self._tally(visits.start, weights, chances, events.rewards)

    def _tally(self, start: int, weights: Floats, chances: Floats, rewards: Floats) -> None:
        """Adds a block, stopping at each point of the curves to take the estimates so far."""
        cuts = [point - start for point in self._points if 0 < point - start < len(rewards)]
        for first, last in pairwise([0, *cuts, len(rewards)]):
            self.rates.add(weights[..., first:last], rewards[first:last])
            self._truth += chances[..., first:last].sum(axis=2)
            if start + last in self._points:
                self._curves.append([self._estimate(p) for p in range(len(self._specs))])
                self._truths.append((self._truth.mean(axis=1) / self.rates.events).tolist())
                self._logged.append(self._in_unit(self.rates.estimate(self._logger)).value)

    def _has_estimate(self, track: int) -> bool:
        return self.rates.rate(track) is not None and self.rates.covered(track)

    def _has_interval(self, track: int) -> bool:
        """One replay of a learner says nothing of how far its path might have gone otherwise."""
        if self._repeats > 1 or track == self._logger:
            return True
        return not self._specs[track % len(self._specs)].policy.learns

    def _in_unit(self, estimate: Estimate, *tracks: int) -> Estimate:
        """Undoes the scaling of rewards. Two `tracks` make a difference, which has no offset."""
        low, high = self._log.reward_range
        estimate = estimate.scaled(high - low, 0.0 if len(tracks) == 2 else low)
        return estimate if all(map(self._has_interval, tracks)) else Estimate(value=estimate.value)

    def _estimate(self, track: int) -> Estimate | None:
        if not self._has_estimate(track):
            return None
        return self._in_unit(self.rates.estimate(track), track)

    def _difference(self, a: int, b: int, risk: float = RISK) -> Estimate | None:
        if not (self._has_estimate(a) and self._has_estimate(b)):
            return None
        return self._in_unit(self.rates.difference(a, b, risk), a, b)

    def _judge(self, a: int, b: int, pairs: int, in_clicks: bool) -> Pair:
        names = self._specs[a].text, self._specs[b].text
        difference, strict = self._difference(a, b), self._difference(a, b, RISK / pairs)
        if difference is None or strict is None:
            verdict = f"This log cannot compare {names[0]} with {names[1]}."
            return Pair(a=names[0], b=names[1], difference=None, winner=None, verdict=verdict)
        if strict.low is None or strict.high is None:
            decided, advice = False, "One replay cannot tell a gap from luck."
        elif self.rates.effective_clicks(a if strict.value > 0 else b) < FEWEST_CLICKS:
            decided, advice = False, "Too few clicks stand behind it."
        else:
            decided, advice = strict.low > 0 or strict.high < 0, ""
        return estimates.judge(*names, difference, decided, advice, in_clicks)

    def _note(self, p: int) -> str | None:
        spec = self._specs[p]
        if self.rates.rate(p) is None:
            return f"{spec.text} never chose the logged article, so it has no estimate."
        if not self.rates.covered(p):
            return f"This log cannot judge {spec.text}: it goes where the logger did not."
        if unseen := self.rates.unseen_share(p):
            return (
                f"About {unseen:.0%} of the traffic of {spec.text} goes where the logger never "
                "did. Its estimate is for the rest."
            )
        if spec.policy.learns and self.rates.effective_clicks(p) < FEWEST_CLICKS:
            learned = counted(round(self._learned[p].mean()), "event")
            return f"{spec.text} learned from only {learned}, and its estimate rests on few clicks."
        return None

    def result(self) -> Replay:
        log, count = self._log, len(self._specs)
        for spec in self._specs:
            if spec.policy.name == "fixed" and spec.values["article"] not in self._articles:
                raise BanditError(f"{spec.text} names an article that this log never offers.")
        simulated, in_clicks = isinstance(log, SimulatedLog), log.reward_range == (0, 1)
        standings = [
            ReplayStanding(
                spec=spec.text,
                matched=self._matched[p].mean(),
                learned_from=self._learned[p].mean() if spec.policy.learns else 0,
                effective_events=self.rates.effective_events(p),
                ctr=self._estimate(p),
                deployed_ctr=self._estimate(count + p),
                gain=self._difference(p, self._logger),
                true_ctr=self._truths[-1][p] if simulated else None,
            )
            for p, spec in enumerate(self._specs)
        ]
        places = estimates.pairs_of(count)
        pairs = [self._judge(a, b, len(places), in_clicks) for a, b in places]
        names = [spec.text for spec in self._specs]
        rates = [standing.ctr.value if standing.ctr else None for standing in standings]
        return Replay(
            log=log.name,
            events=log.events,
            clicks=self._clicks,
            articles=len(self._articles),
            features=list(log.features),
            uniform=log.uniform,
            notes=[*log.notes, *filter(None, map(self._note, range(count)))],
            repeats=self._repeats,
            seed=self._seed,
            learn_share=self._share,
            in_clicks=in_clicks,
            logged_ctr=self._logged[-1],
            policies=standings,
            pairs=pairs,
            verdict=estimates.headline(names, rates, pairs, in_clicks),
            curves=ReplayCurves(
                events=self._points,
                logged=self._logged,
                ctr=[Curve.of_estimates(column) for column in zip(*self._curves, strict=True)],
                truth=np.transpose(self._truths).tolist() if simulated else None,
            ),
        )
