"""What the commands that make a study have in common."""

from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING, Any

from bandit.cli.common.output import print_json, progress_bar, say, tell
from bandit.errors import BanditError

if TYPE_CHECKING:
    from bandit.studies.requests import Request
    from bandit.studies.results import Result


def run_and_report(
    request: "Request",
    jobs: int | None,
    scheduler: str | None,
    as_json: bool,
    describe: Callable[[Any], None],
) -> Any:
    """A database that cannot be used costs the saving, and not the result."""
    from bandit.execution.task_cache import TaskCache
    from bandit.store import Store
    from bandit.studies.saved import save_study

    open_store = cache(Store)  # a failure is not kept, so saving tries again
    try:
        task_cache = TaskCache(open_store())
    except BanditError:
        task_cache = TaskCache()
    with progress_bar(request.kind.capitalize()) as progress:
        result = request.run(progress, jobs=jobs, scheduler=scheduler, task_cache=task_cache)
    if as_json:
        print_json(result.model_dump(mode="json", exclude={"curves"}))
    else:
        describe(result)
    try:
        name = open_store().studies.get(save_study(open_store(), request, result)).name
        task_cache.discard()
        tell(f"Saved as {name!r}, which the dashboard's Runs page opens.")
    except BanditError as error:
        tell(f"The study was not saved. {error}")
    return result


def say_verdicts(result: "Result[Any]") -> None:
    for pair in result.pairs:
        say(f"- {pair.verdict}")
    say(f"\n{result.verdict}" if result.pairs else result.verdict)
