"""The library's policy object: checks what callers pass, then uses the loop's own kernels."""

import os
import sys
import threading
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import wraps
from itertools import repeat
from numbers import Real
from pathlib import Path
from typing import TYPE_CHECKING, Any, Concatenate, NamedTuple, ParamSpec, Self, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from bandit.engine.agent_input import (
    Features,
    Id,
    Pool,
    column,
    distinct_ids,
    each,
    key_of,
    naming_the_row,
    numbers,
    pool_ids,
    vectors,
)
from bandit.engine.decisions import Batch, Decision
from bandit.engine.fast_path import FastPath
from bandit.engine.learner import DecisionContext, Learner
from bandit.errors import BanditError, check_whole_number
from bandit.paths import replacing
from bandit.policies.contract import Fit
from bandit.policies.spec import parse_spec
from bandit.snapshot import Snapshot
from bandit.visits import LEAST_EXAMINATION, Floats, Ints

if TYPE_CHECKING:
    import pandas as pd

    from bandit.logs import FeatureEncoder

FORMAT = 2
_NO_FEATURES = np.ones(1)
_P = ParamSpec("_P")
_T = TypeVar("_T")


class _Outcomes(NamedTuple):
    """The arguments of `Learner.learn_many`."""

    contexts: Floats
    ids: list[str]
    features: Floats
    rewards: Floats
    examination: Floats
    decision_contexts: tuple[ArrayLike, ArrayLike] | None
    article_of: Ints


def _locked(
    method: Callable[Concatenate["Agent", _P], _T],
) -> Callable[Concatenate["Agent", _P], _T]:
    @wraps(method)
    def locked(self: "Agent", /, *args: _P.args, **kwargs: _P.kwargs) -> _T:
        with self._lock:
            try:
                return method(self, *args, **kwargs)
            except BaseException:
                self._fast = None  # the call may have got as far as the model's scratch
                raise

    return locked


class Agent:
    """The policy `spec`, serving one visit or one batch at a time.

    Contexts are used as given, and the first fixes their length. A call that raises `BanditError`
    changes nothing. Threads may share an agent: their calls take turns.

    Args:
        seed: Decides its random choices.
        explore: The share of visits that it serves uniformly at random, whatever the policy.
        encoder: A log's, with which it takes cells by column name, and rewards in the log's unit.
    """

    def __init__(
        self,
        spec: str = "linucb",
        seed: int = 0,
        explore: float = 0.0,
        encoder: "FeatureEncoder | None" = None,
    ) -> None:
        self._spec = parse_spec(spec)
        self._seed = check_whole_number("seed", seed, 0)
        self._explore = float(numbers([explore], "explore", 0, 1)[0])
        self.encoder = encoder
        self._learner: Learner | None = None  # made when the lengths are known
        self._features: dict[str, Floats] = {}  # the latest given
        self._fast: FastPath | None = None
        self._lock = threading.RLock()

    @_locked
    def __getstate__(self) -> dict[str, Any]:
        """A copy, since other threads may go on while it is pickled."""
        learner = self._learner and Learner.restore(self._learner.snapshot())
        copied = {"_learner": learner, "_features": dict(self._features)}
        return vars(self) | copied | {"_fast": None, "_lock": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _fast=None, _lock=threading.RLock())

    def __repr__(self) -> str:
        explore = f", explore={self._explore}" if self._explore else ""
        return f"Agent({self._spec.text!r}, seed={self._seed}{explore})"

    def choose(self, context: Features, pool: Pool) -> Decision:
        """Picks an article for the reader whose features are `context`, a sequence of numbers.

        `pool` is a list of ids (text or integers), or a mapping from id to the article's features
        at this visit. Returns the article, under the id as given, with its propensity.
        """
        with self._lock:
            fast = self._fast
            if fast and fast.encoder is self.encoder and (decision := fast.choose(context, pool)):
                return decision
            return self._rank(context, pool, 1)[0]

    def rank(self, context: Features, pool: Pool, k: int) -> list[Decision]:
        """A page of `k` distinct articles, best first, or of the whole pool if that is smaller."""
        k = check_whole_number("k", k, 1)
        with self._lock:
            fast = self._fast
            page = fast and fast.encoder is self.encoder and fast.rank(context, pool, k)
            return page or self._rank(context, pool, k)

    @_locked
    def _rank(self, context: Features, pool: Pool, k: int) -> list[Decision]:
        learner, x, given, ids, features = self._prepare(context, pool)
        page = learner.choose(x, ids, features, k).page
        self._keep(learner, ids, features)
        self._open_fast_path(learner, features)
        return [Decision(given[one.place], one.probability, one.decision_context) for one in page]

    @_locked
    def choose_many(self, contexts: Any, pool: Pool) -> Batch:
        """`choose` for each row of `contexts`: a sequence, an array or a DataFrame."""
        rows = column(contexts, "contexts", self.encoder is not None)
        given, ids = pool_ids(pool, self._key)
        features = self._pool_features(pool, ids)
        if not len(rows):
            return Batch([], [])
        learner, x = naming_the_row(lambda n: self._checked(rows[:n], features), len(rows))
        places, probabilities, decided = learner.choose_many(x, ids, features)
        self._keep(learner, ids, features)
        return Batch(np.array(given, object)[places].tolist(), probabilities, decided)

    def learn(
        self,
        context: Features,
        article: Id,
        reward: float,
        features: Features | None = None,
        decision: Decision | None = None,
        examination: float = 1.0,
    ) -> None:
        """Learns that `article`, chosen or not, earned `reward` in [0, 1] in this `context`.

        `features` are the article's at that visit, or else the latest given. Only `dr-lasso` uses
        the `decision`. `examination` is the probability that readers look at the position where it
        was shown.
        """
        with self._lock:
            fast = self._fast
            if not (
                fast
                and fast.encoder is self.encoder
                and fast.learn(context, article, reward, features, decision, examination)
            ):
                self._learn_one(context, article, reward, examination, features, decision)

    @_locked
    def _learn_one(self, *row: Any) -> None:
        learner, outcomes = self._outcomes(*([cell] for cell in row))
        self._learn(learner, outcomes)
        self._open_fast_path(learner, outcomes.features)

    @_locked
    def learn_many(
        self,
        contexts: Any,
        articles: Iterable[Id],
        rewards: ArrayLike,
        features: Any = None,
        decisions: Iterable[Decision] | None = None,
        examination: ArrayLike = 1.0,
    ) -> None:
        """`learn` for each row in turn, or for none if any is bad.

        Each argument has an entry for each row, though one `examination` may stand for all.
        """
        cells = self.encoder is not None
        rows = len(contexts := column(contexts, "contexts", cells))
        if isinstance(examination, Real):
            examination = np.full(rows, examination)
        given: dict[str, Any] = {
            "articles": articles,
            "rewards": rewards,
            "examination": examination,
        }
        if isinstance(decisions, Batch) and decisions.articles is articles:
            decisions = decisions if decisions.decision_contexts else None  # which say no more
        optional = {"features": features, "decisions": decisions}
        given |= {name: one for name, one in optional.items() if one is not None}
        columns = {"contexts": contexts}
        for name, one in given.items():
            columns[name] = column(one, name, cells)
            if (count := len(columns[name])) != rows:
                raise BanditError(f"There are {rows:,} contexts, but {count:,} {name}.")

        def check(n: int) -> tuple[Learner, _Outcomes]:
            return self._outcomes(**{name: one[:n] for name, one in columns.items()})

        if rows:
            self._learn(*naming_the_row(check, rows))

    @_locked
    def explain(self, context: Features, pool: Pool) -> "pd.DataFrame":
        """For `choose`'s arguments, a table of mean, width, bonus and score. Changes nothing."""
        import pandas as pd

        learner, x, given, ids, features = self._prepare(context, pool)
        self._fast = None
        mean, width, bonus, *_ = learner.peek(x, ids, features)
        columns = {"mean": mean, "width": width, "bonus": bonus, "score": mean + bonus}
        return pd.DataFrame(columns, index=pd.Index(given, name="article"))

    @_locked
    def fit(self, article: Id, features: Features | None = None) -> Fit:
        """An article's regression, for `bandit.geometry`. `features` is as in `learn`."""
        if self._learner is None:
            raise BanditError("The agent has seen no context yet, so it has no regression.")
        blank, article = np.zeros(self._learner.shape.context), self._key(article)
        learner, _, _, ids, table = self._prepare(blank, {article: features})
        self._fast = None
        return learner.fits(ids, table)[0]

    @_locked
    def conclusion(self) -> str | None:
        """What `auto` has found out about the site so far. Other policies give None."""
        found = self._learner and self._learner.conclusion()
        return f"{self._spec.text} {found}" if found else None

    @_locked
    def retire(self, article: Id) -> None:
        """Forgets an article's own state. What it taught about other articles stays."""
        key = self._key(article)
        self._features.pop(key, None)
        self._fast = None
        if self._learner is not None:
            self._learner.retire([key])

    @_locked
    def adopt(self, learner: Learner, features: Mapping[str, Floats]) -> None:
        """Takes over what `train` has learned, with the articles' latest features."""
        self._learner, self._features, self._fast = learner, dict(features), None

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes all its state to `path`, replacing any file there."""
        with replacing(Path(path)) as draft:
            draft.write_bytes(self.to_bytes())

    @_locked
    def to_bytes(self) -> bytes:
        """What `save` writes: arrays and JSON."""
        facts = {
            "format": FORMAT,
            "spec": self._spec.text,
            "seed": self._seed,
            "explore": self._explore,
            "encoder": self.encoder and self.encoder.to_json(),
            "articles": list(self._features),
        }
        arrays = {"features": np.array(list(self._features.values()))}
        parts = {} if self._learner is None else {"learner": self._learner.snapshot()}
        return Snapshot(facts, arrays, parts).to_bytes()

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        """The agent that `save` wrote to `path`. It runs no code, so load any plugin first."""
        try:
            snapshot = Snapshot.from_bytes(Path(path).read_bytes())
            facts = snapshot.facts_up_to(FORMAT)
            agent = cls(facts["spec"], facts["seed"], facts.get("explore", 0.0))
            if facts.get("encoder"):
                from bandit.logs import FeatureEncoder  # which brings in pandas

                agent.encoder = FeatureEncoder.from_json(facts["encoder"])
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

    @property
    def _key(self) -> Callable[[object], str]:
        encoder = self.encoder
        return (lambda article: key_of(encoder.article_id(article))) if encoder else key_of

    def _prepare(
        self, context: Features, pool: Pool
    ) -> tuple[Learner, Floats, list[Id], list[str], Floats]:
        """Like the other checks, it leaves the agent as it is."""
        given, ids = pool_ids(pool, self._key)
        features = self._pool_features(pool, ids)
        learner, x = self._checked([context], features)
        return learner, x[0], given, ids, features

    def _checked(self, contexts: Sequence[Any], features: Floats) -> tuple[Learner, Floats]:
        x = vectors(contexts, "The context", self.encoder, "context")
        lengths = x.shape[1], features.shape[1]
        learner = self._learner or Learner(self._spec, *lengths, self._seed, explore=self._explore)
        if lengths[0] != (earlier := learner.shape.context):
            if self.encoder:
                raise BanditError("The context must map the log's column names to cells.")
            raise BanditError(
                f"The context has {lengths[0]} numbers, and earlier ones had {earlier}."
            )
        learner.check_scale(x, features)
        return learner, x

    def _pool_features(self, pool: Pool, ids: list[str]) -> Floats:
        return self._features_of(ids, list(pool.values()) if isinstance(pool, Mapping) else None)

    def _features_of(self, ids: list[str], given: Sequence[Any] | None) -> Floats:
        """[row, feature]: those given in that row, or else the article's latest."""
        if not self._spec.policy.reads_article_features:
            return np.ones((len(ids), 1))
        latest, rows = dict[str, Floats](), list[Floats]()
        length = self._learner and self._learner.shape.features
        if given is not None and all(own is not None for own in each(given)):
            with suppress(BanditError):  # row by row then finds which article is at fault
                table = vectors(given, "", self.encoder, "article")
                if length in (None, table.shape[1]):
                    return table
        for key, own in zip(ids, repeat(None) if given is None else each(given), strict=False):
            if own is not None:
                what = f"The feature list of article {key!r}"
                latest[key] = vectors([own], what, self.encoder, "article")[0]
            elif key not in latest:
                latest[key] = self._features[key] if key in self._features else self._undescribed()
            rows.append(row := latest[key])
            if len(row) != (length := length or len(row)):
                has = "no" if row is _NO_FEATURES else len(row)
                raise BanditError(f"Article {key!r} has {has} features, and others have {length}.")
        return np.array(rows)

    def _undescribed(self) -> Floats:
        return self.encoder.unknown_article if self.encoder else _NO_FEATURES

    def _outcomes(
        self,
        contexts: Sequence[Any],
        articles: Sequence[Any],
        rewards: Sequence[Any],
        examination: Sequence[Any],
        features: Sequence[Any] | None = None,
        decisions: Sequence[Any] = (),
    ) -> tuple[Learner, _Outcomes]:
        if self.encoder and self.encoder.reward_range != (0, 1):
            most = sys.float_info.max
            r = self.encoder.encode_reward(numbers(rewards, "A reward", -most, most))
        else:
            r = numbers(rewards, "A reward", 0, 1)
        q = numbers(examination, "Examination", LEAST_EXAMINATION, 1)
        ids, article_of = distinct_ids(articles, self._key)
        if features is None or not self._spec.policy.reads_article_features:
            table = self._features_of(ids, None).take(article_of, axis=0)
        else:
            table = self._features_of([ids[at] for at in article_of.tolist()], features)
        learner, x = self._checked(contexts, table)
        decided = None
        if any(decision is not None for decision in each(decisions)):
            keys = map(ids.__getitem__, article_of)
            means, odds = zip(*map(self._context_of, each(decisions), keys, table), strict=True)
            decided = means, odds
        return learner, _Outcomes(x, ids, table, r, q, decided, article_of)

    def _learn(self, learner: Learner, outcomes: _Outcomes) -> None:
        learner.learn_many(*outcomes)
        last_rows = np.zeros(len(outcomes.ids), np.int64)
        if self._spec.policy.reads_article_features:
            np.maximum.at(last_rows, outcomes.article_of, np.arange(len(outcomes.article_of)))
        self._keep(learner, outcomes.ids, outcomes.features[last_rows])

    def _keep(self, learner: Learner, ids: list[str], features: Floats) -> None:
        self._learner = learner
        if self._spec.policy.reads_article_features:
            self._features.update(zip(ids, features, strict=True))
        if self._fast and not (self._fast.encoder is self.encoder and self._fast.follows(features)):
            self._fast = None

    def _open_fast_path(self, learner: Learner, features: Floats) -> None:
        """A plugin might keep the context that it is shown, which the fast path overwrites."""
        if not (self._fast or self._spec.policy.plugin or learner.reads_pools):
            self._fast = FastPath(learner, self._key, self._features, self.encoder)
            self._fast.follows(features)

    def _context_of(self, decision: object, key: str, features: Floats) -> DecisionContext:
        """With no decision, an article counts as chosen evenly from a pool of its like."""
        if decision is None:
            return DecisionContext(tuple(features), 1.0)
        if not isinstance(decision, Decision) or self._key(decision.article) != key:
            raise BanditError(f"{decision!r} is not the decision that chose article {key!r}.")
        found = decision.decision_context or self._context_of(None, key, features)
        if len(found.pool_mean) != len(features):
            raise BanditError(f"{decision!r} was made among articles with other features.")
        return found
