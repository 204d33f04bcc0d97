from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from bandit.cli.common.destination import check_destination
from bandit.cli.common.options import Force, Json, ScenarioName, Seed, Settings, Visits
from bandit.cli.common.output import progress_bar, report_done, tell
from bandit.errors import BanditError


def log(
    scenario: ScenarioName,
    out: Annotated[Path, Argument(metavar="OUT", help="A .csv, .csv.gz or .parquet file.")],
    visits: Visits = None,
    policy: Annotated[
        list[str] | None,
        Option("-p", "--policy", metavar="SPEC", help="The logging policy.  [default: random]"),
    ] = None,
    articles: Annotated[
        Path | None,
        Option(metavar="FILE", help="Also write each article's features, for replay --articles."),
    ] = None,
    force: Force = False,
    settings: Settings = None,
    seed: Seed = 0,
    as_json: Json = False,
) -> None:
    """Write a simulated click log."""
    from bandit.environments.loading import load_scenario, parse_settings
    from bandit.studies.replay.log_file import write_log
    from bandit.studies.replay.simulated_log import SimulatedLog

    logger, *others = policy or ["random"]
    if others:
        raise BanditError("A log is served by one policy, so give -p once.")
    for path in filter(None, (out, articles)):
        check_destination(path, force, [Path(scenario)])
    chosen = load_scenario(scenario, parse_settings(settings or []))
    simulated = SimulatedLog(chosen, chosen.visits if visits is None else visits, logger, seed)
    with progress_bar("Writing") as progress:
        clicks = write_log(simulated, out, articles, progress, force)
    pages = f" on {simulated.visits:,} pages" if chosen.positions > 1 else ""
    message = f"Wrote {simulated.events:,} events{pages} with {clicks:,} clicks to {out}."
    if chosen.caveat:
        tell(chosen.caveat)
    report_done(message, as_json, path=str(out), events=simulated.events, clicks=clicks)
