"""Seeded random use of every page, in two tabs, while studies run."""

import contextlib
import random
from collections import Counter

from playwright.sync_api import Error, expect

from bandit.environments.loading import load_scenario
from bandit.execution.threads import silent
from bandit.runs.saved import SavedRun
from bandit.store import Store
from bandit.studies.requests import CompareRequest, ReplayRequest, Simulation, TuneRequest
from bandit.studies.saved import run_study
from tests.browser.actions import button, sees, type_in
from tests.studies.replay.small_logs import two_article_log

PAGES = ["Play", "Live", "Confidence", "Compare", "Tune", "Replay", "Learn", "Runs"]
TEXTS = ["0", "1", "2", "3", "7", "0.5", "-1", "2e4", "0,5", "", "junk"]
LAYERS = ["[role=menu]", "[data-testid=stPopoverBody]", "[role=dialog]", "[data-testid=stMain]"]
BUTTONS = (
    "button:enabled:not([aria-label^=Help], .modebar-btn, [data-testid*=Toolbar] *, "
    "[data-testid=stFileUploaderDropzone] *, [data-testid=stCode] *), "
    "[role=tab], [role=menuitem], summary, [data-testid=stCheckbox] label"
)


def prepare(folder):
    """Small runs and studies, so that there is something to open, and to delete."""
    store, scenario = Store(), load_scenario("classroom")
    for name in ("one", "two", "three"):
        SavedRun.create(store, name, scenario, ["egreedy", "linucb"]).advance(200, seconds=60)
    for request in 2 * [
        CompareRequest(scenario=scenario, policies=["linucb", "egreedy"], visits=500),
        TuneRequest(source=scenario, policy="linucb", grid={"alpha": [0.5, 1]}),
        ReplayRequest(log=Simulation(scenario=scenario, events=2000), policies=["linucb"]),
    ]:
        run_study(store, request, silent)
    two_article_log(2000).to_csv(folder / "log.csv", index=False)


class Monkey:
    """It never waits for the page, so most actions meet one that is still being redrawn."""

    def __init__(self, site, seed, lag):
        self.site, self.rng, self.done = site, random.Random(seed), Counter()
        self.tabs = [site.open(path, lag=lag) for path in ("/compare", "/live")]
        self.history, self.pages = [], []

    def run(self, actions):
        """Stays a few actions on each page, and takes the pages in shuffled rounds."""
        weights = {self.click: 10, self.double_click: 2, self.type: 5, self.choose: 3}
        weights |= {self.edit_scenario: 3, self.run_study: 2, self.escape: 1, self.upload: 1}
        weights |= {self.back: 0.7, self.reload: 0.3, self.play: 4}
        self.start_long_study(self.tabs[0])
        button(self.tabs[1], "Start").click()
        while self.done.total() < actions:
            tab = self.rng.choice(self.tabs)
            goal = self.done.total() + 4
            for action in self.rng.choices(list(weights), list(weights.values()), k=20):
                if self.done.total() < goal:
                    self.attempt(tab, action)
            self.attempt(tab, self.go)
        for tab in self.tabs:
            tab.wait_for_timeout(2000)
            self.check(tab)

    def attempt(self, tab, action):
        """Its target may be absent, gone or covered by now, and then it does not count."""
        tab.set_default_timeout(2500)
        with contextlib.suppress(Error, IndexError):
            action(tab)
            self.done[action.__name__] += 1
            self.history.append((self.tabs.index(tab), tab.url, action.__name__))
            tab.wait_for_timeout(self.rng.choice([0, 50, 300, 1200]))
        self.check(tab)

    def check(self, tab):
        trail = f"after {self.history[-8:]}"
        assert self.site.faults == [], trail
        assert "Traceback" not in (log := self.site.take_log()), f"{log} {trail}"
        expect(tab.locator("h1"), trail).to_have_count(1, timeout=60_000)
        expect(tab.get_by_test_id("stException"), trail).to_have_count(0)

    def start_long_study(self, tab):
        type_in(tab, "Visits", "1e9")
        button(tab, "Run comparison").click()
        sees(tab, "2 policies on classroom")

    def any_of(self, tab, selector):
        """In the topmost layer, as a person would."""
        layer = next(filter(lambda layer: tab.locator(layer).count(), LAYERS), "body")
        found = tab.locator(layer).last.locator(selector).filter(visible=True)
        return found.nth(self.rng.choice(range(found.count())))

    def go(self, tab):
        self.pages = self.pages or self.rng.sample(PAGES, len(PAGES))
        for _ in range(2):
            self.escape(tab)
        tab.get_by_test_id("stTopNavLink").filter(has_text=self.pages[-1]).last.click()
        page = self.pages.pop()
        if self.rng.random() < 0.8:
            tab.wait_for_url(lambda url: page.lower() in url or page == "Play", timeout=10_000)
            tab.wait_for_timeout(500)

    def click(self, tab):
        self.any_of(tab, BUTTONS).click()

    def double_click(self, tab):
        self.any_of(tab, BUTTONS).dblclick(delay=self.rng.choice([0, 200]))

    def type(self, tab):
        field = self.any_of(tab, "input:enabled:is([type=text], [type=number]):not([role])")
        field.click()
        field.press("Control+a")
        tab.keyboard.type(self.rng.choice(TEXTS))
        tab.keyboard.press(self.rng.choice(["Enter", "Tab", "Shift"]))

    def choose(self, tab):
        self.any_of(tab, "[role=combobox]").click()
        options = tab.get_by_role("option")
        options.first.wait_for()
        options.nth(self.rng.choice(range(options.count()))).click()

    def edit_scenario(self, tab):
        self.any_of(tab, "button:has(:text-is('Edit')), .st-key-new-run button").click()
        tab.locator(".st-key-scenario-editor input, [role=dialog] input").first.wait_for()
        self.type(tab)
        self.escape(tab)

    def run_study(self, tab):
        self.any_of(tab, "button:enabled[kind=primary]").click()

    def play(self, tab):
        self.any_of(tab, "button.nb-card").focus()
        tab.keyboard.type("".join(self.rng.choices("12nnu", k=4)))

    def escape(self, tab):
        tab.keyboard.press("Escape")

    def upload(self, tab):
        self.any_of(tab, "[role=radio]:has-text('Your own log')").click()
        files = tab.locator("input[type=file]").first
        files.set_input_files(self.site.folder / "log.csv", timeout=4000)

    def back(self, tab):
        # The first entries are the blank tab and the page that it opened on.
        tab.evaluate("navigation.canGoBack && history.back()")

    def reload(self, tab):
        tab.reload(timeout=60_000)
