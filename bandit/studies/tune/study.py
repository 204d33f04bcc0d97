"""Tune: sweep a policy's parameters, and measure the winner on data that the search never saw."""

import os
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from bandit.environments.loading import built_in_scenarios, load_scenario
from bandit.environments.scenario import Scenario
from bandit.environments.scenario_file import SUFFIX
from bandit.errors import BanditError, check_share, check_whole_number
from bandit.execution.executor import open_executor
from bandit.execution.task_cache import TaskCache
from bandit.execution.threads import Progress, part_of, silent
from bandit.policies.spec import MOST_POLICIES, Spec, parse_spec
from bandit.reporting import sentences
from bandit.results.drafts import Draft, ReplayDraft, SweepDraft, Watch
from bandit.results.replay import ReplayedPolicy
from bandit.results.tune import GridPoint, GridShape
from bandit.stats.curves import Curve
from bandit.stats.estimates import Estimate
from bandit.studies.defaults import MOST_SEEDS, REPEATS, SEEDS
from bandit.studies.results import Replay, Tuning
from bandit.studies.simulation import Candidate, ExpectedClicks, Experiment, simulate
from bandit.studies.tune.grid import Asked, Grid, make_grid, tunable

_SEARCH, _CONFIRM = (0.0, 0.5), (0.5, 1.0)  # equal, since the best setting depends on the horizon
_SCENARIO_OPTIONS = ("visits", "seeds", "settings")
_FLAT = 0.005
"""A setting within this share of the best is as good, however sure the gap."""


class _Search(NamedTuple):
    specs: list[Spec]
    seed: int
    learn_share: float
    execution: dict[str, Any]
    progress: Progress
    show: Callable[[str, Callable[[], Curve], bool], None] | None
    """Takes the parts of a `SweepDraft` that change."""


class _Found(NamedTuple):
    points: list[GridPoint]
    best: int
    confirmed: GridPoint
    subject: str
    summary: str
    in_clicks: bool = True
    logged: float | None = None
    """What the log itself got where the winner was confirmed."""
    doubts: tuple[str, ...] = ()
    scope: str = ""
    caveat: str = ""


def is_scenario(source: object) -> bool:
    if isinstance(source, str | os.PathLike):
        name = str(source).lower()
        # A bare word that is no file is taken for a mistyped scenario.
        bare = not (Path(name).suffix or "*" in name or Path(source).exists())
        return name in built_in_scenarios() or name.endswith((".toml", SUFFIX)) or bare
    return isinstance(source, Scenario)


def tune(
    source: Any = "today",
    policy: str = "linucb",
    grid: Asked | None = None,
    *,
    seed: int = 0,
    learn_share: float = 1.0,
    jobs: int | None = None,
    scheduler: str | None = None,
    task_cache: TaskCache | None = None,
    progress: Progress = silent,
    watch: Watch | None = None,
    **options: Any,
) -> Tuning:
    """Finds the best settings of `policy`, and confirms them on data that the search never saw.

    Args:
        source: A scenario, with `compare`'s further arguments, or a log, with `replay`'s.
        grid: One or two parameters' values, as in {"alpha": [0.1, 1]}. None means the usual ones.

    Returns:
        `verdict`, `best` (a spec), `confirmed` (its CTR), `grid`, `notes`, `table` and `figure()`.
    """
    spec = parse_spec(policy)
    settings = make_grid(spec, grid)
    seed = check_whole_number("seed", seed, 0)
    learn_share = check_share("learn_share", learn_share)
    execution = {"jobs": jobs, "scheduler": scheduler, "task_cache": task_cache}
    simulated = is_scenario(source)
    if strays := [name for name in options if (name in _SCENARIO_OPTIONS) != simulated]:
        kind = "a scenario" if simulated else "a log"
        raise BanditError(f"{', '.join(strays)} cannot apply to {kind}.")

    def show(basis: str, rates: Callable[[], Curve], in_clicks: bool) -> None:
        assert watch
        watch(SweepDraft(basis, spec.policy.name, settings.axes, rates, in_clicks))

    search = _Search(settings.specs, seed, learn_share, execution, progress, watch and show)
    run = _on_scenario if simulated else _on_log
    found = run(source, search, **options)
    verdict = sentences.tune_verdict(found.confirmed, found.logged, found.in_clicks)
    return Tuning(
        verdict=f"{verdict}{found.scope} {found.caveat}".strip(),
        caveat=found.caveat,
        subject=found.subject,
        summary=found.summary,
        policy=spec.policy.name,
        axes=settings.axes,
        grid=found.points,
        best=found.confirmed.spec,
        confirmed=found.confirmed.ctr,
        confirmed_deployed=found.confirmed.deployed_ctr,
        in_clicks=found.in_clicks,
        notes=[*sentences.tune_notes(_shape(settings, found), found.confirmed.ctr), *found.doubts],
    )


def _on_scenario(
    source: str | Path | Scenario,
    search: _Search,
    visits: int | None = None,
    seeds: int = SEEDS,
    settings: Mapping[str, Any] | None = None,
) -> _Found:
    specs, seed, learn_share, execution, progress, show = search
    scenario = load_scenario(source, settings)
    _, visits, _ = experiment = Experiment.checked(scenario, visits, seed)
    seeds = check_whole_number("seeds", seeds, 1, MOST_SEEDS)
    candidates, middle = [Candidate(spec, learn_share) for spec in specs], 1 - 2 / (len(specs) + 3)
    searching, confirming = part_of(progress, 0, middle), part_of(progress, middle, 1)

    def so_far(basis: str, clicks: Callable[[], ExpectedClicks]) -> None:
        if show:
            show(basis, lambda: Curve.of_mean(clicks().learning[..., -1] / visits), True)

    with open_executor(**execution) as executor:
        swept = simulate(experiment, candidates, range(seeds), executor, searching, so_far)
        rates = swept.learning[..., -1] / visits
        best, fresh = int(rates.mean(axis=0).argmax()), range(seeds, 2 * seeds)
        check = simulate(experiment, [candidates[best]], fresh, executor, confirming)

    def point(spec: Spec, clicks: ExpectedClicks, at: int, gap: Estimate | None) -> GridPoint:
        ctr = experiment.estimate(clicks.learning[:, at, -1] / visits, 0, 1)
        deployed = experiment.estimate(clicks.deployed[:, at] / visits, 0, 1)
        return GridPoint(spec=spec.text, ctr=ctr, deployed_ctr=deployed, tied=_tied(gap, ctr))

    gaps = [experiment.estimate(rates[:, best] - own) for own in rates.T]
    points = [point(spec, swept, p, gaps[p]) for p, spec in enumerate(specs)]
    summary = sentences.scenario_search(scenario.name, visits, seeds, scenario.positions)
    confirmed = point(specs[best], check, 0, None)
    return _Found(points, best, confirmed, scenario.name, summary, caveat=scenario.caveat)


def _on_log(
    source: Any, search: _Search, repeats: int = REPEATS, delay: int = 0, **options: Any
) -> _Found:
    from bandit.logs import LogOptions
    from bandit.logs.holding import open_once
    from bandit.studies.replay.study import replay

    specs, seed, learn_share, execution, progress, show = search
    log = open_once(source, LogOptions.typed(**options), part_of(progress, 0, 0.1))
    texts, room = [spec.text for spec in specs], MOST_POLICIES - 1
    groups = [texts[at : at + room] for at in range(0, len(texts), room)]
    marks = iter(np.linspace(0.1, 0.9, 2 * len(groups)).tolist())
    start = next(marks)
    latest: dict[str, float | None] = dict.fromkeys(texts)

    def so_far(draft: Draft) -> None:
        assert show and isinstance(draft, ReplayDraft)
        if draft.curves.logged:
            latest.update(zip(draft.specs, (c.value[-1] for c in draft.curves.ctr), strict=True))
            show(draft.basis, partial(Curve, value=list(latest.values())), draft.in_clicks)

    def run(
        policies: Sequence[str], span: tuple[float, float], watch: Watch | None = None
    ) -> Replay:
        nonlocal start
        report, start = part_of(progress, start, end := next(marks, 1.0)), end
        given: dict[str, Any] = {"repeats": repeats, "seed": seed, "learn_share": learn_share}
        given |= {"delay": delay, "progress": report, "watch": watch, **execution}
        return replay(log, policies, span=span, dr=False, details=False, **given)

    results = [run(group, _SEARCH, show and so_far) for group in groups]
    searched = [policy for result in results for policy in result.policies]
    rates = [policy.ctr.value if policy.ctr else -np.inf for policy in searched]
    best = int(np.argmax(rates))
    if searched[best].ctr is None:
        raise BanditError(f"This log can judge none of these settings. {searched[0].warning or ''}")
    gaps: dict[str, Estimate | None] = {}
    for group, result in zip(groups, results, strict=True):
        # Gaps are paired by event, so the winner must be replayed beside every group.
        pairs = (result if texts[best] in group else run([texts[best], *group], _SEARCH)).pairs
        gaps |= {p.b: p.difference for p in pairs if p.a == texts[best]}
        gaps |= {p.a: p.difference and p.difference.scaled(-1) for p in pairs if p.b == texts[best]}

    def point(one: ReplayedPolicy) -> GridPoint:
        tied = one.spec == texts[best] or _tied(gaps[one.spec], one.ctr)
        return GridPoint(spec=one.spec, ctr=one.ctr, deployed_ctr=one.deployed_ctr, tied=tied)

    check = run([texts[best]], _CONFIRM)
    points, confirmed = list(map(point, searched)), point(check.policies[0])
    summary = sentences.log_search(log.name, results[0].events, check.events)
    summary += sentences.delay_sentence(delay)
    scope = sentences.traffic_share("That figure", check.policies[0].learned_from, check.events)
    of_log = check.in_clicks, check.logged_ctr, log.doubts, scope if confirmed.ctr else ""
    return _Found(points, best, confirmed, log.name, summary, *of_log)


def _tied(gap: Estimate | None, ctr: Estimate | None) -> bool:
    """`gap` is the best setting's lead over this one."""
    if gap is None or ctr is None:
        return False
    return gap.value <= _FLAT * abs(ctr.value) or (gap.low is not None and gap.low <= 0)


def _shape(grid: Grid, found: _Found) -> GridShape:
    edges, best = [], grid.specs[found.best]
    for name, values in grid.axes.items():
        parameter, value = tunable(best)[name], float(best.values[name])
        for edge, limit, way in ((0, parameter.low, "lower"), (-1, parameter.high, "higher")):
            if len(values) > 1 and value == values[edge] != limit:
                edges.append((name, value, way))
    tied = [one for one, point in zip(grid.specs, found.points, strict=True) if point.tied]
    spans = {name: sorted({float(one.values[name]) for one in tied}) for name in grid.axes}
    return GridShape(edges, len(grid.specs), len(tied), spans)
