"""A Plotly figure that is updated in place."""

from functools import partial
from importlib.resources import files

import streamlit as st
from plotly.graph_objects import Figure
from starlette.responses import FileResponse
from starlette.routing import Route

from bandit.ui.common.page import component

_PLOTLY = str(files("plotly") / "package_data" / "plotly.min.js")
ROUTE = Route("/newsbandit/plotly.min.js", lambda request: FileResponse(_PLOTLY))
_component = partial(component, "chart", '<div class="nb-chart" role="figure"></div>')


def preload_charts() -> None:
    """Has the browser load Plotly now, for a page whose charts come after a click."""
    _component(key="chart-preload", data={"plotly": ROUTE.path})


def chart(figure: Figure, key: str, reading: str, subject: object = None, feed: str = "") -> None:
    """Draws `figure` over a sentence on how to read it. A zoom lasts until `subject` changes.

    The browser polls the address `feed`, if there is one, for figures to take its place.
    """
    figure.layout.uirevision = repr(subject)
    data = {"figure": figure.to_json(validate=False), "plotly": ROUTE.path, "alt": reading}
    with st.container(gap="xsmall"):
        _component(key=f"chart-{key}", data=data | {"feed": feed})
        st.caption(reading)
