"""The open run, of which Play, Live and Confidence are three views."""

import streamlit as st

from bandit.runs.run import Run
from bandit.runs.saved import SavedRun
from bandit.text import plain_in_markdown
from bandit.ui import markup
from bandit.ui.line_up_picker import line_up_picker
from bandit.ui.page import heading, id_in_url, refusals_shown, store, this_tab
from bandit.ui.scenario_picker import scenario_picker
from bandit.ui.study_fields import count_field
from bandit.world.scenario import load_scenario

_FIRST_RUN = "My front page"


def open_run(title: str, tagline: str, suggested: str) -> SavedRun:
    """Draws the page's heading, with the choice of run. The first visit makes one."""
    tab = this_tab()
    names = {summary.id: summary.name for summary in store().runs.summaries()}
    if not names:
        scenario = load_scenario("front-page")
        names[SavedRun.create(store(), _FIRST_RUN, scenario, number_if_taken=False).id] = _FIRST_RUN
    tab.run = id_in_url("run", list(names), tab.run)
    assert tab.run is not None

    with heading(title, tagline):
        st.session_state["open-run"] = tab.run
        st.selectbox(
            "Open run",
            sorted(names, reverse=True),
            format_func=names.__getitem__,
            key="open-run",
            on_change=lambda: _switch_to(st.session_state["open-run"]),
            label_visibility="collapsed",
            icon=":material/folder_open:",
            width=260,
        )
        if st.button("New run", key="new-run", icon=":material/add:"):
            tab.live_run = None
            _new_run(suggested, max(names))
    return SavedRun(store(), tab.run)


def read_only_notice(run: Run) -> None:
    if run.refusal:
        st.info(
            plain_in_markdown(f"This run can only be read. {run.refusal}"), icon=":material/lock:"
        )


def offer_readers(saved: SavedRun, run: Run) -> None:
    """For a page that has little to show until a run has had some traffic."""
    if run.refusal:
        return
    crowd = min(max(run.world.scenario.visits_per_day // 4, 1000), 20_000)
    if st.button(
        f"Let {crowd:,} readers through",
        type="secondary" if run.visits else "primary",
        icon=":material/groups:",
        help="Simulated readers teach every policy. Play can undo this.",
    ):
        this_tab().once(saved.let_crowd_through, crowd)
        st.rerun()


def _switch_to(run: int) -> None:
    this_tab().live_run = None
    st.query_params["run"] = str(run)


@st.dialog("New run", width="large", on_dismiss="rerun")
def _new_run(suggested: str, made: int) -> None:
    """`made` is the latest run's id, so that a name that has been used is not offered again."""
    first, second, third, last = st.columns([8, 5, 3, 3], vertical_alignment="bottom")
    with first:
        scenario = scenario_picker(f"new-run-{suggested}", load_scenario(suggested))
    unnamed = f"Run on {scenario.name}"
    name = second.text_input(
        "Name", placeholder=unnamed, max_chars=100, key=f"name-{made}", persist_state="session"
    )
    with third:
        seed = count_field("new-run", "Seed", 0, "Decides the readers and the stories.")
    above = st.container()
    markup.text(scenario.description, "nb-muted")
    policies = line_up_picker(f"new-run-{suggested}", scenario.line_up, scenario.line_up)
    if last.button("Create run", type="primary", width="stretch"):
        with above, refusals_shown():
            _switch_to(
                SavedRun.create(store(), name.strip() or unnamed, scenario, policies, seed).id
            )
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
