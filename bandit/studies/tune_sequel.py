"""The studies that take a sweep's winner further."""

from bandit.studies.counts import REPEATS
from bandit.studies.requests import CompareRequest, ReplayRequest, TuneRequest
from bandit.world.scenario import Scenario, load_scenario


def comparison(sweep: TuneRequest, winner: str) -> CompareRequest:
    """Against the scenario's line-up. A log's winner goes to `today`."""
    scenario = sweep.source if isinstance(sweep.source, Scenario) else load_scenario("today")
    return CompareRequest(
        scenario=scenario,
        policies=list(dict.fromkeys([winner, *scenario.line_up])),
        visits=sweep.options.get("visits", scenario.visits),
        seed=sweep.seed + 1,  # on the search's own seeds, the winner would bring its luck along
        learn_share=sweep.learn_share,
    )


def whole_replay(sweep: TuneRequest, winner: str) -> ReplayRequest:
    options = dict(sweep.options)
    repeats = options.pop("repeats", REPEATS)
    return ReplayRequest(
        log=sweep.paths,
        options=options,
        policies=[winner, "auto"],
        repeats=repeats,
        seed=sweep.seed,
        learn_share=sweep.learn_share,
    )
