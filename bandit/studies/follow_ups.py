"""The studies that take another's winner further."""

from bandit.environments.loading import load_scenario
from bandit.environments.scenario import Scenario
from bandit.execution.threads import Progress
from bandit.policies.catalogue import CATALOGUE
from bandit.policies.spec import parse_spec, policy_name
from bandit.studies.defaults import REPEATS
from bandit.studies.requests import CompareRequest, ReplayRequest, Simulation, TuneRequest
from bandit.studies.tune.grid import make_grid, tunable


def comparison(sweep: TuneRequest, winner: str) -> CompareRequest:
    """Against the scenario's line-up. A log's winner goes to `today`."""
    scenario = sweep.source if isinstance(sweep.source, Scenario) else load_scenario("today")
    return CompareRequest(
        scenario=scenario,
        policies=list(dict.fromkeys([winner, *scenario.line_up])),
        visits=sweep.options.get("visits", scenario.visits),
        seed=sweep.seed + 1,  # on the search's own seeds, the winner's curse would flatter it
        learn_share=sweep.learn_share,
    )


def whole_replay(sweep: TuneRequest, winner: str) -> ReplayRequest:
    options = dict(sweep.options)
    repeats, delay = options.pop("repeats", REPEATS), options.pop("delay", 0)
    return ReplayRequest(
        log=sweep.paths,
        options=options,
        policies=[winner, "auto"],
        repeats=repeats,
        delay=delay,
        seed=sweep.seed,
        learn_share=sweep.learn_share,
    )


def full_traffic(replay: ReplayRequest, progress: Progress) -> CompareRequest:
    """Its policies on a model of its log or, if that was simulated, on the simulator itself."""
    from bandit.studies.fit.study import fit

    if isinstance(replay.log, Simulation):
        scenario, visits = replay.log.scenario, replay.log.events
    else:
        scenario = fit(replay.log, progress=progress, **replay.reading)
        visits = scenario.visits
    if replay.delay > 1:
        scenario = load_scenario(scenario, {"delay": round(replay.delay / scenario.positions)})
    policies = [text for text in replay.policies if policy_name(text) in CATALOGUE]
    return CompareRequest(
        scenario=scenario,
        policies=policies or list(scenario.line_up),
        visits=visits,
        seed=replay.seed,
        learn_share=replay.learn_share,
    )


def tuning(replay: ReplayRequest) -> TuneRequest:
    """Of the first contextual policy that has settings, on the same log."""
    known = (parse_spec(text) for text in replay.policies if policy_name(text) in CATALOGUE)
    spec = next((s for s in known if s.policy.contextual and tunable(s)), parse_spec("linucb"))
    return TuneRequest(
        source=replay.paths,
        policy=spec.text,
        grid=make_grid(spec, None).axes,
        options={**replay.reading, "repeats": replay.repeats, "delay": replay.delay},
        seed=replay.seed,
        learn_share=replay.learn_share,
    )
