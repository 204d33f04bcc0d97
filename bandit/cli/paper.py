from typing import TYPE_CHECKING, Annotated

from typer import Option

from bandit.cli.common.options import Jobs, Json, Plugins, Scheduler, Seed
from bandit.cli.common.output import print_table, say
from bandit.cli.common.study import run_and_report
from bandit.studies.defaults import PAPER_SEEDS

if TYPE_CHECKING:
    from bandit.studies.paper.result import Paper


def paper(
    seeds: Annotated[
        int, Option(help="How many worlds to tune in, and to evaluate in.")
    ] = PAPER_SEEDS,
    visits_per_day: Annotated[
        int | None, Option(help="A smaller site is quicker.  [default: 225000]")
    ] = None,
    seed: Seed = 0,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    plugins: Plugins = None,
    as_json: Json = False,
) -> None:
    """Repeat the experiment of Li et al. 2010 in the simulator, beside the published figures."""
    from bandit.studies.requests import PaperRequest

    request = PaperRequest(seeds=seeds, seed=seed, visits_per_day=visits_per_day)
    run_and_report(request, jobs, scheduler, as_json, _describe)


def _describe(result: "Paper") -> None:
    say(result.summary)
    for bucket in ("deployed", "learning"):
        say(f"\n{bucket.capitalize()}, by the share of the data that was learned from:")
        print_table(*result.readable_table(bucket))
    for claim in result.claims:
        say(f"- {claim.text}")
    say(f"\n{result.verdict}")
