"""Choosing a scenario: a built-in one, an edited one, or the one that a saved run has."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache, partial
from itertools import chain, count

import streamlit as st

from bandit.environments.scenario import Scenario, built_in_scenarios, load_scenario
from bandit.runs.saved import SavedRun
from bandit.ui.common.page import store, tab_memory, this_tab
from bandit.ui.common.picker import Picker
from bandit.ui.forms.fields import Fields
from bandit.ui.forms.scenario_editor import ScenarioEditor

_built_in = cache(load_scenario)
_yours: dict[str, Scenario] = {}  # shared by all tabs, so that it outlives a reload
_MOST_RUNS = 20


@dataclass
class _Choice:
    """A form's own copy of its scenario, which nothing done elsewhere can change."""

    label: str
    editor: ScenarioEditor
    picker: Picker = field(default_factory=Picker)
    offered: dict[str, Callable[[], Scenario]] = field(default_factory=dict)

    def open(self, label: str) -> None:
        self.label, self.editor = label, ScenarioEditor(self.offered[label]())

    def offer_edit(self) -> None:
        """To all forms. Only an edit of one of yours replaces it."""
        scenario = self.editor.scenario
        if self.label not in _yours or _yours[self.label].name != scenario.name:
            wish = f"Yours: {scenario.name}"
            labels = chain([wish], (f"{wish} {number}" for number in count(2)))
            self.label = next(label for label in labels if label not in _yours)
        _yours[self.label] = scenario


def scenario_picker(fields: Fields, first: Scenario) -> Scenario:
    built_in, label = built_in_scenarios(), first.name
    if label in built_in and _built_in(label).model_dump() != first.model_dump():
        label = f"{label} (as saved)"
    choice = tab_memory(f"{fields.key}-scenario", lambda: _Choice(label, ScenarioEditor(first)))
    tab = this_tab()
    if picked := choice.picker.picked():
        tab.attempt(choice.open, picked)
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
        labels = {name: name for name in (*offered, choice.label)}
        choice.picker.draw("Scenario", labels, choice.label, help=about)
        with st.popover("Edit", key=f"{fields.key}-edit"):
            editor.draw()
    if editor.problem:
        fields.problems.append(editor.problem)
    return editor.scenario
