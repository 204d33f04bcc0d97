"""Results go to standard output; progress and messages go to standard error."""

import json
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from rich import box
from rich.console import Console
from rich.progress import Progress
from rich.table import Table
from rich.text import Text

from bandit.stopping import cleaning_up


def say(text: str = "") -> None:
    _console().print(_plain(text), soft_wrap=True)


def tell(text: str) -> None:
    _console(stderr=True).print(_plain(text), soft_wrap=True)


def print_json(document: Any) -> None:
    print(json.dumps(document, indent=2, allow_nan=False))


def report_done(message: str, as_json: bool, **facts: Any) -> None:
    if as_json:
        print_json(facts)
    else:
        say(message)


def print_table(
    headers: Sequence[str], rows: Iterable[Sequence[object]], numbers: bool = True
) -> None:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False)
    for at, header in enumerate(headers):
        table.add_column(header, justify="right" if numbers and at else "left", overflow="fold")
    for row in rows:
        table.add_row(*(_plain(str(cell)) for cell in row))
    _console().print(table)


@contextmanager
def progress_bar(title: str) -> Iterator[Callable[[float], None]]:
    """Yields a function that takes the fraction done."""
    console = _console(stderr=True)
    bar = Progress(console=console, transient=True, disable=not console.is_terminal)
    with cleaning_up(bar.stop):  # which gives the terminal its cursor back
        bar.start()
        task = bar.add_task(title, total=1.0)
        yield lambda fraction: bar.update(task, completed=fraction)


def _console(stderr: bool = False) -> Console:
    # A file or a pipe has no edge, so there a row stays on one line.
    on_screen = (sys.stderr if stderr else sys.stdout).isatty()
    return Console(stderr=stderr, highlight=False, width=None if on_screen else 200)


def _plain(text: str) -> Text:
    """Users' text as it is: no Rich markup, and no control codes for the terminal to act on."""
    return Text(re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", lambda code: repr(code[0])[1:-1], text))
