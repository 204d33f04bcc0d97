from typing import TYPE_CHECKING, Annotated

from typer import Option

from bandit.cli import log_options as read
from bandit.cli.options import Jobs, Json, LearnShare, Plugins, Policies, Scheduler, Seed
from bandit.cli.output import print_table, say
from bandit.cli.study import run_and_report, say_verdicts

if TYPE_CHECKING:
    from bandit.studies.replay_result import Replay


def replay(
    logs: read.Logs,
    policies: Policies = None,
    repeats: Annotated[int, Option(help="How many times each learner walks the log.")] = 5,
    learn_share: LearnShare = 1.0,
    article: read.Article = None,
    click: read.Click = None,
    propensity: read.Propensity = None,
    pool: read.Pool = None,
    time: read.Time = None,
    features: read.Features = None,
    ignore: read.Ignore = None,
    articles: read.Articles = None,
    uniform: read.Uniform = False,
    seed: Seed = 0,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    plugins: Plugins = None,
    as_json: Json = False,
) -> None:
    """Estimate what policies would have earned on a click log."""
    from bandit.studies.replay import LINE_UP
    from bandit.studies.requests import ReplayRequest

    request = ReplayRequest(
        log=[str(path.absolute()) for path in logs],
        options=read.gather(
            article, click, propensity, pool, features, articles, uniform, time, ignore
        ),
        policies=policies or list(LINE_UP),
        repeats=repeats,
        seed=seed,
        learn_share=learn_share,
    )
    run_and_report(request, jobs, scheduler, as_json, _describe)


def _describe(result: "Replay") -> None:
    say(result.summary)
    for note in result.notes:
        say(f"- {note}")
    print_table(*result.readable_table())
    print_table(*result.evidence_table())
    say_verdicts(result)
