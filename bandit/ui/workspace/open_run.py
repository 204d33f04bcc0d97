"""The open run, of which Play, Live and Confidence are three views."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from bandit.environments.loading import load_scenario
from bandit.errors import BanditError
from bandit.runs.preview import first_crowd
from bandit.runs.run import Run
from bandit.runs.saved import SavedRun
from bandit.text import plain_in_markdown
from bandit.ui.common import markup
from bandit.ui.common.page import errors_shown, heading, show_error, store, this_tab
from bandit.ui.common.widgets import persisted
from bandit.ui.forms.fields import Fields, count_field
from bandit.ui.forms.line_up_picker import line_up_picker
from bandit.ui.forms.scenario_picker import scenario_picker
from bandit.ui.workspace.selection import selected_run

_FIRST_RUN = "My front page"


def open_run(title: str, tagline: str, suggested: str) -> SavedRun:
    """Draws the page's heading, with the choice of run."""
    return choose_run(heading(title, tagline), suggested)


def choose_run(space: DeltaGenerator, suggested: str) -> SavedRun:
    """Draws the choice of run in `space`. The first visit makes one."""
    tab, selection = this_tab(), selected_run()
    names = {summary.id: summary.name for summary in store().runs.summaries()}
    if selection.follow_user(names):
        tab.live_run = tab.playing = None
    if selection.id is None:
        if not names:
            scenario = load_scenario("edition")
            first = SavedRun.create(store(), _FIRST_RUN, scenario, number_if_taken=False)
            names[first.id] = _FIRST_RUN
        selection.id = next(iter(names))

    with space:
        selection.draw(names, width=220)
        if st.button("New run", key="new-run", icon=":material/add:"):
            tab.live_run = tab.playing = None  # either could end, and close the dialog
            _new_run(suggested, max(names, default=0))
    if selection.id not in names:
        raise BanditError(f"{selection.deletion_notice} Choose another run, or make a new one.")
    return SavedRun(store(), selection.id)


def run_notices(run: Run) -> None:
    if caveat := run.scenario.caveat:
        markup.text(caveat, "nb-small nb-poor" if run.scenario.problems else "nb-small nb-muted")
    if run.refusal:
        st.info(
            plain_in_markdown(f"This run can only be read. {run.refusal}"), icon=":material/lock:"
        )


def offer_readers(saved: SavedRun, run: Run) -> None:
    """For a page that has little to show until a run has had some traffic."""
    if run.refusal:
        return
    crowd = first_crowd(run.scenario)
    if st.button(
        f"Let {crowd:,} readers through",
        key=f"readers-{saved.id}",
        type="secondary" if run.visits else "primary",
        icon=":material/groups:",
        help="Simulated readers teach every policy. Play can undo this.",
    ):
        this_tab().attempt(saved.let_crowd_through, crowd)
        st.rerun()


@st.dialog("New run", width="large", on_dismiss="rerun")
@errors_shown()
def _new_run(suggested: str, made: int) -> None:
    """`made` is the latest run's id, so that a name that has been used is not offered again."""
    fields, selection = Fields(f"new-run-{suggested}"), selected_run()
    first, second, third, last = st.columns([8, 5, 3, 3], vertical_alignment="bottom")
    below = st.container(key="new-run-data")
    with first:
        scenario = scenario_picker(fields, load_scenario(suggested), below)
    unnamed = f"Run on {scenario.name}"
    name = second.text_input(
        "Name", placeholder=unnamed, max_chars=100, **persisted(f"name-{made}")
    )
    with third:
        seed = count_field(fields, "Seed", 0, "Decides the readers and the stories.")
    above = st.container(key="status")
    markup.text("" if fields.waiting else scenario.description, "nb-muted")
    policies = line_up_picker(fields.key, scenario.line_up, scenario.line_up)
    create = last.button("Create run", type="primary", width="stretch")
    with above, errors_shown():
        if fields.problems:
            show_error(f"No run can be made yet. {fields.problems[0]}")
        elif create:
            fields.check()
            saved = SavedRun.create(store(), name.strip() or unnamed, scenario, policies, seed)
            selection.id = saved.id
            st.rerun()


@st.dialog("Start over?", on_dismiss="rerun")
def confirm_restart(saved: SavedRun, name: str) -> None:
    markup.text(
        f"“{name}” goes back to its first visit. Your clicks, the simulated traffic and all that "
        "the policies learned are erased. To keep them, duplicate the run on the Runs page first."
    )
    if confirmed("Erase and start over"):
        this_tab().attempt(saved.restart)
        st.rerun()


def confirmed(label: str) -> bool:
    """A dialog's two buttons. Cancel closes it."""
    with st.container(horizontal=True, horizontal_alignment="right"):
        if st.button("Cancel"):
            st.rerun()
        return st.button(label, type="primary")
