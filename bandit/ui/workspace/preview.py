"""What Live and Confidence show of a run that no reader has come to yet."""

import streamlit as st

from bandit.engine.warm_up import warm_up
from bandit.runs.preview import preview
from bandit.runs.run import Run
from bandit.runs.saved import SavedRun
from bandit.store.runs import RunRecord
from bandit.ui.common.page import COMPILING, tab_memory


def previewed(saved: SavedRun, record: RunRecord, run: Run) -> Run:
    """`run` itself if it has had visits. A preview is kept, so that it holds still."""
    kept: dict[tuple[int, int], Run] = tab_memory("preview", dict)
    if run.visits or run.refusal:
        kept.clear()
        return run
    if (key := (record.id, record.revision)) not in kept:
        kept.clear()
        with st.spinner(COMPILING):
            warm_up(run.specs)
            kept[key] = preview(saved)
    return kept[key]


def preview_notice(ahead: Run, advice: str) -> None:
    st.html(
        f'<p class="nb-text nb-preview"><b>Preview</b> The first {ahead.visits:,} visits, which '
        f"have yet to come. {advice}</p>"
    )
