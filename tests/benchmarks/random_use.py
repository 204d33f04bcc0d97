"""Random use of the dashboard, with a lagging connection and Streamlit's races made likely.

Run it as `python -m tests.benchmarks.random_use [SEED]...`. It stops at the first blank page,
console error or traceback.
"""

import os
import shutil
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

from tests.browser.conftest import BROWSERS, QUIET, racing, watched
from tests.browser.monkey import Monkey, prepare

ACTIONS, LAG = 200, 0.5

if __name__ == "__main__":
    with sync_playwright() as playwright:
        path = next(filter(None, map(shutil.which, BROWSERS)))
        browser = playwright.chromium.launch(executable_path=path, args=QUIET.split())
        for seed in map(int, sys.argv[1:] or [0]):
            with tempfile.TemporaryDirectory() as folder:
                os.environ["NEWSBANDIT_DB"] = str(Path(folder) / "random.db")
                prepare(Path(folder))
                with watched(racing(browser, Path(folder))) as site:
                    monkey = Monkey(site, seed, LAG)
                    monkey.run(ACTIONS)
            print(f"Seed {seed}: no fault in {dict(monkey.done)}", flush=True)
