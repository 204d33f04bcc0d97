import runpy
import sys

import typer

from bandit.paths import SITE


def app(context: typer.Context) -> None:
    """Open the dashboard. Further options, such as --server.port, go to Streamlit."""
    # Streamlit runs in this process, so it finds the plugins loaded.
    sys.argv = ["streamlit", "run", str(SITE / "app.py"), *context.args]
    runpy.run_module("streamlit", run_name="__main__")
