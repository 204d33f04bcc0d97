"""Tune: sweep a policy's parameters, and measure the winner on data that the search never saw."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from bandit.environments.scenario import MOST_VISITS, Scenario, built_in_scenarios, load_scenario
from bandit.errors import BanditError, check_share, check_whole_number
from bandit.execution.executor import open_executor
from bandit.execution.task_cache import TaskCache
from bandit.execution.threads import Progress, part_of, silent
from bandit.policies.spec import MOST_POLICIES, Spec, parse_spec
from bandit.stats.estimates import Estimate, mean_estimate
from bandit.studies.defaults import MOST_SEEDS, REPEATS, SEEDS
from bandit.studies.simulation import Candidate, Setting, run_trials
from bandit.studies.tune.grid import Asked, Grid, make_grid, tunable
from bandit.studies.tune.result import Point, Tuning
from bandit.text import counted, rate_style

if TYPE_CHECKING:
    from bandit.studies.replay.result import Replay

_SEARCH, _CONFIRM = (0.0, 0.5), (0.5, 1.0)  # equal, since the best setting depends on the horizon
_FLAT = 0.005
"""A setting within this share of the best is as good, however sure the gap."""


class _Found(NamedTuple):
    points: list[Point]
    best: int
    confirmed: Point
    subject: str
    summary: str
    in_clicks: bool = True
    logged: float | None = None
    """What the log itself earned where the winner was confirmed."""
    doubts: tuple[str, ...] = ()


def is_scenario(source: object) -> bool:
    if isinstance(source, str | os.PathLike):
        name = str(source).lower()
        # A bare word that is no file is taken for a mistyped scenario.
        bare = not Path(name).suffix and not Path(source).exists()
        return name in built_in_scenarios() or name.endswith(".toml") or bare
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
    **options: Any,
) -> Tuning:
    """`source` is a scenario, with `compare`'s further options, or a log, with `replay`'s."""
    spec = parse_spec(policy)
    settings = make_grid(spec, grid)
    shared: dict[str, Any] = {
        "seed": check_whole_number("seed", seed, 0),
        "learn_share": check_share("learn_share", learn_share),
        "executor": {"jobs": jobs, "scheduler": scheduler, "task_cache": task_cache},
    }
    simulated = is_scenario(source)
    if strays := [
        name for name in options if (name in ("visits", "seeds", "settings")) != simulated
    ]:
        kind = "a scenario" if simulated else "a log"
        raise BanditError(f"{', '.join(strays)} cannot apply to {kind}.")
    search = _on_scenario if simulated else _on_log
    found = search(source, settings.specs, progress, **shared, **options)
    verdict = f"{found.confirmed.spec} did best in the search."
    if found.confirmed.ctr:
        earned = found.confirmed.ctr.text(rate_style(found.in_clicks))
        verdict += f" On data that the search never saw, it earns {earned} while learning."
        if found.logged is not None:
            verdict += f" The log itself earned {found.logged:{rate_style(found.in_clicks)}} there."
    return Tuning(
        verdict=verdict,
        subject=found.subject,
        summary=found.summary,
        policy=spec.policy.name,
        axes=settings.axes,
        grid=found.points,
        best=found.confirmed.spec,
        confirmed=found.confirmed.ctr,
        confirmed_deployed=found.confirmed.deployed_ctr,
        in_clicks=found.in_clicks,
        notes=[*_shape_notes(spec, settings, found), *found.doubts],
    )


def _on_scenario(
    source: str | Path | Scenario,
    specs: list[Spec],
    progress: Progress,
    seed: int,
    learn_share: float,
    executor: dict[str, Any],
    visits: int | None = None,
    seeds: int = SEEDS,
    settings: Mapping[str, Any] | None = None,
) -> _Found:
    scenario = load_scenario(source, settings)
    visits = scenario.visits if visits is None else visits
    setting = Setting(scenario, check_whole_number("visits", visits, 1, MOST_VISITS), seed)
    seeds = check_whole_number("seeds", seeds, 1, MOST_SEEDS)
    candidates, middle = [Candidate(spec, learn_share) for spec in specs], 1 - 2 / (len(specs) + 3)
    with open_executor(**executor) as hands:
        search = run_trials(setting, candidates, range(seeds), hands, part_of(progress, 0, middle))
        ctr = search.earned[..., -1] / visits
        best, fresh = int(ctr.mean(axis=0).argmax()), range(seeds, 2 * seeds)
        check = run_trials(setting, [candidates[best]], fresh, hands, part_of(progress, middle, 1))

    def point(spec: Spec, earned: Any, deployed: Any, gap: Estimate | None) -> Point:
        ctr, deployed_ctr = (mean_estimate(sums / visits, 0, 1) for sums in (earned, deployed))
        return Point(spec=spec.text, ctr=ctr, deployed_ctr=deployed_ctr, tied=_tied(gap, ctr))

    points = [
        point(
            spec,
            search.earned[:, p, -1],
            search.deployed[:, p],
            mean_estimate(ctr[:, best] - ctr[:, p]),
        )
        for p, spec in enumerate(specs)
    ]
    confirmed = point(specs[best], check.earned[:, 0, -1], check.deployed[:, 0], None)
    summary = (
        f"The search ran {counted(visits, 'visit')} on each of {counted(seeds, 'seed')} of "
        f"{scenario.name}. The winner's own figure is from {counted(seeds, 'other seed')}."
    )
    return _Found(points, best, confirmed, scenario.name, summary)


def _on_log(
    source: Any,
    specs: list[Spec],
    progress: Progress,
    seed: int,
    learn_share: float,
    executor: dict[str, Any],
    repeats: int = REPEATS,
    **options: Any,
) -> _Found:
    from bandit.logs import LogOptions, open_log
    from bandit.studies.replay.study import replay

    log = open_log(source, LogOptions.typed(**options), part_of(progress, 0, 0.1))
    texts, room = [spec.text for spec in specs], MOST_POLICIES - 1
    groups = [texts[at : at + room] for at in range(0, len(texts), room)]
    marks = iter(np.linspace(0.1, 0.9, 2 * len(groups)).tolist())
    start = next(marks)

    def walk(policies: Sequence[str], span: tuple[float, float]) -> "Replay":
        nonlocal start
        report, start = part_of(progress, start, end := next(marks, 1.0)), end
        given: dict[str, Any] = {"repeats": repeats, "seed": seed, "learn_share": learn_share}
        return replay(log, policies, span=span, dr=False, progress=report, **given, **executor)

    results = [walk(group, _SEARCH) for group in groups]
    standings = [standing for result in results for standing in result.policies]
    rates = [standing.ctr.value if standing.ctr else -np.inf for standing in standings]
    best = int(np.argmax(rates))
    if standings[best].ctr is None:
        raise BanditError(
            f"This log can judge none of these settings. {standings[0].warning or ''}"
        )
    gaps: dict[str, Estimate | None] = {}
    for group, result in zip(groups, results, strict=True):
        # Gaps are paired by event, so the winner must walk beside every group.
        pairs = (result if texts[best] in group else walk([texts[best], *group], _SEARCH)).pairs
        gaps |= {p.b: p.difference for p in pairs if p.a == texts[best]}
        gaps |= {p.a: p.difference and p.difference.scaled(-1) for p in pairs if p.b == texts[best]}
    points = [
        Point(
            spec=s.spec,
            ctr=s.ctr,
            deployed_ctr=s.deployed_ctr,
            tied=s.spec == texts[best] or _tied(gaps[s.spec], s.ctr),
        )
        for s in standings
    ]
    check = walk([texts[best]], _CONFIRM)
    (winner,) = check.policies
    confirmed = Point(spec=winner.spec, ctr=winner.ctr, deployed_ctr=winner.deployed_ctr, tied=True)
    summary = (
        f"The search replayed the first {counted(results[0].events, 'event')} of {log.name}. The "
        f"winner's own figure is from the last {check.events:,}, where it began again from nothing."
    )
    return _Found(
        points, best, confirmed, log.name, summary, check.in_clicks, check.logged_ctr, log.doubts
    )


def _tied(gap: Estimate | None, ctr: Estimate | None) -> bool:
    """`gap` is the best setting's lead over this one."""
    if gap is None or ctr is None:
        return False
    return gap.value <= _FLAT * abs(ctr.value) or (gap.low is not None and gap.low <= 0)


def _shape_notes(spec: Spec, grid: Grid, found: _Found) -> list[str]:
    notes, best = [], grid.specs[found.best]
    tied = [one for one, point in zip(grid.specs, found.points, strict=True) if point.tied]
    for name, values in grid.axes.items():
        parameter, value = tunable(spec)[name], best.values[name]
        for edge, limit, way in ((0, parameter.low, "lower"), (-1, parameter.high, "higher")):
            if len(values) > 1 and value == values[edge] != limit:
                notes.append(
                    f"The best {name}, {value:g}, is on the grid's edge. Try {way} values too."
                )
    if len(tied) == len(grid.specs) > 1:
        notes.append("The grid is flat: these data cannot tell any setting from the best.")
    elif len(tied) > 1:
        spans = {name: sorted({one.values[name] for one in tied}) for name in grid.axes}
        where = " and ".join(
            f"{name} from {v[0]:g} to {v[-1]:g}" if len(v) > 1 else f"{name} at {v[0]:g}"
            for name, v in spans.items()
        )
        notes.append(f"The top is flat: {len(tied)} settings, with {where}, are too close to call.")
    if found.confirmed.ctr is None:
        notes.append("The later part of the log cannot judge the winner, so it is not confirmed.")
    elif found.confirmed.ctr.low is None:
        notes.append("One seed or repeat cannot tell a better setting from a luckier one.")
    return notes
