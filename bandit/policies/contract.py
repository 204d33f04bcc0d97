"""What a model must provide."""

from typing import Any, NamedTuple, Protocol, Self

import numpy as np
from numpy.typing import NDArray

from bandit.visits import Floats, Ints

Arrays = dict[str, NDArray[Any]]
Moments = tuple[Floats, Floats]
"""Every slot's m and packed C, for which mean = x'm and width = sqrt(x'Cx). Each is
[slot, entry, 1] or, in a model that shares between articles, may be a table (see `lanes`)."""


class Shape(NamedTuple):
    slots: int
    """How many articles there is room for."""
    context: int
    """The length of a reader's context."""
    features: int
    """The length of an article's features."""
    changing: bool = False
    """Whether there is room for features that change, in a model with `first_features`."""
    landmarks: int = 0
    """How many `Bumps` a model has added to the context of its own accord."""


class Bumps(NamedTuple):
    """Entries that follow a context's own: exp(-|x - landmark|^2 / (2 length^2)) for each."""

    landmarks: Floats
    length: float

    def distances(self, contexts: Floats) -> Floats:
        """[..., landmark], squared."""
        squares = np.vecdot(contexts, contexts)[..., None] + np.vecdot(*[self.landmarks] * 2)
        return np.maximum(squares - 2 * contexts @ self.landmarks.T, 0)

    def entries(self, contexts: Floats) -> Floats:
        """Of one context, or of each row."""
        nearness = np.exp(self.distances(contexts) / (-2 * self.length**2))
        return np.concatenate([contexts, nearness], axis=-1)


class Fit(NamedTuple):
    """One article's ridge regression. Its estimate for reader x is x'theta."""

    theta: Floats
    covariance: Floats
    """V^-1, plus for hybrid the shared effect's covariance. The width is sqrt(x' this x)."""
    V: Floats
    b: Floats
    ridge: float
    views: float
    """How often it was shown, at any position."""
    squares: float
    """The sum of (q r)^2, where q is a view's examination and r its reward."""
    weights: tuple[float, float]
    """The sums of q^2, which is a view's weight in V, and of q^4."""
    gain: float
    """How far ln det V has risen. For hybrid, V is that of all articles' one regression."""
    articles: int = 1
    """How many articles' weights that regression has."""
    shared: Floats | None = None
    """Hybrid's beta, as [context entry, article feature]."""
    radius: float = 1.0
    """How many widths the policy adds or draws by. One, for a policy that does neither."""
    scales: Floats | float = 1.0
    """Each entry's penalty in V is the ridge over the square of its scale."""
    bumps: Bumps | None = None
    """If it has any, x stands throughout for their `entries`."""
    partial: bool = False
    """Whether it has chosen to let go of earlier views."""


ASKED_EVERY = 512
"""The most outcomes between two calls of a model's `is_due`."""


def next_upkeep(outcomes: int, first: int = 1, longest: int = 2**20) -> int:
    """The next of some absolute counts: powers of two from `first`, then multiples of `longest`."""
    gap = min(max(1 << outcomes.bit_length(), first), longest)
    return outcomes + gap - outcomes % gap


class Defaults:
    """What rules ask of a model that has no answer of its own."""

    def radius(self, slot: int) -> float:
        """What optimism multiplies this article's width by, besides alpha. It is the same for
        all articles, unless the model keeps them in an array named `radii`."""
        return 1.0

    def least_headroom(self) -> float | None:
        """Given this, optimism scales a visit's bonuses by its *headroom*: 1 less the pool's best
        estimate, kept between this and 1."""

    def least_floor(self) -> float:
        """The share of pages that are wholly random for now, if the rule's floor is lower."""
        return 0.0

    def draw(self, slot: int, mean: float, spread: float, rng: np.random.Generator) -> float:
        """One sample of this article's click probability."""
        return mean + spread * rng.standard_normal()

    def share_out(self, x: Floats, slots: Ints, mean: Floats, width: Floats, out: Floats) -> None:
        """Under the rule `own`, writes each article's probability of being chosen."""

    def moments(self) -> Moments | None:
        """Given these, the loop can `look_ahead`. They are empty while the model has none, and
        while it has a `least_floor`, since looking ahead draws no lots."""

    def describe(self, slots: Ints, features: Floats) -> None:
        """Takes the features that these articles have now, for the next `score` or `learn`."""

    def learn_in_pool(
        self: Any, slot: int, x: Floats, reward: float, q: float, pool_mean: Floats, odds: float
    ) -> None:
        """Learns, knowing the mean features of the pool that the article was chosen from, and
        `odds`: its probability times the pool's size. Without a decision they are its own, and 1.
        """
        self.learn(slot, x, reward, q)


class Model(Protocol):
    """A NamedTuple of arrays and numbers. Each article owns a *slot*, a row of those arrays.

    `score`, `learn` and any of `Defaults` are compiled and must not allocate. Nothing that a model
    computes may depend on which slot an article has.

    A model that needs them may also have:

    - its own version of a method of `Defaults`;
    - `features`, a [slot, feature] array, if it reads them. It is scratch, which `describe` fills
      in compiled code, and the engine fills directly;
    - `first_features`, the same as admitted, if it needs more room once an article's differ from
      those. It is then remade with `Shape.changing`, as it is for saved arrays named `changing_*`;
    - `fit(slot)`, which returns a `Fit`, and gives the model an ellipsoid on the Confidence page;
    - `retire(slot)`, called when an article leaves for good;
    - `refit(slots, rng)`, slow upkeep in plain Python, called at the start and then ever more
      rarely as outcomes accumulate;
    - `is_due()`, to be asked often whether to refit instead;
    - `landmarks`, if `refit` may return a model with others, to take its place. It is remade with
      `Shape.landmarks` for saved arrays named `added_landmarks`;
    - `conclusion()`, what it has found out about the site, as a sentence without its subject;
    - `expect(held, offered)`, told before a choice how many articles it has and will score;
    - `remark(x, slots)`, a sentence on how it chooses for this reader under the rule `own`;
    - `largest_context(features)`, the largest context entry that it can use accurately with
      articles that have these features.
    """

    @classmethod
    def create(cls, shape: Shape, /, *args: Any, **settings: Any) -> Self:
        """A model that has learned nothing and holds no article."""

    def score(self, x: Floats, slots: Ints, mean: Floats, width: Floats) -> None:
        """Writes the estimate and width of each of `slots` for reader `x`. There may be
        room after them, which it may use."""

    def learn(self, slot: int, x: Floats, reward: float, q: float) -> None:
        """Learns from a view at a position whose examination is q, in (0, 1].

        The reward's mean is q times the click probability, and `score` must estimate the latter.
        """

    def admit(self, slot: int, article: str, features: Floats) -> None:
        """Sets `slot` up for a new article, whatever was in it before."""

    def snapshot(self, slots: Ints) -> Arrays:
        """All that was learned, with a row for each of `slots`, and matrices in full.

        Arrays named `past_*` must not be needed for scoring: a run's history leaves them out.
        """

    def restore(self, slots: Ints, arrays: Arrays) -> None:
        """Puts a snapshot's rows into `slots` of a new model."""
