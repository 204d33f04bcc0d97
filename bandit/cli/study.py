"""What the commands that make a study have in common."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from bandit.cli.output import print_json, progress_bar, say, tell
from bandit.errors import BanditError

if TYPE_CHECKING:
    from bandit.studies.saved import Request


def run_and_report(
    request: "Request", jobs: int | None, as_json: bool, describe: Callable[[Any], None]
) -> None:
    from bandit.store import Store
    from bandit.studies.saved import save_study

    with progress_bar(request.kind.capitalize()) as progress:
        result = request.run(progress, jobs)
    if as_json:
        print_json(result.model_dump(mode="json", exclude={"curves"}))
    else:
        describe(result)
        for pair in result.pairs:
            say(f"- {pair.verdict}")
        say(f"\n{result.verdict}" if result.pairs else result.verdict)
    try:
        save_study(Store(), request, result)
    except BanditError as error:
        tell(f"The study was not saved. {error}")
