from typing import Annotated, Any

from typer import Option

from bandit.cli.common import options
from bandit.studies.defaults import SEEDS


def compare(
    scenario: options.ScenarioName = "today",
    policies: options.Policies = None,
    visits: options.Visits = None,
    seeds: Annotated[int, Option(help="How many independent seeds to average over.")] = SEEDS,
    learn_share: options.LearnShare = 1.0,
    settings: options.Settings = None,
    seed: options.Seed = 0,
    *,
    study_options: dict[str, Any],
) -> None:
    """Run policies on the same simulated readers over many seeds, and say which is better."""
    from bandit.cli.common.study import run_and_report
    from bandit.engine.line_up import line_up_for
    from bandit.environments.loading import lasting, load_scenario, parse_settings
    from bandit.studies.requests import CompareRequest

    chosen = lasting(load_scenario(scenario, parse_settings(settings or [])), visits)
    request = CompareRequest(
        scenario=chosen,
        policies=[spec.text for spec in line_up_for(chosen, policies or None)],
        visits=chosen.visits if visits is None else visits,
        seeds=seeds,
        seed=seed,
        learn_share=learn_share,
    )
    run_and_report(request, **study_options)
