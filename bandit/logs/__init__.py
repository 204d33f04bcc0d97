"""A click log, as a table, turned into blocks of events for replay. See docs/logs.md."""

from bandit.logs.log import Log
from bandit.logs.opening import open_log, preview
from bandit.logs.roles import LogOptions

__all__ = ["Log", "LogOptions", "open_log", "preview"]
