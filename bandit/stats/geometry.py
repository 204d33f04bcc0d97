"""Confidence ellipsoids as numbers. Nothing here draws.

>>> import bandit
>>> agent = bandit.Agent("linucb:alpha=1")
>>> agent.learn([1, 2], "a", 1)
>>> agent.learn([0, 1], "a", 0)
>>> round(ellipsoid(agent.fit("a")).reach([1, 1]), 5)
0.70711
"""

from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import linalg

from bandit.errors import BanditError
from bandit.policies.contract import Bumps, Fit
from bandit.policies.models.oful import proven_radius
from bandit.visits import Floats

Radius = Literal["policy", "classical", "proven"]
CLASSICAL_RADIUS = 1.96


def _entries(readers: ArrayLike, bumps: Bumps | None) -> Floats:
    contexts = np.asarray(readers, float)
    return bumps.entries(contexts) if bumps else contexts


class Ellipsoid(NamedTuple):
    """The points centre + radius L u, where L L' = shape and |u| <= 1."""

    centre: Floats
    shape: Floats
    radius: float
    bumps: Bumps | None = None
    """If it has any, the weights are those of their entries, which readers are turned into."""

    def estimate(self, reader: ArrayLike) -> float:
        return float(_entries(reader, self.bumps) @ self.centre)

    def reach(self, reader: ArrayLike) -> float:
        """How far the ellipsoid lets this reader's click probability lie from the estimate."""
        x = _entries(reader, self.bumps)
        return float(self.radius * np.sqrt(max(float(x @ self.shape @ x), 0)))

    def most_hopeful(self, reader: ArrayLike) -> Floats:
        """The point of the ellipsoid that gives this reader the highest click probability."""
        reach = self.reach(reader)
        step = self.radius**2 * self.shape @ _entries(reader, self.bumps)
        return self.centre + (step / reach if reach else 0)

    def project(self, readers: ArrayLike) -> "Ellipsoid":
        """The shadow on the space of these readers' click probabilities, with an axis for each.

        Raw weights make poor axes: a direction that no reader reveals leaks into all of them, so
        their ellipses stall however much is learned. Along a reader's axis, the shadow reaches
        exactly as far as that reader's bonus.
        """
        rows = _entries(readers, self.bumps)
        return Ellipsoid(rows @ self.centre, rows @ self.shape @ rows.T, self.radius)

    def axes(self) -> tuple[Floats, Floats]:
        """The principal half-lengths, longest first, and their directions as rows."""
        variances, directions = np.linalg.eigh(self.shape)
        return self.radius * np.sqrt(variances.clip(0))[::-1], directions.T[::-1]

    def holds(self, points: ArrayLike) -> np.ndarray:
        """Whether each point is inside. A flat ellipsoid holds only points in its own plane."""
        lengths, directions = self.axes()
        along = (np.asarray(points, float) - self.centre) @ directions.T
        return np.asarray(np.square(along / np.maximum(lengths, 1e-9)).sum(axis=-1) <= 1)

    def outline(self, points: int = 181) -> Floats:
        """[point, 2]: a closed curve around a two-dimensional ellipse."""
        turn = np.linspace(0, 2 * np.pi, points)
        return self._from_sphere(np.stack([np.cos(turn), np.sin(turn)], axis=-1))

    def surface(self, rings: int = 25) -> Floats:
        """[ring, point, 3]: a mesh over a three-dimensional ellipsoid."""
        turn, tilt = np.meshgrid(
            np.linspace(0, 2 * np.pi, 2 * rings - 1), np.linspace(0, np.pi, rings)
        )
        sphere = np.cos(tilt), np.sin(tilt) * np.cos(turn), np.sin(tilt) * np.sin(turn)
        return self._from_sphere(np.stack(sphere, axis=-1))

    def draws(self, count: int, rng: np.random.Generator) -> Floats:
        """Samples of the normal distribution whose one-sigma contour this is."""
        return self._from_sphere(rng.standard_normal((count, len(self.centre))))

    def _from_sphere(self, points: Floats) -> Floats:
        if points.shape[-1] != len(self.centre):
            raise BanditError(f"Project the ellipsoid onto {points.shape[-1]} readers first.")
        lengths, directions = self.axes()
        return self.centre + (points * lengths) @ directions


def ellipsoid(
    fit: Fit, radius: Radius = "policy", delta: float = 0.05, noise: float = 0.5, norm: float = 1.0
) -> Ellipsoid:
    """An article's confidence ellipsoid of weights, from its `fit` (see `Agent.fit`).

    `radius` is "policy" (the policy's own), "classical" (a 95% interval for each reader) or
    "proven" (OFUL's self-normalised bound). The last fails with probability at most `delta`, if
    the noise is sub-Gaussian with scale `noise` and the true weights are no longer than `norm`.
    """
    if radius == "policy":
        return Ellipsoid(fit.theta, fit.covariance, fit.radius, fit.bumps)
    if radius == "proven":
        # Hybrid's regression holds many articles' weights, each of which may be `norm` long.
        size = proven_radius(fit.gain, fit.ridge, delta, noise, norm * fit.articles**0.5)
        return Ellipsoid(fit.theta, fit.covariance, float(size), fit.bumps)
    if radius != "classical":
        raise BanditError(f"The radius is 'policy', 'classical' or 'proven', not {radius!r}.")
    return Ellipsoid(fit.theta, _mean_squared_error(fit), CLASSICAL_RADIUS, fit.bumps)


def _mean_squared_error(fit: Fit) -> Floats:
    """Of the weights: their sampling variance, plus the square of the bias that shrinking adds.

    The noise and the weights' size come from the article's own least squares, with Agresti and
    Coull's two clicks and two skips added, so that neither vanishes while clicks are few.
    """
    gram = fit.V - fit.ridge / fit.scales**2 * np.eye(len(fit.V))
    sizes, directions = np.linalg.eigh(gram)
    seen = sizes > 1e-9 * np.trace(fit.V)
    explained = (np.square(fit.b @ directions[:, seen]) / sizes[seen]).sum()
    # A view's noise counts by its weight in V, since well examined ones are also the noisier.
    weight, squared_weights = fit.weights
    typical = squared_weights / weight if min(fit.weights) > 1e-12 else 1.0
    residuals = max(fit.squares / typical - explained, 0)
    spare = max(weight / typical - seen.sum(), 0)
    noise = min((residuals + 2) / (spare + 4), 0.25)  # no reward in [0, 1] varies more
    sandwich = fit.covariance @ gram @ fit.covariance
    if fit.shared is None:
        # Ridge shrinks towards 0, which is off by as much as the CTRs, whatever its penalty.
        squared_ctr = (explained + 1) / (weight + 4)
        bias = squared_ctr * fit.ridge**2 * fit.covariance @ fit.covariance
    else:
        # Hybrid shrinks towards the shared effect, and the rest of its posterior covariance says
        # how far off that may be. It counts twice, since the priors are only guessed or estimated.
        bias = 2 * noise * (fit.covariance - sandwich)
    return noise * sandwich + bias


def shared_part(fit: Fit, reader: ArrayLike) -> float:
    """The fraction of this reader's squared width that is doubt about the shared effect."""
    x = _entries(reader, fit.bumps)
    return float(np.clip(1 - x @ np.linalg.solve(fit.V, x) / (x @ fit.covariance @ x), 0, 1))


def axes_by_sight(shape: Ellipsoid, readers: ArrayLike) -> list[tuple[float, Floats, bool]]:
    """Each principal axis's half-length and direction, and whether any mix of `readers` sees it."""
    rows, straight, axes = _entries(readers, shape.bumps), shape._replace(bumps=None), []
    for basis, seen in ((linalg.null_space(rows).T, False), (linalg.orth(rows.T).T, True)):
        lengths, directions = straight.project(basis).axes()
        for length, direction in zip(lengths, directions @ basis, strict=True):
            axes.append((float(length), direction * np.sign(max(direction, key=abs)), seen))
    return axes


class RidgePath(NamedTuple):
    """One article's regression after each of its views."""

    V: Floats
    theta: Floats
    gain: Floats
    """ln det V - d ln ridge"""
    squared_widths: Floats
    """Of each view's context, just before that view was learned."""

    def distances(self, truth: ArrayLike) -> Floats:
        """How far the true weights were from the estimate, in V's metric."""
        error = self.theta - np.asarray(truth, float)
        return np.asarray(np.sqrt(np.einsum("ni,nij,nj->n", error, self.V, error)))


def path(contexts: ArrayLike, rewards: ArrayLike, ridge: float = 1.0) -> RidgePath:
    """Ridge regression of `rewards` [view] on `contexts` [view, feature], view by view."""
    x, r = np.asarray(contexts, float), np.asarray(rewards, float)
    V = ridge * np.eye(x.shape[1]) + np.cumsum(x[:, :, None] * x[:, None, :], axis=0)
    b = np.cumsum(r[:, None] * x, axis=0)
    theta, u = np.moveaxis(np.linalg.solve(V, np.stack([b, x], axis=-1)), -1, 0)
    leverage = (x * u).sum(axis=1)
    squared_widths = leverage / (1 - leverage)
    return RidgePath(V, theta, np.log1p(squared_widths).cumsum(), squared_widths)


def potential_bound(views: ArrayLike, features: int, longest: float, ridge: float) -> Floats:
    """The elliptical potential lemma: no sequence's sum of min(1, width^2) passes this."""
    return 2 * features * np.log1p(np.asarray(views, float) * longest**2 / (ridge * features))
