"""Making a scenario from one's own data, and showing how well it fits."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import streamlit as st

from bandit.charts.calibration import calibration_chart
from bandit.environments.loading import load_scenario
from bandit.environments.scenario import Scenario
from bandit.environments.scenario_file import SUFFIX
from bandit.execution.threads import Progress
from bandit.logs.roles import NO_OPTIONS
from bandit.reporting.fit import CHECK, check_table
from bandit.studies.fit.study import OPTIONS, fit
from bandit.ui.common import markup
from bandit.ui.common.chart import chart
from bandit.ui.common.downloads import scenario_download
from bandit.ui.common.jobs import Job
from bandit.ui.common.page import show_error
from bandit.ui.common.progress import progress_bar
from bandit.ui.common.widgets import persisted, switch
from bandit.ui.forms.fields import Fields
from bandit.ui.forms.log_form import corrections, own_log_form
from bandit.ui.forms.uploads import file_field

_KINDS = {
    "log": "A click log",
    "label": "A labelled table",
    "test": "Headline tests",
    "saved": "A saved scenario",
}
_ABOUT = {
    "log": "Its readers, pools and timing are kept, and its clicks are modelled.",
    "label": "Each row is a reader and each class a story. The row's own class is clicked.",
    "test": "A row for each variant, with its test, its impressions and its clicks.",
    "saved": f"A {SUFFIX} or TOML file.",
}


class FitForm:
    """Ask it to `take` a finished scenario before each `draw`."""

    def __init__(self) -> None:
        self._job: Job | None = None
        self._asked = False

    def take(self) -> Scenario | None:
        if not (self._job and self._job.done and self._job.result):
            return None
        scenario: Scenario = self._job.result
        self._job = None
        return scenario

    def draw(self, key: str) -> None:
        fields = Fields(f"{key}-fit")
        with st.container(horizontal=True, vertical_alignment="center"):
            kind = switch("Your data", _KINDS, "log", f"{fields.key}-kind", _KINDS.__getitem__)
            st.caption(_ABOUT[kind])
        top, last = st.columns([8, 2], vertical_alignment="bottom")
        status = st.container()
        paths, work = _source(top, fields, kind)
        if self._asked and not self._busy:
            self._job = Job(f"Fitting {Path(paths[0]).name}", None, work) if work else None
        self._asked = False
        last.button(
            "Open it" if kind == "saved" else "Fit it",
            key=f"{fields.key}-run",
            type="primary",
            width="stretch",
            disabled=not work or self._busy,
            on_click=partial(setattr, self, "_asked", True),
        )
        with status:
            if self._job and self._job.done and not self._job.result:
                if self._job.failure:
                    show_error(self._job.failure)
            elif self._job:
                progress_bar(self._job, "Stop fitting")

    @property
    def _busy(self) -> bool:
        return bool(self._job and not self._job.done)


def _source(
    top: Any, fields: Fields, kind: str
) -> tuple[list[str], Callable[[Progress], Scenario] | None]:
    """The files, and the work to do once all that it needs has been given."""
    options: dict[str, Any] = {}
    if kind == "log":
        paths, options, _ = own_log_form(top, fields, [], {})
    else:
        with top:
            what = "a scenario" if kind == "saved" else "a table"
            paths = file_field(fields, what, [], _ABOUT[kind], _ABOUT[kind], many=kind != "saved")
    if not paths or fields.problems:
        return paths, None
    if kind == "saved":
        return paths, lambda progress: load_scenario(paths[0])
    if kind in OPTIONS:
        own, place = Fields(f"{fields.key}-{kind}-{Path(paths[0]).name}"), st.container()
        with st.expander("Its first rows, and corrections", icon=":material/fact_check:"):
            options, columns = corrections(own, paths, NO_OPTIONS, OPTIONS[kind])
        options[kind] = place.selectbox(
            f"{kind.capitalize()} column (`--{kind}`)",
            columns,
            index=None,
            placeholder="Choose it",
            accept_new_options=True,
            width=400,
            **persisted(f"{own.key}-{kind}"),
        )
        if not options[kind]:
            return paths, None
    return paths, lambda progress: fit(paths, progress=progress, **options)


def fit_report(scenario: Scenario, key: str, is_new: bool) -> None:
    assert scenario.site
    about = scenario.site.about
    title, icon = ("this poor fit", "warning") if about.problems else ("this fit", "check_circle")
    with st.expander(f"About {title}", is_new, icon=f":material/{icon}:"):
        markup.text(scenario.site.verdict, "nb-poor" if about.problems else "")
        left, right = st.columns(2, gap="medium") if about.policies else (st.container(),) * 2
        with left:
            markup.bullets(about.notes)
            scenario_download("Save this scenario", scenario.name, f"{key}-fitted", scenario)
        with right:
            if about.policies:
                markup.table(*check_table(about, calibration=False), "nb-small")
                st.caption(CHECK)
            if len(about.calibration) > 1:
                reading = "Held-out events in groups. Those of a good model lie near the line."
                chart(
                    calibration_chart(about.calibration), f"{key}-calibration", reading, about.notes
                )
