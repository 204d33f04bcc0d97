"""An agent saved in each format loads, and goes on as it did when it was saved."""

from pathlib import Path

import pytest

from bandit import Agent
from bandit.engine import agent as agents
from bandit.engine import learner

FROZEN = Path(__file__).parent / "frozen"
# What each was then taught, a pool, and the scores that the version which saved it gave.
NEXT = {
    "agent-1": (
        ([1, 0, 1], "a", 1),
        ["a", "b", 7],
        [1.059121845369026, 0.7630489758474214, 0.6263984858881778],
    ),
    "agent-2": (
        ({"age": 30, "device": "PC"}, "a0", 15),
        ["a0", "a1", "new"],
        [0.185502308414786, 0.1428609792031516, 0.16281590940072133],
    ),
    "learner-2": (
        ([0.3, 0.6, 1], "a", 1),
        ["a", "b", "new"],
        [0.30092938459443996, 0.2065752833575589, 0.41362591687335626],
    ),
}


@pytest.mark.parametrize(
    "name", sorted({*NEXT, f"agent-{agents.FORMAT}", f"learner-{learner.FORMAT}"})
)
def test_it_goes_on(name):
    agent, (outcome, pool, scores) = Agent.load(FROZEN / f"{name}.npz"), NEXT[name]
    agent.learn(*outcome)
    assert agent.explain(outcome[0], pool).score.tolist() == pytest.approx(scores, abs=1e-9)
