"""Choosing files: by upload, which is kept until the app stops, or by path."""

import os
from dataclasses import dataclass, field
from pathlib import Path

import streamlit as st
from streamlit.typing import UploadedFile

from bandit.errors import BanditError
from bandit.paths import replacing
from bandit.scratch import is_scratch, scratch_folder
from bandit.text import plain_in_markdown
from bandit.ui.common.page import tab_memory
from bandit.ui.common.widgets import persisted
from bandit.ui.forms.fields import Fields

_BETWEEN_PATHS = " | "  # which no Windows path may hold, and hardly any other does


@dataclass
class _Chosen:
    uploads: list[str]
    in_uploader: list[str] = field(default_factory=list)
    typed: str = ""


def file_field(
    fields: Fields, label: str, given: list[str], upload_help: str, path_help: str, many: bool
) -> list[str]:
    """An uploader beside a field for paths, starting from `given`. The last one used counts."""
    key = f"{fields.key}-{label}"
    text = "" if any(map(is_scratch, given)) else _BETWEEN_PATHS.join(given)
    chosen = tab_memory(key, lambda: _Chosen([] if text else list(given), typed=text))
    if f"{key}-upload" not in st.session_state:  # a change of page empties it, and removes nothing
        chosen.in_uploader = []

    left, right = st.columns(2, vertical_alignment="bottom")
    value = left.file_uploader(
        f"Upload {label}", accept_multiple_files=many, key=f"{key}-upload", help=upload_help
    )
    files = value if isinstance(value, list) else [value] if value else []
    if (ids := [file.file_id for file in files]) != chosen.in_uploader:
        chosen.uploads, chosen.in_uploader = [keep(file) for file in files], ids
        if files:
            st.session_state[f"{key}-path"] = chosen.typed = ""
    typed = right.text_input(
        "Or give its path" if many else "Or give the table's path",
        chosen.typed,
        help=path_help,
        disabled=bool(files),
        **persisted(f"{key}-path"),
    )
    if typed != chosen.typed:
        chosen.uploads, chosen.typed = [], typed

    if not chosen.uploads:
        parts = typed.split(_BETWEEN_PATHS) if many else [typed]
        return [_typed_path(part) for part in parts if part.strip()]
    names = ", ".join(Path(path).name for path in chosen.uploads)
    if not (kept := all(map(os.path.exists, chosen.uploads))):
        fields.problems.append(
            f"{names} was an upload, which is deleted when the app stops. Upload it again: "
            "your corrections are kept."
        )
    if not files:
        with right.container(horizontal=True, vertical_alignment="center"):
            st.caption(
                plain_in_markdown(f"Using the upload {names}." if kept else f"{names} is gone."),
                width="content",
            )
            st.button("Remove", f"{key}-remove", type="tertiary", on_click=chosen.uploads.clear)
    return list(chosen.uploads)


def keep(upload: UploadedFile) -> str:
    """The path of a copy, under the file's own name."""
    try:
        path = scratch_folder() / upload.file_id / (Path(upload.name).name or "upload")
        if not path.exists():
            path.parent.mkdir(exist_ok=True)
            with replacing(path) as draft:  # half a log would pass for a whole one
                draft.write_bytes(upload.getvalue())
    except OSError as error:
        raise BanditError(f"Cannot keep {upload.name}: {error.strerror}.") from error
    return str(path)


def _typed_path(text: str) -> str:
    """Windows puts quotes around a path that is copied."""
    return os.path.abspath(os.path.expanduser(text.strip().strip('"')))  # noqa: PTH100, PTH111
