"""Changing a scenario: its settings, its headlines, and its TOML file."""

import re
from html import escape
from pathlib import Path
from typing import Any

import pandas as pd
import streamlit as st
from streamlit.typing import UploadedFile

from bandit.engine.line_up import line_up_for
from bandit.environments.loading import load_scenario, scenario_from_file
from bandit.environments.scenario import Scenario
from bandit.errors import BanditError
from bandit.text import counted, refuse_decimal_comma
from bandit.ui.common.downloads import csv_download, scenario_download
from bandit.ui.common.page import new_key
from bandit.ui.common.widgets import persisted
from bandit.ui.forms.uploads import keep

_GROUPS = {
    "The site": {
        "articles": "Stories in the pool",
        "offered": "Offered at a visit",
        "positions": "Stories on a page",
        "examination": "Looks by position",
        "visits_per_day": "Visits a day",
        "lifetime_hours": "Lifetimes (hours)",
        "click_rate": "Usual click chance",
        "fade": "Fade with age",
    },
    "What goes wrong": {
        "delay": "Delay (visits)",
        "shift_hours": "Shift every (hours)",
        "niche": "Niche appeal",
        "niche_width": "Niche width",
    },
    "Readers": {
        "segments": "Kinds of reader",
        "reader_blend": "Blend of kinds",
        "taste_spread": "Spread of tastes",
        "constant": "Constant feature",
    },
    "Stories": {
        "topic_blend": "Blend of topics",
        "quality_spread": "Spread of quality",
        "quirk_spread": "Spread of quirks",
        "every_topic": "Balanced topics",
    },
    "Traits": {
        "own_effects": "Traits a story",
        "shared_effects": "Shared effects",
        "effect": "Effect of a trait",
        "traits": "Use traits",
    },
}
_LABELS = {name: label for group in _GROUPS.values() for name, label in group.items()}
_EDITED = " (edited)"


class ScenarioEditor:
    """`read` it before each `draw`. It has no callbacks, which a rerun can cut short for good."""

    def __init__(self, scenario: Scenario) -> None:
        self._start_from(scenario)
        self._key = new_key("editor")
        self._note, self._is_bad = "A change applies when you leave its field.", False

    def _start_from(self, scenario: Scenario) -> None:
        self.scenario = scenario
        """The latest that was valid."""
        self.problem: str | None = None
        """Why the fields, as they stand, make none."""
        self._base = scenario
        self._values = {
            n: _as_field(getattr(scenario, n)) for n in _LABELS if n in scenario.settings
        }

    def read(self) -> bool:
        """Takes in what was typed or uploaded, and says whether that made another scenario."""
        state, before = st.session_state, self.scenario
        values = {n: state.get(f"{self._key}-{n}", value) for n, value in self._values.items()}
        table, file = (state.get(f"{self._key}-{name}") for name in ("table", "file"))
        if values == self._values and not (table or file):
            return False
        if values["positions"] != self._values["positions"]:
            self._refit_examination(values)
        self._values = values
        try:
            if table or file:
                self._key = new_key("editor")  # empties the uploader, and refills the fields
            if file:
                self._load(file)
            else:
                self._edit(table)
            self._note, self._is_bad = f"Now using {self.scenario.name}.", False
        except BanditError as error:
            self._note, self._is_bad = str(error), True
        return self.scenario is not before

    def _refit_examination(self, values: dict[str, Any]) -> None:
        """A list for another length of page gives way to the default, unless it was just typed."""
        typed = values["examination"]
        if typed == self._values["examination"] and len(_listed(typed)) != values["positions"]:
            values["examination"] = st.session_state[f"{self._key}-examination"] = ""

    def _load(self, file: UploadedFile) -> None:
        scenario = scenario_from_file(file.name, file.getvalue())
        line_up_for(scenario)
        self._start_from(scenario)

    def _edit(self, table: UploadedFile | None) -> None:
        try:
            if table:
                self._take_headlines(table)
        finally:  # a field may have changed along with a table that is refused
            self._apply_fields()

    def _take_headlines(self, table: UploadedFile) -> None:
        from bandit.environments.headline_table import read_headlines  # slow to import

        self._base = self._base.with_headlines(read_headlines(Path(keep(table))))
        if self._values["every_topic"]:
            self._values["articles"] = max(self._values["articles"], float(len(self._base.topics)))

    def _apply_fields(self) -> None:
        name = self._base.name.removesuffix(_EDITED)[:280]
        settings = self._values | {"name": name + _EDITED, "description": f"Made from {name}."}
        try:
            for key, text in self._values.items():
                if isinstance(text, str):
                    refuse_decimal_comma(f"“{_LABELS[key]}”", text)
                    settings[key] = _listed(text)
            self.scenario, self.problem = load_scenario(self._base, settings), None
        except BanditError as error:
            self.problem = _with_labels(str(error))
            raise BanditError(self.problem) from None

    def draw(self) -> None:
        scenario, key = self.scenario, self._key
        with st.container(width=700, key="scenario-editor"):
            note, style = escape(self._note), "nb-bad" if self._is_bad else ""
            st.html(f'<p class="nb-editor-note {style}" role="status" title="{note}">{note}</p>')
            own = [] if self._base.data else ["Headlines"]
            settings, *headlines, file = st.tabs(["Settings", *own, "Save or load"])
            with settings:
                self._draw_fields()
            for tab in headlines:
                with tab:
                    _headlines(self._base, key)
            with file:
                if self.problem:
                    st.caption("It can be saved once its settings are valid.")
                else:
                    label = "Save it" if scenario.data else "Save as TOML"
                    scenario_download(label, scenario.name, key, scenario)
                st.file_uploader("Load a TOML or .nbscenario file", key=f"{key}-file")
                st.caption(
                    "The file also holds the line-up and the segments' names, shares and tastes."
                )

    def _draw_fields(self) -> None:
        if self._base.stories:
            st.caption(
                "Its file gives the appeal of "
                f"{counted(len(self._base.stories), 'story', 'stories')}, so the usual click "
                "chance and the spreads apply only to further ones."
            )
        for group, names in _GROUPS.items():
            if applying := [name for name in names if name in self._values]:
                st.caption(group)
                with st.container(horizontal=True, vertical_alignment="bottom"):
                    for name in applying:
                        _field(f"{self._key}-{name}", name, self._values[name])


def _listed(text: str) -> list[str]:
    return re.findall(r"[^\s,;\[\]]+", text)


def _with_labels(refusal: str) -> str:
    """A key is told from a plain word by its underscore, or by what follows it."""
    keys = r"\b(\w+_\w+|\w+(?=(?:\.\d+)?:| =| lists))"
    refusal = refusal.replace("or [] for", "or none for")
    return re.sub(keys, lambda k: f"“{_LABELS[k[0]]}”" if k[0] in _LABELS else k[0], refusal)


def _as_field(setting: Any) -> Any:
    """Counts are floats too, since a field for integers would read 1e6 as 1."""
    if isinstance(setting, tuple):
        return ", ".join(repr(float(number)).removesuffix(".0") for number in setting)
    return setting if isinstance(setting, bool) else float(setting)


def _field(key: str, name: str, value: Any) -> None:
    setting, label = Scenario.model_fields[name], _LABELS[name]
    about = f"{setting.description} In a TOML file it is `{name}`."
    common: dict[str, Any] = {"help": about, "width": 150, **persisted(key)}
    if isinstance(value, bool):
        st.toggle(label, value, **common)
    elif isinstance(value, str):
        st.text_input(label, value, **common)
    else:
        step = 1.0 if setting.annotation is int else 0.01
        st.number_input(label, value=float(value), step=step, format="%.12g", **common)


def _headlines(scenario: Scenario, key: str) -> None:
    about = "A table with the columns topic and headline, and teaser if you like"
    st.file_uploader(about, key=f"{key}-table")
    table = pd.DataFrame(map(vars, scenario.headlines))
    st.caption(
        f"Now {counted(len(table), 'headline')} on {counted(len(scenario.topics), 'topic')}. "
        "Tastes for new topics are drawn from the seed."
    )
    st.dataframe(table, hide_index=True, height=180)
    csv_download("These as CSV", "headlines", f"{key}-csv", lambda: table)
