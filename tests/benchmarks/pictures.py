"""Retakes docs/images. Run it as `python -m tests.benchmarks.pictures [NAME]...`."""

import io
import os
import shutil
import sys
import tempfile
from pathlib import Path

from PIL import Image
from playwright.sync_api import sync_playwright

from bandit.environments.loading import load_scenario
from bandit.runs.saved import SavedRun
from bandit.store import Store
from tests.browser.actions import charts, choose, go_to, press, sees, settle
from tests.browser.conftest import APP, BROWSERS, QUIET, Site, watched

IMAGES = APP.parent / "docs" / "images"


def look(tab, pause=0):
    tab.mouse.move(0, 0)
    tab.evaluate("document.activeElement.blur()")
    tab.wait_for_timeout(pause)
    return Image.open(io.BytesIO(tab.screenshot()))


def still(tab, name, height):
    tab.set_viewport_size({"width": 1280, "height": height})
    look(tab, 3000).save(IMAGES / f"{name}.png", optimize=True)


def open_all(tab, topic):
    unopened = tab.locator(f"button.nb-card[aria-pressed=false]:has(:text-is('{topic}'))")
    while unopened.count():
        unopened.first.click()


def play(site):
    tab = site.open()
    for turn in range(1, 7):
        sees(tab, f"Round {turn}.")
        open_all(tab, "Sport")
        if turn < 6:
            open_all(tab, "Science")
            press(tab, "Next edition")
    still(tab, "play", 800)


def opening(site):
    """A reader who likes sport and science plays four rounds, and then the crowd comes."""
    tab, frames = site.open(), []
    sees(tab, "Next edition")
    settle(tab)
    for _ in range(4):
        frames.append((look(tab, 1500), 1000))
        for topic in ("Sport", "Science"):
            open_all(tab, topic)
            frames.append((look(tab, 600), 600))
        press(tab, "Next edition")
    frames.append((look(tab, 1500), 2000))
    go_to(tab, "Live")
    for visits in ["10"] * 4 + ["100"] * 10:
        tab.get_by_role("radio", name=visits, exact=True).click()
        settle(tab)
        press(tab, "Step")
        frames.append((look(tab, 1900), 350))
    (first, *rest), times = zip(*frames, strict=True)
    more = {"append_images": rest, "duration": [*times[:-1], 2500], "quality": 65, "method": 6}
    # Whole frames, since lossy differences leave ghosts of the page before.
    first.save(IMAGES / "opening.webp", save_all=True, kmax=1, **more)


def live(site):
    saved = SavedRun.create(Store(), "A day on the site", load_scenario("today"))
    saved.advance(150_000, seconds=600)
    saved.publish("Science", "Comet visible to the naked eye tonight")
    tab = site.open("/live")
    charts(tab, 5)
    still(tab, "live", 800)


def confidence(site):
    SavedRun.create(Store(), "Front pages", load_scenario("edition")).advance(600, seconds=600)
    tab = site.open("/confidence")
    choose(tab, "Side by side with", "Hybrid LinUCB")
    still(tab, "confidence", 830)


def tune(site):
    sees(tab := site.open("/tune"), "Repeat this study")
    still(tab, "tune", 915)


def replay(site):
    sees(tab := site.open("/replay"), "Next step")
    still(tab, "replay", 1090)


PICTURES = {take.__name__: take for take in (opening, play, live, confidence, tune, replay)}

if __name__ == "__main__":
    with sync_playwright() as playwright:
        path = next(filter(None, map(shutil.which, BROWSERS)))
        browser = playwright.chromium.launch(executable_path=path, args=QUIET.split())
        for name in sys.argv[1:] or PICTURES:
            with tempfile.TemporaryDirectory() as folder:
                os.environ["NEWSBANDIT_DB"] = str(Path(folder) / "pictures.db")
                with watched(Site(browser, Path(folder))) as site:
                    PICTURES[name](site)
