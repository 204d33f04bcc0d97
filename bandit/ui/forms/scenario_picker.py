"""Choosing a scenario: a built-in or edited one, a saved run's, or one from the user's data."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache, partial
from itertools import chain, count

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from bandit.environments.loading import built_in_scenarios, load_scenario
from bandit.environments.scenario import Scenario
from bandit.runs.saved import SavedRun
from bandit.ui.common.page import store, tab_memory, this_tab
from bandit.ui.common.picker import Picker
from bandit.ui.forms.fields import Fields
from bandit.ui.forms.fit_form import FitForm, fit_report
from bandit.ui.forms.scenario_editor import ScenarioEditor

_built_in = cache(load_scenario)
_yours: dict[str, Scenario] = {}  # shared by all tabs, so that it outlives a reload
_MOST_RUNS = 20
_FROM_DATA = "From your data"


@dataclass
class _Choice:
    """A form's own copy of its scenario, which nothing done elsewhere can change."""

    label: str
    editor: ScenarioEditor
    picker: Picker = field(default_factory=Picker)
    offered: dict[str, Callable[[], Scenario]] = field(default_factory=dict)
    fitting: FitForm | None = None
    """Set while the form for data is open. The editor keeps the last scenario meanwhile."""
    just_fitted: bool = False

    def open(self, label: str) -> None:
        self.fitting, self.just_fitted = FitForm() if label == _FROM_DATA else None, False
        if not self.fitting:
            self.label, self.editor = label, ScenarioEditor(self.offered[label]())

    def offer_edit(self) -> None:
        """To all forms. Only an edit of one of yours replaces it."""
        scenario = self.editor.scenario
        if self.label not in _yours or _yours[self.label].name != scenario.name:
            self.label = offer_everywhere(scenario)
        _yours[self.label] = scenario


def offer_everywhere(scenario: Scenario) -> str:
    """Returns its label in every picker."""
    wish = f"Yours: {scenario.name}"
    labels = chain([wish], (f"{wish} {number}" for number in count(2)))
    label = next(label for label in labels if _yours.get(label, scenario) == scenario)
    _yours[label] = scenario
    return label


def scenario_picker(fields: Fields, first: Scenario, below: DeltaGenerator) -> Scenario:
    """`below` is a place as wide as the page, for the user's data and their fit."""
    built_in, label = built_in_scenarios(), first.name
    if label in built_in and _built_in(label).model_dump() != first.model_dump():
        label = f"{label} (as saved)"
    choice = tab_memory(f"{fields.key}-scenario", lambda: _Choice(label, ScenarioEditor(first)))
    tab = this_tab()
    if picked := choice.picker.picked():
        tab.attempt(choice.open, picked)
    elif fitted := choice.fitting and choice.fitting.take():
        choice.label, choice.editor = offer_everywhere(fitted), ScenarioEditor(fitted)
        choice.fitting, choice.just_fitted = None, True
    elif choice.editor.read():
        choice.offer_edit()

    offered = choice.offered = {name: partial(_built_in, name) for name in built_in}
    offered[label] = lambda: first
    offered |= {name: partial(_yours.__getitem__, name) for name in list(_yours)}
    runs = [run for run in store().runs.summaries() if run.scenario not in built_in][:_MOST_RUNS]
    offered |= {f"From the run {run.name}": SavedRun(store(), run.id).scenario for run in runs}

    editor = choice.editor
    with st.container(horizontal=True, vertical_alignment="bottom", wrap=False):
        about = "\n\n".join(f"**{n}**: {_built_in(n).description}" for n in built_in)
        labels = {name: name for name in (_FROM_DATA, *offered, choice.label)}
        label = _FROM_DATA if choice.fitting else choice.label
        choice.picker.draw("Scenario", labels, label, help=about)
        with st.popover("Edit", key=f"{fields.key}-edit", disabled=bool(choice.fitting)):
            editor.draw()
    with below:
        if choice.fitting:
            with st.container(border=True):
                choice.fitting.draw(fields.key)
            fields.waiting = "Fit a scenario to your data first, or choose another."
        elif editor.scenario.data:
            fit_report(editor.scenario, fields.key, choice.just_fitted)
    if editor.problem:
        fields.problems.append(editor.problem)
    return editor.scenario
