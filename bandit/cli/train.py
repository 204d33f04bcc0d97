from pathlib import Path
from typing import Annotated, Any

from typer import Option

from bandit.cli.common import options
from bandit.cli.common.destination import check_destination, log_files
from bandit.cli.common.output import progress_bar, report_done, tell
from bandit.errors import BanditError
from bandit.paths import replacing
from bandit.studies.defaults import EXPLORE
from bandit.text import counted


def train(
    logs: options.Logs,
    out: Annotated[Path, Option(metavar="AGENT", help="The file for bandit.Agent.load.")],
    policy: Annotated[
        list[str] | None,
        Option("-p", "--policy", metavar="SPEC", help="The policy to train.  [default: auto]"),
    ] = None,
    explore: Annotated[
        float, Option(help="The share of visits that it will serve at random.")
    ] = EXPLORE,
    *,
    log_options: dict[str, Any],
    force: options.Force = False,
    seed: options.Seed = 0,
    as_json: options.Json = False,
) -> None:
    """Train an agent on every event of a click log, ready to serve from the same raw columns."""
    from bandit.engine.agent import Agent
    from bandit.execution.threads import part_of
    from bandit.logs import LogOptions, open_log
    from bandit.logs.wording import listed
    from bandit.studies.train import train as train_on

    spec, *others = policy or ["auto"]
    if others:
        raise BanditError("An agent has one policy, so give -p once.")
    Agent(spec, seed, explore)  # which refuses bad settings before a long read
    check_destination(out, force, log_files(logs, log_options))
    with progress_bar("Training") as progress:
        log = open_log(logs, LogOptions.typed(**log_options), part_of(progress, 0, 0.7))
        agent = train_on(log, spec, explore=explore, seed=seed, progress=part_of(progress, 0.7, 1))
    with replacing(out, force) as draft:
        draft.write_bytes(agent.to_bytes())
    for doubt in log.doubts:
        tell(f"Warning: {doubt}")
    columns = log.encoder.columns
    takes = f"the columns {listed(columns, 20)}" if columns else "no columns"
    message = (
        f"Trained {spec} on {counted(log.events, 'event')}, and wrote it to {out}. It takes "
        f"{takes}, and serves {100 * explore:g}% of visits at random."
    )
    if conclusion := agent.conclusion():
        message += f" {conclusion}"
    facts = {"spec": spec, "events": log.events, "explore": explore, "columns": columns}
    report_done(message, as_json, path=str(out), **facts, examination=log.examination)
