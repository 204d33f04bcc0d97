"""Contextual bandits on a simulated news site."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from bandit.errors import BanditError

if TYPE_CHECKING:
    from bandit.engine.agent import Agent
    from bandit.engine.decisions import Decision
    from bandit.policies.plugins import load_plugin
    from bandit.stats import geometry
    from bandit.studies.compare import compare
    from bandit.studies.fit.study import fit
    from bandit.studies.paper import paper
    from bandit.studies.replay.rankers import Ranker
    from bandit.studies.replay.study import replay
    from bandit.studies.train import train
    from bandit.studies.tune.study import tune

# Imported on first use, so that `newsbandit --help` does not wait for Numba and pandas.
_HOMES = {
    "Agent": "engine.agent",
    "Decision": "engine.decisions",
    "Ranker": "studies.replay.rankers",
    "compare": "studies.compare",
    "fit": "studies.fit.study",
    "load_plugin": "policies.plugins",
    "paper": "studies.paper",
    "replay": "studies.replay.study",
    "train": "studies.train",
    "tune": "studies.tune.study",
}
__all__ = ["Agent", "BanditError", "Decision", "compare", "geometry", "load_plugin", "paper"]
__all__ += ["Ranker", "fit", "replay", "train", "tune"]


def __getattr__(name: str) -> Any:
    if name == "geometry":
        return import_module("bandit.stats.geometry")
    if name not in _HOMES:
        raise AttributeError(f"module 'bandit' has no attribute {name!r}")
    return getattr(import_module(f"bandit.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
