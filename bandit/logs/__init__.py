"""A click log turned into blocks of events for replay. See docs/logs.md."""

from bandit.logs.features.encoding import FeatureEncoder, number, word
from bandit.logs.ingest import preview
from bandit.logs.log import Log
from bandit.logs.opening import open_log
from bandit.logs.roles import LogOptions

__all__ = ["FeatureEncoder", "Log", "LogOptions", "number", "open_log", "preview", "word"]
