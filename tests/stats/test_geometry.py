import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bandit import Agent, BanditError, geometry


def trained(spec, views=60, seed=0):
    rng, agent = np.random.default_rng(seed), Agent(spec)
    contexts = np.column_stack([rng.dirichlet(np.ones(3), views), np.ones(views)])
    rewards = (rng.random(views) < 0.3) * 1.0
    for x, reward in zip(contexts, rewards, strict=True):
        agent.learn(x, "a", reward, features=[0.5, 1])
    return agent, contexts, rewards


@pytest.mark.parametrize("spec", ["linucb:alpha=0.7", "linucb-hybrid:ridge=30", "linucb-theory"])
def test_outline_and_surface_reach_as_far_as_each_readers_bonus(spec):
    agent, contexts, _ = trained(spec)
    shape = geometry.ellipsoid(agent.fit("a"))
    for readers in (contexts[:2], contexts[:3]):
        shadow = shape.project(readers)
        edge = shadow.outline(2001) if len(readers) == 2 else shadow.surface(300).reshape(-1, 3)
        rows = [agent.explain(x, ["a"]).loc["a"] for x in readers]
        assert edge.max(axis=0) == pytest.approx([row["score"] for row in rows], abs=1e-4)
        assert np.ptp(edge, axis=0) / 2 == pytest.approx([row["bonus"] for row in rows], rel=1e-4)


def test_the_most_hopeful_point_is_on_the_edge_and_gives_the_score():
    agent, (x, *_), _ = trained("linucb")
    shape = geometry.ellipsoid(agent.fit("a"))
    step = shape.most_hopeful(x) - shape.centre
    assert (shape.centre + step) @ x == pytest.approx(agent.explain(x, ["a"])["score"]["a"])
    assert shape.holds([shape.centre + 0.999 * step, shape.centre + 1.001 * step]).tolist() == [
        True,
        False,
    ]


def test_the_pages_proven_radius_is_the_policys():
    proven = geometry.ellipsoid(trained("linucb:ridge=2")[0].fit("a"), "proven")
    assert proven.radius == pytest.approx(trained("linucb-theory:ridge=2")[0].fit("a").radius)


def test_hybrids_gain_and_shared_part_match_the_stacked_regression():
    agent, contexts, _ = trained("linucb-hybrid:ridge=5,shared_ridge=2")
    rows = np.hstack([np.kron(contexts, [0.5, 1]), contexts])
    penalties = np.array([2.0] * 8 + [5.0] * 4)
    gain = np.linalg.slogdet(np.diag(penalties) + rows.T @ rows)[1] - np.log(penalties).sum()
    assert agent.fit("a").gain == pytest.approx(gain)
    x, new = contexts[0], agent.fit("new", [0.5, 1])
    width = agent.explain(x, {"new": [0.5, 1]})["width"]["new"]
    assert geometry.shared_part(new, x) == pytest.approx(1 - x @ x / 5 / width**2)
    assert geometry.shared_part(trained("linucb")[0].fit("a"), x) == pytest.approx(0, abs=1e-9)


def test_the_direction_that_no_reader_reveals_never_shrinks():
    agent, contexts, _ = trained("linucb:alpha=1,ridge=4", views=900)
    unseen, *seen = geometry.axes_by_sight(geometry.ellipsoid(agent.fit("a")), contexts)
    assert (unseen[0], unseen[2]) == (pytest.approx(0.5), False)
    assert np.abs(unseen[1] @ [1, 1, 1, -1]) == pytest.approx(2)
    assert [length < 0.2 and visible for length, _, visible in seen] == [True] * 3


def test_a_path_agrees_with_the_agent_at_its_end():
    agent, contexts, rewards = trained("linucb:ridge=3")
    path, fit = geometry.path(contexts, rewards, 3), agent.fit("a")
    assert path.theta[-1] == pytest.approx(fit.theta)
    assert path.gain[-1] == pytest.approx(fit.gain)
    assert path.squared_widths[0] == pytest.approx(contexts[0] @ contexts[0] / 3)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.integers(0, 10**6), st.integers(1, 8), st.floats(0.01, 100), st.floats(0.05, 20))
def test_the_potential_lemma_holds_on_random_sequences(seed, features, ridge, scale):
    rng = np.random.default_rng(seed)
    contexts = scale * rng.normal(size=(300, features)) * rng.random(features) ** 3
    path = geometry.path(contexts, np.zeros(300), ridge)
    longest = np.linalg.norm(contexts, axis=1).max()
    bound = geometry.potential_bound(np.arange(1, 301), features, longest, ridge)
    assert (np.minimum(path.squared_widths, 1).cumsum() <= 2 * path.gain + 1e-9).all()
    assert (2 * path.gain <= bound + 1e-6).all()


def test_a_policy_with_no_ellipsoid_says_so():
    with pytest.raises(BanditError, match="no confidence ellipsoid"):
        trained("ucb")[0].fit("a")
