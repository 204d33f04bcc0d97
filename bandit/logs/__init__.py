"""A click log turned into blocks of events for replay. See docs/logs.md."""

from bandit.logs.features.serving import number, word
from bandit.logs.log import Inspection, Log
from bandit.logs.opening import open_log
from bandit.logs.roles import LogOptions
from bandit.logs.table.reading import preview

__all__ = ["Inspection", "Log", "LogOptions", "number", "open_log", "preview", "word"]
