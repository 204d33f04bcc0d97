from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from bandit.cli.common.options import SCENARIO_HELP, Json, Policies, Settings
from bandit.cli.common.output import print_json, print_table, progress_bar, say
from bandit.errors import check_whole_number

if TYPE_CHECKING:
    from bandit.runs.run import Run

_SECONDS_BETWEEN_SAVES = 0.5


def run(
    name: Annotated[str, Option(help="The run to create or continue.")],
    visits: Annotated[int, Option(help="Go on until the run has seen this many visits in all.")],
    scenario: Annotated[
        str | None, Argument(metavar="[SCENARIO]", help=f"{SCENARIO_HELP}  [default: today]")
    ] = None,
    policies: Policies = None,
    settings: Settings = None,
    seed: Annotated[int | None, Option(help="Decides every random number.  [default: 0]")] = None,
    as_json: Json = False,
) -> None:
    """Create a saved run, or continue one. It can be stopped at any moment and resumed."""
    from bandit.environments.loading import parse_settings
    from bandit.environments.scenario import MOST_VISITS
    from bandit.runs.named import open_or_create
    from bandit.store import Store

    check_whole_number("visits", visits, 0, MOST_VISITS)
    saved = open_or_create(Store(), name, scenario, parse_settings(settings or []), policies, seed)
    record, state = saved.load()
    with progress_bar("Running") as progress:
        while state.visits < visits:
            progress(state.visits / visits)
            state = saved.advance(seconds=_SECONDS_BETWEEN_SAVES, until=visits)
    report_run(record.name, state, as_json)


def report_run(name: str, state: "Run", as_json: bool) -> None:
    earned = list(zip(state.names, state.clicks, strict=True))
    caveat = state.scenario.caveat
    if as_json:
        listed = [{"spec": spec, "clicks": clicks} for spec, clicks in earned]
        print_json({"name": name, "visits": state.visits, "policies": listed, "caveat": caveat})
        return
    say(f"{name}: {state.visits:,} visits of {state.scenario.name}")
    shown = state.visits * state.scenario.positions
    rows = [(spec, f"{n:,}", f"{n / shown:.2%}" if shown else "") for spec, n in earned]
    print_table(["Policy", "Clicks", "CTR"], rows)
    if caveat:
        say(caveat)
