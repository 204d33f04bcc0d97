"""Fields that several forms have.

They have no bounds, since Streamlit would go on with the last value that was within them. What is
out of range is refused when the form is run.
"""

from dataclasses import dataclass, field
from typing import Any

import streamlit as st

from bandit.errors import BanditError
from bandit.studies.requests import CompareRequest, ReplayRequest, TuneRequest
from bandit.ui.common.widgets import persisted


@dataclass
class Fields:
    """One drawing of a form."""

    key: str
    """Starts its widgets' keys."""
    problems: list[str] = field(default_factory=list)
    """Why what is on screen cannot be run. A field that adds one still returns a usable value."""
    waiting: str | None = None
    """A step that is still to do. It is no mistake, so it is said only if the form is run."""

    def check(self) -> None:
        if self.problems or self.waiting:
            raise BanditError(self.waiting or self.problems[0])


def rare_settings(
    fields: Fields,
    base: CompareRequest | ReplayRequest | TuneRequest,
    of_log: tuple[int, int] | None = None,
) -> dict[str, Any]:
    """`of_log` has the repeats and the delay to start from, if the study reads a log."""
    first, second, third, fourth = st.columns(4)
    percent = first.number_input(
        "Learn from (% of outcomes)",
        value=100 * base.learn_share,
        step=10.0,
        format="%.12g",
        help="Every visit is scored, but policies learn from only this share: a smaller site.",
        **persisted(f"{fields.key}-share"),
    )
    settings: dict[str, Any] = {"learn_share": percent / 100}
    with second:
        settings["seed"] = count_field(fields, "Seed", base.seed, "Decides every random number.")
    if of_log:
        repeats, delay = of_log
        with third:
            about = "A learner's path is random, so each walks the log this many times."
            settings["repeats"] = count_field(fields, "Repeats", repeats, about)
        with fourth:
            about = "Outcomes reach the learners once in this many events. 0 means at once."
            settings["delay"] = count_field(fields, "Delay", delay, about, 1000)
    return settings


def count_field(
    fields: Fields, label: str, value: int, help: str, step: int = 1, resets_with: object = None
) -> int:
    """A field for integers would read 1e6 as 1."""
    typed = st.number_input(
        label,
        value=float(value),
        step=float(step),
        format="%.16g",
        help=help,
        **persisted(f"{fields.key}-{label}-{resets_with}"),
    )
    if not typed.is_integer():
        fields.problems.append(f"{label} must be a whole number, not {typed:.16g}.")
        return value
    return int(typed)
