"""What Compare, Tune and Replay share: the open study, running a new one, and its verdicts."""

from functools import partial

import streamlit as st

from bandit.studies.compare_result import Comparison
from bandit.studies.replay_result import Replay
from bandit.studies.requests import KINDS, Request
from bandit.studies.saved import Study, load_study, run_study
from bandit.text import plain_in_markdown
from bandit.ui import jobs, markup
from bandit.ui.downloads import study_export
from bandit.ui.page import heading, id_in_url, store, this_tab
from bandit.ui.study_form import Form, forms


def open_study(title: str, tagline: str, first: Request) -> tuple[Study | None, Form]:
    """Draws the page's heading, with the choice of study. With none saved, `first` is started."""
    tab, page = this_tab(), first.page
    _follow_job(page)
    names = {s.id: s.name for s in store().studies.summaries() if KINDS[s.kind].page == page}
    id = id_in_url("study", list(names), tab.studies.get(page))
    if id is None and page not in tab.started_by_itself:
        tab.started_by_itself.add(page)
        start_study(first, example=True)

    study = None if id is None else load_study(store(), id)
    with heading(title, tagline):
        if study:
            tab.studies[page] = st.session_state["open-study"] = study.id
            st.selectbox(
                "Open study",
                sorted(names, reverse=True),
                format_func=names.__getitem__,
                key="open-study",
                on_change=_switch,
                label_visibility="collapsed",
                icon=":material/folder_open:",
                width=320,
            )
            study_export(study.id, study.name, study.request.kind)
    if page not in forms() or forms()[page].study != id:
        base = study.request if study and study.request.kind == first.kind else first
        forms()[page] = Form(base, id)
    return study, forms()[page]


def _follow_job(page: str) -> None:
    """Opens the study that this tab has been waiting for, once it is done."""
    tab, job = this_tab(), jobs.latest(page)
    if job and not job.done:
        tab.watched[page] = job
    elif job and tab.watched.pop(page, None) is job:
        tab.failures.pop(page, None)
        if job.result is not None:
            st.query_params["study"] = str(job.result)
            if (form := forms().get(page)) and form.edited:  # what was typed meanwhile stays
                form.outlast(job.result)
        elif job.failure:
            tab.failures[page] = job.failure


def _switch() -> None:
    this_tab().failures.clear()
    st.query_params["study"] = str(st.session_state["open-study"])


def start_study(request: Request, replacing: int | None = None, example: bool = False) -> None:
    """An `example` gives way to any study that is asked for."""
    database, tab, page = store(), this_tab(), request.page
    tab.failures.pop(page, None)
    title = f"{'An example: ' * example}{request.title}"
    if not jobs.start(page, title, partial(run_study, database, request, id=replacing), example):
        if not example:
            tab.messages.append("Another study is still running. Wait for it, or cancel it.")
    elif page in forms():
        forms()[page].start()
    tab.watched[page] = jobs.latest(page)


def busy(page: str) -> bool:
    """Whether another study has to wait."""
    job = jobs.latest(page)
    return page in this_tab().watched and not (job and job.gives_way)


def study_progress(page: str) -> None:
    """The bar of the study that is under way, or why the last one failed."""

    @st.fragment(run_every=0.4)
    def watch() -> None:
        job = jobs.latest(page)
        if job is None or job.done:
            st.rerun()
        with st.container(horizontal=True, vertical_alignment="bottom"):
            starting = "Starting. The first time, the policies are compiled for this computer."
            state = f"{job.fraction:.0%} done" if job.fraction else starting
            st.progress(job.fraction, plain_in_markdown(f"{job.title}. {state}"))
            st.button("Cancel", icon=":material/close:", on_click=job.cancel)

    with st.container():
        if page in this_tab().watched:
            watch()
        elif failure := this_tab().failures.get(page):
            st.error(plain_in_markdown(failure), icon=":material/error:")
        elif forms()[page].differs_from_study:
            st.caption("These settings have not been run. What follows is the saved study.")


def standings(result: Comparison | Replay) -> None:
    markup.verdict(result.verdict)
    with st.container(gap="xsmall", key="standings"):
        markup.policy_table(*result.readable_table())
        brackets = any(policy.ctr and policy.ctr.low is not None for policy in result.policies)
        markup.text(
            result.summary + " Brackets hold 95% intervals." * brackets, "nb-muted nb-small"
        )


def verdicts(result: Comparison | Replay, method: str) -> None:
    if not result.pairs:
        return
    st.subheader("Head to head", anchor=False)
    in_points = not isinstance(result, Replay) or result.in_clicks
    st.caption(method + " A point is one click in a hundred visits." * in_points)
    neighbours = result.neighbours()
    markup.bullets(pair.verdict for pair in neighbours)
    if others := [pair for pair in result.pairs if pair not in neighbours]:
        with st.expander(f"The other pairs ({len(others)})"):
            markup.bullets(pair.verdict for pair in others)
