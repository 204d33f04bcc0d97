"""The options of commands that read a log."""

import inspect
from collections.abc import Callable
from functools import partial, wraps
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

Logs = Annotated[list[Path], Argument(metavar="LOG...", help="The log's file or files.")]


def _text(metavar: str, help: str) -> Any:
    return Annotated[str | None, Option(metavar=metavar, help=help)]


def _column(part: str) -> Any:
    return _text("COL", f"The column of {part}, by name or position from 1.")


_OPTIONS = {
    "article": _column("the article shown"),
    "click": _column("the click or reward"),
    "propensity": _column("the probability that the shown article had"),
    "pool": _column("the ids on offer, joined by |"),
    "time": _column("the event's time"),
    "features": _text("COL,COL", "The columns about the reader."),
    "ignore": _text("COL,COL", "Columns to leave out."),
    "articles": _text("FILE", "A table of articles' features."),
    "encoding": _text("NAME", "The log's text encoding, such as cp1251, if the guess is wrong."),
    "separator": _text("CHAR", "The log's separator, such as ; or tab, if the guess is wrong."),
    "uniform": Annotated[
        bool, Option("--uniform", help="The log has no propensities, and was served at random.")
    ],
}


def with_log_options(command: Callable[..., None]) -> Callable[..., None]:
    """Puts these options in the place of the command's `log_options`, which is passed their values
    as the keywords of `LogOptions`."""

    @wraps(command)
    def gathering(**given: Any) -> None:
        options = {name: given.pop(name) for name in _OPTIONS}
        options["articles"] = options["articles"] and str(Path(options["articles"]).absolute())
        command(**given, log_options=options)

    keyword = partial(inspect.Parameter, kind=inspect.Parameter.KEYWORD_ONLY)
    added = [
        keyword(name, default=False if name == "uniform" else None, annotation=annotation)
        for name, annotation in _OPTIONS.items()
    ]
    parameters = []
    for one in inspect.signature(command).parameters.values():
        parameters += added if one.name == "log_options" else [one.replace(kind=one.KEYWORD_ONLY)]
    gathering.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    gathering.__annotations__ = {one.name: one.annotation for one in parameters}
    return gathering
