"""Studies with large models."""

import weakref

import pandas as pd
import pytest

import bandit
from bandit.engine.learner import Learner
from bandit.policies.spec import parse_spec
from bandit.studies import simulation
from bandit.studies.replay import replicates

SPECS = [f"linucb:alpha={alpha}" for alpha in range(1, 7)]


@pytest.mark.parametrize("jobs", [1, 4])
def test_models_that_do_not_fit_together_run_in_turns(jobs, monkeypatch):
    def compare():
        return bandit.compare("classroom", SPECS, visits=200, seeds=2, jobs=jobs)

    def run_block(learner, *arguments):
        alive.add(learner)
        counts.append(len(alive))
        return original(learner, *arguments)

    together, original, alive, counts = compare(), Learner.run_block, weakref.WeakSet(), []
    each = Learner(parse_spec("linucb"), 2, 1).bytes_for(3)
    monkeypatch.setattr(simulation, "MOST_BYTES", 2 * each)
    monkeypatch.setattr(Learner, "run_block", run_block)
    assert compare() == together
    assert max(counts) <= 2


def test_one_model_that_cannot_fit_is_refused_before_any_work(monkeypatch):
    monkeypatch.delattr(Learner, "run_block")
    with pytest.raises(bandit.BanditError, match="GB of memory for 300 articles"):
        bandit.compare(
            "today", ["random", "linucb-kernel:landmarks=1024"], settings={"articles": 300}
        )


def test_a_log_whose_pool_outgrows_the_memory_is_refused_before_any_work(monkeypatch):
    pools = ["0|1"] * 9000 + ["|".join(map(str, range(50)))] * 1000
    sizes = pd.Series(pools).str.count(r"\|") + 1
    log = pd.DataFrame(
        {"article": sizes.index % sizes, "click": sizes.index % 3 == 0, "pool": pools}
    )
    monkeypatch.setattr(replicates, "MOST_BYTES", 1000)
    monkeypatch.setattr(replicates, "_NUMBERS_IN_A_BATCH", 1)
    monkeypatch.delattr(Learner, "run_block")
    with pytest.raises(bandit.BanditError, match="for 50 articles"):
        bandit.replay(log.assign(propensity=1 / sizes), ["linucb"], repeats=1, dr=False)
