"""The rows of the Runs page."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC
from html import escape
from typing import TypeVar

import streamlit as st

from bandit.environments import scenario_file
from bandit.logs.sources import stamps
from bandit.runs import views
from bandit.runs.archive import SUFFIX, import_run
from bandit.runs.saved import SavedRun
from bandit.store.repository import LONGEST_NAME, Repository
from bandit.store.runs import RunSummary
from bandit.store.studies import StudySummary
from bandit.studies.requests import KINDS
from bandit.studies.saved import load_study
from bandit.text import counted
from bandit.ui.common import markup
from bandit.ui.common.download_button import download_button
from bandit.ui.common.downloads import (
    csv_download,
    run_download,
    study_export,
)
from bandit.ui.common.page import errors_shown, store, tab_memory, this_tab
from bandit.ui.workspace.open_run import confirm_restart, confirmed
from bandit.ui.workspace.open_study import start_study
from bandit.ui.workspace.selection import forget, selected_run

Summary = RunSummary | StudySummary
T = TypeVar("T", bound=Summary)
_ROWS_A_PAGE = 8


def one_page(items: Sequence[T], noun: str) -> Sequence[T]:
    """Also says what another tab has deleted, since a click on its row does nothing."""
    tab, listed, names = this_tab(), _listed(noun), {item.id: item.name for item in items}
    if not tab.arriving:
        tab.messages += [f"“{name}” was deleted." for id, name in listed.items() if id not in names]
    listed.clear()
    listed.update(names)
    pages = -(-len(items) // _ROWS_A_PAGE)
    page = st.pagination(pages, key=f"{noun}-pages-{pages}") if pages > 1 else 1
    return items[(page - 1) * _ROWS_A_PAGE : page * _ROWS_A_PAGE]


def _listed(noun: str) -> dict[int, str]:
    return tab_memory(f"listed-{noun}", dict)


def run_row(summary: RunSummary) -> None:
    database = store()
    saved = SavedRun(database, summary.id)
    facts = (
        f"{summary.scenario}, seed {summary.seed} · {counted(summary.visits, 'visit')} · "
        f"{counted(summary.turns, 'round')} played"
    )
    chips = f'<div class="nb-chips">{"".join(markup.policy_chips(summary.specs))}</div>'
    with _row(database.runs, summary, facts, chips) as key:
        for page in ("play", "live", "confidence"):
            if st.button(page.capitalize(), key=f"{key}-{page}"):
                st.switch_page(f"pages/{page}.py", query_params={"run": str(summary.id)})
        with st.popover("Export", icon=":material/download:", key=f"{key}-export"):
            _run_downloads(saved, summary.name, key, summary.fitted)
        if _menu(database.runs, summary, key):
            confirm_restart(saved, summary.name)


def _run_downloads(saved: SavedRun, name: str, key: str, fitted: bool) -> None:
    runs = store().runs
    run_download(saved.id, name)
    label, suffix = "Its scenario", scenario_file.SUFFIX if fitted else ".toml"
    download_button(label, name, suffix[1:], f"{key}-scenario", lambda: saved.scenario().to_bytes())
    csv_download(
        "Curves as CSV",
        f"{name} curves",
        f"{key}-curves",
        lambda: views.curves_table(saved.load()[1]),
    )
    csv_download(
        "Your clicks as CSV",
        f"{name} clicks",
        f"{key}-clicks",
        lambda: views.answers_table(saved.load()[1], runs.journal(saved.id, "answer")),
    )


def study_row(summary: StudySummary) -> None:
    database, page = store(), f"pages/{KINDS[summary.kind].page}.py"
    _, _, request, result = load_study(database, summary.id)
    verdict = f'<div class="nb-small">{markup.named(summary.verdict, result.specs)}</div>'
    with _row(database.studies, summary, summary.kind, verdict) as key:
        if st.button("Open", key=f"{key}-open"):
            st.switch_page(page, query_params={"study": str(summary.id)})
        study_export(summary.id, summary.name, summary.kind)
        if _menu(database.studies, summary, key):
            if request.paths and not stamps(request.paths):
                st.toast("Its log was moved, or was an upload. Open the study and choose it again.")
            else:
                start_study(request, replacing=summary.id)
                st.switch_page(page, query_params={"study": str(summary.id)})


@contextmanager
def _row(repository: Repository, summary: Summary, facts: str, more: str) -> Iterator[str]:
    """Yields a key for the row's buttons, inside the space for them."""
    key = f"{repository.noun}-{summary.id}"
    when = summary.updated.replace(tzinfo=UTC).astimezone()
    with st.container(border=True, key=key):
        about, buttons = st.columns([5, 4], vertical_alignment="center")
        about.html(
            f'<p class="nb-text"><b>{escape(summary.name)}</b></p><div class="nb-muted nb-small">'
            f"{escape(facts)} · {when:%d %b %Y, %H:%M}</div>{more}"
        )
        with buttons.container(horizontal=True, horizontal_alignment="right"):
            yield key


def _menu(repository: Repository, summary: Summary, key: str) -> bool:
    """Does what is common to runs and studies, and says whether a restart was asked for."""
    choice = st.menu_button("More", ["Rename", "Duplicate", "Restart", "Delete"], key=f"{key}-more")
    if choice == "Rename":
        _rename(repository, summary)
    elif choice == "Duplicate":
        this_tab().attempt(repository.duplicate, summary.id)
        st.rerun()
    elif choice == "Delete":
        _delete(repository, summary)
    return choice == "Restart"


@st.dialog("Import a run")
def import_dialog() -> None:
    about = f"A {SUFFIX} file, from Export on this page or from `newsbandit runs export`"
    if upload := st.file_uploader(about):
        tab, selection = this_tab(), selected_run()
        with errors_shown(), st.spinner("Checking every part of it."):
            run = store().runs.get(import_run(store(), upload, upload.name))
            selection.id, tab.live_run = run.id, None
            tab.messages.append(f"Imported it as {run.name}. It is now the open run.")
            st.rerun()


@st.dialog("Rename")
def _rename(repository: Repository, summary: Summary) -> None:
    with st.form("rename", border=False):
        name = st.text_input("Name", summary.name, max_chars=LONGEST_NAME)
        if st.form_submit_button("Save", type="primary"):
            with errors_shown():
                repository.rename(summary.id, name)
                st.rerun()


@st.dialog("Delete?")
def _delete(repository: Repository, summary: Summary) -> None:
    markup.text(f"The {repository.noun} “{summary.name}” will be gone for good.")
    if confirmed("Delete"):
        _listed(repository.noun).pop(summary.id, None)
        forget(repository.noun, summary.id)
        this_tab().attempt(repository.delete, summary.id)
        st.rerun()
