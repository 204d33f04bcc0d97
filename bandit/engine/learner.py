"""A policy with what it has learned: its model, its generator, and outcomes still on their way."""

import hashlib
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, Self

import numpy as np

from bandit.engine import blas, loop
from bandit.engine.loop import Choices, Lessons, Traffic
from bandit.engine.mailbox import Mailbox
from bandit.engine.roster import Roster
from bandit.engine.snapshot import Snapshot
from bandit.errors import BanditError
from bandit.policies.compiled import radius
from bandit.policies.contract import Fit, Shape
from bandit.policies.rules import BROKEN, OPTIMISM, SAMPLING
from bandit.policies.spec import Spec, saved_spec
from bandit.visits import Flags, Floats, Ints, Visits, pool_means

FORMAT = 1
_FIRST_REFIT = 128
_LONGEST_BETWEEN_REFITS = 2**20
_GOLDEN_RATIO = (5**0.5 - 1) / 2


class Occasion(NamedTuple):
    """The circumstances of a choice, for a model that learns from them."""

    pool_mean: tuple[float, ...]
    """The mean of the offered articles' features."""
    odds: float
    """The choice's chance, as a multiple of an even one."""


class Look(NamedTuple):
    """How a policy sees one pool for one reader, and what it chooses."""

    mean: Floats
    width: Floats
    bonus: Floats
    chosen: int
    probability: float | None
    """None under a sampling rule, which has no exact chance."""
    occasion: Occasion | None


class Learner:
    """Takes clean input: ids as text, and finite contexts and features of the right length."""

    def __init__(
        self, spec: Spec, context: int, features: int, seed: int = 0, repeat: int = 0
    ) -> None:
        self.spec = spec
        self.outcomes = 0
        # Keyed by what the policy is, so its place in a line-up changes nothing.
        key = hashlib.sha256(f"{seed} {repeat} {spec.canonical}".encode()).digest()
        self._rng = np.random.default_rng(int.from_bytes(key))
        self._spare_rng = np.random.default_rng(0)
        self._rule = spec.rule()
        self._steps = loop.UNCOMPILED if spec.policy.plugin else loop.COMPILED
        self._roster = Roster(spec, context, features)
        self._mailbox = Mailbox()
        self._reads_pools = hasattr(spec.policy.model, "learn_in_pool")
        self._refit()

    def __reduce__(self) -> tuple[Any, ...]:
        """For a cluster's worker. The spec brings its plugin along."""
        return _received, (self.spec, self.snapshot())

    @property
    def shape(self) -> Shape:
        return self._roster.shape

    @property
    def waiting(self) -> int:
        """How many outcomes are still on their way."""
        return len(self._mailbox)

    def walk(self, visits: Visits, learn_share: float = 1.0) -> Choices:
        """Chooses at every visit, and learns from `learn_share` of those with a known outcome."""
        self.retire(visits.retired)
        self._check_scale(visits.largest_entries, visits.features)
        slots = self._admit_to_choose(visits.articles, visits.features, visits.pools.shape[1])
        teaches, delayed = teaching_visits(visits, learn_share), visits.delay > 1
        traffic = Traffic(
            visits.contexts,
            slots[visits.pools],
            visits.pool_sizes,
            visits.pool_means if self._reads_pools else np.empty((len(visits.pools), 0)),
            visits.pool_of,
            visits.outcomes,
            visits.worth,
            np.zeros_like(teaches) if delayed else teaches,
        )
        choices = Choices(np.empty(len(visits), np.int64), *np.empty((3, len(visits))))
        if not delayed:
            self._serve(traffic, 0, len(visits), choices)
            return choices
        at = 0
        while at < len(visits):
            due = at + visits.delay - (visits.start + at) % visits.delay
            end = min(due, len(visits))
            self._serve(traffic, at, end, choices)
            self._mailbox.post(traffic, choices, teaches, at, end)
            if end == due:
                delivered, leaving = self._mailbox.empty()
                for lessons in delivered:
                    self._teach(lessons)
                self.retire(leaving)
            at = end
        return choices

    def choose(self, x: Floats, articles: Sequence[str], features: Floats) -> Look:
        self._check_scale(np.abs(x), features)
        slots = self._admit_to_choose(articles, features, len(articles))
        return self._decide(x, slots, features, self._rng)

    def peek(self, x: Floats, articles: Sequence[str], features: Floats) -> Look:
        """What `choose` would answer, leaving no trace."""
        self._check_scale(np.abs(x), features)
        self._spare_rng.bit_generator.state = self._rng.bit_generator.state
        with self._roster.visiting(articles, features) as slots:
            return self._decide(x, slots, features, self._spare_rng)

    def remark(self, x: Floats, articles: Sequence[str], features: Floats) -> str:
        """How a model with a rule of its own would choose here, in words."""
        with self._roster.visiting(articles, features) as slots:
            return str(self._roster.model.remark(x, slots))

    def fits(self, articles: Sequence[str], features: Floats) -> list[Fit]:
        """Each article's regression, leaving no trace."""
        if not self.spec.policy.has_ellipsoid:
            raise BanditError(f"{self.spec.text} has no confidence ellipsoid.")
        strength = self._rule.strength if self._rule.kind in (OPTIMISM, SAMPLING) else 1.0
        with self._roster.visiting(articles, features) as slots:
            model = self._roster.model
            return [model.fit(s)._replace(radius=strength * radius(model, s)) for s in slots]

    def learn(
        self,
        x: Floats,
        article: str,
        features: Floats,
        reward: float,
        occasion: Occasion | None = None,
    ) -> None:
        self._check_scale(np.abs(x), features[None])
        slots = self._roster.admit([article], features[None])
        pool_mean, odds = occasion or (features, 1.0)
        rows = (np.array([value], np.float64) for value in (x, reward, pool_mean, odds))
        self._teach(Lessons(slots, *rows))

    def retire(self, articles: Iterable[str]) -> None:
        if self.waiting:
            self._mailbox.leaving.extend(articles)
        else:
            self._roster.retire(articles)

    def bytes_for(self, articles: int, for_looking: bool = False) -> int:
        """The size that the model would have in memory."""
        return self._roster.bytes_for(articles, with_past=not for_looking)

    def saved_bytes_for(self, articles: int) -> int:
        return self._roster.saved_bytes_for(articles)

    def check_room(self, articles: int) -> None:
        """Refuses now a model that would be refused once it has this many articles."""
        self._roster.check_room(articles)

    def snapshot(self, for_looking: bool = False) -> Snapshot:
        """`for_looking` leaves out what only further learning needs."""
        plugin, held = self.spec.policy.plugin, self._roster.held()
        facts = {
            "format": FORMAT,
            "spec": self.spec.canonical,
            "given": self.spec.text,
            "plugin": plugin and plugin.name,
            "context": self.shape.context,
            "features": self.shape.features,
            "articles": list(self._roster.slots),
            "outcomes": self.outcomes,
            "generator": self._rng.bit_generator.state,
        }
        arrays = self._roster.model.snapshot(held)
        if for_looking:
            return Snapshot(facts, {k: v for k, v in arrays.items() if not k.startswith("past_")})
        parts = {"mailbox": self._mailbox.snapshot(held)} if self.waiting else {}
        return Snapshot(facts, arrays, parts)

    @classmethod
    def restore(cls, snapshot: Snapshot) -> Self:
        facts = snapshot.facts_up_to(FORMAT)
        spec = saved_spec(facts["given"], facts["spec"], facts["plugin"])
        learner = cls(spec, facts["context"], facts["features"])
        learner.outcomes = facts["outcomes"]
        if spec.policy.refusal:
            return learner
        learner._roster.restore(facts["articles"], snapshot.arrays)
        if "mailbox" in snapshot.parts:
            learner._mailbox.restore(
                learner._roster.held(), snapshot.parts["mailbox"], learner._lesson_lengths
            )
        learner._rng.bit_generator.state = facts["generator"]
        return learner

    @property
    def _lesson_lengths(self) -> tuple[int, int]:
        """Of a context, and of a pool's mean features where the model reads them."""
        return self.shape.context, self.shape.features * self._reads_pools

    def _admit_to_choose(self, articles: Sequence[str], features: Floats, offered: int) -> Ints:
        roster = self._roster
        if hasattr(roster.model, "expect"):
            roster.model.expect(max(len(roster.slots), len(articles)), offered)
        return roster.admit(articles, features)

    def _serve(self, traffic: Traffic, at: int, end: int, choices: Choices) -> None:
        sheet = np.empty((3, traffic.pools.shape[1]))
        while at < end:
            policy, due = (self._roster.model, self._rule, self._rng), self._next_refit()
            at, self.outcomes = self._steps.walk(
                *policy, traffic, at, end, self.outcomes, due, sheet, choices
            )
            self._check_sound(at)
            if self.outcomes == due:
                self._refit()

    def _decide(self, x: Floats, slots: Ints, features: Floats, rng: np.random.Generator) -> Look:
        sheet, model = np.empty((4, len(slots))), self._roster.model
        chosen, chance = self._steps.decide(model, self._rule, rng, self.outcomes, x, slots, sheet)
        self._check_sound(chosen)
        (mean, width, _, bonus), occasion = sheet, None
        if self._reads_pools:
            (centre,) = pool_means(features, np.arange(len(slots))[None], np.array([len(slots)]))
            occasion = Occasion(tuple(centre.tolist()), len(slots) * chance)
        exact = self._rule.kind != SAMPLING
        return Look(mean, width, bonus, int(chosen), float(chance) if exact else None, occasion)

    def _teach(self, lessons: Lessons) -> None:
        while len(lessons.slots):
            room = self._next_refit() - self.outcomes
            now, lessons = lessons.part(slice(room)), lessons.part(slice(room, None))
            self._steps.teach(self._roster.model, now)
            self.outcomes += len(now.slots)
            if len(now.slots) == room:
                self._refit()

    def _next_refit(self) -> int:
        """Refits fall on absolute counts: powers of two, and later multiples of the last."""
        gap = min(max(1 << self.outcomes.bit_length(), _FIRST_REFIT), _LONGEST_BETWEEN_REFITS)
        return self.outcomes + gap - self.outcomes % gap

    def _refit(self) -> None:
        if hasattr(self._roster.model, "refit"):
            with blas.one_thread():
                self._roster.model.refit(self._roster.held(), self._rng)

    def _check_scale(self, sizes: Floats, features: Floats) -> None:
        # Kernels do not check bounds, and saved state may have come from anywhere.
        if (len(sizes), features.shape[1]) != self.shape[1:]:
            raise BanditError(f"{self.spec.text} was made for other readers or articles.")
        if not hasattr(self._roster.model, "largest_context"):
            return
        limit = self._roster.model.largest_context(features)
        if sizes.max() > limit:
            raise BanditError(
                f"Feature {sizes.argmax() + 1} of the context (index {sizes.argmax()}) reaches "
                f"{sizes.max():g}, and {self.spec.text} is accurate only up to {limit:.3g} here. "
                "Scale the context and any article features to about 1, or raise the ridge."
            )

    def _check_sound(self, result: int) -> None:
        if result == BROKEN:
            raise BanditError(
                f"{self.spec.text} gave an article a score that is not a number. "
                "Scale the features to about 1, or raise the ridge."
            )


def _received(spec: Spec, snapshot: Snapshot) -> Learner:
    return Learner.restore(snapshot)


def teaching_visits(visits: Visits, share: float) -> Flags:
    """An even `share` of visits, by absolute number, that no period in a log can line up with."""
    if share == 1:
        return np.ones(len(visits), np.bool_)
    return np.arange(visits.start, visits.start + len(visits)) * _GOLDEN_RATIO % 1 < share
