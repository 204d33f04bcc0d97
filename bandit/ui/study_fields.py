"""Fields that the forms of several studies have."""

from typing import Any

import streamlit as st

from bandit.studies.counts import MOST_REPEATS
from bandit.studies.requests import CompareRequest, ReplayRequest, TuneRequest


def rare_settings(
    key: str, base: CompareRequest | ReplayRequest | TuneRequest, repeats: int | None = None
) -> dict[str, Any]:
    first, second, third = st.columns(3)
    percent = first.number_input(
        "Learn from (% of outcomes)",
        min(0.01, 100 * base.learn_share),
        100.0,
        100 * base.learn_share,
        step=10.0,
        format="%g",
        help="Every visit is scored, but policies learn from only this share: a smaller site.",
        key=f"{key}-share",
        persist_state="session",
    )
    settings: dict[str, Any] = {"learn_share": percent / 100}
    with second:
        about = "Decides every random number."
        settings["seed"] = count_field(key, "Seed", base.seed, max(10**9, base.seed), about, low=0)
    if repeats is not None:
        with third:
            about = "A learner's path is random, so each walks the log this many times."
            settings["repeats"] = count_field(key, "Repeats", repeats, MOST_REPEATS, about)
    return settings


def count_field(
    key: str, label: str, value: int, high: int, help: str, step: int = 1, low: int = 1
) -> int:
    return st.number_input(
        label, low, high, value, step, key=f"{key}-{label}", help=help, persist_state="session"
    )
