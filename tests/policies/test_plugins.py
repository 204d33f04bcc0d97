import re
from pathlib import Path

import pytest

import bandit
from bandit import Agent, BanditError
from bandit.environments.loading import load_scenario
from bandit.policies.catalogue import CATALOGUE
from bandit.runs import play, views
from bandit.runs.saved import SavedRun
from bandit.store import Store
from tests.policies import test_contract as contract

HOW_TO = (Path(__file__).resolve().parents[2] / "docs" / "own-policy.md").read_text("utf-8")
EXAMPLE = re.search(r"```python\n(.*?)```", HOW_TO, re.DOTALL)[1]
OTHERS = """
import numpy as np

class _Counts:
    def new_shared(self, length, features):
        return {"outcomes": 0}
    def new_article(self, length, features):
        return {"clicks": 0.0, "views": 0}
    def score(self, article, x):
        return article["clicks"] / (1 + article["views"]), 1 / np.sqrt(1 + article["views"])
    def learn(self, article, x, reward):
        article["clicks"] += reward
        article["views"] += 1
        self.shared["outcomes"] += 1

class SoftMax(_Counts):
    power = 2
    def chances(self, means, widths):
        weights = np.exp(means * len(range(self.power)) * np.sqrt(self.shared["outcomes"]))
        return weights / weights.sum()

class Beta(_Counts):
    def draw(self, article, x, rng):
        return rng.beta(1 + article["clicks"], 1 + article["views"] - article["clicks"])
"""


@pytest.fixture
def load(tmp_path):
    def load(code):
        (tmp_path / "mine.py").write_text(code)
        return bandit.load_plugin(tmp_path / "mine.py")

    return load


def test_the_example_with_no_hope_is_linucb(load):
    assert load(EXAMPLE) == ["hopeful"]
    assert CATALOGUE["hopeful"].defaults == {"alpha": 0.2, "hope": 0.05}
    mine, built_in = Agent("hopeful:hope=0,alpha=0.3"), Agent("linucb")
    for agent in (mine, built_in):
        contract.teach(agent, {"a": 0.3, "b": 0.6}, 20)
    assert mine.explain(contract.X, contract.POOL).to_numpy() == pytest.approx(
        built_in.explain(contract.X, contract.POOL).to_numpy()
    )


@pytest.mark.parametrize("spec", ["hopeful", "soft-max:power=3", "beta"])
def test_a_plugin_keeps_the_contract(load, spec, tmp_path):
    load(EXAMPLE + OTHERS)
    contract.test_state_goes_by_id(spec)
    contract.test_looking_changes_nothing(spec)
    contract.test_a_reloaded_agent_goes_on_exactly(spec, 200, tmp_path)
    contract.test_it_finds_the_best_article_when_articles_and_features_differ_in_number(spec)


def test_a_run_resumes_with_its_plugin_and_is_only_read_without(load, tmp_path):
    load(EXAMPLE)
    Agent("hopeful").save(tmp_path / "agent")
    scenario, specs = load_scenario("front-page", {"delay": 70}), ["hopeful", "linucb"]
    pieces, whole = (SavedRun.create(Store(), "run", scenario, specs) for _ in range(2))
    pieces.advance(250, seconds=60)
    clicks = whole.advance(600, seconds=60).clicks

    del CATALOGUE["hopeful"]
    run = whole.load()[1]
    assert views.standings(run)["clicks"].tolist() == clicks
    assert len(views.width_trails(run, 1)) and len(run.fits(1)) == 8
    for change in (pieces.advance, pieces.restart, lambda: Agent.load(tmp_path / "agent")):
        with pytest.raises(BanditError, match=r"--plugin mine.py|no policy 'hopeful'"):
            change()

    load(EXAMPLE)
    assert pieces.advance(350, seconds=60).clicks == clicks
    assert pieces.answer(play.offer_round(pieces.load()[1]), []).play_state.turns == 1


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("import numpy as np", "import nompy", r"plugin failed in mine.py, line 1. ModuleNotFound"),
        ("class Hopeful:", "class Hopeful", r"mine.py, line 4. SyntaxError"),
        ("(reward - self.hope)", "(1 / 0)", r"policy hopeful failed in mine.py, line 21. ZeroDiv"),
        ("np.eye(length)", "np.eye(length + 1)", r"line 15. ValueError"),
        (", np.sqrt(direction @ x)", "", r"line 14. .* a mean and a width"),
        ("self.hope + ", "np.nan + ", r"line 14. .* the mean nan"),
        ('article["b"] +=', "self.b =", r"line 21. .* would not be saved"),
        ('article["b"] +=', "x *=", r"line 21. .* read-only"),
        ("np.zeros(length)", "None", r"line 11. .* 'b' must hold numbers"),
        ("def learn", "def teach", "has no method learn"),
        ("hope = 0.05", "def __init__(self): pass", "has an __init__"),
        ('"optimism"', '"ucb"', "one of greedy, optimism"),
        ("Hopeful", "Linucb", "already a policy linucb"),
        ("Hopeful", "_Hidden", "has no class"),
    ],
)
def test_a_mistake_is_reported_as_the_plugins(load, old, new, cause):
    with pytest.raises(BanditError, match=cause):
        load(EXAMPLE.replace(old, new))
        bandit.compare("classroom", ["linucb", "hopeful"], visits=10, seeds=2)


def test_an_address_is_not_a_plugin():
    with pytest.raises(BanditError, match="Cannot read the plugin"):
        bandit.load_plugin("http://127.0.0.1:1/mine.py")
