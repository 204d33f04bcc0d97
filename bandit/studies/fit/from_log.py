"""A site from a click log: a sample of its readers, its pools and timing, and a click model."""

from typing import NamedTuple

import numpy as np

from bandit.engine import blas
from bandit.engine.learner import learning_visits
from bandit.environments.fitted.click_models import Basis
from bandit.environments.fitted.site import Description, Site
from bandit.errors import BanditError
from bandit.execution.threads import Progress
from bandit.logs import Log
from bandit.logs.roles import find
from bandit.logs.wording import listed
from bandit.stats import click_model
from bandit.stats.click_model import LOGISTIC, Fitted, Sample
from bandit.studies.fit.check import HELD_OUT, Logged, check
from bandit.studies.fit.naming import segments_of, topics_of
from bandit.studies.fit.privacy import Disguise
from bandit.text import counted
from bandit.visits import Floats, Ints

_MOST_ROWS, _NUMBERS_KEPT = 50_000, 1_000_000  # of the readers and their pools
_NUMBERS_FITTED = 25_000_000
_NUMBERS_IN_THE_POSTERIOR, _MOST_SHARED_WEIGHTS = 1_000_000, 800
_LANDMARKS, _CLICKS_A_LANDMARK = 48, 40
_FEWEST_WEIGHTS, _CLICKS_A_WEIGHT = 8, 5
_PERIODS = 96


class _Gathered(NamedTuple):
    sample: Sample
    logged: Logged
    contexts: Floats
    """Of the visits that are kept."""
    features: Floats


def site_from_log(log: Log, progress: Progress) -> Site:
    _refuse_unfit(log)
    pools, disguise = log.raw.pools, Disguise(log.context, log.raw.roles.given.get("reader"))
    starts = log.pages.starts if log.pages else np.arange(log.events + 1)
    offers = np.column_stack([pools.first_offered, pools.last_offered])
    lives = starts.searchsorted(offers, "right") - [1, 0]
    edges = np.union1d(lives, np.arange(_PERIODS + 1) * log.visits // _PERIODS)
    numbers = len(log.features) + pools.mean_size * min(len(pools.sizes) / _MOST_ROWS, 1)
    kept, traffic = _kept(log, starts, edges, int(min(_MOST_ROWS, _NUMBERS_KEPT / numbers)))
    sample, logged, contexts, features = _gather(log, disguise, edges, kept, progress)

    with blas.one_thread():
        basis, cut = _basis(contexts, features, log.clicks)
        start = click_model.blank(basis, features, lives.astype(np.float64), edges)
        first = click_model.best_fit(sample.part(~logged.held_out), start)
        progress(0.8)
        segments, typical, shares, segment_of = segments_of(contexts, disguise.names)
        found = check(first, basis, sample, logged, pools, segment_of)
        fitted = click_model.refit(sample, first)
    progress(1.0)

    used, pool_of = np.unique(pools.pool_of[starts[kept]], return_inverse=True)
    members, same_as = np.unique(pools.padded(used), axis=0, return_inverse=True)
    notes = [
        *_described(fitted, log, [disguise.names[at] for at in cut]),
        *found.notes,
        *disguise.notes,
        f"It holds the features of {counted(len(np.unique(kept)), 'visit')} of the log, and not "
        "its readers' ids. Share it only as you would share those.",
    ]
    about = Description(
        kind="log",
        source=log.name,
        features=disguise.names,
        article_features=log.article_features[:-1],
        segments=segments,
        articles=log.articles,
        headlines=_headlines(log),
        topics=topics_of(features, log.article_features[:-1], log.articles),
        click_rate=sample.rate,
        visits_per_day=_visits_per_day(log, int(traffic[-1])),
        notes=(*notes, *log.doubts),
        problems=found.problems,
        policies=found.policies,
        calibration=found.calibration,
    )
    arrays = contexts, typical, shares, features, members, same_as[pool_of]
    return Site(about, fitted.model, *arrays, traffic, kept.searchsorted(edges))


def _refuse_unfit(log: Log) -> None:
    if log.refusal:
        raise BanditError(f"A log that cannot be replayed cannot be fitted either. {log.refusal}")
    if log.pair_features:
        raise BanditError(
            "A fitted article keeps its features, and these change between events: "
            f"{listed(log.pair_features.names)}. Leave them out with --ignore, or use replay."
        )


def _kept(log: Log, starts: np.ndarray, edges: Ints, most: int) -> tuple[Ints, Ints]:
    """The visits to keep, evenly spaced in the traffic that they stand for and at least one in
    each period, and that traffic up to each of `edges`."""
    if log.sample_weights is None:
        kept, traffic = np.arange(rows := min(most, log.visits)) * log.visits // rows, edges
    else:
        total = np.append(0, log.sample_weights[starts[:-1]].cumsum(dtype=np.float64))
        marks = (np.arange(most) + np.random.default_rng(0).random(most)) * total[-1] / most
        kept = np.minimum(total.searchsorted(marks, "right") - 1, log.visits - 1)
        traffic = np.append(0, np.maximum(np.diff(total[edges].round()), 1).cumsum()).astype(int)
    bare = edges[:-1][np.diff(kept.searchsorted(edges)) == 0]
    return np.sort(np.append(kept, bare)), traffic


def _gather(log: Log, disguise: Disguise, edges: Ints, kept: Ints, progress: Progress) -> _Gathered:
    """Where a log is large, a share of its events without a click stands for them all."""
    most = _NUMBERS_FITTED / (len(log.features) + _LANDMARKS)
    of_clicks = min(most / 2 / max(log.clicks, 1), 1) if log.events > most else 1
    of_others = min((most - of_clicks * log.clicks) / max(log.events - log.clicks, 1), 1)
    rng, parts, contexts, features = np.random.default_rng(0), [], [], None
    for events in log.blocks():
        visits, clicks = events.visits, events.rewards
        if (clicks % 1).any() or log.reward_range[1] - log.reward_range[0] != 1:
            raise BanditError(
                f"A scenario simulates clicks, and {log.name} has other rewards than 0 and 1. "
                "Give a column of clicks with --click, or use replay."
            )
        numbers = log.raw.numbers.get_indexer(visits.articles)
        if features is None:
            features = np.zeros((len(log.articles), visits.features.shape[1]))
        features[numbers] = visits.features
        own = kept[slice(*kept.searchsorted([visits.start, visits.start + len(visits)]))]
        contexts.append(disguise.rounded(visits.contexts[own - visits.start]))

        chances = np.where(clicks > 0, of_clicks, of_others)
        rows = np.flatnonzero(rng.random(len(events)) < chances)
        visit, positions = events.visit_of[rows], events.position_of[rows]
        parts.append(
            (
                numbers[visits.pools[events.pool_of, events.logged]][rows],
                edges.searchsorted(visits.start + visit, "right") - 1,
                disguise.rounded(events.contexts[rows]),
                visits.examination[positions],
                clicks[rows],
                (events.traffic * of_clicks / chances)[rows],
                log.events_before(visits.start) + rows,
                positions,
                events.propensities[rows],
                learning_visits(visits, HELD_OUT)[visit],
                np.full(len(rows), -1) if events.readers is None else events.readers[rows],
            )
        )
        progress(0.3 * (visits.start + len(visits)) / log.visits)
    assert features is not None
    order = np.argsort(np.concatenate([part[0] for part in parts]), kind="stable")
    columns = [np.concatenate(column)[order] for column in zip(*parts, strict=True)]
    sample, logged = Sample(*columns[:6]), Logged(*columns[6:])
    if min(np.count_nonzero(sample.clicks[~logged.held_out] == n) for n in (0, 1)) < 5:
        raise BanditError(f"{log.name} has too few events, with and without a click, to fit to.")
    # A row that stands for ten events says less than ten would, by the design effect.
    weights = sample.weights
    squares = weights * np.square(sample.clicks - np.average(sample.clicks, weights=weights))
    sample = sample._replace(weights=weights * squares.sum() / (weights @ squares))
    return _Gathered(sample, logged, np.concatenate(contexts), features)


def _basis(contexts: Floats, features: Floats, clicks: int) -> tuple[Basis, Ints]:
    """As large as the posterior has room for, and the entries of the context that it leaves out."""
    from sklearn.cluster import MiniBatchKMeans  # slow to import

    articles, described = features.shape
    room = int(min((_NUMBERS_IN_THE_POSTERIOR / articles) ** 0.5, _MOST_SHARED_WEIGHTS / described))
    room = min(room, _FEWEST_WEIGHTS + clicks // _CLICKS_A_WEIGHT)
    variances = contexts.var(axis=0, dtype=np.float64)
    ranked = np.argsort(-variances, kind="stable")[: np.count_nonzero(np.ptp(contexts, axis=0))]
    columns = np.sort(ranked[: room - 1])
    centre = contexts[:, columns].mean(axis=0, dtype=np.float64)
    x = contexts[:: 1 + len(contexts) // 5000, columns] - centre
    count = min(_LANDMARKS, room - 1 - len(columns), clicks // _CLICKS_A_LANDMARK)
    count = min(count, len(np.unique(x, axis=0))) if len(columns) else 0
    if count < 3:
        return Basis(columns, centre, x[:0], np.array(1.0)), ranked[room - 1 :]
    landmarks = MiniBatchKMeans(count, random_state=0, n_init=1).fit(x).cluster_centers_
    basis = Basis(columns, centre, landmarks, np.array(1.0))
    # Each bell reaches to about the nearest other landmark.
    length = np.sqrt(max(np.median(np.sort(basis.distances(landmarks))[:, 1]), 1e-6))
    return basis._replace(length=np.array(length)), ranked[room - 1 :]


def _described(fitted: Fitted, log: Log, cut: list[str]) -> list[str]:
    model = fitted.model
    shape = "logistic" if model.softness == LOGISTIC else "linear"
    if fitted.has(1) or fitted.has(2):
        curved = ", with curvature," if fitted.has(2) else ""
        appeal = f"Each article's appeal is {shape}{curved} in the reader's features."
    elif fitted.has(0):
        appeal = "Articles differ in appeal, but not by reader beyond chance."
    else:
        appeal = "No article differs from another beyond chance, so all are modelled as equal."
    notes = [
        f"Fitted to {counted(log.events, 'event')} with {counted(log.clicks, 'click')}.",
        appeal,
    ]
    if cut:
        notes.append(f"Too few clicks, or too many articles, leave no room for {listed(cut)}.")
    if model.fade.any():
        notes.append("Appeal changes as an article ages.")
    if np.ptp(model.levels):
        notes.append("The whole site's click rate moves with time.")
    if model.features.shape[1] == 1:
        notes.append("Articles have no features, so hybrid policies share less: see --articles.")
    return [
        *notes,
        "The model cannot see tastes that shift, readers who tire of a story, or how the stories "
        "of a page affect each other.",
    ]


def _headlines(log: Log) -> tuple[str, ...]:
    table = log.raw.articles
    named = find(["headline", "title", "article_headline", "article_title", "name"], list(table))
    texts = table[named[0]].fillna("").astype(str) if named else [""] * len(table)
    return tuple(
        text[:300] or f"Article {id}" for text, id in zip(texts, log.articles, strict=True)
    )


def _visits_per_day(log: Log, visits: int) -> int | None:
    table = log.inspection.pool.table
    if table.time.isna().any() or not (
        days := (table.time.max() - table.time.min()).total_seconds() / 86400
    ):
        return None
    return int(np.clip(table["first"].iloc[-1] * visits / log.events / days, 24, 10**9))
