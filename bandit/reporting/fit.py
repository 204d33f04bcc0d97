"""A fit's check, as a table."""

from bandit.environments.fitted.site import Description
from bandit.reporting.tables import Cell, Rows, TextTable

CHECK = (
    "A fifth of the data was held out of a first fit. The rates observed there, with their 95% "
    "intervals, should be near the model's."
)


def check_table(about: Description, calibration: bool = True) -> TextTable:
    """Fixed policies, and then events in groups by their predicted click probability."""
    rows: Rows = [
        [c.name, f"{c.predicted:.2%}", Cell(f"{c.observed:.2%}", f"{c.low:.2%} to {c.high:.2%}")]
        for c in (*about.policies, *(about.calibration if calibration else ()))
    ]
    return TextTable(["Click rate of", "The model", "Held out"], rows)
