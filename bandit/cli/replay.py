from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from bandit.cli.options import Jobs, Json, LearnShare, Policies, Seed
from bandit.cli.output import print_table, say
from bandit.cli.study import run_and_report

if TYPE_CHECKING:
    from bandit.studies.results import Replay


def _column(part: str) -> Any:
    return Option(metavar="COL", help=f"The column of {part}, by name or position from 1.")


def replay(
    logs: Annotated[list[Path], Argument(metavar="LOG...", help="The log's file or files.")],
    policies: Policies = None,
    repeats: Annotated[int, Option(help="How many times each policy walks the log.")] = 5,
    learn_share: LearnShare = 1.0,
    article: Annotated[str | None, _column("the article shown")] = None,
    click: Annotated[str | None, _column("the click or reward")] = None,
    propensity: Annotated[str | None, _column("the chance that the shown article had")] = None,
    pool: Annotated[str | None, _column("the ids on offer, joined by |")] = None,
    features: Annotated[
        str | None, Option(metavar="COL,COL", help="The columns that describe the reader.")
    ] = None,
    articles: Annotated[
        Path | None, Option(metavar="FILE", help="A table of the articles' features.")
    ] = None,
    uniform: Annotated[
        bool, Option("--uniform", help="The log has no propensities, and was served at random.")
    ] = False,
    seed: Seed = 0,
    jobs: Jobs = None,
    as_json: Json = False,
) -> None:
    """Estimate what policies would have earned on a click log."""
    from bandit.studies.replay import LINE_UP
    from bandit.studies.saved import ReplayRequest

    request = ReplayRequest(
        log=[str(path.absolute()) for path in logs],
        options={
            "article": article,
            "click": click,
            "propensity": propensity,
            "pool": pool,
            "features": features and [name.strip() for name in features.split(",") if name.strip()],
            "articles": articles and str(articles.absolute()),
            "uniform": uniform,
        },
        policies=policies or list(LINE_UP),
        repeats=repeats,
        seed=seed,
        learn_share=learn_share,
    )
    run_and_report(request, jobs, as_json, _describe)


def _describe(result: "Replay") -> None:
    say(result.summary)
    for note in result.notes:
        say(f"- {note}")
    print_table(*result.readable_table())
