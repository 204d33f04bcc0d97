"""Options that go together. A command takes a whole group as one keyword argument, a dict."""

import inspect
from collections.abc import Callable
from functools import partial, wraps
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from bandit.cli.common.options import Json, Plugins


def _absolute(path: str | None) -> str | None:
    return path and str(Path(path).absolute())


def _text(metavar: str, help: str, **more: Any) -> Any:
    return Annotated[str | None, Option(metavar=metavar, help=help, **more)]


def _column(part: str) -> Any:
    return _text("COL", f"The column of {part}, by name or number from 1.")


_LOG = {
    "article": _column("the article shown"),
    "click": _column("the click or reward"),
    "propensity": _column("the probability that the shown article had"),
    "pool": _column("the ids on offer, joined by |"),
    "time": _column("the event's time"),
    "reader": _column("the reader's id, by which intervals are clustered"),
    "weight": _column("sample weights: how many visits a row stands for"),
    "impressions": _column("impressions, in a table of counts"),
    "page": _column("the id that a page's rows share"),
    "position": _column("the article's position on its page"),
    "features": _text("COL,COL", "The columns about the reader."),
    "categories": _text("COL,COL", "The columns of numbers that are codes for categories."),
    "ignore": _text("COL,COL", "Columns to leave out."),
    "articles": _text("FILE", "A table of articles' features.", callback=_absolute),
    "encoding": _text("NAME", "The log's text encoding, such as cp1251, if the guess is wrong."),
    "separator": _text("CHAR", "The log's separator, such as ; or tab, if the guess is wrong."),
    "uniform": Annotated[
        bool, Option("--uniform", help="The log has no propensities, and was served at random.")
    ],
}
_STUDY = {
    "jobs": Annotated[int | None, Option(help="How many cores to use.  [default: all]")],
    "scheduler": _text("ADDRESS", "Run on the Dask cluster that has this scheduler."),
    "as_json": Json,
}
_GROUPS: dict[str, dict[str, Any]] = {"log_options": _LOG, "study_options": _STUDY}


def with_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Spells `command`'s groups out for Typer, and adds --plugin, which every command takes."""
    own = inspect.signature(command).parameters

    @wraps(command)
    def gathering(plugins: object, **given: Any) -> None:
        for group in own.keys() & _GROUPS.keys():
            given[group] = {name: given.pop(name) for name in _GROUPS[group]}
        command(**given)

    keyword = partial(inspect.Parameter, kind=inspect.Parameter.KEYWORD_ONLY)
    parameters = []
    for one in own.values():
        parameters += [
            keyword(name, default=False if kind.__origin__ is bool else None, annotation=kind)
            for name, kind in _GROUPS.get(one.name, {}).items()
        ] or [one.replace(kind=one.KEYWORD_ONLY)]
    parameters.append(keyword("plugins", default=None, annotation=Plugins))
    gathering.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    gathering.__annotations__ = {one.name: one.annotation for one in parameters}
    return gathering
