import pandas as pd
import pytest

import bandit
from bandit.reporting.sentences import paper_claims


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
    assert "0 of the three" in result.verdict
    assert "simulation" in result.summary
    assert all("not shown" in claim for claim in paper_claims(result))


def test_the_published_figures_are_the_papers(result, shared_data):
    table = pd.read_csv(shared_data / "li2010_table1.csv", index_col=0)
    ours = [[cell.published_deployed, cell.published_learning] for cell in result.cells]
    assert ours == table.to_numpy().reshape(-1, 2).tolist()
