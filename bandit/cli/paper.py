from typing import Annotated, Any

from typer import Option

from bandit.cli.common.options import Seed
from bandit.studies.defaults import PAPER_SEEDS


def paper(
    seeds: Annotated[
        int, Option(help="How many seeds to tune in, and to evaluate in.")
    ] = PAPER_SEEDS,
    visits_per_day: Annotated[
        int | None, Option(help="A smaller site is quicker.  [default: 225000]")
    ] = None,
    seed: Seed = 0,
    *,
    study_options: dict[str, Any],
) -> None:
    """Repeat the experiment of Li et al. 2010 in the simulator, beside the published figures."""
    from bandit.cli.common.study import run_and_report
    from bandit.studies.requests import PaperRequest

    request = PaperRequest(seeds=seeds, seed=seed, visits_per_day=visits_per_day)
    run_and_report(request, **study_options)
