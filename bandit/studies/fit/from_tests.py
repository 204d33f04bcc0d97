"""A site from counts of headline tests: each test is a pool for its share of the visits."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy import special

from bandit.environments.fitted.click_models import Counts
from bandit.environments.fitted.site import Checked, Description, Site
from bandit.errors import BanditError
from bandit.logs import LogOptions, limits
from bandit.logs.features.fitting import CONSTANT
from bandit.logs.plain_table import PlainTable
from bandit.logs.roles import COUNT, IMPRESSIONS, USUAL, find, named_like, resolve
from bandit.logs.sampling.counts import read_counts
from bandit.logs.wording import listed, quoted
from bandit.stats.click_model import NOTICEABLE
from bandit.stats.intervals import clopper_pearson
from bandit.studies.fit.check import BLIND, HELD_OUT, policy_problems
from bandit.studies.fit.naming import ANYONE, MOST_TOPICS
from bandit.text import counted
from bandit.visits import Floats, Ints

_SPREADS = np.array([0, 0.05, 0.1, 0.17, 0.25, 0.35, 0.5, 0.7, 1.0])
_CHANCE, _TRIALS, _ROUNDS, _FEWEST_CLICKS_EACH = 0.01, 500, 200, 5
_HEADLINES = ["headline", "title", "variant", "variant_name", "subject", *USUAL["article"]]


def site_from_tests(source: PlainTable, options: LogOptions) -> Site:
    name, table, key, report = source
    names = [n for n in table.names if n != key and not find(options.ignore, [n])]
    counters = [n for kind in (IMPRESSIONS, COUNT) for n in names if named_like(kind, n)]
    shown = _column(source, "impressions", options.impressions, counters)
    click = _column(source, "click", options.click, find(["clicks", *USUAL["click"]], names))
    impressions, clicks = read_counts(table, shown, click)
    report.use(key, "test")
    headlines = [""] * table.rows
    if options.article or find(_HEADLINES, names):
        written = table.spelled(
            _column(source, "article", options.article, find(_HEADLINES, names))
        )
        headlines = written.values.take(written.codes).to_pylist() if written else headlines

    test_of = pd.factorize(source.keys().codes)[0]
    rows = np.flatnonzero(impressions > 0)
    rows = rows[np.bincount(test_of[rows], minlength=len(test_of))[test_of[rows]] > 1]
    if not len(rows):
        raise BanditError(f"No two rows with impressions share a {quoted(key)}, so none is a test.")
    rows = rows[np.argsort(test_of[rows], kind="stable")]
    starts = np.append(np.unique(test_of[rows], return_index=True)[1], len(rows))
    sizes = np.diff(starts)
    if sizes.max() > limits.POOL_SIZE or len(rows) > limits.ARTICLES:
        raise BanditError(
            f"A test may have {limits.POOL_SIZE:,} variants, and a table {limits.ARTICLES:,}. "
            f"Check that {quoted(key)} names the test and that a row is a variant."
        )
    clicks, impressions = clicks[rows].astype(np.float64), impressions[rows].astype(np.float64)
    model, checked = _fitted(clicks, impressions, starts), _check(clicks, impressions, starts)

    places = np.arange(len(rows)) - np.repeat(starts[:-1], sizes)
    titles = [headlines[row][:280] for row in rows]
    twins = pd.DataFrame({"test": test_of[rows], "title": titles}).duplicated(keep=False)
    notes = [
        f"{counted(len(sizes), 'test')} with {counted(len(rows), 'variant')}, "
        f"{counted(int(impressions.sum()), 'impression')} and a click rate of "
        f"{clicks.sum() / impressions.sum():.2%}. A row is a variant.",
        "No variant differs from another of its test beyond chance, so they are modelled as equal."
        if model.prior[0] == 1
        else f"Within a test, true click rates differ by about {model.prior @ _SPREADS:.0%} of "
        "their mean. Each seed draws them from a posterior that shrinks within the test.",
        *report.sentences(),
        "The model cannot see readers' tastes, or a story's appeal fading during its test.",
    ]
    if dropped := table.rows - len(rows):
        notes.append(f"Left out for want of impressions or of a rival: {counted(dropped, 'row')}.")
    problems = policy_problems(checked)
    if model.prior[0] == 1 and not _would_show(model):
        problems.append(BLIND)
    elif clicks.mean() < _FEWEST_CLICKS_EACH:
        problems.append(f"It has too little to go on: {clicks.mean():.1f} clicks for each variant.")
    about = Description(
        kind="tests",
        source=name,
        features=(CONSTANT,),
        segments=(ANYONE,),
        articles=tuple(str(row + 1) for row in rows),
        headlines=tuple(map(_headline, titles, places + 1, twins)),
        topics=tuple(f"Variant {p + 1}" if p < MOST_TOPICS - 1 else "Other" for p in places),
        click_rate=model.rate,
        notes=tuple(notes),
        problems=tuple(problems),
        policies=checked,
    )
    pools = np.full((len(sizes), sizes.max()), -1, np.int32)
    pools[np.repeat(np.arange(len(sizes)), sizes), places] = np.arange(len(rows))
    edges = np.append(0, impressions.cumsum())[starts].astype(np.int64)
    tests, anyone = np.arange(len(starts)), (np.ones((len(sizes), 1)), np.zeros(1, int), np.ones(1))
    return Site(about, model, *anyone, np.ones((len(rows), 1)), pools, tests[:-1], edges, tests)


def _headline(title: str, number: int, has_twin: bool) -> str:
    """Variants may share a headline, and differ in their pictures."""
    if not title:
        return f"Variant {number}"
    return f"{title} (variant {number})" if has_twin else title


def _column(source: PlainTable, role: str, given: str | None, found: Sequence[str]) -> str:
    names = source.table.names
    if not (given or found):
        raise BanditError(
            f"{source.name} has no {role} column that is known by its name. Say which it is with "
            f"--{role}. The columns are {listed(names, 12)}."
        )
    name = resolve(given, names, source.name) if given else found[0]
    source.report.use(name, "headline" if role == "article" else role)
    return name


def _pearson(model: Counts, clicks: np.ndarray) -> tuple[float, Floats]:
    """Chi-square against equal variants, and the rate that each would then have."""
    hits, views = (np.add.reduceat(n, model.starts[:-1]) for n in (clicks, model.impressions))
    rates = np.repeat(hits / np.maximum(views, 1), np.diff(model.starts))
    variances = np.maximum(model.impressions * rates * (1 - rates), 1e-12)
    return float((np.square(clicks - model.impressions * rates) / variances).sum()), rates


def _differ(model: Counts) -> bool:
    """By simulation, since the chi-square distribution fails for variants with few impressions."""
    (found, rates), rng = _pearson(model, model.clicks), np.random.default_rng(0)
    views = model.impressions.astype(np.int64)
    chance = sum(_pearson(model, rng.binomial(views, rates))[0] >= found for _ in range(_TRIALS))
    return bool(chance + 1 <= _CHANCE * _TRIALS)


def _would_show(model: Counts) -> bool:
    """Whether that test would more often than not find a spread that matters."""
    views, rates = model.impressions, _pearson(model, model.clicks)[1]
    shares = views / np.repeat(np.add.reduceat(views, model.starts[:-1]), np.diff(model.starts))
    freedom = len(views) - len(model.starts) + 1
    excess = NOTICEABLE**2 * (rates * views * (1 - shares)).sum()
    return bool(freedom + excess > special.chdtri(freedom, _CHANCE))


def _fitted(clicks: Floats, impressions: Floats, starts: Ints) -> Counts:
    """The share of tests at each spread is found by EM, unless Pearson's test finds no spread."""
    model = Counts(clicks, impressions, starts, _SPREADS, 1.0 * (_SPREADS == 0))
    if not _differ(model):
        return model
    rate, prior = model.rate, np.full(len(_SPREADS), 1 / len(_SPREADS))
    masses = np.array([model.likelihoods(test, rate)[1] for test in range(len(starts) - 1)])
    likelihoods = special.softmax(special.logsumexp(masses, axis=2), axis=1)
    for _ in range(_ROUNDS):
        prior *= (likelihoods / (likelihoods @ prior)[:, None]).mean(axis=0)
    return model._replace(prior=prior)


def _check(clicks: Floats, impressions: Floats, starts: Ints) -> tuple[Checked, ...]:
    """Holds out a share of each variant's impressions, and asks the rest what those earned."""
    rng, found = np.random.default_rng(0), []
    later_clicks = rng.binomial(clicks.astype(np.int64), HELD_OUT)
    later = later_clicks + rng.binomial((impressions - clicks).astype(np.int64), HELD_OUT)
    model = _fitted(clicks - later_clicks, impressions - later, starts)
    rate, tests = model.rate, range(len(starts) - 1)
    draws = 1 + 2000 // len(tests)
    rates = np.concatenate([model.sample(test, rate, rng, draws).mean(axis=0) for test in tests])
    seen = pd.Series(model.clicks / np.maximum(model.impressions, 1))
    by_test = seen.groupby(np.repeat(tests, np.diff(starts)))
    groups = {"Every variant": seen.index, "Each test's leader": by_test.idxmax()}
    for name, rows in (groups | {"Each test's last": by_test.idxmin()}).items():
        if views := later[rows].sum():
            observed, expected = later_clicks[rows].sum() / views, later[rows] @ rates[rows] / views
            down, up = clopper_pearson(observed, views, 0.05)
            ends = {"low": observed - down, "high": observed + up}
            found.append(Checked(name=name, predicted=expected, observed=observed, **ends))
    return tuple(found)
