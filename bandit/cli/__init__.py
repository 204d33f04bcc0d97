"""The command line. Commands import what they need when they run, so that --help is quick."""

import re
import sys

import typer

from bandit.cli import app, compare, inspect, log, policies, replay, run, scenarios
from bandit.cli.output import tell
from bandit.errors import BanditError

commands = typer.Typer(
    help="Play with, compare and replay contextual bandits on a simulated news site. "
    "With no command, opens the dashboard.",
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
commands.command(context_settings={"allow_extra_args": True, "ignore_unknown_options": True})(
    app.app
)
for _command in (
    policies.policies,
    scenarios.scenarios,
    run.run,
    compare.compare,
    log.log,
    inspect.inspect,
    replay.replay,
):
    commands.command()(_command)


def main() -> None:
    arguments = sys.argv[1:]
    # Streamlit's options all have a dot in their name.
    if not arguments or re.match(r"--(plugin|.*\.)", arguments[0]):
        arguments = ["app", *arguments]
    try:
        commands(arguments, prog_name="newsbandit")
    except BanditError as error:
        tell(f"Error: {error}")
        sys.exit(2)
