"""The command line. Commands import what they need when they run, so that --help is quick."""

import atexit
import gc
import io
import os
import re
import sys
from typing import Annotated

import typer

from bandit.cli import (
    app,
    backup,
    compare,
    fit,
    inspect,
    log,
    paper,
    policies,
    replay,
    run,
    runs,
    scenarios,
    train,
    tune,
)
from bandit.cli.common.option_groups import with_groups
from bandit.cli.common.output import say, tell
from bandit.errors import BanditError
from bandit.scratch import sweep
from bandit.stopping import stop_on_signals

commands = typer.Typer(
    help="Play with, compare and replay contextual bandits on a simulated news site. "
    "With no command, opens the dashboard.",
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
_PASSED_ON = {"allow_extra_args": True, "ignore_unknown_options": True}
commands.command(context_settings=_PASSED_ON)(with_groups(app.app))
for _command in (
    *(policies.policies, scenarios.scenarios, run.run, compare.compare, log.log, inspect.inspect),
    *(replay.replay, tune.tune, train.train, fit.fit, paper.paper, backup.backup, backup.restore),
):
    commands.command()(with_groups(_command))
_runs = typer.Typer(help="List, show, move and delete saved runs.", no_args_is_help=True)
for _action in runs.list_, runs.show, runs.export, runs.import_, runs.delete:
    _runs.command(_action.__name__.rstrip("_"))(with_groups(_action))
commands.add_typer(_runs, name="runs")


@commands.callback(invoke_without_command=True)
def _options(
    show: Annotated[bool, typer.Option("--version", help="Show the version and exit.")] = False,
) -> None:
    if show:
        from importlib.metadata import version

        say(f"newsbandit {version('newsbandit')}")
        raise typer.Exit


def _spare_the_processor() -> None:
    """Full garbage collections would search the imports' many objects, again and again and at the
    exit, for a third of a short command's time. And BLAS's idle threads would spin."""
    gc.set_threshold(5000, 100, 1000)
    atexit.register(gc.freeze)
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "16")
    # Once glibc has freed so large a block, it reuses memory for arrays up to that size, where it
    # would have the kernel clear fresh pages for each.
    bytes(31 * 2**20)


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):  # a pipe on Windows cannot hold every letter
        sys.stdout.reconfigure(errors="backslashreplace")
    arguments = sys.argv[1:]
    # Streamlit's options all have a dot in their name.
    if not arguments or re.match(r"--(plugin|.*\.)", arguments[0]):
        arguments = ["app", *arguments]
    if arguments[0] != "app":
        _spare_the_processor()
    try:
        with stop_on_signals():
            sweep()
            commands(arguments, prog_name="newsbandit")
    except BanditError as error:
        tell(f"Error: {error}")
        sys.exit(2)
    except MemoryError:
        tell("Error: The memory ran out. Close other programs, or ask for less at once.")
        sys.exit(2)
