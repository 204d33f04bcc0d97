from typing import TYPE_CHECKING, Annotated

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
from bandit.cli.common.output import print_table, say
from bandit.cli.common.study import run_and_report, say_verdicts
from bandit.studies.defaults import SEEDS

if TYPE_CHECKING:
    from bandit.studies.compare.result import Comparison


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
    run_and_report(request, jobs, scheduler, as_json, _describe)


def _describe(result: "Comparison") -> None:
    say(result.summary)
    print_table(*result.readable_table())
    say_verdicts(result)
