"""Buttons that export a run, a study or a scenario."""

from collections.abc import Callable
from datetime import date

import pandas as pd
import streamlit as st

from bandit.environments.scenario import Scenario
from bandit.runs.archive import SUFFIX, export_run
from bandit.studies.requests import ReplayRequest
from bandit.studies.results import Replay
from bandit.studies.saved import load_study
from bandit.text import to_csv
from bandit.ui.common.download_button import download_button
from bandit.ui.common.page import store


def csv_download(label: str, name: str, key: str, table: Callable[[], pd.DataFrame]) -> None:
    download_button(label, name, "csv", key, lambda: to_csv(table()))


def scenario_download(label: str, name: str, key: str, scenario: Scenario) -> None:
    download_button(label, name, scenario.suffix[1:], f"{key}-scenario-file", scenario.to_bytes)


def run_download(id: int, name: str) -> None:
    database = store()
    download_button(
        "The whole run", name, SUFFIX[1:], f"run-{id}-whole", lambda: export_run(database, id)
    )


def backup_download() -> None:
    name = f"newsbandit backup {date.today()}"
    download_button("Download a backup", name, "db", "backup", store().backup_bytes)


def study_export(id: int, name: str, kind: str) -> None:
    database, key = store(), f"study-{id}"

    def report() -> bytes:
        result = load_study(database, id).result
        assert isinstance(result, Replay)
        return result.report().encode()

    with st.popover("Export", icon=":material/download:", key=f"{key}-export"):
        if kind == ReplayRequest.kind:
            download_button("Report as HTML", name, "html", f"{key}-report", report)
        csv_download(
            "Table as CSV",
            f"{name} table",
            f"{key}-table",
            lambda: load_study(database, id).result.table,
        )
