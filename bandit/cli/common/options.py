"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option


def _load_plugins(paths: list[str] | None) -> None:
    for path in paths or []:
        from bandit.policies.plugins import load_plugin

        load_plugin(path)


SCENARIO_HELP = "A built-in scenario (see `newsbandit scenarios`) or a TOML or .nbscenario file."

ScenarioName = Annotated[str, Argument(metavar="SCENARIO", help=SCENARIO_HELP)]
Logs = Annotated[list[Path], Argument(metavar="LOG...", help="The log's file or files.")]
Policies = Annotated[
    list[str] | None,
    Option(
        "-p",
        "--policy",
        metavar="SPEC",
        help="A policy, such as linucb:alpha=0.3 (see `newsbandit policies`). Repeat for more.",
    ),
]
Settings = Annotated[
    list[str] | None,
    Option("--set", metavar="KEY=VALUE", help="Overrides a setting of the scenario."),
]
Visits = Annotated[int | None, Option(help="How many visits.  [default: the scenario's own]")]
Seed = Annotated[int, Option(help="Decides every random number.")]
LearnShare = Annotated[
    float, Option(help="Score every visit, and learn from only this fraction of them.")
]
Delay = Annotated[
    int, Option(metavar="N", help="A log's outcomes reach the learners only once in N events.")
]
Plugins = Annotated[
    list[str] | None,
    Option(
        "--plugin",
        metavar="FILE.py",
        help="Runs a Python file of your own policies. Repeat for more.",
        callback=_load_plugins,
    ),
]
Force = Annotated[bool, Option("--force", help="Replace a file that exists.")]
Json = Annotated[bool, Option("--json", help="Print one JSON document instead of a table.")]
