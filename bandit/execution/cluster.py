"""Running a study's tasks on a Dask cluster."""

import pickle
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

from bandit.errors import BanditError
from bandit.execution.task_cache import program_version
from bandit.execution.threads import Progress, silent

_SECONDS_TO_CONNECT = 10
_SECONDS_FOR_A_WORKER = 30
_SECONDS_BETWEEN_REPORTS = 0.25


@contextmanager
def connected(address: str) -> Iterator[Any]:
    try:
        from distributed import Client
    except ImportError:
        raise BanditError('A cluster needs Dask: pip install "newsbandit[dask]".') from None
    try:
        client = Client(address, timeout=_SECONDS_TO_CONNECT, set_as_default=False)
    except (OSError, ValueError) as error:
        raise BanditError(f"Cannot reach a Dask scheduler at {address}: {error}") from None
    try:
        client.wait_for_workers(1, timeout=_SECONDS_FOR_A_WORKER)
        with client.as_current():
            yield client
    except TimeoutError:
        raise BanditError(
            f"The scheduler at {address} has no workers. Run `dask worker`."
        ) from None
    finally:
        client.close()


def on_cluster(
    client: Any,
    work: Callable[..., Any],
    common: Any,
    tasks: Sequence[Any],
    progress: Progress,
    finished: Callable[[int, Any], None],
) -> None:
    """Dask gives the tasks of a worker that dies to another."""
    from distributed import KilledWorker, wait
    from distributed.client import FutureCancelledError

    # Passed on as a task's result, unlike scattered data, it can be made again if its worker dies.
    shared = client.submit(Sealed(common).open, program_version(), pure=False)
    waiting = {
        client.submit(_do, work, shared, Sealed(task), program_version(), pure=False): number
        for number, task in enumerate(tasks)
    }
    try:
        while waiting:
            progress(1 - len(waiting) / len(tasks))
            with suppress(TimeoutError):
                wait(list(waiting), _SECONDS_BETWEEN_REPORTS, "FIRST_COMPLETED")
            for future in [future for future in waiting if future.done()]:
                finished(waiting.pop(future), future.result().open(program_version()))
    except (KilledWorker, FutureCancelledError, OSError) as error:
        raise BanditError(
            f"The cluster could not finish ({error}). Run the study again to resume it."
        ) from error
    progress(1.0)


class Sealed:
    """Pickled ahead, so that Dask does not look inside and its scheduler runs no plugin."""

    def __init__(self, content: Any) -> None:
        self._bytes = pickle.dumps(content, protocol=5)

    def open(self, version: str) -> Any:
        if version != program_version():
            raise BanditError(
                "A Dask worker has another version of newsbandit, NumPy or Numba. "
                "Install the same ones everywhere."
            )
        return pickle.loads(self._bytes)


def _do(work: Callable[..., Any], common: Any, task: Sealed, version: str) -> Sealed:
    return Sealed(work(common, task.open(version), silent))
