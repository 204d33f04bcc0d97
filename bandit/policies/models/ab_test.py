"""An A/B test, and then its winner."""

from typing import NamedTuple, Self

from bandit.policies.contract import Arrays, Shape
from bandit.policies.models.counts import Counts
from bandit.policies.rules import favour_best
from bandit.visits import Floats, Ints


class AbTest(NamedTuple):
    """Explore-then-commit. While any offered article has fewer than `views`, one of those is drawn
    evenly. Then the best click rate is shown, and what a test found is never revised."""

    base: Counts
    views: float

    @classmethod
    def create(cls, shape: Shape, views: float) -> Self:
        return cls(Counts.create(shape), views)

    def score(self, x: Floats, slots: Ints, mean: Floats, width: Floats) -> None:
        self.base.score(x, slots, mean, width)

    def share_out(self, x: Floats, slots: Ints, mean: Floats, width: Floats, out: Floats) -> None:
        testing = 0
        for place in range(len(slots)):
            out[place] = self.base.views[slots[place]] < self.views
            testing += out[place] > 0
        favour_best(out if testing else mean, 0.0, out)

    def learn(self, slot: int, x: Floats, reward: float, q: float) -> None:
        if self.base.views[slot] < self.views:
            self.base.learn(slot, x, reward, q)

    def remark(self, x: Floats, slots: Ints) -> str:
        if testing := int((self.base.views[slots] < self.views).sum()):
            return f"It draws among the {testing} that have yet to get {self.views:,.0f} views."
        return "Its test is over, so it shows the best click rate that the test found."

    def admit(self, slot: int, article: str, features: Floats) -> None:
        self.base.admit(slot, article, features)

    def snapshot(self, slots: Ints) -> Arrays:
        return self.base.snapshot(slots)

    def restore(self, slots: Ints, arrays: Arrays) -> None:
        self.base.restore(slots, arrays)
