"""Fit: a scenario from a click log, a labelled table, or counts from headline tests."""

from dataclasses import fields
from pathlib import Path
from typing import Any

from bandit.environments.fitted.site import Site
from bandit.environments.loading import ab_line_up
from bandit.environments.scenario import MOST_ARTICLES, Scenario, validated
from bandit.errors import BanditError
from bandit.execution.threads import Progress, part_of, silent
from bandit.logs import Log, LogOptions
from bandit.logs.plain_table import read_table
from bandit.logs.roles import NO_OPTIONS
from bandit.logs.sources import LogSource
from bandit.studies.fit.from_labels import site_from_labels
from bandit.studies.fit.from_log import site_from_log
from bandit.studies.fit.from_tests import site_from_tests
from bandit.studies.replay.source import opened
from bandit.studies.replay.study import LINE_UP

_LABELS_LINE_UP = ("random", "egreedy-disjoint", "linucb", "lints", "auto")
_ANY_TABLE = ("encoding", "separator", "ignore")
OPTIONS = {
    "label": (*_ANY_TABLE, "features", "categories"),
    "test": (*_ANY_TABLE, "impressions", "click", "article"),
}
"""Those of `LogOptions` that apply beside each of these."""


def fit(
    source: LogSource | Log,
    *,
    label: str | int | None = None,
    test: str | int | None = None,
    progress: Progress = silent,
    **options: Any,
) -> Scenario:
    """Returns a scenario made from `source`, which `compare` and `tune` take, and `save` writes.

    Args:
        source: A click log, unless one of the next two is given.
        label: The column of classes in a labelled table, by name or number from 1.
        test: The column that names the test, in a table with a row for each variant.
        options: How to read it, as in `replay`.

    The scenario's `notes` say what was fitted, and its `problems` why the fit is poor, if it is.
    """
    if label is None and test is None:
        log, progress = opened(source, options, progress, 0.4)
        assert isinstance(log, Log)
        return _scenario(site_from_log(log, progress), LINE_UP, log.examination)
    if label is not None and test is not None:
        raise BanditError("A table has labels or counts of tests, so give --label or --test.")
    kind, key = ("label", label) if test is None else ("test", test)
    typed = LogOptions.typed(**options)
    given = [f.name for f in fields(typed) if getattr(typed, f.name) != getattr(NO_OPTIONS, f.name)]
    if strays := [f"--{name}" for name in given if name not in OPTIONS[kind]]:
        raise BanditError(f"{', '.join(strays)} cannot apply with --{kind}.")
    if isinstance(source, Log):
        raise BanditError(f"With {kind}, give a file or a DataFrame, and not an open log.")
    table = read_table(source, str(key), typed, part_of(progress, 0, 0.5))
    if kind == "label":
        return _scenario(site_from_labels(table, typed), _LABELS_LINE_UP)
    site = site_from_tests(table, typed)
    return _scenario(site, ab_line_up(site, site.visits))


def _scenario(site: Site, line_up: tuple[str, ...], looks: tuple[float, ...] = (1,)) -> Scenario:
    """Besides the site, it has the settings that pages and size checks go by."""
    about, (first, last) = site.about, site.lives[:, site.lives[1] >= 0]
    lives = site.edges[last + 1] - site.edges[first]
    if site.most_present > MOST_ARTICLES:
        raise BanditError(
            f"{about.source} has {site.most_present:,} articles alive at once, and a scenario may "
            f"have {MOST_ARTICLES:,}. Use a log with a smaller catalogue, or replay this one."
        )
    day, looks = site.visits_per_day, looks[: min(site.sizes.min(), 20)]
    name = Path(about.source).name.partition(".")[0][:200] or "data"
    return validated(
        {
            "name": f"{name} ({'poor fit' if about.problems else 'fitted'})",
            "description": f"A model of the data in {about.source}.",
            "line_up": line_up,
            "visits": site.visits,
            "visits_per_day": day,
            "articles": site.most_present,
            "segments": max(len(about.features) - 1, 1),
            "positions": len(looks),
            "examination": looks if len(looks) > 1 else (),
            "click_rate": about.click_rate,
            "lifetime_hours": [min(24 * lives.max() / day, 10**6)]
            if lives.min() < site.visits
            else [],
            "headlines": [{"topic": topic[:300], "headline": topic[:300]} for topic in site.topics],
            "data": site.to_text(),
        }
    )
