"""An `Agent`'s usual calls, at little more than the kernels' cost.

It takes only plainly good input about articles that the model already holds. For anything else it
answers None or False, having changed nothing, and the agent's checks then serve or refuse the call.
"""

import marshal
from collections.abc import Callable, Mapping
from functools import lru_cache
from math import hypot
from operator import itemgetter
from struct import Struct, pack_into
from struct import error as struct_error
from typing import TYPE_CHECKING, Any

import numpy as np

from bandit.engine import loop
from bandit.engine.agent_input import PLAIN_IDS, PLAIN_NUMBERS
from bandit.engine.boxes import Box, bind
from bandit.engine.decisions import Decision
from bandit.engine.learner import Learner
from bandit.errors import BanditError
from bandit.policies.rules import BROKEN
from bandit.visits import LEAST_EXAMINATION, Floats

if TYPE_CHECKING:
    from bandit.logs import FeatureEncoder

_UNUSUAL = TypeError, ValueError, LookupError, ArithmeticError, struct_error, BanditError
_POOLS = {list, dict, tuple, range, set, np.ndarray}  # which can be read again, unlike an iterator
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
        self._scales = encoder is not None and encoder.reward_range != (0, 1)
        self._slots, self._limit = dict[Any, int](), np.inf  # by id as given
        self._spelling, self._size, self._expected, self._k = b"", 0, 0, 0

        # One call fills a row, and refuses what is too long, too short or not numbers.
        length = learner.shape.context
        self._memory = bytearray(8 * (3 + length))
        self._pack = Struct(f"qdd{length}d").pack_into
        row = np.frombuffer(self._memory)
        slot, self._x, unused = row[:1].view(np.int64), row[None, 3:], np.empty((1, 0))
        updates = loop.Updates(slot, self._x, unused, row[1:2], row[2:3], unused, np.ones(1))
        self._update = bind(loop.update, self._chooser, Box(updates))
        self._make_room(1)

    def follows(self, features: Floats) -> bool:
        """Catches up with a checked call that gave these features, if it can."""
        learner = self._learner
        self._limit = min(self._limit, learner.largest_context(features))
        self._expected = 0
        return learner.chooser is self._chooser and learner.next_refit() == self._due

    def choose(self, context: Any, pool: Any, k: int = 1) -> Decision | None:
        """The first of a page of `k`."""
        try:
            # Unlike ==, this tells 1 from True and 1.0.
            spelling = marshal.dumps(pool, 2) if type(pool) is list else None
            if spelling != self._spelling:
                pool = self._offer(pool, spelling)
            if type(context) is np.ndarray:
                context = context.tolist()
            elif type(context) is not list:
                context = self._numbers(context)
            self._pack(self._memory, 0, 0, 0.0, 0.0, *context)
            if not hypot(*context) <= self._limit:  # nor is NaN
                return None
        except _UNUSUAL:
            return None
        learner, size = self._learner, self._size
        if size != self._expected:
            learner.expect(size, size)
            self._expected = size
        if self._decide(learner.outcomes, size, k if k < size else size, False) == BROKEN:
            learner.check_sound(BROKEN)
        return _decision(pool[self._page[0]], self._probability[0] if self._knows else None)

    def rank(self, context: Any, pool: Any, k: int) -> list[Decision] | None:
        if (room := min(k, self._learner.shape.slots)) > self._k:
            self._make_room(room)
        if not (lead := self.choose(context, pool, k)):
            return None
        page, given = [lead], pool if type(pool) is list else list(pool)
        for position in range(1, min(k, self._size)):
            probability = self._probability[position] if self._knows else None
            page.append(_decision(given[self._page[position]], probability))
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
            if self._scales and self.encoder and reward - reward == 0:  # so is finite
                reward = self.encoder.encode_reward(reward)
            if features is not None and self._reads:
                self._check_latest([slot], [features])
            if type(context) is np.ndarray:
                context = context.tolist()
            elif type(context) is not list:
                context = self._numbers(context)
            self._pack(self._memory, 0, slot, reward, q, *context)
            if not (hypot(*context) <= self._limit and 0.0 <= reward <= 1.0):
                return False
        except _UNUSUAL:
            return False
        self._update(0, 1)
        learner.outcomes += 1
        return True

    def _numbers(self, context: Any) -> Any:
        if type(context) is tuple:
            return context
        if self._encode and type(context) is dict:
            return self._encode(context)
        raise TypeError

    def _offer(self, pool: Any, spelling: bytes | None) -> list[Any]:
        """Makes this the pool that is scored, and returns its ids."""
        if type(pool) not in _POOLS:
            raise TypeError
        given = list(pool)
        if not (kinds := set(map(type, given))) or not kinds <= PLAIN_IDS:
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
        # NumPy's scalars are spelt as bare bytes, which others may share.
        self._spelling = spelling if spelling and kinds <= {int, str} else b""
        self._size = len(slots)
        return given

    def _check_latest(self, slots: Any, features: list[Any]) -> None:
        given, held = np.array(features, np.float64), self._chooser.value[0].features.take(slots, 0)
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
        requests = loop.Requests.blank(self._x, np.empty(self._learner.shape.slots, np.int64), k)
        self._decide = bind(loop.decide, self._chooser, Box(requests))
        self._offered, self._k, self._spelling = requests.slots.data, k, b""
        self._page, self._probability = requests.pages[0].data, requests.probability[0].data
