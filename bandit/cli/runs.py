from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument

from bandit.cli.common.destination import check_destination
from bandit.cli.common.options import Force, Json, Plugins
from bandit.cli.common.output import print_json, print_table, report_done, say
from bandit.cli.run import report_run
from bandit.errors import BanditError
from bandit.paths import replacing

if TYPE_CHECKING:
    from bandit.store import Store

runs = typer.Typer(help="List, show, move and delete saved runs.", no_args_is_help=True)
Name = Annotated[str, Argument(metavar="NAME", help="As in `newsbandit runs list`.")]


@runs.command("list")
def list_runs(plugins: Plugins = None, as_json: Json = False) -> None:
    """List the saved runs, the latest first."""
    from bandit.store import Store

    found = Store().runs.summaries()
    if as_json:
        keys = ("name", "scenario", "seed", "specs", "visits", "turns")
        print_json({"runs": [{key: getattr(run, key) for key in keys} for run in found]})
    elif found:
        rows = [
            (r.name, r.scenario, f"{r.visits:,}", f"{r.turns:,}", "\n".join(r.specs)) for r in found
        ]
        print_table(["Name", "Scenario", "Visits", "Rounds", "Policies"], rows, numbers=False)
    else:
        say("There are no runs yet. `newsbandit run` makes one. Studies are on the Runs page.")


@runs.command()
def show(name: Name, plugins: Plugins = None, as_json: Json = False) -> None:
    """Show what each of a run's policies has earned."""
    from bandit.runs.saved import SavedRun

    record, run = SavedRun(*_find(name)).load()
    report_run(record.name, run, as_json)


@runs.command()
def export(
    name: Name,
    out: Annotated[Path, Argument(metavar="OUT", help="The file to write, such as class.nbrun.")],
    force: Force = False,
    plugins: Plugins = None,
    as_json: Json = False,
) -> None:
    """Write a whole run, with its history, to one file."""
    from bandit.runs.archive import export_run

    check_destination(out, force)
    store, id = _find(name)
    with replacing(out, force) as draft:
        draft.write_bytes(export_run(store, id))
    report_done(f"Wrote {name} to {out}.", as_json, name=name, path=str(out))


@runs.command("import")
def import_(
    file: Annotated[Path, Argument(metavar="FILE", help="A file that `runs export` wrote.")],
    plugins: Plugins = None,
    as_json: Json = False,
) -> None:
    """Add an exported run. If its name is taken, it gets a number."""
    from bandit.runs.archive import import_run
    from bandit.store import Store

    store = Store()
    try:
        with file.open("rb") as opened:
            name = store.runs.get(import_run(store, opened, file.name)).name
    except OSError as error:
        raise BanditError(f"Cannot read {file}: {error.strerror}.") from None
    report_done(f"Imported it as {name}.", as_json, name=name)


@runs.command()
def delete(name: Name, plugins: Plugins = None, as_json: Json = False) -> None:
    """Delete a run for good."""
    store, id = _find(name)
    store.runs.delete(id)
    report_done(f"Deleted {name}.", as_json, name=name)


def _find(name: str) -> tuple["Store", int]:
    from bandit.store import Store

    store = Store()
    if (id := store.runs.id_of(name)) is None:
        if store.studies.id_of(name):
            raise BanditError(f"{name!r} is a study, not a run. The dashboard's Runs page has it.")
        raise BanditError(f"There is no run named {name!r}. `newsbandit runs list` shows them.")
    return store, id
