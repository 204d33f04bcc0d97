"""Changing a scenario: its settings, its headlines, and its TOML file."""

import re
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
import streamlit as st
from pydantic.fields import FieldInfo

from bandit.engine.line_up import line_up_for
from bandit.errors import BanditError
from bandit.text import counted, plain_in_markdown
from bandit.ui.downloads import csv_download, scenario_download
from bandit.world.scenario import Scenario, load_scenario, scenario_from_file

_GROUPS = {
    "The site": ("articles", "offered", "visits_per_day", "lifetime_hours", "click_rate", "fade"),
    "What goes wrong": ("delay", "shift_hours", "niche", "niche_width"),
    "Readers": ("segments", "reader_blend", "taste_spread", "constant"),
    "Stories": ("topic_blend", "quality_spread", "quirk_spread", "every_topic"),
    "Traits": ("own_effects", "shared_effects", "effect", "traits"),
}
_EDITED = " (edited)"


def scenario_editor(key: str, scenario: Scenario, adopt: Callable[[Scenario], None]) -> None:
    """`adopt` is given each new scenario, in a callback."""
    state = st.session_state
    # Another scenario gets fresh fields, unless these made it.
    made: dict[int, str] = state.setdefault(f"{key}-made", {})
    fields, news = made.get(_hash(scenario), f"{key}-{_hash(scenario)}"), f"{key}-news"

    def change(make: Callable[[], Scenario | None]) -> None:
        try:
            if (new := make()) is not None:
                adopt(new)
                state[news] = True, f"Now using {new.name}."
        except BanditError as error:
            state[news] = False, str(error)

    def renamed(new: Scenario) -> Scenario:
        name = new.name.removesuffix(_EDITED)[:280]
        return load_scenario(new, {"name": name + _EDITED, "description": f"Made from {name}."})

    def from_settings() -> Scenario:
        given = {name: state[f"{fields}-{name}"] for group in _GROUPS.values() for name in group}
        given["lifetime_hours"] = re.findall(r"[^\s,;\[\]]+", given["lifetime_hours"])
        new = renamed(load_scenario(scenario, given))
        made.clear()
        made[_hash(new)] = fields
        return new

    def from_table() -> Scenario | None:
        if (upload := state[f"{key}-table"]) is None:
            return None
        from bandit.runs.headline_table import read_headlines  # the readers are slow to import

        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / (Path(upload.name).name or "table")
            path.write_bytes(upload.getvalue())
            return renamed(scenario.with_headlines(read_headlines(path)))

    def from_file() -> Scenario | None:
        if (upload := state[f"{key}-file"]) is None:
            return None
        new = scenario_from_file(upload.name, upload.getvalue())
        line_up_for(new)
        return new

    apply = partial(change, from_settings)
    with st.container(width=700, key="scenario-editor"):
        with st.container():
            if news in state:
                good, message = state.pop(news)
                (st.success if good else st.error)(plain_in_markdown(message))
        settings, headlines, file = st.tabs(["Settings", "Headlines", "Save or load"])
        with settings:
            if given := min(len(scenario.stories), scenario.articles):
                st.caption(
                    f"The appeal of {counted(given, 'story', 'stories')} is written in its file, "
                    "so click_rate and the spreads apply only to further ones."
                )
            for group, names in _GROUPS.items():
                st.caption(group)
                with st.container(horizontal=True, vertical_alignment="bottom"):
                    for name in names:
                        _field(f"{fields}-{name}", name, getattr(scenario, name), apply)
        with headlines:
            about = "A table with the columns topic and headline, and teaser if you like"
            st.file_uploader(about, key=f"{key}-table", on_change=change, args=(from_table,))
            _headlines(scenario)
        with file:
            scenario_download("Save as TOML", scenario.name, key, lambda: scenario)
            st.file_uploader(
                "Load a TOML file", key=f"{key}-file", on_change=change, args=(from_file,)
            )
            st.caption(
                "The file also holds the line-up and the segments' names, shares and tastes."
            )


def _hash(scenario: Scenario) -> int:
    return hash(scenario.model_dump_json())


def _field(key: str, name: str, value: Any, apply: Callable[[], None]) -> None:
    field: FieldInfo = Scenario.model_fields[name]
    common: dict[str, Any] = {
        "key": key,
        "help": field.description,
        "width": 150,
        "on_change": apply,
    }
    if isinstance(value, bool):
        st.toggle(name, value, **common)
    elif isinstance(value, tuple):
        st.text_input(name, ", ".join(f"{hours:.15g}" for hours in value), **common)
    elif field.annotation is int:
        st.number_input(name, value=value, **common)
    else:
        st.number_input(name, value=float(value), step=0.01, format="%g", **common)


def _headlines(scenario: Scenario) -> None:
    table = pd.DataFrame([headline.model_dump() for headline in scenario.headlines])
    st.caption(
        f"Now {counted(len(table), 'headline')} on {counted(len(scenario.topics), 'topic')}. "
        "Tastes for new topics are drawn from the seed."
    )
    st.dataframe(table, hide_index=True, height=180)
    csv_download("These as CSV", "headlines", "headlines-csv", lambda: table)
