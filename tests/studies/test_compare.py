import tracemalloc

import pytest

import bandit


def test_classroom_comes_out_as_worked_by_hand():
    """With u uniform, story 3 always earns 0.2, and the other two 0.05 + 0.25u and its mirror."""
    result = bandit.compare("classroom", ["fixed:article=3", "fixed:article=1"], seeds=8)
    steady, sporty = result.policies
    assert result.best_single_ctr == pytest.approx(0.2)
    assert result.random_ctr == pytest.approx(0.55 / 3)
    assert result.oracle_ctr == pytest.approx(0.24, abs=0.001)
    assert [steady.ctr.value, steady.deployed_ctr.value] == pytest.approx([0.2, 0.2])
    assert steady.regret.value == pytest.approx(0.04 * 5000, rel=0.02)
    assert steady.lift.value == pytest.approx(0.6 / 0.55)
    assert sporty.ctr.low < 0.175 < sporty.ctr.high
    assert result.pairs[0].winner == "fixed:article=3"


def test_today_ranks_its_line_up_as_the_paper_does():
    result = bandit.compare("today", visits=450_000, seeds=6, seed=7)
    table = result.table.set_index(result.table["spec"].str.partition(":")[0])
    ctr = table["ctr"]
    assert ctr["random"] < ctr["egreedy-disjoint"] < ctr["linucb"] <= ctr["linucb-hybrid"]
    assert table["deployed_ctr"]["linucb"] > 1.08 * table["deployed_ctr"]["egreedy"]


def test_a_policys_result_depends_on_neither_line_up_nor_jobs():
    alone = bandit.compare("front-page", ["lints"], visits=3000, seeds=3, jobs=1)
    among = bandit.compare("front-page", ["egreedy", "lints:ridge=1"], visits=3000, seeds=3, jobs=2)
    assert among.policies[1].ctr == alone.policies[0].ctr


def test_equal_policies_are_seldom_called_different():
    specs = ["linucb:alpha=0.5", "linucb:alpha=0.5001"]
    pairs = [
        bandit.compare("classroom", specs, visits=70, seeds=5, seed=s).pairs[0] for s in range(40)
    ]
    assert sum(pair.winner is not None for pair in pairs) <= 4
    assert all("too close to call" in pair.verdict for pair in pairs if pair.winner is None)


def test_one_seed_gives_no_interval_and_no_winner():
    result = bandit.compare("classroom", ["random", "linucb"], seeds=1)
    assert result.policies[0].ctr.low is result.pairs[0].difference.high is None
    assert result.pairs[0].winner is None


def test_learning_from_less_earns_less():
    full, scarce = (
        bandit.compare("classroom", ["linucb:alpha=1"], learn_share=s) for s in (1, 0.01)
    )
    assert scarce.policies[0].ctr.high < full.policies[0].ctr.low


def test_memory_does_not_grow_with_visits():
    def peak(visits):
        tracemalloc.start()
        bandit.compare("today", ["linucb"], visits=visits, seeds=1, jobs=1)
        _, most = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return most

    peak(10)
    assert peak(5_000_000) < 1.2 * peak(1_000_000)


def test_the_figure_draws_the_table_and_the_database_is_untouched(database):
    result = bandit.compare("classroom", ["random", "linucb"], visits=500, seeds=2)
    ends = {trace.name: trace.y[-1] for trace in result.figure().data}
    assert [ends["Random"], ends["LinUCB"]] == pytest.approx(result.table["ctr"].tolist())
    assert not database.exists()


def test_progress_can_cancel():
    heard = []

    def progress(fraction):
        heard.append(fraction)
        if fraction > 0.1:
            raise KeyError("enough")

    with pytest.raises(KeyError, match="enough"):
        bandit.compare("classroom", progress=progress)
    assert max(heard) < 0.2


@pytest.mark.parametrize(
    "bad", [{"visits": 0}, {"seeds": 0}, {"learn_share": 0}, {"seed": -1}, {"jobs": 0}]
)
def test_bad_numbers_are_named(bad):
    with pytest.raises(bandit.BanditError, match=next(iter(bad))):
        bandit.compare("classroom", **bad)
