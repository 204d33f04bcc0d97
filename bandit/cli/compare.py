from typing import Annotated

from typer import Option

from bandit.cli.common.options import (
    Jobs,
    Json,
    LearnShare,
    Plugins,
    Policies,
    ScenarioName,
    Scheduler,
    Seed,
    Settings,
    Visits,
)
from bandit.studies.defaults import SEEDS


def compare(
    scenario: ScenarioName = "today",
    policies: Policies = None,
    visits: Visits = None,
    seeds: Annotated[int, Option(help="How many independent worlds to average over.")] = SEEDS,
    learn_share: LearnShare = 1.0,
    settings: Settings = None,
    seed: Seed = 0,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    plugins: Plugins = None,
    as_json: Json = False,
) -> None:
    """Run policies on the same simulated readers over many seeds, and say which is better."""
    from bandit.cli.common.study import run_and_report
    from bandit.engine.line_up import line_up_for
    from bandit.environments.scenario import load_scenario, parse_settings
    from bandit.studies.requests import CompareRequest

    chosen = load_scenario(scenario, parse_settings(settings or []))
    request = CompareRequest(
        scenario=chosen,
        policies=[spec.text for spec in line_up_for(chosen, policies or None)],
        visits=chosen.visits if visits is None else visits,
        seeds=seeds,
        seed=seed,
        learn_share=learn_share,
    )
    run_and_report(request, jobs, scheduler, as_json)
