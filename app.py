"""The dashboard. Open it with `streamlit run app.py`."""

import streamlit as st

from bandit.ui import server
from bandit.ui.common.page import dress, errors_shown, show_page
from bandit.ui.plugins import load_plugins


def main() -> None:
    dress()
    pages = [
        st.Page("pages/play.py", title="Play", icon=":material/touch_app:", default=True),
        st.Page("pages/live.py", title="Live", icon=":material/monitoring:"),
        st.Page("pages/confidence.py", title="Confidence", icon=":material/adjust:"),
        st.Page("pages/compare.py", title="Compare", icon=":material/balance:"),
        st.Page("pages/tune.py", title="Tune", icon=":material/tune:"),
        st.Page("pages/replay.py", title="Replay", icon=":material/replay:"),
        st.Page("pages/learn.py", title="Learn", icon=":material/school:"),
        st.Page("pages/runs.py", title="Runs", icon=":material/folder_open:"),
    ]
    with errors_shown():
        load_plugins()
    show_page(st.navigation(pages, position="top"))


# As an st.App, a deep link after a cold start goes through main() like any other.
app = st.App(main, **server.settings())

if __name__ == "__main__":
    main()
