"""An agent saved in each format loads, and goes on as it did when it was saved."""

from pathlib import Path

import pytest

from bandit import Agent
from bandit.engine.agent import FORMAT

FROZEN = Path(__file__).parent / "frozen"
# What each was then taught, a pool, and the scores that the version which saved it gave.
NEXT = {
    1: (
        ([1, 0, 1], "a", 1),
        ["a", "b", 7],
        [1.059121845369026, 0.7630489758474214, 0.6263984858881778],
    ),
    2: (
        ({"age": 30, "device": "PC"}, "a0", 15),
        ["a0", "a1", "new"],
        [0.185502308414786, 0.1428609792031516, 0.16281590940072133],
    ),
}


@pytest.mark.parametrize("format", range(1, FORMAT + 1))
def test_it_goes_on(format):
    agent, (outcome, pool, scores) = Agent.load(FROZEN / f"agent-{format}.npz"), NEXT[format]
    agent.learn(*outcome)
    assert agent.explain(outcome[0], pool).score.tolist() == pytest.approx(scores, abs=1e-9)
