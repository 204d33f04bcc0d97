"""What Compare, Tune and Replay share: the open study, and running a new one."""

from collections.abc import Callable
from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from bandit.errors import BanditError
from bandit.studies.requests import KINDS, Request
from bandit.studies.saved import Study, load_study, run_study
from bandit.ui.common import jobs
from bandit.ui.common.downloads import study_export
from bandit.ui.common.draft_chart import draft_chart
from bandit.ui.common.page import errors_shown, heading, show_error, store, this_tab
from bandit.ui.common.progress import progress_bar
from bandit.ui.forms.fields import Fields
from bandit.ui.workspace.selection import selected_study
from bandit.ui.workspace.study_form import Form, forms

_STARTING = "Starting. The first time, the policies are compiled for this computer."


def open_study(title: str, tagline: str, first: Request) -> tuple[Study | None, Form]:
    """Draws the page's heading, with the choice of study. With none saved, `first` is started."""
    tab, page, all_forms = this_tab(), first.page, forms()
    selection, form = selected_study(page), all_forms.get(page)
    # In this order, a job that ends meanwhile is either still watched or among the saved.
    running = jobs.running(page)
    if form and (made := form.take_result()):
        selection.id = made
    saved = {s.id: s for s in store().studies.summaries() if KINDS[s.kind].page == page}
    names = {id: summary.name for id, summary in saved.items()}

    # A reload is no choice: it goes on waiting for the study under way.
    if selection.follow_user(names) and tab.page:
        all_forms.pop(page, None)
        form = None
    elif form is None and running:
        form = all_forms[page] = Form(running.subject if _fits(running.subject, first) else first)
        form.follow(running)
    if selection.id is None and not (form and form.job):
        selection.id = next(iter(names), None)

    study = None
    with heading(title, tagline):
        selection.draw(names, width=320)
        if selection.id in names:
            study_export(selection.id, names[selection.id], saved[selection.id].kind)
    with st.container(key="notice"), errors_shown():
        if selection.id in names:
            study = load_study(store(), selection.id)
        elif selection.id:
            raise BanditError(selection.deletion_notice)

    if form is None:
        base = study.request if study and _fits(study.request, first) else first
        form = all_forms[page] = Form(base, selection.id)
        if not names:
            _start(form, first, example=True)
    form.fields = Fields(form.fields.key)
    form.running = jobs.running(page) or running or form.job
    return study, form


def _fits(request: Request, first: Request) -> bool:
    """The paper's experiment is shown on Compare, and has no form."""
    return request.kind == first.kind


def run_button(place: DeltaGenerator, label: str, form: Form, make: Callable[[], Request]) -> None:
    """Ends a form. `make` turns what its widgets say into a request, or refuses."""
    fields, contents = form.fields, None
    try:
        fields.check()
        form.holds(contents := make())
    except BanditError as error:
        form.holds(refusal := str(error))
    if form.submitted:
        form.submitted = False
        if contents:
            _start(form, contents)
        else:
            form.failure = f"Nothing was run. {refusal}"
    place.button(
        label,
        key=f"{fields.key}-run",
        type="primary",
        width="stretch",
        disabled=form.busy,
        on_click=form.submit,
    )


def start_study(request: Request, replacing: int | None = None) -> None:
    """For a request that no form made. Its page's form takes it over, if it can hold it."""
    page, all_forms, selection = request.page, forms(), selected_study(request.page)
    elsewhere = this_tab().page != page.capitalize()
    own = Form(request, replacing)
    form = own if request.kind == page else all_forms.get(page, own)
    if _start(form, request, replacing):
        if form.base.kind == page:  # or else the page makes its first form, which finds the job
            all_forms[page] = form
        if elsewhere:  # an older study there would look like the answer
            selection.id = replacing


def go_to_study(request: Request) -> None:
    start_study(request)
    st.switch_page(f"pages/{request.page}.py")


def _start(
    form: Form, request: Request, replacing: int | None = None, example: bool = False
) -> bool:
    """An `example` gives way to any study that is asked for."""
    tab, work = this_tab(), partial(run_study, store(), request, id=replacing)
    title = f"An example: {request.title}" if example else request.title
    if job := jobs.start(request.page, title, request, work, gives_way=example):
        form.follow(job)
    elif not example:
        tab.messages.append("Another study is still running. Wait for it, or cancel it.")
    return job is not None


def study_status(form: Form, study: Study | None) -> None:
    """Under a form: the job under way, what is wrong, or that it is not the open study's."""
    with st.container(key="status"):
        if problem := form.failure or next(iter(form.fields.problems), None):
            show_error(problem)
        elif study and not form.running and form.differs_from(study.id):
            st.caption("These settings have not been run. What follows is the saved study.")
        if form.running:
            progress_bar(form.running, "Cancel", _STARTING)
            if form.running.subject.has_drafts:
                draft_chart(form.running)
