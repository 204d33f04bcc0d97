"""The wall of ellipses: what one policy knows of each story, small enough for a tile."""

from typing import NamedTuple

import numpy as np

from bandit.environments.protocol import Article
from bandit.runs.confidence import readers, truths
from bandit.runs.run import Run
from bandit.stats.geometry import Ellipsoid, ellipsoid
from bandit.visits import Floats, Ints

MOST_TILES = 20
_NEWEST = 6
_HUGE = 1e6  # stands for the infinite width of a story that was never shown


class Shape(NamedTuple):
    """Centred on the estimate, in a tile that reaches 1 each way."""

    long: float
    short: float
    degrees: float
    """Of the long axis, anticlockwise."""
    truth: list[float]
    widest: float
    """What `long` was when the story broke."""


class Tile(NamedTuple):
    story: Article
    views: int
    estimate: float | None
    """For the average reader, as is `reach`, which is half its interval."""
    reach: float | None = None
    shape: Shape | None = None


def wall_readers(run: Run) -> dict[str, Floats]:
    """The reader across, and the reader up."""
    return dict(list(readers(run).items())[:2])


def tiles(run: Run, policy: int) -> list[Tile]:
    """In the pool's order."""
    kind, now = run.specs[policy].policy, run.trail_now()
    arrivals, views = now[:, 1], now[:, 2 + len(run.learners) + policy]
    places = _most_telling(arrivals, views)
    stories, average = [run.pool[at] for at in places], run.audience.context(run.audience.shares)
    scores = run.scores(policy, average, stories)
    if not (kind.learns and kind.has_width):
        estimates = scores.mean.tolist() if kind.learns else [None] * len(stories)
        return list(map(Tile, stories, views[places].astype(int).tolist(), estimates))
    if kind.has_ellipsoid:
        contexts = np.array(list(wall_readers(run).values()))
        whole = list(map(ellipsoid, run.learners[policy].fits(*run.environment.offer(stories))))
        reaches = [one.reach(average) for one in whole]
        shadows, truth = [one.project(contexts) for one in whole], truths(run, contexts)
    else:  # an interval is an ellipse with no height
        reaches = (scores.bonus if scores.bonus.any() else scores.width).tolist()
        shadows = [
            Ellipsoid(np.array([mean, 0]), np.diag([1.0, 0]), min(reach, _HUGE))
            for mean, reach in zip(scores.mean, reaches, strict=True)
        ]
        truth = truths(run, average[None]) * [1, 0]

    trails, given, made = np.vstack([run.trails.past(), now]), run.scenario.stories, []
    usual_ctr = np.mean(np.hstack([s.appeal for s in given])) if given else run.scenario.click_rate
    half_size = max(float(usual_ctr), 1 / _HUGE)
    for at, mean, reach, shadow in zip(places, scores.mean, reaches, shadows, strict=True):
        widths = trails[trails[:, 1] == arrivals[at], 2 + policy].clip(1 / _HUGE, _HUGE)
        shape = _shape(shadow, truth[at], widths.max() / widths[-1], half_size)
        tile = Tile(run.pool[at], int(views[at]), float(mean), reach, shape)
        made.append(tile if np.isfinite(reach) else tile._replace(estimate=None, reach=None))
    return made


def _most_telling(arrivals: Floats, views: Floats) -> Ints:
    """Places in the pool: the latest to arrive, and then the most shown."""
    order = [*np.argsort(-arrivals)[:_NEWEST], *np.argsort(-views, kind="stable")[:MOST_TILES]]
    return np.sort(list(dict.fromkeys(order))[:MOST_TILES])


def _shape(shadow: Ellipsoid, truth: Floats, shrunk: float, half_size: float) -> Shape:
    """Widths span a hundredfold, so a half-length r is drawn as r / (r + `half_size`).

    The whole tile is scaled alike, which keeps the truth inside the ellipse only if it is.
    """
    (long, short), ((x, y), _) = shadow.axes()
    zoom = 1 / (long + half_size)
    offset = zoom * (truth - shadow.centre)
    offset /= max(np.abs(offset).max(), 1)
    degrees = float(np.degrees(np.arctan2(y, x)) % 180)
    widest = shrunk * long / (shrunk * long + half_size)
    return Shape(float(zoom * long), float(zoom * short), degrees, offset.tolist(), float(widest))
