"""Fields that the forms of several studies have.

They have no bounds, since Streamlit would go on with the last value that was within them. A study
refuses what is out of range.
"""

from typing import Any

import streamlit as st

from bandit.studies.requests import CompareRequest, ReplayRequest, TuneRequest


def rare_settings(
    key: str, base: CompareRequest | ReplayRequest | TuneRequest, repeats: int | None = None
) -> dict[str, Any]:
    first, second, third = st.columns(3)
    percent = first.number_input(
        "Learn from (% of outcomes)",
        value=100 * base.learn_share,
        step=10.0,
        format="%g",
        help="Every visit is scored, but policies learn from only this share: a smaller site.",
        key=f"{key}-share",
        persist_state="session",
    )
    settings: dict[str, Any] = {"learn_share": percent / 100}
    with second:
        about = "Decides every random number."
        settings["seed"] = count_field(key, "Seed", base.seed, about)
    if repeats is not None:
        with third:
            about = "A learner's path is random, so each walks the log this many times."
            settings["repeats"] = count_field(key, "Repeats", repeats, about)
    return settings


def count_field(key: str, label: str, value: int, help: str, step: int = 1) -> int:
    """A field for integers would read 1e6 as 1."""
    typed = st.number_input(
        label,
        value=float(value),
        step=float(step),
        format="%.16g",
        key=f"{key}-{label}",
        help=help,
        persist_state="session",
    )
    return round(typed)
