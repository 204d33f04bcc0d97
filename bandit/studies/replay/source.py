"""What a replay or a training takes as its log."""

from typing import Any, TypeAlias

from bandit.errors import BanditError
from bandit.execution.threads import Progress, part_of
from bandit.logs import Log, LogOptions
from bandit.logs.holding import open_once
from bandit.logs.sources import LogSource
from bandit.studies.replay.simulated_log import SimulatedLog

Source: TypeAlias = LogSource | Log | SimulatedLog
NEVER_OFFERED = "an article that this log never offers"


def opened(
    source: Source, options: dict[str, Any], progress: Progress, share: float, **defaults: Any
) -> tuple[Log | SimulatedLog, Progress]:
    """The log, and what is left of `progress` once any reading has had its `share`."""
    if not isinstance(source, Log | SimulatedLog):
        log = open_once(source, LogOptions.typed(**defaults | options), part_of(progress, 0, share))
        return log, part_of(progress, share, 1)
    if options:
        raise BanditError(f"This log is already open, so {', '.join(options)} cannot apply to it.")
    return source, progress
