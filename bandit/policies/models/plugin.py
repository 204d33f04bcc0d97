"""The model that wraps a user's plain Python class, and blames that class for its errors."""

import inspect
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple, NoReturn, Self

import numpy as np

from bandit.errors import BanditError
from bandit.policies.contract import Arrays, Shape
from bandit.policies.models.logistic import overlooked
from bandit.visits import Floats, Ints

_SUREST = 0.9  # a policy that expected a click for certain would never hear of a skip


class Origin(NamedTuple):
    own: type
    name: str
    file: str


@contextmanager
def blaming(culprit: str, file: str, line: int | None = None) -> Iterator[None]:
    """Reports an error by the last line of `file` that ran, or else by `line`."""
    try:
        yield
    except (Exception, SystemExit) as error:
        frames = traceback.extract_tb(error.__traceback__)
        line = next((frame.lineno for frame in frames[::-1] if frame.filename == file), line)
        cause = f"{type(error).__name__}: {error}"
        if isinstance(error, SyntaxError) and error.filename == file:
            line, cause = error.lineno, f"{type(error).__name__}: {error.msg}"
        where = f"{file}, line {line}" if line else file
        raise BanditError(f"{culprit} failed in {where}. {cause}") from error


def _refuse_attribute(self: object, name: str, value: object) -> NoReturn:
    raise AttributeError(
        f"self.{name} would not be saved. Keep state in an article's dict, or in self.shared."
    )


def _locked(array: Floats) -> Floats:
    """Other policies read the same numbers."""
    view = array.view()
    view.flags.writeable = False
    return view


def _arrays(state: object) -> Arrays:
    if not isinstance(state, dict) or not all(isinstance(key, str) for key in state):
        raise TypeError(f"state is a dict of arrays by name, not {type(state).__name__}")
    arrays = {key: np.array(value) for key, value in state.items()}
    for key, array in arrays.items():
        if array.dtype.kind not in "biuf":
            raise TypeError(f"{key!r} must hold numbers")
    return arrays


class PluginModel:
    def __init__(self, shape: Shape, policy: Any, name: str, file: str) -> None:
        self._shape, self._policy, self._name, self._file = shape, policy, name, file
        self._articles: list[Any] = [None] * shape.slots
        self._reader = np.zeros(shape.context)
        self.features = np.zeros((shape.slots, shape.features))
        self._takes = {name: self._parameters(name) for name in ("score", "learn", "draw")}
        self._owed = np.zeros(shape.slots)  # the part of a view that is yet to be passed on

    @classmethod
    def create(cls, shape: Shape, /, _origin: Origin, **values: float) -> Self:
        own = _origin.own
        # A whole number stays one, so that it can be a length.
        settings = {key: type(getattr(own, key))(value) for key, value in values.items()}
        policy = type(own.__name__, (own,), {**settings, "__setattr__": _refuse_attribute})()
        model = cls(shape, policy, _origin.name, _origin.file)
        with model._blame("new_shared"):
            make: Any = getattr(policy, "new_shared", lambda *lengths: {})
            vars(policy)["shared"] = _arrays(make(shape.context, shape.features))
        return model

    @property
    def nbytes(self) -> int:
        article, shared = self._new_article(np.ones(self._shape.features)), self._policy.shared
        one, common = (sum(np.asarray(a).nbytes for a in d.values()) for d in (article, shared))
        return self._shape.slots * one + common + self.features.nbytes

    def describe(self, slots: Ints, features: Floats) -> None:
        self.features[slots] = features[: len(slots)]

    def score(self, x: Floats, slots: Ints, mean: Floats, width: Floats) -> None:
        self._reader = _locked(x)
        with self._blame("score"):
            for place, slot in enumerate(slots):
                answer = self._call("score", slot, self._reader)
                if not isinstance(answer, tuple) or len(answer) != 2:
                    raise TypeError(f"score returns a mean and a width, not {answer!r}")
                mean[place], width[place] = answer
                if not np.isfinite(mean[place]) or not width[place] >= 0:
                    raise ValueError(f"score gave the mean {mean[place]} and width {width[place]}")

    def draw(self, slot: int, mean: float, spread: float, rng: np.random.Generator) -> float:
        if not hasattr(self._policy, "draw"):
            return mean + spread * rng.standard_normal()
        with self._blame("draw"):
            return float(self._call("draw", slot, self._reader, rng))

    def share_out(self, x: Floats, slots: Ints, mean: Floats, width: Floats, out: Floats) -> None:
        with self._blame("chances"):
            out[:] = self._policy.chances(_locked(mean), _locked(width))
            if not (out >= 0).all() or not abs(out.sum() - 1) < 1e-6:
                raise ValueError(f"chances must be from 0 up and add up to 1, not {out}")

    def remark(self, x: Floats, slots: Ints) -> str:
        return "Its own rule turns these estimates into a chance for each story."

    def learn(self, slot: int, x: Floats, reward: float, q: float) -> None:
        told = {"examination": float(q)} if "examination" in self._takes["learn"] else {}
        if q < 1 and not told:
            examined = self._examined(slot, x, reward, q)
            self._owed[slot] += examined
            if self._owed[slot] < 0.5:
                return
            self._owed[slot] -= 1
            reward /= examined
        with self._blame("learn"):
            self._call("learn", slot, _locked(x), float(reward), **told)

    def _parameters(self, method: str) -> set[str]:
        with self._blame(method):
            return set(inspect.signature(getattr(self._policy, method, lambda: None)).parameters)

    def _call(self, method: str, slot: int, *arguments: Any, **told: Any) -> Any:
        if "article_features" in self._takes[method]:
            told["article_features"] = self.features[slot].copy()
        return getattr(self._policy, method)(self._articles[slot], *arguments, **told)

    def _examined(self, slot: int, x: Floats, reward: float, q: float) -> float:
        """The probability that the reader looked, given the reward and the policy's own estimate.

        A policy that knows nothing of examination hears of that share of its views: every click,
        and some skips. Passing it reward / q would break one that counts on rewards up to 1.
        """
        mean, width = np.empty((2, 1))
        self.score(x, np.array([slot]), mean, width)
        p = min(max(mean[0], 0.0), _SUREST)
        return reward + (1 - reward) * q * (1 - overlooked(p, q))

    def admit(self, slot: int, article: str, features: Floats) -> None:
        self._articles[slot], self._owed[slot] = self._new_article(features), 0.0

    def snapshot(self, slots: Ints) -> Arrays:
        with self._blame("learn"):
            arrays = {f"shared {key}": value for key, value in _arrays(self._policy.shared).items()}
            articles = [_arrays(self._articles[slot]) for slot in slots]
            for key in dict.fromkeys(key for article in articles for key in article):
                if len({np.shape(a[key]) if key in a else None for a in articles}) > 1:
                    raise ValueError(f"{key!r} must have one shape, for every article")
                arrays[f"article {key}"] = np.stack([article[key] for article in articles])
        return arrays | {"owed": self._owed[slots]}

    def restore(self, slots: Ints, arrays: Arrays) -> None:
        def part(prefix: str) -> Arrays:
            return {k.removeprefix(prefix): v for k, v in arrays.items() if k.startswith(prefix)}

        vars(self._policy)["shared"], rows = _arrays(part("shared ")), part("article ")
        self._owed[slots] = arrays.get("owed", 0.0)
        for place, slot in enumerate(slots):
            self._articles[slot] = {key: np.array(table[place]) for key, table in rows.items()}

    def _new_article(self, features: Floats) -> Arrays:
        with self._blame("new_article"):
            return _arrays(self._policy.new_article(self._shape.context, _locked(features)))

    def _blame(self, method: str) -> Any:
        code = getattr(getattr(self._policy, method, None), "__code__", None)
        return blaming(f"The policy {self._name}", self._file, code and code.co_firstlineno)
