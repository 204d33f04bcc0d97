"""A policy with what it has learned: its model, its generator, and outcomes still on their way."""

import hashlib
from collections.abc import Iterable, Sequence
from itertools import pairwise, starmap
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from bandit.engine import blas, loop
from bandit.engine.article_index import ArticleIndex
from bandit.engine.feedback_buffer import FeedbackBuffer
from bandit.engine.loop import BONUS, MEAN, SHARES, WIDTH, Choices, Traffic, Updates
from bandit.errors import BanditError
from bandit.policies.compiled import radius
from bandit.policies.contract import Fit, Shape
from bandit.policies.rules import BROKEN, OPTIMISM, SAMPLING
from bandit.policies.spec import Spec, saved_spec
from bandit.snapshot import Snapshot
from bandit.visits import Flags, Floats, Ints, Visits, pool_means

FORMAT = 1
_FIRST_REFIT = 128
_LONGEST_BETWEEN_REFITS = 2**20
_CELLS_IN_A_BLOCK = 2**16
_GOLDEN_RATIO = (5**0.5 - 1) / 2


class DecisionContext(NamedTuple):
    """The circumstances of a choice, for a model that learns from them."""

    pool_mean: tuple[float, ...]
    """The mean of the offered articles' features."""
    odds: float
    """The choice's probability, as a multiple of an even one."""


class Pick(NamedTuple):
    """What a policy puts at one position."""

    place: int
    """In the pool."""
    probability: float | None
    """Of this article at this position. See `Learner.knows_probabilities`."""
    random: bool
    """Whether chance put it there: the page explores, or estimates tied. Never so under
    optimism or sampling, which explore through their scores."""
    decision_context: DecisionContext | None


class Scores(NamedTuple):
    """How a policy sees one pool for one reader, and the page that it chooses."""

    mean: Floats
    width: Floats
    bonus: Floats
    page: list[Pick]
    """From the top. It is shorter than was asked if the pool is."""

    @property
    def places(self) -> list[int]:
        return [pick.place for pick in self.page]


class Learner:
    """Takes clean input: ids as text, and finite contexts and features of the right length."""

    def __init__(
        self,
        spec: Spec,
        context: int,
        features: int,
        seed: int = 0,
        repeat: int = 0,
        explore: float = 0.0,
    ) -> None:
        self.spec = spec
        self.outcomes = 0
        # Keyed by what the policy is, so its place in a line-up changes nothing.
        key = hashlib.sha256(f"{seed} {repeat} {spec.canonical}".encode()).digest()
        self._rng = np.random.default_rng(int.from_bytes(key))
        self._spare_rng = np.random.default_rng(0)
        self._rule = spec.rule()._replace(floor=float(explore))
        self._kernels = loop.UNCOMPILED if spec.policy.plugin else loop.COMPILED
        self._index = ArticleIndex(spec, context, features)
        self._reads_pools = hasattr(spec.policy.model, "learn_in_pool")
        lengths = (
            features if used else 0 for used in (self._index.reads_features, self._reads_pools)
        )
        self._feedback = FeedbackBuffer(context, *lengths)
        self._refit()

    def __reduce__(self) -> tuple[Any, ...]:
        """For a cluster's worker. The spec brings its plugin along."""
        return _received, (self.spec, self.snapshot())

    @property
    def shape(self) -> Shape:
        return self._index.shape

    @property
    def waiting(self) -> int:
        """How many outcomes are still on their way."""
        return len(self._feedback)

    @property
    def knows_probabilities(self) -> bool:
        """A sampling rule has them only given the visit's draws. These serve as propensities only
        with a floor, under which every article has a chance whatever was drawn."""
        return self._rule.kind != SAMPLING or self._rule.floor > 0

    def run_block(
        self, visits: Visits, learn_share: float = 1.0, values: Floats | None = None
    ) -> Choices:
        """Chooses a page at every visit, and learns from `learn_share` of the visits, at each
        position where the outcome of its own article is known.

        `values` is the [visit, position, place] table to average over each choice: by default the
        true CTRs.
        """
        self.retire(visits.retired)
        self.check_scale(visits.largest_entries, visits.features)
        pairs = visits.pair_features if self._index.reads_features else None
        if pairs is not None:
            assert pairs.shape[:2] == (len(visits), visits.pools.shape[1])
            self.check_scale(visits.largest_entries, pairs.reshape(-1, pairs.shape[2]))
            self.allow_changing_features()
        slots = self._admit_to_choose(visits.articles, visits.features, visits.pools.shape[1])
        copies, delayed = 1 if visits.copies is None else visits.copies, visits.delay > 1
        learns = learning_visits(visits, learn_share)[:, None].repeat(visits.positions, 1) * copies
        traffic = Traffic(
            visits.contexts,
            slots[visits.pools],
            visits.pool_sizes,
            visits.pool_of,
            visits.pool_means if self._reads_pools else np.empty((len(visits), 0)),
            np.empty((0, 0, 0)) if pairs is None else pairs,
            visits.examination,
            visits.outcomes,
            visits.page_truth if values is None else values,
            np.zeros_like(learns) if delayed else learns,
        )
        shape = len(visits), visits.positions, visits.pools.shape[1]  # kernels check no bounds
        assert traffic.values.shape == visits.outcomes.shape == shape and learns.shape == shape[:2]
        choices = Choices.blank(len(visits), visits.positions)
        if not delayed:
            self._serve(traffic, 0, len(visits), choices)
            return choices
        at = 0
        while at < len(visits):
            due = at + visits.delay - (visits.start + at) % visits.delay
            end = min(due, len(visits))
            self._serve(traffic, at, end, choices)
            self._feedback.post(visits, traffic, choices, learns, at, end)
            if end == due:
                delivered, leaving = self._feedback.empty()
                for updates in delivered:
                    self._update(updates)
                if at == 0:  # those of an earlier block came with that block's features
                    self._index.describe(slots, visits.features)
                self.retire(leaving)
            at = end
        return choices

    def choose(
        self, x: Floats, articles: Sequence[str], features: Floats, positions: int = 1
    ) -> Scores:
        self.check_scale(np.abs(x), features)
        slots = self._admit_to_choose(articles, features, len(articles))
        return self._decide(x, slots, features, positions, self._rng)

    def choose_many(
        self, contexts: Floats, articles: Sequence[str], features: Floats
    ) -> tuple[list[int], list[float | None], list[DecisionContext] | None]:
        """The places, probabilities and decision contexts that `choose` would give in turn."""
        size, places, chances = len(articles), list[int](), list[Any]()
        pool, step = (np.arange(size)[None], np.array([size])), _CELLS_IN_A_BLOCK // size + 1
        unknown = np.full((min(step, len(contexts)), 1, size), np.nan)
        for start in range(0, len(contexts), step):
            x = contexts[start : start + step]
            first, outcomes = np.zeros(len(x), np.int64), unknown[: len(x)]
            visits = Visits(0, x, tuple(articles), features, *pool, first, outcomes)
            choices = self.run_block(visits, values=outcomes)
            places += choices.chosen[:, 0].tolist()
            chances += choices.probability[:, 0].tolist()
        decided = None
        if self._reads_pools:
            centre = tuple(pool_means(features, *pool)[0].tolist())
            decided = [DecisionContext(centre, size * chance) for chance in chances]
        return places, chances if self.knows_probabilities else [None] * len(places), decided

    def peek(
        self, x: Floats, articles: Sequence[str], features: Floats, positions: int = 1
    ) -> Scores:
        """What `choose` would answer, leaving no trace."""
        self.check_scale(np.abs(x), features)
        self._spare_rng.bit_generator.state = self._rng.bit_generator.state
        with self._index.visiting(articles, features) as slots:
            return self._decide(x, slots, features, positions, self._spare_rng)

    def remark(self, x: Floats, articles: Sequence[str], features: Floats) -> str:
        """How a model with a rule of its own would choose here, in words."""
        with self._index.visiting(articles, features) as slots:
            return str(self._index.model.remark(x, slots))

    def fits(self, articles: Sequence[str], features: Floats) -> list[Fit]:
        """Each article's regression, leaving no trace."""
        if not self.spec.policy.has_ellipsoid:
            raise BanditError(f"{self.spec.text} has no confidence ellipsoid.")
        strength = self._rule.strength if self._rule.kind in (OPTIMISM, SAMPLING) else 1.0
        with self._index.visiting(articles, features) as slots:
            model = self._index.model
            return [model.fit(s)._replace(radius=strength * radius(model, s)) for s in slots]

    def learn(
        self,
        x: Floats,
        article: str,
        features: Floats,
        reward: float,
        decision_context: DecisionContext | None = None,
        examination: float = 1.0,
    ) -> None:
        decided = decision_context and ([decision_context.pool_mean], [decision_context.odds])
        self.learn_many([x], [article], [features], [reward], [examination], decided)

    def learn_many(
        self,
        contexts: ArrayLike,
        articles: Sequence[str],
        features: ArrayLike,
        rewards: ArrayLike,
        examination: ArrayLike,
        decision_contexts: tuple[ArrayLike, ArrayLike] | None = None,
    ) -> None:
        """`learn` for each row in turn, or for none if any is refused.

        `decision_contexts` has a column for each field of `DecisionContext`.
        """
        if not (rows := len(articles)):
            return
        decided = decision_contexts or (features, [1.0] * rows)
        given = contexts, features, rewards, examination, *decided
        x, v, r, q, means, odds = columns = [np.array(one, np.float64, order="C") for one in given]
        assert len(x) == len(v) == rows and means.shape == v.shape  # kernels check no bounds
        assert r.shape == q.shape == odds.shape == (rows,)
        self.check_scale(np.abs(x).max(axis=0), v)
        # A model's last bits depend on when it meets an article, so each waits for its first row.
        if later := [row for row in self._index.arrivals(articles).values() if row]:
            with self._index.visiting(articles, v):
                pass  # which refuses now what there would be no room for
        for part in starmap(slice, pairwise([0, *later, rows])):
            slots = self._index.admit(articles[part], v[part])
            self._update(Updates(slots, *[column[part] for column in columns]))

    def expect(self, articles: int, offered: int) -> None:
        """Lets a model choose its form for this many articles, in pools of `offered`."""
        if hasattr(self._index.model, "expect"):
            self._index.model.expect(max(len(self._index.slots), articles), offered)

    def allow_changing_features(self) -> None:
        """Makes room for them ahead of need, so that the sizes below count it."""
        self._index.allow_changes()

    def retire(self, articles: Iterable[str]) -> None:
        if self.waiting:
            self._feedback.leaving.extend(articles)
        else:
            self._index.retire(articles)

    def bytes_for(self, articles: int, scoring_only: bool = False) -> int:
        """The size that the model would have in memory."""
        return self._index.bytes_for(articles, with_past=not scoring_only)

    def saved_bytes_for(self, articles: int) -> int:
        return self._index.saved_bytes_for(articles)

    def check_room(self, articles: int) -> None:
        """Refuses now a model that would be refused once it has this many articles."""
        self._index.check_room(articles)

    def check_scale(self, sizes: Floats, features: Floats) -> None:
        # Kernels do not check bounds, and saved state may have come from anywhere.
        if (len(sizes), features.shape[1]) != (self.shape.context, self.shape.features):
            raise BanditError(f"{self.spec.text} was made for other readers or articles.")
        if not hasattr(self._index.model, "largest_context"):
            return
        limit = self._index.model.largest_context(features)
        if sizes.max() > limit:
            raise BanditError(
                f"Feature {sizes.argmax() + 1} of the context (index {sizes.argmax()}) reaches "
                f"{sizes.max():g}, and {self.spec.text} is accurate only up to {limit:.3g} here. "
                "Scale the context and any article features to about 1, or raise the ridge."
            )

    def snapshot(self, scoring_only: bool = False) -> Snapshot:
        """`scoring_only` leaves out what only further learning needs."""
        plugin, held = self.spec.policy.plugin, self._index.held()
        facts = {
            "format": FORMAT,
            "spec": self.spec.canonical,
            "given": self.spec.text,
            "plugin": plugin and plugin.name,
            "context": self.shape.context,
            "features": self.shape.features,
            "articles": list(self._index.slots),
            "outcomes": self.outcomes,
            "explore": self._rule.floor,
            "generator": self._rng.bit_generator.state,
        }
        arrays = self._index.model.snapshot(held)
        if scoring_only:
            return Snapshot(facts, {k: v for k, v in arrays.items() if not k.startswith("past_")})
        parts = {"mailbox": self._feedback.snapshot(held)} if self.waiting else {}
        return Snapshot(facts, arrays, parts)

    @classmethod
    def restore(cls, snapshot: Snapshot) -> Self:
        facts = snapshot.facts_up_to(FORMAT)
        spec = saved_spec(facts["given"], facts["spec"], facts["plugin"])
        learner = cls(spec, facts["context"], facts["features"], explore=facts.get("explore", 0))
        learner.outcomes = facts["outcomes"]
        if spec.policy.refusal:
            return learner
        learner._index.restore(facts["articles"], snapshot.arrays)
        if "mailbox" in snapshot.parts:
            index, fixed = learner._index, snapshot.arrays.get("features", 0.0)
            waiting = learner._feedback.restore(index.held(), snapshot.parts["mailbox"], fixed)
            index.describe(waiting.slots, waiting.features)  # which makes any room that they need
        learner._rng.bit_generator.state = facts["generator"]
        return learner

    def _admit_to_choose(self, articles: Sequence[str], features: Floats, offered: int) -> Ints:
        self.expect(len(articles), offered)
        return self._index.admit(articles, features)

    def _serve(self, traffic: Traffic, at: int, end: int, choices: Choices) -> None:
        scratch = np.empty((SHARES + len(traffic.examination), traffic.pools.shape[1]))
        while at < end:
            policy, due = (self._index.model, self._rule, self._rng), self._next_refit()
            at, self.outcomes = self._kernels.run_visits(
                *policy, traffic, at, end, self.outcomes, due, scratch, choices
            )
            self._check_sound(at)
            if self.outcomes >= due:
                self._refit()

    def _decide(
        self, x: Floats, slots: Ints, features: Floats, positions: int, rng: np.random.Generator
    ) -> Scores:
        size, kind = len(slots), self._rule.kind
        places = np.empty(min(positions, size), np.int64)
        scratch, probabilities = np.empty((SHARES + len(places), size)), np.empty(len(places))
        policy = self._index.model, self._rule, rng, self.outcomes
        explores = self._kernels.decide(*policy, x, slots, scratch, places, probabilities)
        self._check_sound(explores)
        mean, centre = scratch[MEAN], None
        if self._reads_pools:
            centre = pool_means(features, np.arange(size)[None], np.array([size]))[0].tolist()
        by_lot = kind not in (OPTIMISM, SAMPLING)
        page = [
            Pick(
                place,
                probability if self.knows_probabilities else None,
                by_lot and probability < 1 and bool(explores or (mean == mean[place]).sum() > 1),
                DecisionContext(tuple(centre), size * probability) if centre else None,
            )
            for place, probability in zip(places.tolist(), probabilities.tolist(), strict=True)
        ]
        return Scores(mean, scratch[WIDTH], scratch[BONUS], page)

    def _update(self, updates: Updates) -> None:
        done, rows = 0, len(updates.slots)
        while done < rows:
            room = self._next_refit() - self.outcomes
            now = updates.part(slice(done, done + room)) if done or room < rows else updates
            self._kernels.update(self._index.model, now)
            done += len(now.slots)
            self.outcomes += len(now.slots)
            if len(now.slots) == room:
                self._refit()

    def _next_refit(self) -> int:
        """Refits fall on absolute counts: powers of two, and later multiples of the last."""
        gap = min(max(1 << self.outcomes.bit_length(), _FIRST_REFIT), _LONGEST_BETWEEN_REFITS)
        return self.outcomes + gap - self.outcomes % gap

    def _refit(self) -> None:
        if hasattr(self._index.model, "refit"):
            with blas.one_thread():
                self._index.model.refit(self._index.held(), self._rng)

    def _check_sound(self, result: int) -> None:
        if result == BROKEN:
            raise BanditError(
                f"{self.spec.text} gave an article a score that is not a number. "
                "Scale the features to about 1, or raise the ridge."
            )


def _received(spec: Spec, snapshot: Snapshot) -> Learner:
    return Learner.restore(snapshot)


def learning_visits(visits: Visits, share: float) -> Flags:
    """An even `share` of visits, by absolute number, that no period in a log can line up with."""
    if share == 1:
        return np.ones(len(visits), np.bool_)
    return np.arange(visits.start, visits.start + len(visits)) * _GOLDEN_RATIO % 1 < share
