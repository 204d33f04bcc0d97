"""A model, and which article has which of its slots."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import repeat
from typing import Any

import numpy as np

from bandit.engine import blas
from bandit.engine.memory import gigabytes, memory_limit
from bandit.errors import BanditError
from bandit.policies.contract import ASKED_EVERY, Arrays, Shape, next_upkeep
from bandit.policies.numerics.experience import Experience
from bandit.policies.spec import Spec
from bandit.visits import Floats, Ints

MOST_MODEL_BYTES = 2**31
_GAPS, _GAPS_IF_ASKED = (128, 2**20), (8, ASKED_EVERY)  # between refits: first and longest


class ArticleIndex:
    def __init__(self, spec: Spec, context: int, features: int) -> None:
        self._spec = spec
        self.shape = Shape(1, context, features)
        self.model: Any = spec.model(self.shape)
        self.slots: dict[str, int] = {}
        self.reads_features = hasattr(self.model, "describe")
        self._free = [0]
        self._check_size(_size(self.model, True), 1)

    def held(self) -> Ints:
        return np.fromiter(self.slots.values(), np.int64)

    def find(self, articles: Sequence[str]) -> Ints:
        """Their slots, with -1 for any that is new."""
        return np.fromiter(map(self.slots.get, articles, repeat(-1)), np.int64, len(articles))

    def arrivals(self, articles: Sequence[str], found: Ints | None = None) -> dict[str, int]:
        """Those that are new, and where each first stands. `found` is what `find` gave."""
        new: dict[str, int] = {}
        for place in ((self.find(articles) if found is None else found) < 0).nonzero()[0].tolist():
            new.setdefault(articles[place], place)
        return new

    def admit(self, articles: Sequence[str], features: Floats) -> Ints:
        """The slots of `articles`, which now have these features. Each that is new gets one."""
        new = self.arrivals(articles, slots := self.find(articles))
        self._make_room(len(new))
        try:
            for article, place in new.items():
                self.model.admit(self._free[-1], article, features[place])
                slots[place] = self.slots[article] = self._free.pop()
            if new and slots.min() < 0:  # one of them stands twice
                slots = self.find(articles)
            self.describe(slots, features)
        except BanditError:
            self.retire(new)
            raise
        return slots

    @property
    def _is_fixed(self) -> bool:
        """Whether the model is still in its form for features that never change."""
        return not self.shape.changing and hasattr(self.model, "first_features")

    def is_described(self, slot: int, features: Floats) -> bool:
        """Whether `describe` would have nothing to do."""
        tables = [self.model.features, *([self.model.first_features] if self._is_fixed else [])]
        return all(table[slot].tobytes() == features.tobytes() for table in tables)

    def describe(self, slots: Ints, features: Floats) -> None:
        # Comparing bytes is several times quicker for one pool.
        if self._is_fixed and (
            self.model.first_features.take(slots, axis=0).tobytes() != features.tobytes()
        ):
            self.allow_changes()
        if self.reads_features:
            self.model.features[slots] = features

    def allow_changes(self) -> None:
        """Makes room for features that change, which alters no result."""
        if self._is_fixed:
            shape = self.shape._replace(changing=True)
            self._check_size(self._bytes(shape), shape.slots)
            self._rebuild(shape)

    def retire(self, articles: Iterable[str]) -> None:
        for article in articles:
            if (slot := self.slots.pop(article, None)) is not None:
                self._free.append(slot)
                if hasattr(self.model, "retire"):
                    with blas.one_thread():
                        self.model.retire(slot)

    def next_refit(self, outcomes: int) -> int:
        gaps = _GAPS_IF_ASKED if hasattr(self.model, "is_due") else _GAPS
        return next_upkeep(outcomes, *gaps)

    def refit(self, rng: np.random.Generator) -> None:
        model = self.model
        if hasattr(model, "refit") and (not hasattr(model, "is_due") or model.is_due()):
            with blas.one_thread():
                if remade := model.refit(self.held(), rng):
                    self.model = remade
                    self.shape = self.shape._replace(landmarks=len(remade.landmarks))

    @contextmanager
    def visiting(self, articles: Sequence[str], features: Floats) -> Iterator[Ints]:
        """The slots of `articles`. Those that are new are forgotten again afterwards."""
        strangers = self.arrivals(articles)
        try:
            yield self.admit(articles, features)
        finally:
            self.retire(strangers)

    def restore(self, articles: Sequence[str], arrays: Arrays) -> None:
        if any(name.startswith("changing_") for name in arrays):
            self.allow_changes()
        if landmarks := len(arrays.get("added_landmarks", ())):
            self.shape = self.shape._replace(landmarks=landmarks)
            self.model = self._spec.model(self.shape)
        self._make_room(len(articles))
        self.slots = {article: self._free.pop() for article in articles}
        self.model.restore(self.held(), arrays)

    def bytes_for(self, articles: int, with_past: bool = True) -> int:
        """The size that the model would have in memory."""
        return self._bytes(self.shape._replace(slots=articles), with_past)

    def saved_bytes_for(self, articles: int) -> int:
        """The size that its snapshot would have, once all the room that it has is used."""

        if self._spec.policy.plugin:  # whose state is its own affair, as in `bytes_for`
            return 0

        def saved(count: int) -> int:
            model = self._spec.model(self.shape._replace(slots=count))
            for slot in range(count):
                model.admit(slot, str(slot), np.zeros(self.shape.features))
            arrays = model.snapshot(np.arange(count)).values()
            empty = self._spec.model(self.shape._replace(slots=count, changing=False))
            return sum(a.nbytes for a in arrays) + _size(model, True) - _size(empty, False)

        return _extrapolated(saved, articles)

    def check_room(self, articles: int) -> None:
        self._check_size(self.bytes_for(articles), articles)

    def _bytes(self, shape: Shape, with_past: bool = True) -> int:
        return _extrapolated(
            lambda n: _size(self._spec.model(shape._replace(slots=n)), with_past), shape.slots
        )

    def _make_room(self, arrivals: int) -> None:
        if arrivals <= len(self._free):
            return
        before, wanted = self.shape.slots, len(self.slots) + arrivals
        self.check_room(wanted)
        roomy = before + before // 2
        fitting = roomy * _most_bytes() // max(self.bytes_for(roomy), 1)
        self._rebuild(self.shape._replace(slots=max(wanted, min(roomy, fitting))))
        # The lowest go first, so that a steady pool lies in order and is quickest to score.
        self._free[:0] = reversed(range(before, self.shape.slots))

    def _rebuild(self, shape: Shape) -> None:
        larger = self._spec.model(shape)
        larger.restore(self.held(), self.model.snapshot(self.held()))
        self.model, self.shape = larger, shape

    def _check_size(self, size: int, articles: int) -> None:
        if size > _most_bytes():
            raise BanditError(
                f"{self._spec.text} would need {gigabytes(size)} of memory for {articles:,} "
                f"articles and {self.shape.context} features, and a model may have "
                f"{gigabytes(_most_bytes())}. Use fewer of either, or smaller settings."
            )


def _most_bytes() -> int:
    return min(MOST_MODEL_BYTES, memory_limit() // 3)


def _extrapolated(size: Callable[[int], int], articles: int) -> int:
    one = size(1)
    return one + (articles - 1) * (size(2) - one)


def _size(part: Any, with_past: bool) -> int:
    if isinstance(part, Experience) and not with_past:
        return 0
    if isinstance(part, tuple):
        return sum(_size(inner, with_past) for inner in part)
    return getattr(part, "nbytes", 0)
