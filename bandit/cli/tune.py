from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from bandit.cli.common import options
from bandit.errors import BanditError
from bandit.studies.defaults import REPEATS, SEEDS


def tune(
    sources: Annotated[
        list[str] | None,
        Argument(metavar="SCENARIO|LOG", help="A scenario, or a log's files.  [default: today]"),
    ] = None,
    policy: Annotated[
        list[str] | None,
        Option("-p", "--policy", metavar="SPEC", help="The policy to tune.  [default: linucb]"),
    ] = None,
    grid: Annotated[
        list[str] | None,
        Option(
            metavar="KEY=V1,V2",
            help="A parameter to sweep; KEY alone takes its usual values. Give one or two.  "
            "[default: the policy's first]",
        ),
    ] = None,
    visits: options.Visits = None,
    seeds: Annotated[
        int | None, Option(help=f"How many seeds to search in.  [default: {SEEDS}]")
    ] = None,
    settings: options.Settings = None,
    repeats: Annotated[
        int | None, Option(help=f"How many replays of a log.  [default: {REPEATS}]")
    ] = None,
    *,
    log_options: dict[str, Any],
    learn_share: options.LearnShare = 1.0,
    delay: options.Delay = 0,
    seed: options.Seed = 0,
    study_options: dict[str, Any],
) -> None:
    """Find a policy's best settings, and confirm them on data that the search never saw."""
    from bandit.cli.common.study import run_and_report
    from bandit.environments.loading import load_scenario, parse_settings
    from bandit.policies.spec import parse_spec
    from bandit.studies.requests import TuneRequest
    from bandit.studies.tune.grid import make_grid, parse_grid
    from bandit.studies.tune.study import is_scenario

    (spec, *others), (first, *rest) = policy or ["linucb"], sources or ["today"]
    if others:
        raise BanditError("Tune takes one policy, so give -p once.")
    given = log_options | {"visits": visits, "seeds": seeds, "repeats": repeats}
    given["delay"] = delay or None
    source: Any = [str(Path(path).absolute()) for path in (first, *rest)]
    if is_scenario(first) and not rest:
        source = load_scenario(first, parse_settings(settings or []))
    elif settings:
        raise BanditError("--set cannot apply to a log.")
    request = TuneRequest(
        source=source,
        policy=spec,
        grid=make_grid(parse_spec(spec), parse_grid(grid or [])).axes,
        options={k: v for k, v in given.items() if v is not None and v is not False},
        seed=seed,
        learn_share=learn_share,
    )
    run_and_report(request, **study_options)
