"""All that a scenario keeps of its data, and the text that it is stored as."""

import base64
import zlib
from dataclasses import dataclass, fields
from functools import cached_property, lru_cache
from typing import Any, Literal

import numpy as np
from pydantic import BaseModel

from bandit.environments.fitted.click_models import ClickModel, Counts, Labels, Regression
from bandit.errors import BanditError
from bandit.snapshot import Snapshot
from bandit.visits import Floats, Ints

FORMAT = 1
MOST_BYTES = 2**28  # unpacked
Kind = Literal["log", "labels", "tests"]
_MODELS: dict[Kind, Any] = {"log": Regression, "labels": Labels, "tests": Counts}


class Checked(BaseModel):
    """A click rate among held-out events: the model's, and the observed one with its interval."""

    name: str
    predicted: float
    observed: float
    low: float
    high: float


class Description(BaseModel):
    kind: Kind
    source: str
    """The name of the data."""
    features: tuple[str, ...]
    """Of a context's entries."""
    article_features: tuple[str, ...] = ()
    """Besides the constant."""
    segments: tuple[str, ...]
    articles: tuple[str, ...]
    headlines: tuple[str, ...]
    topics: tuple[str, ...]
    """Each article's."""
    click_rate: float
    visits_per_day: int | None = None
    """None if the data have no dates."""
    notes: tuple[str, ...] = ()
    problems: tuple[str, ...] = ()
    """Why the fit is poor, if it is."""
    policies: tuple[Checked, ...] = ()
    calibration: tuple[Checked, ...] = ()


@dataclass(frozen=True, eq=False)
class Site:
    """A *row* is a visit that was kept. A *period* is a stretch of the data's visits in which no
    article arrives or leaves, and has at least one row."""

    about: Description
    model: ClickModel
    contexts: Floats
    """[row, feature]"""
    typical: Ints
    """[segment]: the row that stands for it."""
    shares: Floats
    features: Floats
    """[article, feature]"""
    pools: Ints
    """[pool, place]: articles, and -1 past the end."""
    pool_of: Ints
    """[row]"""
    edges: Ints
    """[period + 1]: its first visit."""
    first_rows: Ints
    """[period + 1]"""

    @property
    def visits(self) -> int:
        return int(self.edges[-1])

    @cached_property
    def sizes(self) -> Ints:
        return np.count_nonzero(self.pools >= 0, axis=1)

    @cached_property
    def numbers(self) -> dict[str, int]:
        return {id: at for at, id in enumerate(self.about.articles)}

    @cached_property
    def topics(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(self.about.topics))

    @cached_property
    def lives(self) -> Ints:
        """[first or last, article]: the periods in which it is offered."""
        periods = np.repeat(np.arange(len(self.edges) - 1), np.diff(self.first_rows))
        found = np.full((2, len(self.features) + 1), [[len(self.edges)], [-1]])
        for extreme, own in zip((np.minimum, np.maximum), found, strict=True):
            of_pool = np.full(len(self.pools), own[0])
            extreme.at(of_pool, self.pool_of, periods)
            extreme.at(own, self.pools.ravel(), np.repeat(of_pool, self.pools.shape[1]))
        return found[:, :-1]

    def present(self, period: int) -> Ints:
        """The articles that have arrived, and have yet to leave."""
        return np.flatnonzero((self.lives[0] <= period) & (period <= self.lives[1]))

    @cached_property
    def most_present(self) -> int:
        arrive, leave = np.sort(self.lives[:, self.lives[1] >= 0])
        return int((arrive.searchsorted(arrive, "right") - leave.searchsorted(arrive)).max())

    @property
    def has_posterior(self) -> bool:
        return self.about.kind != "labels"

    @property
    def visits_per_day(self) -> int:
        """Without dates, a day is a test, or else a seventh of the data."""
        days = len(self.pools) if self.about.kind == "tests" else 7
        return self.about.visits_per_day or min(max(self.visits // days, 24), 10**9)

    @property
    def verdict(self) -> str:
        if self.about.problems:
            return f"The fit is poor. {' '.join(self.about.problems)}"
        return "The fit passed its checks." if self.has_posterior else "The table is used as it is."

    @property
    def caveat(self) -> str:
        """What every result on it must say."""
        said = f"These figures come from a model of the data in {self.about.source}"
        if self.about.problems:
            return f"{said}, and it is a poor fit. {' '.join(self.about.problems)}"
        return f"{said}, and were not measured on a live site."

    def to_text(self) -> str:
        arrays = {one.name: getattr(self, one.name) for one in fields(self)[2:]}
        own = {name: array for name, array in self.model._asdict().items() if name not in arrays}
        facts = {"format": FORMAT, "about": self.about.model_dump()}
        saved = Snapshot(facts, arrays, {"model": Snapshot({}, own)})
        return base64.b64encode(zlib.compress(saved.to_bytes(), 3)).decode()


@lru_cache(4)
def site_of(text: str) -> Site:
    """A run is loaded at every click, so the latest are kept."""
    try:
        unpacker = zlib.decompressobj()
        content = unpacker.decompress(base64.b64decode(text, validate=True), MOST_BYTES)
        if not unpacker.eof:
            raise ValueError("it is cut short, or too large")
        saved = Snapshot.from_bytes(content)
        about = Description(**saved.facts_up_to(FORMAT)["about"])
        model, arrays = _MODELS[about.kind], saved.arrays | saved.parts["model"].arrays
        site = Site(about, model(*map(arrays.__getitem__, model._fields)), **saved.arrays)
        _check(site, arrays)
    except (ValueError, TypeError, KeyError, IndexError, zlib.error) as error:
        raise BanditError("The scenario's data are damaged. Fit it again.") from error
    return site


def _check(site: Site, arrays: dict[str, Any]) -> None:
    about, rows = site.about, len(site.contexts)
    sound = (
        all(np.isfinite(array).all() for array in arrays.values())
        and site.contexts.shape == (rows, len(about.features))
        and len({*map(len, (about.articles, about.headlines, about.topics, site.features))}) == 1
        and len(about.segments) == len(site.contexts[site.typical]) == len(site.shares)
        and site.first_rows[-1] == len(site.pool_of) == rows
        and all(e[0] == 0 and (np.diff(e) > 0).all() for e in (site.edges, site.first_rows))
        and site.sizes.min() > 0
        and site.most_present > 0
    )
    if not sound:
        raise ValueError("its parts do not agree")
