"""Choosing a log of one's own, and saying which column is which."""

import os
import tempfile
from functools import cache
from pathlib import Path
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator
from streamlit.typing import UploadedFile

from bandit.errors import BanditError
from bandit.logs import LogOptions, preview
from bandit.text import plain_in_markdown

_PARTS = {
    "article": "The article that was shown.",
    "click": "Whether it was clicked, or another reward.",
    "propensity": "The chance that the shown article had.",
    "pool": "The ids on offer, joined by |.",
}


def own_log_form(
    top: DeltaGenerator, key: str, paths: list[str], options: dict[str, Any]
) -> tuple[list[str], dict[str, Any]]:
    """Returns the log's paths, which may be none yet, and the options to read it with."""
    left, right = top.columns(2, vertical_alignment="bottom")
    uploads = left.file_uploader(
        "Upload a log",
        accept_multiple_files=True,
        key=f"{key}-upload",
        help="CSV or Parquet: a row for each story shown, with the article, the click, the "
        "propensity and what is known of the reader. It stays on this computer.",
    )
    shown = paths[0] if paths and not _is_upload(paths[0]) else ""
    typed = right.text_input(
        "Or give its path",
        shown,
        key=f"{key}-path",
        help="A large log is better opened by its path.",
        disabled=bool(uploads),
        persist_state="session",
    )
    if uploads:
        chosen = [_kept(upload) for upload in uploads]
    elif typed != shown:
        chosen = [_typed_path(typed)] if typed.strip() else []
    else:
        chosen = paths
        if paths and not shown:
            right.caption(plain_in_markdown(f"This study's upload is {Path(paths[0]).name}."))
    if not chosen:
        return [], {}
    try:
        sample = preview(chosen)
    except BanditError as error:
        st.warning(plain_in_markdown(str(error)), icon=":material/warning:")
        return chosen, {}
    earlier = options if chosen == paths else {}
    with st.expander("Columns", icon=":material/table:", expanded=chosen != paths):
        st.dataframe(sample.head(3), hide_index=True)
        return chosen, _column_pickers(f"{key}-{chosen}", list(sample.columns), earlier)


def _column_pickers(key: str, columns: list[str], earlier: dict[str, Any]) -> dict[str, Any]:
    options: dict[str, Any] = {}
    for column, (part, about) in zip(st.columns(len(_PARTS)), _PARTS.items(), strict=True):
        names = list(dict.fromkeys(filter(None, [*columns, earlier.get(part)])))
        options[part] = column.selectbox(
            f"{part.capitalize()} column (`--{part}`)",
            names,
            index=names.index(earlier[part]) if earlier.get(part) else None,
            placeholder="Find it by its name",
            help=about,
            key=f"{key}-{part}",
        )
    left, right = st.columns(2)
    listed = list(LogOptions.typed(**earlier).features or [])
    features = left.multiselect(
        "Reader features (`--features`)",
        list(dict.fromkeys([*columns, *listed])),
        default=listed,
        placeholder="Every column that describes the reader",
        key=f"{key}-features",
    )
    articles = right.text_input(
        "Path of the articles' features (`--articles`)",
        earlier.get("articles") or "",
        help="Optional: a table with a row for each article. Hybrid policies learn from it.",
        key=f"{key}-articles",
    )
    options["uniform"] = st.checkbox(
        "It has no propensities, and articles were shown uniformly at random (`--uniform`)",
        earlier.get("uniform", False),
        key=f"{key}-uniform",
    )
    articles_path = _typed_path(articles) if articles.strip() else None
    return {**options, "features": features or None, "articles": articles_path}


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
