from typing import Annotated

from typer import Option

from bandit.cli.common.options import Jobs, Json, Plugins, Scheduler, Seed
from bandit.studies.defaults import PAPER_SEEDS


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
    from bandit.cli.common.study import run_and_report
    from bandit.studies.requests import PaperRequest

    request = PaperRequest(seeds=seeds, seed=seed, visits_per_day=visits_per_day)
    run_and_report(request, jobs, scheduler, as_json)
