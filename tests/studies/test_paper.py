import re

import numpy as np
import pandas as pd
import pytest

import bandit
from bandit.environments.loading import load_scenario
from bandit.execution.executor import open_executor
from bandit.execution.threads import silent
from bandit.policies.spec import parse_spec
from bandit.reporting.sentences import paper_claims
from bandit.stats.estimates import mean_estimate
from bandit.studies.paper import judge
from bandit.studies.simulation import Candidate, Experiment, simulate


@pytest.fixture(scope="module")
def result():
    return bandit.paper(seeds=2, visits_per_day=1000)


def test_a_cell_is_a_week_of_its_tuned_setting(result):
    assert len(result.cells) == 8 * 6
    for cell in result.cells[::13]:
        week = {"visits": 7000, "seeds": 2, "settings": {"visits_per_day": 1000}}
        (policy,) = bandit.compare("today", [cell.spec], learn_share=cell.share, **week).policies
        assert (cell.learning, cell.deployed) == (policy.lift, policy.deployed_lift)


def test_settings_are_the_best_on_one_day_of_other_seeds(result):
    specs = [f"linucb:alpha={alpha}" for alpha in (0.05, 0.1, 0.15, 0.2, 0.3)]
    day = {"visits": 1000, "settings": {"visits_per_day": 1000}}
    two, four = (bandit.compare("today", specs, seeds=n, **day).table["ctr"] for n in (2, 4))
    assert result.cells[5 * 6].spec == specs[(2 * four - two).argmax()]


def test_two_seeds_of_a_tiny_site_show_nothing_and_say_so(result):
    assert "none of the three" in result.verdict
    assert "simulation" in result.summary
    assert all("not shown" in claim for claim in paper_claims(result))


@pytest.mark.parametrize(
    ("own", "strong", "holds", "said"),
    [
        (1.1, 1.1, [True, True], "shows all three findings in the paper. "),
        (1.0, 1.1, [False, True], "two of the three findings in the paper, and hybrid's lead only"),
        (1.0, 0.9, [False, False], "shows two of the three findings in the paper. "),
    ],
)
def test_claims_hold_where_every_gain_is_clear(result, own, strong, holds, said):
    """The published lifts with a little noise, and with hybrid's lead on scarce data as given."""
    rng = np.random.default_rng(0)
    learning, deployed = (
        np.reshape([cell.lift(bucket, True) for cell in result.cells], (8, 6))
        * rng.normal(1, 0.001, (8, 8, 6))
        for bucket in ("learning", "deployed")
    )
    deployed[..., -1] = rng.normal(1, 0.001, (8, 8))
    deployed[:, -1, -1] *= strong
    claims, verdict = judge(learning, deployed, np.full(8, own))
    assert [claim.holds for claim in claims] == [True, True, *holds]
    assert said in verdict
    leads = re.findall(r"(\S+)% \([^)]*\) (at the paper's ridge of 1|with ridge=300)", verdict)
    assert [1 + float(lead) / 100 for lead, _ in leads] == pytest.approx([own, strong], abs=0.002)


def test_the_lead_at_the_papers_ridge_is_a_week_of_a_tuned_setting(result):
    specs = [f"linucb-hybrid:ridge=1,alpha={alpha}" for alpha in (0.1, 0.2, 0.3, 0.45, 0.6)]
    site = {"learn_share": 0.01, "settings": {"visits_per_day": 1000}}
    two, four = (bandit.compare("today", specs, seeds=n, visits=1000, **site).table for n in (2, 4))
    best = specs[(2 * four["ctr"] - two["ctr"]).argmax()]
    scenario, rival = load_scenario("today", site["settings"]), result.rows["linucb"][-1].spec
    candidates = [Candidate(parse_spec(spec), 0.01) for spec in (best, rival)]
    with open_executor(1, None, None) as executor:
        week = simulate(Experiment(scenario, 7000, 0), candidates, range(2), executor, silent)
    lead = mean_estimate(week.deployed[:, 0] / week.deployed[:, 1] - 1)
    assert f"{lead.text('+.1%')} at the paper's ridge of 1" in result.verdict


def test_the_published_figures_are_the_papers(result, shared_data):
    table = pd.read_csv(shared_data / "li2010_table1.csv", index_col=0)
    ours = [[cell.published_deployed, cell.published_learning] for cell in result.cells]
    assert ours == table.to_numpy().reshape(-1, 2).tolist()
