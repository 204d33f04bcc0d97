"""Running a command's study, printing it and saving it. Imported late, so that --help is quick."""

from functools import cache
from typing import Any

from bandit.cli.common.output import print_json, print_table, progress_bar, say, tell
from bandit.errors import BanditError
from bandit.reporting import replay_sentences, sentences, tables
from bandit.results.common import LineUpResult, StudyResult
from bandit.store import Store
from bandit.studies.requests import Request
from bandit.studies.results import Comparison, Paper, Replay, Tuning
from bandit.studies.saved import finish


def run_and_report(request: Request, jobs: int | None, scheduler: str | None, as_json: bool) -> Any:
    """A database that cannot be used costs the saving, and not the result."""
    open_store = cache(Store)  # a failure is not kept, so saving tries again
    try:
        store = open_store()
    except BanditError:
        store = None
    with progress_bar(request.kind.capitalize()) as progress:
        result, save = finish(store, request, progress, jobs=jobs, scheduler=scheduler)
    if as_json:
        print_json(result.model_dump(mode="json", exclude={"curves"}))
    else:
        _describe(result)
    try:
        name = open_store().studies.get(save(open_store(), None)).name
        tell(f"Saved as {name!r}, which the dashboard's Runs page opens.")
    except BanditError as error:
        tell(f"The study was not saved. {error}")
    return result


def _describe(result: StudyResult) -> None:
    match result:
        case Comparison():
            say(sentences.compare_summary(result))
            print_table(*tables.compare_table(result))
            _say_verdicts(result)
        case Tuning():
            say(result.summary)
            print_table(*tables.tune_table(result))
            _say_list(result.notes)
            say(result.verdict)
        case Paper():
            say(result.summary)
            for bucket in ("deployed", "learning"):
                say(f"\n{bucket.capitalize()}, by the share of the data that was learned from:")
                print_table(*tables.paper_table(result, bucket))
            _say_list(sentences.paper_claims(result))
            say(f"\n{result.verdict}")
        case Replay():
            say(replay_sentences.summary(result))
            _say_list(result.log_notes)
            print_table(*tables.replay_table(result))
            print_table(*tables.evidence_table(result))
            _say_verdicts(result)
            _say_list(result.warnings, "Warning:")
            say(f"\nNext step: {' '.join(result.next_step.advice)}")


def _say_list(items: list[str], mark: str = "-") -> None:
    for item in items:
        say(f"{mark} {item}")


def _say_verdicts(result: LineUpResult[Any]) -> None:
    _say_list([pair.verdict for pair in result.pairs])
    say(f"\n{result.verdict}" if result.pairs else result.verdict)
