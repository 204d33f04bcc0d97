"""Pages in the simulator, and in the runs, studies and logs that are made from it."""

from itertools import permutations

import numpy as np
import pandas as pd
import pytest

import bandit
from bandit import BanditError
from bandit.environments.loading import load_scenario, parse_settings
from bandit.environments.news.simulator import Simulator
from bandit.policies.spec import parse_line_up
from bandit.runs import views
from bandit.runs.run import Run
from bandit.studies.replay.log_file import write_log
from bandit.studies.replay.simulated_log import SimulatedLog
from bandit.visits import at_places

TWO = {"positions": 2, "examination": [1, 0.5]}


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ("positions=0", "positions: .* greater than or equal to 1"),
        ("positions=4", "positions = 4 is more than articles = 3"),
        ("positions=3 offered=2", "more than offered = 2"),
        ("examination=[1,0.5]", "examination lists 2, and positions = 1"),
        ("positions=2 examination=[1,0]", "examination.2"),
        ("positions=2 examination=[1.5,1]", "examination.1"),
        ("positions=2 examination=1,0.5", "examination: .* square brackets"),
    ],
)
def test_bad_settings_are_refused(settings, cause):
    with pytest.raises(BanditError, match=cause):
        load_scenario("classroom", parse_settings(settings.split()))


def test_clicks_follow_examination_and_are_independent_across_positions():
    visits, _ = next(Simulator(load_scenario("classroom", {"positions": 3}), 0).blocks(4000))
    comet = visits.outcomes[:, :, 2]  # whose click probability is 0.2 for everyone
    assert comet.mean(axis=0) == pytest.approx([0.2, 0.126, 0.1], abs=0.02)
    assert np.corrcoef(comet.T) == pytest.approx(np.eye(3), abs=0.05)


@pytest.mark.parametrize("examination", [[1, 0.5], [0.3, 0.8]])
def test_the_baselines_are_pages(examination):
    scenario = load_scenario("steady", {"articles": 5, "positions": 2, "examination": examination})
    environment = Simulator(scenario, 0)
    visits, baselines = next(environment.blocks(50))
    pages = np.array(list(permutations(range(5), 2)))
    ctr = np.array([at_places(visits.page_truth, page).mean(axis=1) for page in pages])
    average = environment.true_ctr(environment.audience.context(environment.audience.shares))
    single = (average[pages] @ examination).argmax()
    assert baselines == pytest.approx(np.array([ctr.mean(axis=0), ctr[single], ctr.max(axis=0)]))


def test_a_page_stays_full_whatever_the_editor_pulls():
    environment = Simulator(load_scenario("front-page", {"articles": 3, "positions": 3}), 0)
    with pytest.raises(BanditError, match="too few stories"):
        environment.pull("1")
    environment.publish("Sport", "", 2)
    environment.pull("1")
    assert min(len(visits.articles) for visits, _ in environment.blocks(10_000)) == 3


def test_ctr_is_for_each_story_shown_and_regret_for_the_whole_page():
    random_ctr = np.mean([0.175, 0.175, 0.2]) * 0.75
    result = bandit.compare("classroom", ["random"], visits=4000, seeds=1, settings=TWO)
    (policy,) = result.policies
    run = Run.start(load_scenario("classroom", TWO), 0, parse_line_up(["random"]))
    run.advance(4000)
    (standing,) = views.standings(run).itertuples()
    rates = result.random_ctr, policy.ctr.value, policy.deployed_ctr.value, standing.deployed_ctr
    assert rates == pytest.approx([random_ctr] * 4, abs=0.002)
    assert policy.regret.value == pytest.approx(8000 * (result.oracle_ctr - policy.ctr.value))
    assert standing.regret == pytest.approx(policy.regret.value)
    assert standing.ctr == run.clicks[0] / 8000 == pytest.approx(random_ctr, abs=0.012)
    assert views.click_rates(run, False).policies[0, -1] == standing.ctr
    assert views.curves_table(run)["oracle_ctr"].iloc[-1] == pytest.approx(result.oracle_ctr)
    assert views.traffic(run)[1].sum() == pytest.approx(1)


def test_a_log_has_a_row_for_each_story_on_each_page(tmp_path):
    log = SimulatedLog(load_scenario("classroom", TWO), 5000, "egreedy:epsilon=0.6")
    clicks = write_log(log, tmp_path / "log.csv")
    rows = pd.read_csv(tmp_path / "log.csv")
    assert rows["page"].tolist() == np.repeat(np.arange(1, 5001), 2).tolist()
    assert rows["position"].tolist() == [1, 2] * 5000
    assert not rows.duplicated(["page", "article"]).any()
    comet = rows[rows["article"] == 3]
    weighted = (comet["click"] / comet["propensity"]).groupby(comet["position"]).sum() / 5000
    assert weighted.tolist() == pytest.approx([0.2, 0.1], abs=0.025)
    assert rows["click"].sum() == clicks
