"""Who does a study's pieces: this machine's cores, or a cluster's."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any, NamedTuple

from bandit.studies import cluster
from bandit.studies.drafts import Drafts
from bandit.studies.work import Progress, count_jobs, in_threads


class Crew(NamedTuple):
    size: int
    """How many pieces it does at once."""
    do: Callable[
        [Callable[..., Any], Any, Sequence[Any], Progress, Callable[[int, Any], None]], None
    ]
    """`do(work, common, pieces, progress, finished)` calls `work(common, piece, report)` for each
    piece, in any order, and `finished` with its number and result."""
    drafts: Drafts
    local: bool = True

    def at_most(self, pieces: int) -> "Crew":
        """With no more than this many pieces in this machine's memory at once."""
        size = min(self.size, pieces)
        return self._replace(size=size, do=partial(in_threads, size)) if self.local else self


@contextmanager
def hired(jobs: int | None, scheduler: str | None, drafts: Drafts | None) -> Iterator[Crew]:
    count, drafts = count_jobs(jobs), drafts or Drafts()
    if scheduler is None:
        yield Crew(count, partial(in_threads, count), drafts)
        return
    with cluster.connected(scheduler) as client:
        size = max(sum(client.nthreads().values()), 1)
        yield Crew(size, partial(cluster.on_cluster, client), drafts, local=False)
