"""What runs a study's tasks: this machine's cores, or a cluster's."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import NamedTuple

from bandit.execution import cluster
from bandit.execution.task_cache import TaskCache
from bandit.execution.threads import count_jobs, in_threads


class Executor(NamedTuple):
    size: int
    """How many tasks it does at once."""
    run: Callable[..., None]
    """`run(work, common, tasks, progress, finished)` calls `work(common, task, report)` for each
    task, in any order, and `finished` with its number and result."""
    task_cache: TaskCache
    local: bool = True

    def at_most(self, tasks: int) -> "Executor":
        """With no more than this many tasks in this machine's memory at once."""
        size = min(self.size, tasks)
        return self._replace(size=size, run=partial(in_threads, size)) if self.local else self


@contextmanager
def open_executor(
    jobs: int | None, scheduler: str | None, task_cache: TaskCache | None
) -> Iterator[Executor]:
    count, task_cache = count_jobs(jobs), task_cache or TaskCache()
    if scheduler is None:
        yield Executor(count, partial(in_threads, count), task_cache)
        return
    with cluster.connected(scheduler) as client:
        size = max(sum(client.nthreads().values()), 1)
        yield Executor(size, partial(cluster.on_cluster, client), task_cache, local=False)
