"""A Plotly figure that is updated in place."""

from functools import partial

import streamlit as st
from plotly.graph_objects import Figure

from bandit.ui.common.page import component
from bandit.ui.server import PLOTLY_PATH

_component = partial(component, "chart", '<div class="nb-chart" role="img"></div>')


def preload_charts() -> None:
    """Has the browser load Plotly now, for a page whose charts come after a click."""
    _component(key="chart-preload", data={"plotly": PLOTLY_PATH})


def chart(figure: Figure, key: str, reading: str, subject: object = None) -> None:
    """Draws `figure` over a sentence on how to read it. A zoom lasts until `subject` changes."""
    figure.layout.uirevision = repr(subject)
    data = {"figure": figure.to_json(validate=False), "plotly": PLOTLY_PATH, "alt": reading}
    with st.container(gap="xsmall"):
        _component(key=f"chart-{key}", data=data)
        st.caption(reading)
