import copy
import pickle
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from bandit import Agent, BanditError


def test_a_number_and_its_text_are_one_id_returned_as_given():
    agent = Agent("egreedy:epsilon=0")
    agent.learn([1], "7", 1)
    assert agent.choose([1], [8, 7]).article == 7
    assert agent.choose([1], ["8", "7"]).article == "7"
    assert agent.explain([1], [7, "007"])["mean"].to_dict() == {7: 1, "007": 0}


def test_a_call_uses_the_features_that_it_gives_or_else_the_latest():
    agent, x = Agent("linucb-hybrid"), np.array([1.0, 2.0])
    agent.choose(x, {"a": [1, 0], "b": [1, 0]})
    agent.choose(x, {"a": [0, 1]})
    agent.learn(x, "a", 1)
    agent.learn(x, "a", 0, features=[1, 1])
    rows = np.array([[*np.kron(x, v), *x] for v in ([0, 1], [1, 1])])
    beta = np.linalg.solve(rows.T @ rows + np.eye(6), rows[0])[:4]
    assert agent.explain(x, {"b": [0, 5]})["mean"]["b"] == pytest.approx(np.kron(x, [0, 5]) @ beta)
    assert agent.explain(x, ["b"])["mean"]["b"] == pytest.approx(np.kron(x, [1, 0]) @ beta)


def test_hybrid_needs_features_for_an_article_it_has_not_met():
    agent = Agent("linucb-hybrid")
    agent.choose([1], {"a": [1, 0]})
    with pytest.raises(BanditError, match="'b' has no features"):
        agent.learn([1], "b", 1)


def test_a_rule_with_no_bonus_shows_zero():
    table = Agent("lints").explain([1, 1], ["a"])
    assert table.columns.tolist() == ["mean", "width", "bonus", "score"]
    assert table.loc["a"].tolist() == pytest.approx([0, 2**0.5, 0, 0])


@pytest.mark.parametrize("pool", ["abc", [1.5], [None], [True], 3])
def test_a_pool_that_is_not_ids_is_refused(pool):
    with pytest.raises(BanditError):
        Agent().choose([1], pool)


def test_too_large_a_model_is_refused_before_it_is_made():
    with pytest.raises(BanditError, match="shared weights"):
        Agent("linucb-hybrid").choose(np.ones(100), {"a": np.ones(100)})
    with pytest.raises(BanditError, match="GB"):
        Agent("linucb").choose(np.ones(2000), range(1000))


def test_loading_refuses_what_is_not_a_saved_agent(tmp_path):
    agent, path = Agent(), tmp_path / "agent"
    agent.learn([1], "a", 1)
    agent.save(path)
    for content in (b"", path.read_bytes()[:-200], pickle.dumps([1])):
        path.write_bytes(content)
        with pytest.raises(BanditError, match="damaged"):
            Agent.load(path)
    with pytest.raises(BanditError, match="Cannot read"):
        Agent.load(tmp_path / "absent")


def test_every_call_counts_when_threads_share_an_agent():
    agent, calls = Agent("linucb"), 400

    def serve(thread):
        for call in range(calls):
            agent.choose([1], ["old", f"{thread}-{call}"])  # new ids make the model grow
            agent.learn([1], "old", 1)
            if call % 100 == 0:
                assert pickle.loads(pickle.dumps(agent)).fit("old").views > call

    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    try:
        with ThreadPoolExecutor(4) as threads:
            list(threads.map(serve, range(4)))
    finally:
        sys.setswitchinterval(interval)
    assert agent.fit("old").views == agent.fit("old").b[0] == 4 * calls


def test_a_copy_of_an_agent_goes_its_own_way():
    agent = Agent("linucb")
    agent.learn([1], "a", 1)
    twin = copy.deepcopy(agent)
    twin.learn([1], "a", 1)
    assert (agent.fit("a").views, twin.fit("a").views) == (1, 2)


@pytest.mark.parametrize(
    "index", [b"[" * 100_000, b'{"facts": 1, "arrays": [], "parts": {}}'], ids=len
)
def test_loading_refuses_an_odd_index(index, tmp_path):
    np.savez(tmp_path / "agent.npz", index=np.frombuffer(index, np.uint8))
    with pytest.raises(BanditError, match="damaged"):
        Agent.load(tmp_path / "agent.npz")
