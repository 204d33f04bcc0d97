"""Buttons that export a run, a study or a scenario. A file is made only when it is asked for."""

import re
from collections.abc import Callable

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from bandit.runs.parcel import SUFFIX, export_run
from bandit.studies.replay_result import Replay
from bandit.studies.requests import ReplayRequest
from bandit.studies.saved import load_study
from bandit.text import to_csv
from bandit.ui.page import store
from bandit.world.scenario import Scenario


def csv_download(label: str, name: str, key: str, table: Callable[[], pd.DataFrame]) -> None:
    _download(label, name, "csv", key, lambda: to_csv(table()))


def scenario_download(label: str, name: str, key: str, scenario: Callable[[], Scenario]) -> None:
    _download(label, name, "toml", f"{key}-toml", lambda: scenario().to_toml().encode())


def run_download(id: int, name: str) -> None:
    database = store()
    _download(
        "The whole run", name, SUFFIX[1:], f"run-{id}-whole", lambda: export_run(database, id)
    )


def export_menu(key: str) -> DeltaGenerator | None:
    """None while it is closed. Opening it redraws the page, which finds what has been deleted."""
    menu = st.popover("Export", icon=":material/download:", key=f"{key}-export", on_change="rerun")
    return menu if menu.open else None


def study_export(id: int, name: str) -> None:
    database, key = store(), f"study-{id}"

    def report() -> bytes:
        result = load_study(database, id).result
        assert isinstance(result, Replay)
        return result.report().encode()

    if not (menu := export_menu(key)):
        return
    with menu:
        if database.studies.get(id).kind == ReplayRequest.kind:
            _download("Report as HTML", name, "html", f"{key}-report", report)
        csv_download(
            "Table as CSV",
            f"{name} table",
            f"{key}-table",
            lambda: load_study(database, id).result.table,
        )


def _download(label: str, name: str, ending: str, key: str, data: Callable[[], bytes]) -> None:
    st.download_button(
        label,
        data,
        file_name=re.sub(r"\W+", "-", name).strip("-")[:100].ljust(1, "_") + f".{ending}",
        mime=f"text/{ending}" if ending in ("csv", "html") else "application/octet-stream",
        key=key,
        on_click="ignore",
        type="tertiary",
        icon=":material/download:",
    )
