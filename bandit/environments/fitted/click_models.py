"""Who would click what, for each source of a fitted site. Each seed `draw`s one truth.

einsum keeps clear of BLAS, whose last bits depend on its number of threads.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import special

from bandit.environments.streams import RandomStreams, Stream
from bandit.visits import Floats, Ints

Truth = Callable[[Floats, Ints | None, int, Ints], Floats]
"""From contexts, their rows in the data if they have any, the period, and articles as [visit or 1,
place], to click probabilities as [visit, place]."""
_STEPS = np.linspace(-5, 5, 31)  # standard deviations around a test's pooled click rate


def link(eta: Floats, softness: float) -> tuple[Floats, Floats]:
    """p = s [softplus(eta) - softplus(eta - 1 / s)] and its slope, for the softness s.

    That is s eta with its corners at 0 and 1 rounded off. A large s makes it the logistic curve.
    """
    rising, k = np.exp(np.minimum(eta, 700)), np.exp(-1 / softness)
    odds = rising * (1 - k) / (1 + rising * k)
    return softness * np.log1p(odds), softness * odds / (1 + rising)


class Basis(NamedTuple):
    """A constant, some of the context's entries less their means, and a bell at each landmark."""

    columns: Ints
    centre: Floats
    landmarks: Floats
    length: Floats

    def __call__(self, contexts: Floats) -> Floats:
        x = contexts[:, self.columns] - self.centre.astype(contexts.dtype)
        bells = np.exp(self.distances(x) / x.dtype.type(-2 * self.length**2))
        return np.hstack([np.ones((len(x), 1), x.dtype), x, bells])

    def distances(self, x: Floats) -> Floats:
        """[row, landmark], squared."""
        marks = self.landmarks.astype(x.dtype)
        squares = np.einsum("vd,vd->v", x, x)[:, None] + np.einsum("md,md->m", marks, marks)
        return squares - 2 * np.einsum("vd,md->vm", x, marks)


def ageing(visit: Floats, lives: Floats, usual_life: float) -> Floats:
    """[row, 3]: age as a share of the article's life, in usual lives, and the logarithm of that.

    `lives` has each row's first visit and the one after its last. Each term averages 0 over them.
    """
    age, life = (visit - lives[:, 0]) / usual_life, (lives[:, 1] - lives[:, 0]) / usual_life
    early = np.log1p(10 * age) + 1 - np.log1p(10 * life) * (1 + 0.1 / life)
    return np.column_stack([age / life - 0.5, age - life / 2, early])


class Regression(NamedTuple):
    """ctr = level(period) exp(fade' ageing) link(theta_a' basis(x)), with a Gaussian posterior.

    `stats/click_model.py` fits it.
    """

    columns: Ints
    centre: Floats
    landmarks: Floats
    length: Floats
    softness: Floats
    theta: Floats
    """[article, weight]: the posterior mean."""
    spreads: Floats
    """[weight]: the prior's standard deviation around the shared effect."""
    roots: Floats
    """[article]: a root of theta's covariance given the shared effect, in units of `spreads`."""
    shared_root: Floats
    """A root of the shared effect's covariance."""
    features: Floats
    """[article, feature], less their means."""
    fade: Floats
    lives: Floats
    middles: Floats
    """[period]: its middle visit."""
    levels: Floats

    @property
    def basis(self) -> Basis:
        return Basis(self.columns, self.centre, self.landmarks, self.length)

    @property
    def usual_life(self) -> float:
        return float(np.median(np.diff(self.lives)))

    def freshness(self, periods: Ints, articles: Ints) -> Floats:
        """The factors that depend on time, for these pairs."""
        terms = ageing(self.middles[periods], self.lives[articles], self.usual_life)
        return self.levels[periods] * np.exp(np.einsum("rt,t->r", terms, self.fade))

    def sample(self, rng: np.random.Generator) -> Floats:
        """Every article's weights, drawn together."""
        error = np.einsum("ij,j->i", self.shared_root, rng.standard_normal(len(self.shared_root)))
        moved = np.einsum("wf,af->aw", error.reshape(len(self.spreads), -1), self.features)
        inherited = np.einsum("awv,aw->av", self.roots, moved / self.spreads)
        own = inherited + rng.standard_normal(self.theta.shape)
        return self.theta + self.spreads * np.einsum("awv,av->aw", self.roots, own)

    def appeal(self, theta: Floats, x: Floats, articles: Ints) -> Floats:
        """[visit, place]: the click probability, but for `freshness`."""
        return link(np.einsum("vw,vpw->vp", self.basis(x), theta[articles]), float(self.softness))[
            0
        ]

    def draw(self, streams: RandomStreams) -> Truth:
        theta = self.sample(streams.of(Stream.EFFECTS))

        def truth(x: Floats, rows: Ints | None, period: int, articles: Ints) -> Floats:
            offered, places = np.unique(articles, return_inverse=True)
            freshness = self.freshness(np.full(len(offered), period), offered)[places]
            return np.minimum(self.appeal(theta, x, articles) * freshness, 1)

        return truth


class Labels(NamedTuple):
    """A row's own class is clicked, and no other."""

    labels: Ints
    contexts: Floats

    def draw(self, streams: RandomStreams) -> Truth:
        def shares(x: Floats) -> Floats:
            """Among the rows that are this reader or, if none is, among all."""
            same = (self.contexts == x.astype(self.contexts.dtype)).all(axis=1)
            labels = self.labels[same] if same.any() else self.labels
            return np.bincount(labels, minlength=self.labels.max() + 1) / len(labels)

        def truth(x: Floats, rows: Ints | None, period: int, articles: Ints) -> Floats:
            if rows is None:
                return np.array([shares(one)[articles[0]] for one in x])
            return (self.labels[rows, None] == articles).astype(np.float64)

        return truth


class Counts(NamedTuple):
    """A test has a mean rate m and a spread t, and its variants' rates are Beta around m, with a
    standard deviation of about t m. A period is a test.
    """

    clicks: Floats
    impressions: Floats
    starts: Ints
    """[test + 1]: its first variant."""
    spreads: Floats
    prior: Floats
    """The share of tests that have each of `spreads`."""

    def likelihoods(self, test: int, rate: float) -> tuple[Floats, Floats]:
        """[spread, step]: a grid of m, and each point's log mass. The prior on m is worth one
        click at the overall `rate`."""
        own = slice(*self.starts[test : test + 2])
        c, n = self.clicks[own], self.impressions[own]
        hits, misses = c.sum() + 1, (n - c).sum() + (1 - rate) / rate
        widths = np.sqrt(1 / hits + 1 / misses + self.spreads[:, None] ** 2 / len(c))
        m = special.expit(np.log(hits / misses) + widths * _STEPS)
        a, b = (shape[..., None] for shape in self._shapes(m, self.spreads[:, None]))
        mass = (special.betaln(a + c, b + n - c) - special.betaln(a, b)).sum(axis=2)
        return m, mass + np.log(m * widths) + (1 - rate) / rate * np.log1p(-m)

    @property
    def rate(self) -> float:
        return float((self.clicks.sum() + 0.5) / (self.impressions.sum() + 1))

    @staticmethod
    def _shapes(m: Floats, spread: Floats) -> tuple[Floats, Floats]:
        a = 1 / np.maximum(spread, 1e-3) ** 2
        return a + 0 * m, a * (1 - m) / m

    def sample(self, test: int, rate: float, rng: np.random.Generator, count: int = 1) -> Floats:
        """[draw, variant]: rates from the posterior."""
        grid, mass = self.likelihoods(test, rate)
        with np.errstate(divide="ignore"):
            chances = special.softmax(mass + np.log(self.prior)[:, None])
        points = rng.choice(chances.size, (count, 1), p=chances.ravel())
        own, m = slice(*self.starts[test : test + 2]), grid.take(points)
        c, n = self.clicks[own], self.impressions[own]
        a, b = self._shapes(m, spread := self.spreads[points // len(_STEPS)])
        return np.where(spread > 0, rng.beta(a + c, b + n - c), m)

    def draw(self, streams: RandomStreams) -> Truth:
        rate, drawn = self.rate, dict[int, Floats]()

        def truth(x: Floats, rows: Ints | None, period: int, articles: Ints) -> Floats:
            if period not in drawn:
                drawn[period] = self.sample(period, rate, streams.of(Stream.STORY, period))[0]
            rates = drawn[period][articles - self.starts[period]]
            return np.broadcast_to(rates, (len(x), rates.shape[1])).copy()

        return truth


ClickModel = Regression | Labels | Counts
