import streamlit as st

from bandit.ui.common import markup
from bandit.ui.common.downloads import backup_download
from bandit.ui.common.page import heading, store
from bandit.ui.runs.rows import import_dialog, one_page, run_row, study_row

with heading("Runs", "Everything is saved as you go."):
    backup_download()
    if st.button("Import a run", icon=":material/upload:"):
        import_dialog()

st.subheader("Runs", anchor=False)
runs = store().runs.summaries()
for run in one_page(runs, "run"):
    run_row(run)
if not runs:
    st.page_link("pages/play.py", label="None yet. Click a story on Play to begin one.")

st.subheader("Studies", anchor=False)
studies = store().studies.summaries()
for study in one_page(studies, "study"):
    study_row(study)
if not studies:
    st.page_link("pages/compare.py", label="None yet. Compare, Tune and Replay make them.")

markup.text(
    f"The database is {store().path}. To put a backup in its place, run: "
    "newsbandit restore FILE --force",
    "nb-muted nb-small",
)
