"""The classical interval, on clicks that owe nothing to the simulator."""

import numpy as np
import pytest

from bandit import Agent, geometry

SHARING = ["linucb-hybrid", "linucb-hybrid:ridge=200", "auto"]
PURE_READERS = np.column_stack([np.eye(3), np.ones(3)])
AVERAGE_READER = PURE_READERS.mean(axis=0)


def classical(agent, article="a", features=None):
    return geometry.ellipsoid(agent.fit(article, features), "classical")


def taught(spec, rewards):
    agent = Agent(spec)
    agent.choose([1], {"a": [1]})
    for reward in rewards:
        agent.learn([1], "a", reward)
    return agent


def readers(rng, count):
    return np.column_stack([rng.dirichlet([0.4] * 3, count), np.ones(count)])


def site(spec, seed, views):
    """Story n is shown to views[n] readers, in a random order. About 4% of them click."""
    rng, agent = np.random.default_rng(seed), Agent(spec)
    topics = np.eye(2)[np.arange(len(views)) % 2]
    chances = topics @ rng.uniform(0.02, 0.06, (2, 3)) * rng.uniform(0.6, 1.4, (len(views), 3))
    shown = rng.permutation(np.repeat(np.arange(len(views)), views))
    for story, x in zip(shown, readers(rng, len(shown)), strict=True):
        agent.learn(x, str(story), rng.random() < x[:3] @ chances[story], features=topics[story])
    return agent, topics, chances


@pytest.mark.parametrize(
    ("spec", "rewards", "squared_error"),
    [
        ("linucb", [], 1 / 4),
        ("linucb", [0] * 30, (2 / 33 * 30 + 1 / 34) / 31**2),
        ("linucb:ridge=10", [1] * 6 + [0] * 24, ((4.8 + 2) / 33 * 30 + 2.2 / 34 * 100) / 40**2),
        ("linucb", [0.5] * 20, (2 / 23 * 20 + 6 / 24) / 21**2),
        # One own and one shared weight, each with a penalty of 1, act as one with a penalty of 1/2.
        ("linucb-hybrid", [0] * 30, 2 / 33 * (30 + 2 * 0.5) / 30.5**2),
    ],
)
def test_by_hand(spec, rewards, squared_error):
    assert classical(taught(spec, rewards)).reach([1]) == pytest.approx(1.96 * squared_error**0.5)


@pytest.mark.parametrize("spec", ["linucb", "linucb:ridge=1e-5", "linucb-hybrid"])
def test_many_views_give_the_least_squares_interval(spec):
    rng, agent = np.random.default_rng(0), Agent(spec)
    contexts, rewards = readers(rng, 2000), rng.beta(0.3, 0.7, 2000)
    for x, reward in zip(contexts, rewards, strict=True):
        agent.learn(x, "a", reward, features=[1])
    mixes = contexts[:, :3]
    _, (residuals,), *_ = np.linalg.lstsq(mixes, rewards)
    usual = 1.96 * (residuals / (2000 - 3) * np.linalg.inv(mixes.T @ mixes)[0, 0]) ** 0.5
    assert classical(agent).reach(PURE_READERS[0]) == pytest.approx(usual, rel=0.01)


@pytest.mark.parametrize("spec", ["linucb", "linucb:ridge=300", *SHARING])
def test_a_story_with_no_click_is_doubted_most_when_least_seen(spec):
    agent, topics, _ = site(spec, 0, [300] * 4)
    reaches = []
    for views, x in enumerate(readers(np.random.default_rng(1), 300), 1):
        agent.learn(x, "a", 0, features=topics[0])
        if views in (3, 30, 300):
            reaches.append(classical(agent).reach(AVERAGE_READER))
        if views == 30:
            assert classical(agent).estimate(AVERAGE_READER) + reaches[-1] > 0.04
    assert reaches[0] > reaches[1] > reaches[2]


@pytest.mark.parametrize("spec", ["linucb", "linucb:ridge=300", *SHARING])
def test_it_holds_the_truth_for_stories_with_few_views_and_with_many(spec):
    views, held = [3, 10, 30, 30, 100, 100, 300, 300], []
    for seed in range(12):
        agent, topics, chances = site(spec, seed, views)
        shapes = [classical(agent, str(story), topic) for story, topic in enumerate(topics)]
        held += [
            [abs(shape.estimate(x) - x[:3] @ truth) <= shape.reach(x) for x in PURE_READERS]
            for shape, truth in zip(shapes, chances, strict=True)
        ]
    few, many = np.reshape(held, (12, 2, -1)).mean(axis=(0, 2))
    assert min(few, many) >= 0.9
