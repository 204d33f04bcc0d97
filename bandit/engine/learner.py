"""A policy with what it has learned: its model, its generator, and outcomes still on their way."""

import hashlib
import sys
from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise, starmap
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from bandit.engine import loop
from bandit.engine.article_index import ArticleIndex
from bandit.engine.boxes import Box, bind
from bandit.engine.feedback_buffer import FeedbackBuffer
from bandit.engine.loop import BONUS, MEAN, WIDTH, Choices, Requests, Traffic, Updates
from bandit.errors import BanditError
from bandit.policies.compiled import least_floor, radius
from bandit.policies.contract import Fit, Shape
from bandit.policies.rules import BROKEN, OPTIMISM, SAMPLING
from bandit.policies.spec import Spec, saved_spec
from bandit.snapshot import Snapshot
from bandit.visits import Flags, Floats, Ints, Visits, pool_means

FORMAT = 2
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
    """Whether chance put it there: the page explores, or estimates tied. Optimism and sampling
    explore through their scores, so for them it takes a model's `least_floor`."""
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
        self._rule = spec.rule()._replace(floor=float(explore))
        self._boxed: loop.Chooser | None = None
        self._index = ArticleIndex(spec, context, features)
        self.reads_pools = hasattr(spec.policy.model, "learn_in_pool")
        lengths = (
            features if used else 0 for used in (self._index.reads_features, self.reads_pools)
        )
        self._feedback = FeedbackBuffer(context, *lengths)
        self._index.refit(self._rng)

    def __reduce__(self) -> tuple[Any, ...]:
        """For a cluster's worker. The spec brings its plugin along."""
        return _received, (self.spec, self.snapshot())

    @property
    def shape(self) -> Shape:
        return self._index.shape

    @property
    def chooser(self) -> loop.Chooser:
        """What the loop's steps take. It is another whenever the model has been remade."""
        model = self._index.model
        if self._boxed is None or self._boxed.value[0] is not model:
            self._boxed = Box((model, self._rule, self._rng), not self.spec.policy.plugin)
        return self._boxed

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
            slots.take(visits.pools),
            visits.pool_sizes,
            visits.pool_of,
            visits.pool_means if self.reads_pools else np.empty((len(visits), 0)),
            np.empty((0, 0, 0)) if pairs is None else pairs,
            visits.examination,
            visits.outcomes,
            visits.page_truth if values is None else values,
            np.zeros_like(learns) if delayed else learns,
        )
        shape = len(visits), visits.positions, visits.pools.shape[1]  # kernels check no bounds
        assert traffic.values.shape == visits.outcomes.shape == shape and learns.shape == shape[:2]
        choices = Choices.blank(len(visits), visits.positions)
        block = loop.block_for(self.spec.policy.shares, self._rule, traffic, choices)
        if delayed:
            self._serve_delayed(block, visits, slots, learns)
        else:
            self._serve(block, 0, len(visits))
        return choices

    def choose(
        self, x: Floats, articles: Sequence[str], features: Floats, positions: int = 1
    ) -> Scores:
        self.check_scale(x, features)
        slots = self._admit_to_choose(articles, features, len(articles))
        return self._decide(x, slots, features, positions)

    def choose_many(
        self, contexts: Floats, articles: Sequence[str], features: Floats
    ) -> tuple[Ints, list[float | None], list[DecisionContext] | None]:
        """The places, probabilities and decision contexts that `choose` would give in turn."""
        self.check_scale(contexts, features)
        size = len(articles)
        requests = Requests.blank(contexts, self._admit_to_choose(articles, features, size), 1)
        decide = bind(loop.decide, self.chooser, Box(requests))
        self._check_sound(decide(self.outcomes, size, 1, False, np.inf))
        places, chances = requests.pages[:, 0], requests.probability[:, 0].tolist()
        decided = None
        if self.reads_pools:
            centre = _centre(features)
            decided = [DecisionContext(centre, size * chance) for chance in chances]
        return places, chances if self.knows_probabilities else [None] * len(places), decided

    def peek(
        self, x: Floats, articles: Sequence[str], features: Floats, positions: int = 1
    ) -> Scores:
        """What `choose` would answer, leaving no trace."""
        self.check_scale(x, features)
        state = self._rng.bit_generator.state
        try:
            with self._index.visiting(articles, features) as slots:
                return self._decide(x, slots, features, positions)
        finally:
            self._rng.bit_generator.state = state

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

    def conclusion(self) -> str | None:
        """What it has found out about the site, if it is a model that says."""
        return getattr(self._index.model, "conclusion", lambda: None)()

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
        article_of: Ints | None = None,
    ) -> None:
        """`learn` for each row in turn, or for none if any is refused.

        `decision_contexts` has a column for each field of `DecisionContext`. `articles` has one
        for each row, unless `article_of` gives each row's index into it.
        """
        article_of = np.arange(len(articles)) if article_of is None else article_of
        if not (rows := len(article_of)):
            return
        decided = decision_contexts or (features, np.ones(rows))
        given = contexts, features, rewards, examination, *decided
        x, v, r, q, means, odds = columns = [
            np.require(one, np.float64, ["C", "W", "E"]) for one in given
        ]
        assert len(x) == len(v) == rows and means.shape == v.shape  # kernels check no bounds
        assert r.shape == q.shape == odds.shape == (rows,)
        self.check_scale(x, v)
        if (slots := self._index.find(articles)).min() >= 0:
            self._index.describe(slots := slots[article_of], v)
            self._deliver(Updates(slots, *columns))
            return
        articles = np.array(articles, object)[article_of].tolist()
        # A model's last bits depend on when it meets an article, so each waits for its first row.
        if later := [row for row in self._index.arrivals(articles).values() if row]:
            with self._index.visiting(articles, v):
                pass  # which refuses now what there would be no room for
        for part in starmap(slice, pairwise([0, *later, rows])):
            slots = self._index.admit(articles[part], v[part])
            self._deliver(Updates(slots, *[column[part] for column in columns]))

    def slot_of(self, article: str, features: Floats | None) -> int:
        """Raises KeyError unless the model holds the article, and with any `features` given."""
        slot = self._index.slots[article]
        if features is not None and not self._index.is_described(slot, features):
            raise KeyError(article)
        return slot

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

    def largest_context(self, features: Floats) -> float:
        """The size that a context's entries may have, with articles that have these features."""
        if not hasattr(self._index.model, "largest_context"):
            return sys.float_info.max
        return float(self._index.model.largest_context(features))

    def check_scale(self, contexts: Floats, features: Floats) -> None:
        """Takes one context, or a row for each of several."""
        # Kernels do not check bounds, and saved state may have come from anywhere.
        if (contexts.shape[-1], features.shape[1]) != (self.shape.context, self.shape.features):
            raise BanditError(f"{self.spec.text} was made for other readers or articles.")
        if np.abs(contexts).max() > (limit := self.largest_context(features)):
            sizes = np.abs(np.atleast_2d(contexts)).max(axis=0)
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

    def _serve(self, block: loop.Block, at: int, end: int) -> None:
        while at < end:
            due, run_visits = self.next_refit(), bind(loop.run_visits, self.chooser, block)
            at, self.outcomes = run_visits(at, end, self.outcomes, due)
            self._check_sound(at)
            if self.outcomes >= due:
                self._index.refit(self._rng)

    def _serve_delayed(self, block: loop.Block, visits: Visits, slots: Ints, learns: Ints) -> None:
        def with_room(rows: int) -> tuple[Box[Updates], Callable[..., int]]:
            updates = Updates.blank(rows, *self._feedback.lengths)
            delayed = Box((learns, visits.pools, visits.features, updates))
            return Box(updates), bind(loop.collect, block, delayed)

        delay, count = visits.delay, len(visits)
        updates, collect = with_room(min(delay, count))
        for at, end in pairwise([0, *range(delay - visits.start % delay, count, delay), count]):
            self._serve(block, at, end)
            while (rows := collect(at, end)) < 0:
                updates, collect = with_room(4 * len(updates.value.slots))
            is_due = (visits.start + end) % delay == 0
            if at and is_due:  # with nothing waiting from an earlier block
                self._update(updates, rows)
                continue
            self._feedback.post(updates.value.part(np.arange(rows)))
            if is_due:
                delivered, leaving = self._feedback.empty()
                for waiting in delivered:
                    self._deliver(waiting)
                self._index.describe(slots, visits.features)  # in place of an earlier block's
                self.retire(leaving)

    def _decide(self, x: Floats, slots: Ints, features: Floats, positions: int) -> Scores:
        size, kind = len(slots), self._rule.kind
        requests = Requests.blank(x[None], slots, k := min(positions, size))
        decide = bind(loop.decide, self.chooser, Box(requests))
        explores = decide(self.outcomes, size, k, True, np.inf)
        self._check_sound(explores)
        _, _, scratch, (places,), (probabilities,) = requests
        mean, centre = scratch[MEAN, :size], _centre(features) if self.reads_pools else None
        by_lot = kind not in (OPTIMISM, SAMPLING) or least_floor(self._index.model) > 0
        page = [
            Pick(
                place,
                probability if self.knows_probabilities else None,
                by_lot and probability < 1 and bool(explores or (mean == mean[place]).sum() > 1),
                DecisionContext(centre, size * probability) if centre else None,
            )
            for place, probability in zip(places.tolist(), probabilities.tolist(), strict=True)
        ]
        return Scores(mean, scratch[WIDTH, :size], scratch[BONUS, :size], page)

    def _deliver(self, updates: Updates) -> None:
        self._update(Box(updates), len(updates.slots))

    def _update(self, updates: Box[Updates], rows: int) -> None:
        done = 0
        while done < rows:
            due = self.next_refit()
            end = min(rows, done + due - self.outcomes)
            bind(loop.update, self.chooser, updates)(done, end, np.inf)
            self.outcomes, done = self.outcomes + end - done, end
            if self.outcomes == due:
                self._index.refit(self._rng)

    def next_refit(self) -> int:
        return self._index.next_refit(self.outcomes)

    def _check_sound(self, result: int) -> None:
        if result == BROKEN:
            raise BanditError(
                f"{self.spec.text} gave an article a score that is not a number. "
                "Scale the features to about 1, or raise the ridge."
            )


def _centre(features: Floats) -> tuple[float, ...]:
    size = len(features)
    return tuple(pool_means(features, np.arange(size)[None], np.array([size]))[0].tolist())


def _received(spec: Spec, snapshot: Snapshot) -> Learner:
    return Learner.restore(snapshot)


def learning_visits(visits: Visits, share: float) -> Flags:
    """An even `share` of visits, by absolute number, that no period in a log can line up with."""
    if share == 1:
        return np.ones(len(visits), np.bool_)
    return np.arange(visits.start, visits.start + len(visits)) * _GOLDEN_RATIO % 1 < share
