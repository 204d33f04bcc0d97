from pathlib import Path
from typing import Annotated, Any

from typer import Option

from bandit.cli.common import options
from bandit.cli.common.destination import check_destination, log_files
from bandit.cli.common.output import tell
from bandit.errors import BanditError
from bandit.paths import replacing
from bandit.studies.defaults import REPEATS


def replay(
    logs: options.Logs,
    policies: options.Policies = None,
    repeats: Annotated[int, Option(help="How many times each learner replays the log.")] = REPEATS,
    learn_share: options.LearnShare = 1.0,
    delay: options.Delay = 0,
    *,
    log_options: dict[str, Any],
    report: Annotated[
        Path | None, Option(metavar="FILE.html", help="Also write a report, with its charts.")
    ] = None,
    force: options.Force = False,
    seed: options.Seed = 0,
    study_options: dict[str, Any],
) -> None:
    """Estimate what policies would have earned on a click log.

    Your own ranker can stand among them: -p column:choice=COL names the column of the articles that
    it would have shown, and -p column:probability=COL that of its probabilities of the logged ones.
    """
    from bandit.cli.common.study import run_and_report
    from bandit.studies.replay.study import LINE_UP
    from bandit.studies.requests import ReplayRequest

    if report:
        if report.suffix.lower() not in (".html", ".htm"):
            raise BanditError(f"The report must end in .html, unlike {report}.")
        check_destination(report, force, log_files(logs, log_options))
    request = ReplayRequest(
        log=[str(path.absolute()) for path in logs],
        options=log_options,
        policies=policies or list(LINE_UP),
        repeats=repeats,
        seed=seed,
        learn_share=learn_share,
        delay=delay,
    )
    result = run_and_report(request, **study_options)
    if any(policy.learned_from for policy in result.policies):
        tell("To see this at full traffic, `newsbandit fit` the log, and `compare` on that.")
    if report:
        with replacing(report, force) as draft:
            draft.write_text(result.report(), encoding="utf-8")
        tell(f"Wrote the report to {report}.")
