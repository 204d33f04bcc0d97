from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument

from bandit.cli.common.destination import check_destination
from bandit.cli.common.options import Force, Json
from bandit.cli.common.output import print_json, print_table, report_done, say
from bandit.cli.run import report_run
from bandit.errors import BanditError
from bandit.paths import replacing

if TYPE_CHECKING:
    from bandit.store import Store

Name = Annotated[str, Argument(metavar="NAME", help="As in `newsbandit runs list`.")]


def list_(as_json: Json = False) -> None:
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


def show(name: Name, as_json: Json = False) -> None:
    """Show what each of a run's policies has earned."""
    from bandit.runs.saved import SavedRun

    record, run = SavedRun(*_find(name)).load()
    report_run(record.name, run, as_json)


def export(
    name: Name,
    out: Annotated[Path, Argument(metavar="OUT", help="The file to write, such as class.nbrun.")],
    force: Force = False,
    as_json: Json = False,
) -> None:
    """Write a whole run, with its history, to one file."""
    from bandit.runs.archive import export_run

    check_destination(out, force)
    store, id = _find(name)
    with replacing(out, force) as draft:
        draft.write_bytes(export_run(store, id))
    report_done(f"Wrote {name} to {out}.", as_json, name=name, path=str(out))


def import_(
    file: Annotated[Path, Argument(metavar="FILE", help="A file that `runs export` wrote.")],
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


def delete(name: Name, as_json: Json = False) -> None:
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
