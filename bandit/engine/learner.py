"""A policy with what it has learned: its model, its generator, and which article has which slot."""

import hashlib
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import Any, NamedTuple, Self

import numpy as np
from threadpoolctl import ThreadpoolController

from bandit.engine import loop
from bandit.engine.loop import Choices
from bandit.engine.snapshot import Snapshot
from bandit.errors import BanditError
from bandit.policies.compiled import radius
from bandit.policies.contract import Fit, Shape
from bandit.policies.rules import GREEDY, SAMPLING
from bandit.policies.spec import Spec, parse_spec
from bandit.visits import Flags, Floats, Ints, Visits

FORMAT = 1
MOST_MODEL_BYTES = 2**31
_FIRST_REFIT = 1024
_LONGEST_BETWEEN_REFITS = 2**20
_GOLDEN_RATIO = (5**0.5 - 1) / 2

_blas = cache(ThreadpoolController)
_blas_lock = threading.Lock()


class Look(NamedTuple):
    """How a policy sees one pool for one reader, and what it chooses."""

    mean: Floats
    width: Floats
    bonus: Floats
    chosen: int
    probability: float | None
    """None under a sampling rule, which has no exact chance."""


class Learner:
    """Takes clean input: ids as text, and finite contexts and features of the right length."""

    def __init__(
        self, spec: Spec, context: int, features: int, seed: int = 0, repeat: int = 0
    ) -> None:
        self.spec = spec
        self.shape = Shape(1, context, features)
        self.outcomes = 0
        # Keyed by what the policy is, so its place in a line-up changes nothing.
        key = hashlib.sha256(f"{seed} {repeat} {spec.canonical}".encode()).digest()
        self._rng = np.random.default_rng(int.from_bytes(key))
        self._spare_rng = np.random.default_rng(0)
        self._rule = spec.rule()
        self._model = spec.model(self.shape)
        self._slots: dict[str, int] = {}
        self._free = [0]

    def __contains__(self, article: str) -> bool:
        return article in self._slots

    def walk(self, visits: Visits, learn_share: float = 1.0) -> Choices:
        """Chooses at every visit, and learns from `learn_share` of those with a known outcome."""
        self.retire(visits.retired)
        self._check_scale(visits.largest_entries, visits.features)
        slots = self._admit(visits.articles, visits.features)
        traffic = loop.Traffic(
            visits.contexts,
            slots[visits.pools],
            visits.pool_sizes,
            visits.pool_of,
            visits.outcomes,
            visits.worth,
            teaching_visits(visits, learn_share),
        )
        choices = Choices(np.empty(len(visits), np.int64), *np.empty((3, len(visits))))
        sheet = np.empty((3, visits.pools.shape[1]))
        at = 0
        while at < len(visits):
            at, lessons = loop.walk(
                self._model, self._rule, self._rng, traffic, at, self._until_refit(), sheet, choices
            )
            self._check_sound(at)
            self._count(lessons)
        return choices

    def choose(self, x: Floats, articles: Sequence[str], features: Floats) -> Look:
        self._check_scale(np.abs(x), features)
        return self._decide(x, self._admit(articles, features), self._rng)

    def peek(self, x: Floats, articles: Sequence[str], features: Floats) -> Look:
        """What `choose` would answer, leaving no trace."""
        self._check_scale(np.abs(x), features)
        self._spare_rng.bit_generator.state = self._rng.bit_generator.state
        with self._visiting(articles, features) as slots:
            return self._decide(x, slots, self._spare_rng)

    def fits(self, articles: Sequence[str], features: Floats) -> list[Fit]:
        """Each article's regression, leaving no trace."""
        if not self.spec.policy.has_ellipsoid:
            raise BanditError(f"{self.spec.text} has no confidence ellipsoid.")
        strength = 1.0 if self._rule.kind == GREEDY else self._rule.strength
        with self._visiting(articles, features) as slots:
            model: Any = self._model
            return [model.fit(s)._replace(radius=strength * radius(model, s)) for s in slots]

    def learn(self, x: Floats, article: str, features: Floats, reward: float) -> None:
        self._check_scale(np.abs(x), features[None])
        (slot,) = self._admit([article], features[None])
        loop.teach(self._model, slot, x, reward)
        self._count(1)

    def retire(self, articles: Iterable[str]) -> None:
        for article in articles:
            if (slot := self._slots.pop(article, None)) is not None:
                self._free.append(slot)
                if hasattr(self._model, "retire"):
                    self._model.retire(slot)

    def bytes_for(self, articles: int) -> int:
        """The size that the model would have in memory."""
        one, two = (_size(self.spec.model(self.shape._replace(slots=n))) for n in (1, 2))
        return one + (articles - 1) * (two - one)

    def snapshot(self) -> Snapshot:
        facts = {
            "format": FORMAT,
            "spec": self.spec.canonical,
            "given": self.spec.text,
            "context": self.shape.context,
            "features": self.shape.features,
            "articles": list(self._slots),
            "outcomes": self.outcomes,
            "generator": self._rng.bit_generator.state,
        }
        return Snapshot(facts, self._model.snapshot(self._held()))

    @classmethod
    def restore(cls, snapshot: Snapshot) -> Self:
        facts = snapshot.facts_up_to(FORMAT)
        # The canonical spec keeps its meaning if a later version changes a default.
        saved = parse_spec(facts["spec"])
        spec = Spec(facts["given"], saved.policy, saved.values)
        learner = cls(spec, facts["context"], facts["features"])
        learner._make_room(len(facts["articles"]))
        learner._slots = {article: learner._free.pop() for article in facts["articles"]}
        learner._model.restore(learner._held(), snapshot.arrays)
        learner.outcomes = facts["outcomes"]
        learner._rng.bit_generator.state = facts["generator"]
        return learner

    def _held(self) -> Ints:
        return np.fromiter(self._slots.values(), np.int64)

    def _admit(self, articles: Sequence[str], features: Floats) -> Ints:
        """The slots of `articles`, after making one for each that is new."""
        new = [place for place, article in enumerate(articles) if article not in self._slots]
        self._make_room(len(new))
        for place in new:
            slot = self._slots[articles[place]] = self._free.pop()
            self._model.admit(slot, articles[place], features[place])
        return np.array([self._slots[article] for article in articles], np.int64)

    def _make_room(self, arrivals: int) -> None:
        if arrivals <= len(self._free):
            return
        before = self.shape.slots
        shape = self.shape._replace(slots=max(len(self._slots) + arrivals, before + before // 2))
        if self.bytes_for(shape.slots) > MOST_MODEL_BYTES:
            raise BanditError(
                f"{self.spec.text} would need over {MOST_MODEL_BYTES >> 30} GB for "
                f"{len(self._slots) + arrivals:,} articles and {shape.context} features. "
                "Use fewer of either."
            )
        larger = self.spec.model(shape)
        larger.restore(self._held(), self._model.snapshot(self._held()))
        self._model, self.shape = larger, shape
        self._free.extend(range(before, shape.slots))

    @contextmanager
    def _visiting(self, articles: Sequence[str], features: Floats) -> Iterator[Ints]:
        """The slots of `articles`. Those that are new are forgotten again afterwards."""
        strangers = [article for article in articles if article not in self]
        try:
            yield self._admit(articles, features)
        finally:
            self.retire(strangers)

    def _decide(self, x: Floats, slots: Ints, rng: np.random.Generator) -> Look:
        sheet = np.empty((4, len(slots)))
        chosen = loop.decide(self._model, self._rule, rng, x, slots, sheet)
        self._check_sound(chosen)
        mean, width, shares, bonus = sheet
        probability = None if self._rule.kind == SAMPLING else float(shares[chosen])
        return Look(mean, width, bonus, chosen, probability)

    def _until_refit(self) -> int:
        """Refits fall on absolute counts: powers of two, and later multiples of the last."""
        gap = min(max(1 << self.outcomes.bit_length(), _FIRST_REFIT), _LONGEST_BETWEEN_REFITS)
        return gap - self.outcomes % gap

    def _count(self, lessons: int) -> None:
        due = lessons == self._until_refit()
        self.outcomes += lessons
        if due and hasattr(self._model, "refit"):
            # BLAS's last bits change with its number of threads.
            with _blas_lock, _blas().limit(limits=1):
                self._model.refit(self._held())

    def _check_scale(self, sizes: Floats, features: Floats) -> None:
        if not hasattr(self._model, "largest_context"):
            return
        limit = self._model.largest_context(features)
        if sizes.max() > limit:
            raise BanditError(
                f"Feature {sizes.argmax() + 1} of the context (index {sizes.argmax()}) reaches "
                f"{sizes.max():g}, and {self.spec.text} is accurate only up to {limit:.3g} here. "
                "Scale the context and any article features to about 1, or raise the ridge."
            )

    def _check_sound(self, result: int) -> None:
        if result == loop.BROKEN:
            raise BanditError(
                f"{self.spec.text} gave an article a score that is not a number. "
                "Scale the features to about 1, or raise the ridge."
            )


def _size(part: Any) -> int:
    return sum(map(_size, part)) if isinstance(part, tuple) else getattr(part, "nbytes", 0)


def teaching_visits(visits: Visits, share: float) -> Flags:
    """An even `share` of visits, by absolute number, that no period in a log can line up with."""
    if share == 1:
        return np.ones(len(visits), np.bool_)
    return np.arange(visits.start, visits.start + len(visits)) * _GOLDEN_RATIO % 1 < share
