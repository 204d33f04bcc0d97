"""An `Agent`'s usual calls, at little more than the kernels' cost.

It takes only plainly good input about articles that the model already holds. For anything else it
answers None or False, having changed nothing, and the agent's checks then serve or refuse the call.
"""

import marshal
from collections.abc import Callable, Mapping
from functools import lru_cache
from math import hypot, isfinite
from operator import itemgetter
from struct import Struct, pack_into
from struct import error as struct_error
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy import ndarray  # which is slow to look up as np.ndarray

from bandit.engine import loop
from bandit.engine.agent_input import PLAIN_IDS, PLAIN_NUMBERS
from bandit.engine.boxes import Box, bind
from bandit.engine.decisions import Decision
from bandit.engine.learner import Learner
from bandit.errors import BanditError
from bandit.visits import LEAST_EXAMINATION, Floats

if TYPE_CHECKING:
    from bandit.logs import FeatureEncoder

_UNUSUAL = TypeError, ValueError, LookupError, ArithmeticError, struct_error, BanditError
_TEXT, _SPELT = {str}, {int, str}  # marshal writes a NumPy scalar as bare bytes
_FLOAT = np.dtype(np.float64)
_POOLS = {list, dict, tuple, range, set, ndarray}  # which can be read again, unlike an iterator
_decision = lru_cache(2**12, typed=True)(Decision)  # finding one is quicker than making one


class FastPath:
    """Good until an article retires or a look changes its features, and while it `follows`."""

    def __init__(
        self,
        learner: Learner,
        key: Callable[[object], str],
        latest: Mapping[str, Floats],
        encoder: "FeatureEncoder | None",
    ) -> None:
        self._learner, self._key, self._latest, self.encoder = learner, key, latest, encoder
        self._chooser, self._due = learner.chooser, learner.next_refit()
        self._reads = learner.spec.policy.reads_article_features
        self._knows = learner.knows_probabilities
        self._encode = encoder and encoder.context_encoder()
        self._scale = encoder.encode_reward if encoder and encoder.reward_range != (0, 1) else None
        self._slots, self._limit = dict[Any, int](), np.inf  # by id as given
        self._pool: Any = []
        self._spelling: str | bytes | None = None
        self._size, self._expected, self._k, self._text = 0, 0, 0, False

        self._contexts, unused = np.empty((1, learner.shape.context)), np.empty((1, 0))
        slot, (reward, q, odds) = np.zeros(1, np.int64), np.ones((3, 1))
        updates = loop.Updates(slot, self._contexts, unused, reward, q, unused, odds)
        # Memory views are written several times as fast as arrays, and never broadcast.
        self._x, self._pack = self._contexts[0].data, Struct(f"{learner.shape.context}d").pack
        self._bytes = self._x.cast("B")
        self._slot, self._reward, self._q = slot.data, reward.data, q.data
        self._update = bind(loop.update, self._chooser, Box(updates))
        self._make_room(1)

    def follows(self, features: Floats) -> bool:
        """Catches up with a checked call that gave these features, if it can."""
        learner = self._learner
        self._limit = min(self._limit, learner.largest_context(features))
        self._expected, self._due = 0, learner.next_refit()
        return learner.chooser is self._chooser

    def choose(self, context: Any, pool: Any, k: int = 1) -> Decision | None:
        """The first of a page of `k`."""
        try:
            # A pool that is equal to the last may yet have True or 1.0 in place of 1.
            if not (
                type(pool) is type(self._pool)
                and pool == self._pool
                and ("".join(pool) if self._text else marshal.dumps(pool, 2)) == self._spelling
            ):
                self._offer(pool)
            self._read(context)
        except _UNUSUAL:
            return None
        learner, size = self._learner, self._size
        if size != self._expected:
            if not hypot(*self._x) <= self._limit:  # since `expect` cannot be undone
                return None
            learner.expect(size, size)
            self._expected = size
        if self._decide(learner.outcomes, size, k if k < size else size, False, self._limit) < 0:
            return None
        return _decision(self._pool[self._page[0]], self._probability[0] if self._knows else None)

    def rank(self, context: Any, pool: Any, k: int) -> list[Decision] | None:
        if (room := min(k, self._learner.shape.slots)) > self._k:
            self._make_room(room)
        if not (lead := self.choose(context, pool, k)):
            return None
        page = [lead]
        for position in range(1, min(k, self._size)):
            probability = self._probability[position] if self._knows else None
            page.append(_decision(self._pool[self._page[position]], probability))
        return page

    def learn(
        self, context: Any, article: Any, reward: Any, features: Any, decision: Any, q: Any
    ) -> bool:
        learner = self._learner
        if not (
            type(article) in PLAIN_IDS
            and type(reward) in PLAIN_NUMBERS
            and type(q) in PLAIN_NUMBERS
            and LEAST_EXAMINATION <= q <= 1.0
            and learner.outcomes + 1 < self._due
        ):
            return False
        if decision is not None and not (
            type(decision) is Decision
            and type(decision.article) is type(article)
            and decision.article == article
            and decision.decision_context is None
        ):
            return False
        try:
            slot = self._slots[article] if article in self._slots else self._find(article)
            reward = float(reward)
            if self._scale and isfinite(reward):
                reward = self._scale(reward)
            if features is not None and self._reads:
                self._check_latest([slot], [features])
            self._read(context)
        except _UNUSUAL:
            return False
        self._slot[0], self._reward[0], self._q[0] = slot, reward, q
        if not (0.0 <= reward <= 1.0 and self._update(0, 1, self._limit)):
            return False
        learner.outcomes += 1
        return True

    def _read(self, context: Any) -> None:
        """Refuses what is too long, too short or not numbers. The kernels check their sizes."""
        if type(context) is ndarray:
            if context.dtype is _FLOAT:
                self._x[:] = context
                return
            context = context.tolist()
        elif self._encode and type(context) is dict:
            context = self._encode(context)
        if type(context) is not list and type(context) is not tuple:
            raise TypeError
        self._bytes[:] = self._pack(*context)

    def _offer(self, pool: Any) -> None:
        """Makes this the pool that is scored."""
        if type(pool) not in _POOLS:
            raise TypeError
        given = pool[:] if type(pool) in (list, tuple) else list(pool)
        if not (kinds := set(map(type, given))) <= PLAIN_IDS:
            raise TypeError
        known = self._slots
        try:
            slots = itemgetter(*given)(known) if len(given) > 1 else [known[given[0]]]
        except KeyError:
            slots = [known[one] if one in known else self._find(one) for one in given]
        if len(set(slots)) < len(slots):
            raise ValueError
        if self._reads and type(pool) is dict:
            self._check_latest(slots, list(pool.values()))
        pack_into(f"{len(slots)}q", self._offered, 0, *slots)
        self._spelling, self._text = None, kinds == _TEXT
        if given == self._pool and kinds <= _SPELT:  # only one that recurs is worth spelling
            self._spelling = "".join(given) if self._text else marshal.dumps(given, 2)
        self._pool, self._size = given, len(slots)

    def _check_latest(self, slots: Any, features: list[Any]) -> None:
        model: Any = self._chooser.value[0]
        given, held = np.array(features, np.float64), model.features.take(slots, axis=0)
        if given.shape != held.shape or given.tobytes() != held.tobytes():
            raise ValueError

    def _find(self, article: object) -> int:
        key = self._key(article)
        features = self._latest[key] if self._reads else None
        slot = self._slots[article] = self._learner.slot_of(key, features)
        if features is not None:
            self._limit = min(self._limit, self._learner.largest_context(features[None]))
        return slot

    def _make_room(self, k: int) -> None:
        requests = loop.Requests.blank(
            self._contexts, np.empty(self._learner.shape.slots, np.int64), k
        )
        self._decide = bind(loop.decide, self._chooser, Box(requests))
        self._offered, self._k, self._spelling = requests.slots.data, k, None
        self._page, self._probability = requests.pages[0].data, requests.probability[0].data
