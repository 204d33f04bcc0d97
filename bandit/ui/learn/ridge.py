import numpy as np
import pandas as pd
import streamlit as st

from bandit.charts.ellipses import Blob, frame
from bandit.charts.lessons import weights_chart
from bandit.stats import geometry
from bandit.studies.lessons.estimating import fit_rows
from bandit.ui.common.chart import chart
from bandit.ui.learn.frame import Kept, Lesson, colour_of

_MOST_ROWS = 200


def _number(value: float, digits: int = 4) -> str:
    """With no exponent, which LaTeX would set as a sum."""
    return np.format_float_positional(
        round(value, 8) + 0.0, max(digits, len(f"{abs(value):.0f}")), fractional=False, trim="-"
    )


def _matrix(values: np.ndarray) -> str:
    rows = (" & ".join(map(_number, np.atleast_1d(row))) for row in values)
    return r"\begin{pmatrix}" + r" \\ ".join(rows) + r"\end{pmatrix}"


def _visits(key: str) -> pd.DataFrame:
    """Streamlit forgets an editor that is not drawn, so a new one starts from the last table."""
    state = st.session_state
    if key not in state:
        first = pd.DataFrame({"x1": [1.0, 0.0], "x2": [2.0, 1.0], "click": [True, False]})
        state[f"{key}-start"] = state.get(f"{key}-latest", first).reset_index(drop=True)
    number = st.column_config.NumberColumn(min_value=-100, max_value=100, default=0, format="%g")
    click = st.column_config.CheckboxColumn(default=False)
    state[f"{key}-latest"] = st.data_editor(
        state[f"{key}-start"],
        column_config={"x1": number, "x2": number, "click": click},
        num_rows="dynamic",
        key=key,
    )
    return state[f"{key}-latest"]


def _show(kept: Kept) -> None:
    left, right = st.columns(2, gap="medium")
    with left:
        table = _visits(kept("visits")["key"])
        first, second, third = st.columns(3)
        x1 = first.number_input("Next reader's x1", -100.0, 100.0, 1.0, 0.5, "%g", **kept("x1"))
        x2 = second.number_input("and x2", -100.0, 100.0, 1.0, 0.5, "%g", **kept("x2"))
        alpha = third.number_input("Alpha", 0.1, 10.0, 1.0, 0.1, "%g", **kept("alpha"))
        rows = table.astype(float).dropna().to_numpy()
        if len(rows) < len(table):
            st.caption("A row with an empty cell is left out.")
        if len(rows) > _MOST_ROWS:
            st.warning(f"This lesson takes {_MOST_ROWS} visits.")
            return
        fit, x = fit_rows(rows, f"linucb:alpha={alpha}"), np.array([x1, x2])
        shape, direct = geometry.ellipsoid(fit), np.linalg.inv(fit.V)
        st.latex(
            rf"\begin{{aligned}} V &= {_matrix(fit.V)} & V^{{-1}} &= {_matrix(direct)} \\"
            rf"b &= {_matrix(fit.b)} & \theta &= {_matrix(fit.theta)} \end{{aligned}}"
        )
    with right:
        blob = Blob("plausible weights", colour_of("linucb"), shape.centre, shape.outline())
        # The axes leave room for a larger alpha, or the ellipse would never seem to grow.
        limits = frame([blob._replace(edge=shape._replace(radius=max(alpha, 2)).outline())])
        figure = weights_chart(blob, x, shape.most_hopeful(x), ["θ1", "θ2"], limits)
        chart(
            figure.update_layout(yaxis_scaleanchor="x"),
            "weights",
            "The weights that the visits leave plausible. Along each dotted line the next reader's "
            "click chance is the same: the estimate on one, and the estimate plus bonus on the "
            "other.",
            (rows.tolist(), alpha),
        )
    st.latex(
        rf"\text{{estimate}} = {_number(shape.estimate(x))} \qquad \text{{bonus}} = {alpha:g} "
        rf"\times \sqrt{{{_number(x @ fit.covariance @ x)}}} = {_number(shape.reach(x), 5)}"
    )
    st.markdown(
        "Mind the **root**, which some tutorials drop: for the first two visits and (1, 1), the "
        "bonus is alpha times the root of 0.5, not alpha times 0.5. LinUCB need not invert V "
        "afresh. **Sherman-Morrison** corrects the last inverse after each visit, and here that "
        "gives the same one:"
    )
    st.latex(
        r"V^{-1} \leftarrow V^{-1} - \frac{V^{-1} x x^\top V^{-1}}{1 + x^\top V^{-1} x}"
        rf"\quad\text{{ends at}}\quad {_matrix(fit.covariance)}"
    )


LESSON = Lesson(
    "ridge",
    "Ridge by hand",
    "LinUCB keeps one ridge regression for each story, with a row for each reader x who saw it and "
    "their click r. The matrix V, which is also written A, adds up those readers. Its inverse says "
    "how much is still unknown in each direction, and that sets the bonus.",
    r"V = I + \sum x x^\top \qquad \theta = V^{-1} \sum r x \qquad "
    r"\text{bonus} = \alpha \sqrt{x^\top V^{-1} x}",
    "a story was shown to the readers (1, 2) and (0, 1). What is its bonus for (1, 1)?",
    ("0.5 alpha", "0.71 alpha", "1.41 alpha", "It depends on the clicks"),
    1,
    _show,
)
