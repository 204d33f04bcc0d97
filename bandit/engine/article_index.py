"""A model, and which article has which of its slots."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np

from bandit.engine.memory import gigabytes, memory_limit
from bandit.errors import BanditError
from bandit.policies.contract import Arrays, Shape
from bandit.policies.numerics.experience import Experience
from bandit.policies.spec import Spec
from bandit.visits import Floats, Ints

MOST_MODEL_BYTES = 2**31


class ArticleIndex:
    def __init__(self, spec: Spec, context: int, features: int) -> None:
        self._spec = spec
        self.shape = Shape(1, context, features)
        self.model: Any = spec.model(self.shape)
        self.slots: dict[str, int] = {}
        self._free = [0]
        self._check_size(_size(self.model, True), 1)

    def held(self) -> Ints:
        return np.fromiter(self.slots.values(), np.int64)

    def admit(self, articles: Sequence[str], features: Floats) -> Ints:
        """The slots of `articles`, after making one for each that is new."""
        new = [place for place, article in enumerate(articles) if article not in self.slots]
        self._make_room(len(new))
        for place in new:
            self.model.admit(self._free[-1], articles[place], features[place])
            self.slots[articles[place]] = self._free.pop()
        return np.array([self.slots[article] for article in articles], np.int64)

    def retire(self, articles: Iterable[str]) -> None:
        for article in articles:
            if (slot := self.slots.pop(article, None)) is not None:
                self._free.append(slot)
                if hasattr(self.model, "retire"):
                    self.model.retire(slot)

    @contextmanager
    def visiting(self, articles: Sequence[str], features: Floats) -> Iterator[Ints]:
        """The slots of `articles`. Those that are new are forgotten again afterwards."""
        strangers = [article for article in articles if article not in self.slots]
        try:
            yield self.admit(articles, features)
        finally:
            self.retire(strangers)

    def restore(self, articles: Sequence[str], arrays: Arrays) -> None:
        self._make_room(len(articles))
        self.slots = {article: self._free.pop() for article in articles}
        self.model.restore(self.held(), arrays)

    def bytes_for(self, articles: int, with_past: bool = True) -> int:
        """The size that the model would have in memory."""
        return _extrapolated(
            lambda n: _size(self._spec.model(self.shape._replace(slots=n)), with_past), articles
        )

    def saved_bytes_for(self, articles: int) -> int:
        """The size that its snapshot would have, once any window of past outcomes is full."""

        if self._spec.policy.plugin:  # whose state is its own affair, as in `bytes_for`
            return 0

        def saved(count: int) -> int:
            model = self._spec.model(self.shape._replace(slots=count))
            for slot in range(count):
                model.admit(slot, str(slot), np.zeros(self.shape.features))
            arrays = model.snapshot(np.arange(count)).values()
            return sum(a.nbytes for a in arrays) + _size(model, True) - _size(model, False)

        return _extrapolated(saved, articles)

    def check_room(self, articles: int) -> None:
        self._check_size(self.bytes_for(articles), articles)

    def _make_room(self, arrivals: int) -> None:
        if arrivals <= len(self._free):
            return
        before, wanted = self.shape.slots, len(self.slots) + arrivals
        self.check_room(wanted)
        roomy = before + before // 2
        fitting = roomy * _most_bytes() // max(self.bytes_for(roomy), 1)
        shape = self.shape._replace(slots=max(wanted, min(roomy, fitting)))
        larger = self._spec.model(shape)
        larger.restore(self.held(), self.model.snapshot(self.held()))
        self.model, self.shape = larger, shape
        self._free.extend(range(before, shape.slots))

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
