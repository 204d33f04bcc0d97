import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from bandit.cli.common.destination import check_destination, same_file
from bandit.cli.common.options import Force, Json
from bandit.cli.common.output import report_done
from bandit.errors import BanditError
from bandit.paths import SQLITE_ENDINGS, database_path

if TYPE_CHECKING:
    from bandit.store import Store


def backup(
    out: Annotated[Path, Argument(metavar="OUT", help="The file to write, such as backup.db.")],
    force: Force = False,
    as_json: Json = False,
) -> None:
    """Copy all runs and studies to one file. The dashboard may be running."""
    from bandit.store import Store

    check_destination(out, force)
    if left := [f"{out}{end}" for end in SQLITE_ENDINGS[1:] if os.path.lexists(f"{out}{end}")]:
        raise BanditError(f"SQLite would mix {left[0]} into the backup. Choose another name.")
    if not os.path.lexists(database_path()):
        raise BanditError(f"There is no database at {database_path()}, so nothing to back up.")
    store = Store()
    store.back_up(out, force)
    held, counts = _contents(store)
    report_done(f"Backed up {held} to {out}.", as_json, path=str(out), **counts)


def restore(
    file: Annotated[Path, Argument(metavar="FILE", help="A file that `backup` wrote.")],
    force: Annotated[
        bool, Option("--force", help="Replace the database, which is kept beside the new one.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Put a backup in the place of the database. The dashboard may be running."""
    from bandit.store import Store, restoring

    path = database_path()
    if same_file(file, path):
        raise BanditError(f"{file} is the database itself. Give a backup.")
    kept = restoring.restore(file, path, force)
    store = Store()
    held, counts = _contents(store)
    message = f"Restored {held} from {file}."
    if kept:
        message += f" The database that it replaced is kept as {kept}."
    report_done(message, as_json, path=str(store.path), kept=kept and str(kept), **counts)


def _contents(store: "Store") -> tuple[str, dict[str, int]]:
    from bandit.text import counted

    runs, studies = len(store.runs.summaries()), len(store.studies.summaries())
    words = f"{counted(runs, 'run')} and {counted(studies, 'study', 'studies')}"
    return words, {"runs": runs, "studies": studies}
