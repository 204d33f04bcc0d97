"""Choosing a log of one's own, and correcting how it is read."""

import os
import tempfile
from functools import cache
from pathlib import Path
from typing import Any

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator
from streamlit.typing import UploadedFile

from bandit.errors import BanditError
from bandit.logs import LogOptions, preview
from bandit.logs.formats.chunk import READABLE
from bandit.logs.sources import stamps
from bandit.text import plain_in_markdown
from bandit.ui.log_report import log_report

_PARTS = {
    "article": "The article that was shown.",
    "click": "Whether it was clicked, or another reward.",
    "propensity": "The chance that the shown article had.",
    "pool": "The ids on offer, joined by |.",
    "time": "When it happened, which puts the events in order.",
}
_LISTS = {
    "features": (
        "Reader features",
        "Every column that describes the reader",
        "Only these make the context. Name columns that were known before the choice.",
    ),
    "ignore": ("Leave out", "Nothing more", "These play no part, whatever their names."),
}


def own_log_form(
    top: DeltaGenerator, key: str, paths: list[str], options: dict[str, Any]
) -> tuple[list[str], dict[str, Any]]:
    """Returns the log's paths, which may be none yet, and the options to read it with."""
    state, uploaded = st.session_state, f"{key}-uploaded"

    def remember() -> None:  # an uploader is emptied by a change of page
        state[uploaded] = [_kept(upload) for upload in state[f"{key}-upload"]]
        state[f"{key}-path"] = ""

    left, right = top.columns(2, vertical_alignment="bottom")
    uploads = left.file_uploader(
        "Upload a log",
        accept_multiple_files=True,
        key=f"{key}-upload",
        help=f"{READABLE} It stays on this computer.",
        on_change=remember,
    )
    shown = paths[0] if paths and not _is_upload(paths[0]) else ""
    typed = right.text_input(
        "Or give its path",
        shown,
        key=f"{key}-path",
        help="A large log is better opened by its path. `logs/day*.gz` gives several files.",
        disabled=bool(uploads),
        on_change=lambda: state.pop(uploaded, None),
        persist_state="session",
    )
    chosen = paths
    if state.get(uploaded):
        chosen = state[uploaded]
    elif typed != shown:
        chosen = [_typed_path(typed)] if typed.strip() else []
    if chosen and _is_upload(chosen[0]) and not uploads:
        right.caption(plain_in_markdown(f"Using the upload {Path(chosen[0]).name}."))
    if not chosen:
        return [], {}
    try:
        sample = _preview(chosen, stamps(chosen))
    except BanditError as error:
        st.warning(plain_in_markdown(str(error)), icon=":material/warning:")
        return chosen, {}
    is_new = chosen != paths
    with st.expander("What was understood", icon=":material/fact_check:", expanded=is_new):
        report = st.container()
        st.markdown("**Correct it**")
        st.dataframe(sample.head(3), hide_index=True)
        earlier = LogOptions() if is_new else LogOptions.typed(**options)
        corrected = _corrections(f"{key}-{chosen}", list(sample.columns), earlier)
        with report:
            log_report(chosen, corrected, is_new or LogOptions.typed(**corrected) != earlier)
    return chosen, corrected


@st.cache_data(max_entries=4, show_spinner=False)
def _preview(paths: list[str], stamps: object) -> pd.DataFrame:
    return preview(paths)


def _corrections(key: str, columns: list[str], earlier: LogOptions) -> dict[str, Any]:
    options: dict[str, Any] = {}
    for column, (part, about) in zip(st.columns(len(_PARTS)), _PARTS.items(), strict=True):
        given = getattr(earlier, part)
        names = list(dict.fromkeys(filter(None, [*columns, given])))
        options[part] = column.selectbox(
            f"{part.capitalize()} column (`--{part}`)",
            names,
            index=names.index(given) if given else None,
            placeholder="Go by the names",
            help=about,
            key=f"{key}-{part}",
            persist_state="session",
        )
    *places, last = st.columns(3)
    for place, (option, (label, unset, about)) in zip(places, _LISTS.items(), strict=True):
        given = list(getattr(earlier, option) or [])
        picked = place.multiselect(
            f"{label} (`--{option}`)",
            list(dict.fromkeys([*columns, *given])),
            default=given,
            placeholder=unset,
            help=about,
            key=f"{key}-{option}",
            persist_state="session",
        )
        options[option] = picked or None
    articles = last.text_input(
        "Path of the articles' features (`--articles`)",
        earlier.articles or "",
        help="Optional: a table with a row for each article. Hybrid policies learn from it.",
        key=f"{key}-articles",
        persist_state="session",
    )
    options["uniform"] = st.checkbox(
        "It has no propensities, and articles were shown uniformly at random (`--uniform`)",
        earlier.uniform,
        key=f"{key}-uniform",
        persist_state="session",
    )
    return {**options, "articles": _typed_path(articles) if articles.strip() else None}


def _typed_path(text: str) -> str:
    """Windows puts quotes around a path that is copied."""
    return os.path.abspath(os.path.expanduser(text.strip().strip('"')))  # noqa: PTH100, PTH111


@cache
def _uploads() -> tempfile.TemporaryDirectory[str]:
    """Removed when the app stops, so that no copy of a user's log is left behind."""
    return tempfile.TemporaryDirectory(prefix="newsbandit-upload-")


def _is_upload(path: str) -> bool:
    return "newsbandit-upload-" in path


def _kept(upload: UploadedFile) -> str:
    path = Path(_uploads().name) / upload.file_id / (Path(upload.name).name or "log")
    if not path.exists():
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(upload.getvalue())
    return str(path)
