"""What an `Agent` answers."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import repeat

from bandit.engine.agent_input import Id
from bandit.engine.learner import DecisionContext


@dataclass(frozen=True)
class Decision:
    article: Id
    probability: float | None
    """The exact probability that this article had, at this position. None under sampling."""
    decision_context: DecisionContext | None = field(default=None, repr=False)
    """What `dr-lasso` must know of this choice in order to learn from it."""


@dataclass(frozen=True)
class Batch:
    """The decisions for several visits. Iterating gives each as a `Decision`."""

    articles: list[Id]
    probabilities: list[float | None]
    decision_contexts: list[DecisionContext] | None = field(default=None, repr=False)

    def __len__(self) -> int:
        return len(self.articles)

    def __iter__(self) -> Iterator[Decision]:
        contexts: Iterable[DecisionContext | None] = self.decision_contexts or repeat(None)
        return map(Decision, self.articles, self.probabilities, contexts)
