"""The options of commands that read a log."""

from dataclasses import fields
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Context, Option


def _column(part: str) -> Any:
    return Option(metavar="COL", help=f"The column of {part}, by name or position from 1.")


Logs = Annotated[list[Path], Argument(metavar="LOG...", help="The log's file or files.")]
Article = Annotated[str | None, _column("the article shown")]
Click = Annotated[str | None, _column("the click or reward")]
Propensity = Annotated[str | None, _column("the chance that the shown article had")]
Pool = Annotated[str | None, _column("the ids on offer, joined by |")]
Time = Annotated[str | None, _column("the event's time")]
Ignore = Annotated[str | None, Option(metavar="COL,COL", help="Columns to leave out.")]
Features = Annotated[str | None, Option(metavar="COL,COL", help="The columns about the reader.")]
Articles = Annotated[Path | None, Option(metavar="FILE", help="A table of articles' features.")]
Uniform = Annotated[
    bool, Option("--uniform", help="The log has no propensities, and was served at random.")
]


def gather(context: Context) -> dict[str, Any]:
    """The keywords of `LogOptions`, from the command's options of the same names."""
    from bandit.logs import LogOptions

    given = {field.name: context.params[field.name] for field in fields(LogOptions)}
    return given | {"articles": given["articles"] and str(Path(given["articles"]).absolute())}
