"""The library's policy object: checks what callers pass, then uses the loop's own kernels."""

import os
import threading
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import wraps
from numbers import Integral, Real
from pathlib import Path
from typing import TYPE_CHECKING, Any, Concatenate, ParamSpec, Self, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from bandit.engine.learner import DecisionContext, Learner
from bandit.engine.snapshot import Snapshot
from bandit.errors import BanditError, check_whole_number
from bandit.paths import replacing
from bandit.policies.contract import Fit
from bandit.policies.spec import parse_spec
from bandit.visits import LEAST_EXAMINATION, Floats

if TYPE_CHECKING:
    import pandas as pd

Id = str | int
Pool = Iterable[Id] | Mapping[Id, ArrayLike] | Mapping[str, ArrayLike] | Mapping[int, ArrayLike]

FORMAT = 1
MOST_FEATURES = 2048
_NO_FEATURES = np.ones(1)
_ID_TYPES = str, int, Integral  # the last takes in int, but is slow to test
_P = ParamSpec("_P")
_T = TypeVar("_T")


@dataclass(frozen=True)
class Decision:
    article: Id
    probability: float | None
    """The exact probability that this article had, at this position. None under sampling."""
    decision_context: DecisionContext | None = field(default=None, repr=False)
    """What `dr-lasso` must know of this choice in order to learn from it."""


def _locked(
    method: Callable[Concatenate["Agent", _P], _T],
) -> Callable[Concatenate["Agent", _P], _T]:
    @wraps(method)
    def locked(self: "Agent", /, *args: _P.args, **kwargs: _P.kwargs) -> _T:
        with self._lock:
            return method(self, *args, **kwargs)

    return locked


class Agent:
    """The policy `spec`, serving one visit at a time. `seed` decides its random choices.

    Contexts are used as given, and the first fixes their length. A call that raises `BanditError`
    changes nothing. Threads may share an agent: their calls take turns.
    """

    def __init__(self, spec: str = "linucb", seed: int = 0) -> None:
        self._spec = parse_spec(spec)
        self._seed = check_whole_number("seed", seed, 0)
        self._learner: Learner | None = None  # made when the lengths are known
        self._features: dict[str, Floats] = {}
        self._lock = threading.RLock()

    @_locked
    def __getstate__(self) -> dict[str, Any]:
        """A copy, since other threads may go on while it is pickled."""
        learner = self._learner and Learner.restore(self._learner.snapshot())
        return vars(self) | {"_learner": learner, "_features": dict(self._features), "_lock": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _lock=threading.RLock())

    def __repr__(self) -> str:
        return f"Agent({self._spec.text!r}, seed={self._seed})"

    def choose(self, context: ArrayLike, pool: Pool) -> Decision:
        """Picks an article for the reader whose features are `context`, a sequence of numbers.

        `pool` is a list of ids (text or integers), or a mapping from id to article features.
        Returns the article, under the id as given, with its propensity.
        """
        return self.rank(context, pool, 1)[0]

    @_locked
    def rank(self, context: ArrayLike, pool: Pool, k: int) -> list[Decision]:
        """A page of `k` distinct articles, best first, or of the whole pool if that is smaller."""
        k = check_whole_number("k", k, 1)
        learner, x, given, ids, features = self._prepare(context, pool)
        page = learner.choose(x, ids, features, k).page
        self._keep(learner, ids, features)
        return [Decision(given[one.place], one.probability, one.decision_context) for one in page]

    @_locked
    def learn(
        self,
        context: ArrayLike,
        article: Id,
        reward: float,
        features: ArrayLike | None = None,
        decision: Decision | None = None,
        examination: float = 1.0,
    ) -> None:
        """Learns that `article`, chosen or not, earned `reward` in [0, 1] in this `context`.

        `features` describes an article not met before. Only `dr-lasso` uses the `decision`.
        `examination` is the probability that readers look at the position where it was shown.
        """
        if not isinstance(reward, Real | np.bool_) or not 0 <= reward <= 1:
            raise BanditError(f"A reward is a number from 0 to 1, not {reward!r}.")
        if not isinstance(examination, Real) or not LEAST_EXAMINATION <= examination <= 1:
            raise BanditError(
                f"Examination is a number from {LEAST_EXAMINATION} to 1, not {examination!r}."
            )
        key = _key(article)
        learner, x, _, ids, table = self._prepare(context, {key: features})
        if decision is not None and (
            not isinstance(decision, Decision) or _key(decision.article) != key
        ):
            raise BanditError(f"{decision!r} is not the decision that chose article {key!r}.")
        decision_context = decision.decision_context if decision else None
        if decision_context and len(decision_context.pool_mean) != learner.shape.features:
            raise BanditError(f"{decision!r} was made among articles with other features.")
        learner.learn(x, key, table[0], float(reward), decision_context, float(examination))
        self._keep(learner, ids, table)

    @_locked
    def explain(self, context: ArrayLike, pool: Pool) -> "pd.DataFrame":
        """For `choose`'s arguments, a table of mean, width, bonus and score. Changes nothing."""
        import pandas as pd

        learner, x, given, ids, features = self._prepare(context, pool)
        mean, width, bonus, *_ = learner.peek(x, ids, features)
        columns = {"mean": mean, "width": width, "bonus": bonus, "score": mean + bonus}
        return pd.DataFrame(columns, index=pd.Index(given, name="article"))

    @_locked
    def fit(self, article: Id, features: ArrayLike | None = None) -> Fit:
        """An article's regression, for `bandit.geometry`. `features` is as in `learn`."""
        if self._learner is None:
            raise BanditError("The agent has seen no context yet, so it has no regression.")
        blank = np.zeros(self._learner.shape.context)
        learner, _, _, ids, table = self._prepare(blank, {_key(article): features})
        return learner.fits(ids, table)[0]

    @_locked
    def retire(self, article: Id) -> None:
        """Forgets an article's own state. What it taught about other articles stays."""
        key = _key(article)
        self._features.pop(key, None)
        if self._learner is not None:
            self._learner.retire([key])

    @_locked
    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes all its state to `path`, replacing any file there, as arrays and JSON."""
        facts = {
            "format": FORMAT,
            "spec": self._spec.text,
            "seed": self._seed,
            "articles": list(self._features),
        }
        arrays = {"features": np.array(list(self._features.values()))}
        parts = {} if self._learner is None else {"learner": self._learner.snapshot()}
        with replacing(Path(path)) as draft:
            draft.write_bytes(Snapshot(facts, arrays, parts).to_bytes())

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        """The agent that `save` wrote to `path`. It runs no code, so load any plugin first."""
        try:
            snapshot = Snapshot.from_bytes(Path(path).read_bytes())
            facts = snapshot.facts_up_to(FORMAT)
            agent = cls(facts["spec"], facts["seed"])
            agent._features = dict(zip(facts["articles"], snapshot.arrays["features"], strict=True))
            if "learner" in snapshot.parts:
                agent._learner = Learner.restore(snapshot.parts["learner"])
                if refusal := agent._learner.spec.policy.refusal:
                    raise BanditError(refusal)
        except OSError as error:
            raise BanditError(f"Cannot read {path}: {error.strerror}.") from error
        except BanditError as error:
            raise BanditError(f"Cannot load an agent from {path}: {error}") from error
        except Exception as error:  # damage can surface as any error, in any layer
            raise BanditError(f"{path} is not a saved agent, or it is damaged.") from error
        return agent

    def _prepare(
        self, context: ArrayLike, pool: Pool
    ) -> tuple[Learner, Floats, list[Id], list[str], Floats]:
        """Checks a call's input, without changing the agent."""
        x = _vector(context, "The context")
        if (
            isinstance(pool, str | bytes)
            or hasattr(pool, "columns")
            or not isinstance(pool, Iterable)
        ):
            raise BanditError("A pool is a list of ids, or a mapping from id to features.")
        given: list[Any] = list(pool)
        ids = [_key(article) for article in given]
        if not ids:
            raise BanditError("The pool is empty.")
        if len(set(ids)) < len(ids):
            twice = next(key for key in ids if ids.count(key) > 1)
            raise BanditError(f"Article {twice!r} is in the pool twice.")
        offered = list(pool.values()) if isinstance(pool, Mapping) else [None] * len(ids)
        rows = [self._features_of(key, row) for key, row in zip(ids, offered, strict=True)]
        learner = self._learner or Learner(self._spec, len(x), len(rows[0]), self._seed)
        if len(x) != learner.shape.context:
            raise BanditError(
                f"The context has {len(x)} numbers, and earlier ones had {learner.shape.context}."
            )
        for key, row in zip(ids, rows, strict=True):
            if len(row) != learner.shape.features:
                has = "no" if row is _NO_FEATURES else len(row)
                raise BanditError(
                    f"Article {key!r} has {has} features, and others have {learner.shape.features}."
                )
        return learner, x, given, ids, np.array(rows)

    def _features_of(self, key: str, offered: ArrayLike | None) -> Floats:
        if key in self._features:
            return self._features[key]
        if offered is None or not self._spec.policy.reads_article_features:
            return _NO_FEATURES
        return _vector(offered, f"The feature list of article {key!r}")

    def _keep(self, learner: Learner, ids: list[str], features: Floats) -> None:
        self._learner = learner
        for place, key in enumerate(ids):
            if key not in self._features:
                self._features[key] = features[place].copy()


def _key(article: object) -> str:
    if isinstance(article, _ID_TYPES) and not isinstance(article, bool):
        return str(article)
    raise BanditError(f"An article's id is text or an integer, not {article!r}.")


def _vector(numbers: ArrayLike, what: str) -> Floats:
    try:
        vector = np.array(numbers, np.float64)
    except (TypeError, ValueError, OverflowError):
        raise BanditError(f"{what} must be a sequence of numbers.") from None
    if vector.ndim != 1 or not 1 <= len(vector) <= MOST_FEATURES:
        raise BanditError(f"{what} must be a flat sequence of 1 to {MOST_FEATURES:,} numbers.")
    if not np.isfinite(vector).all():
        at = int(np.isfinite(vector).argmin())
        raise BanditError(f"{what} must be finite, and has {vector[at]} at index {at}.")
    return vector
