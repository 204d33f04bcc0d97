"""A running study's drafts can be drawn, and the last of them is its result."""

import pytest

import bandit
from bandit.environments.loading import load_scenario
from bandit.reporting.drafts import draft_figure
from bandit.studies.replay import replicates
from bandit.studies.replay.log_file import write_log
from bandit.studies.replay.simulated_log import SimulatedLog


def titles(drafts):
    return [draft_figure(draft).layout.title.text for draft in drafts]


def test_a_comparison_grows_by_whole_seeds():
    drafts, given = [], {"visits": 200, "settings": {"positions": 2}, "jobs": 1}
    result = bandit.compare("classroom", ["linucb", "ucb"], seeds=3, watch=drafts.append, **given)
    assert titles(drafts) == [f"<b>After {n} of 3 seeds</b>" for n in (1, 2, 3)]
    assert drafts[-1].curves() == result.curves
    first = bandit.compare("classroom", ["linucb", "ucb"], seeds=1, **given)
    assert drafts[0].curves() == first.curves


@pytest.mark.parametrize("grid", [{"alpha": [0.1, 1]}, {"alpha": [0.1, 1], "ridge": [1, 9]}])
@pytest.mark.parametrize("on_a_log", [False, True])
def test_a_sweep_ends_on_the_figures_of_its_search(tmp_path, grid, on_a_log):
    source, options, drafts = "classroom", {"visits": 200, "seeds": 2}, []
    if on_a_log:
        source, options = tmp_path / "log.csv", {"repeats": 2}
        write_log(SimulatedLog(load_scenario("classroom"), 2000), source)
    result = bandit.tune(source, "linucb", grid, watch=drafts.append, jobs=1, **options)
    assert ("1,000 of 1,000 events" if on_a_log else "2 of 2 seeds") in titles(drafts)[-1]
    assert drafts[-1].rates().value == pytest.approx([point.ctr.value for point in result.grid])


def test_a_replay_grows_along_its_log(monkeypatch):
    monkeypatch.setattr(replicates, "_NUMBERS_IN_A_BATCH", 1)
    drafts, log = [], SimulatedLog(load_scenario("cold-start"), 5000)
    result = bandit.replay(log, ["linucb", "random"], repeats=2, dr=False, watch=drafts.append)
    lengths = [len(draft.curves.logged) for draft in drafts]
    assert lengths[0] < lengths[-1]
    assert titles([drafts[0], drafts[-1]])[-1] == "<b>After 5,000 of 5,000 events</b>"
    assert drafts[-1].curves == result.curves
