"""What every policy in the catalogue promises. Each test rules out a fault seen elsewhere."""

from collections import Counter

import numpy as np
import pandas as pd
import pytest

from bandit import Agent, BanditError
from bandit.policies.catalogue import CATALOGUE
from bandit.policies.rules import OPTIMISM, SAMPLING
from bandit.policies.spec import parse_spec

_SET = {"fixed": "fixed:article=absent", "ab-test": "ab-test:views=100"}
SPECS = [_SET.get(name, name) for name in CATALOGUE]
LEARNERS = [spec for spec in SPECS if parse_spec(spec).policy.learns]
# Three articles, five context entries and two article features, so that no two can be mixed up.
X = [0.6, 0.1, 0.2, 0.1, 1.0]
POOL = {"a": [1.0, 0.0], "b": [0.0, 1.0], "c": [0.5, 0.5]}
ALIKE = {article: [1.0, 1.0] for article in "abc"}

every_policy = pytest.mark.parametrize("spec", SPECS)
every_learner = pytest.mark.parametrize("spec", LEARNERS)


def of_kind(kind):
    return pytest.mark.parametrize("spec", [s for s in SPECS if parse_spec(s).rule().kind == kind])


def serve(agent, visits, seed=0, before_each=lambda: None):
    """Lets readers through, most of whom like one article, and returns the decisions."""
    rng, decisions = np.random.default_rng(seed), []
    for _ in range(visits):
        x = [*rng.dirichlet(np.ones(4)), 1.0]
        before_each()
        decisions.append(agent.choose(x, POOL))
        article = decisions[-1].article
        agent.learn(x, article, float(rng.random() < (0.6 if article == "b" else 0.1)))
    return decisions


def teach(agent, rates, rounds):
    for visit in range(rounds):
        for article, rate in rates.items():
            agent.learn(X, article, float(visit % 10 < 10 * rate), features=POOL[article])


@every_policy
def test_an_untrained_policy_favours_no_position(spec):
    agent = Agent(spec)
    decisions = [agent.choose(X, ALIKE) for _ in range(3000)]
    counts = Counter(decision.article for decision in decisions)
    assert all(890 < counts[article] < 1110 for article in "abc")
    sampled = parse_spec(spec).rule().kind == SAMPLING
    assert all(d.probability == (None if sampled else pytest.approx(1 / 3)) for d in decisions)


@every_policy
@pytest.mark.parametrize(
    "mistake",
    [
        lambda agent: agent.choose([np.nan, 0, 0, 0, 1], POOL),
        lambda agent: agent.choose([np.inf, 0, 0, 0, 1], POOL),
        lambda agent: agent.choose(X[:3], POOL),
        lambda agent: agent.choose(X, []),
        lambda agent: agent.choose(X, ["a", "a"]),
        lambda agent: agent.learn(X, "a", np.nan),
        lambda agent: agent.learn(X, "a", 1.5),
        lambda agent: agent.learn([np.nan] * 5, "new", 1, features=[1, 1]),
    ],
)
def test_bad_input_is_refused_and_changes_nothing(spec, mistake):
    agent, twin = Agent(spec), Agent(spec)
    assert serve(agent, 5) == serve(twin, 5)
    with pytest.raises(BanditError):
        mistake(agent)
    assert serve(agent, 20) == serve(twin, 20)


@every_learner
def test_a_score_that_is_not_a_number_never_wins_in_silence(spec):
    agent = Agent(spec)
    teach(agent, {"a": 0.5, "b": 0.5, "c": 0.5}, 300)
    parts = list(agent._learner._index.model)
    for part in parts:
        if isinstance(part, tuple):
            parts += part
        elif isinstance(part, np.ndarray) and part.dtype == float:
            part[:] = np.nan
    with pytest.raises(BanditError, match="not a number"):
        agent.choose(X, POOL)


@every_learner
def test_state_goes_by_id(spec):
    agent = Agent(spec)
    teach(agent, {"a": 0.8, "b": 0.1}, 50)
    known = agent.explain(X, ["a", "b"])
    for _ in range(5):
        agent.choose(X, {f"other {n}": [0.3, 0.3] for n in range(20)})
    pd.testing.assert_frame_equal(agent.explain(X, ["b", "a"]).loc[["a", "b"]], known)

    unmet = agent.explain(X, {"new": POOL["a"]}).loc["new"]
    agent.retire("a")
    agent.choose(X, {"new": POOL["a"]})
    for article in ("new", "a"):
        now = agent.explain(X, {article: POOL["a"]}).loc[article]
        assert now.tolist() == pytest.approx(unmet.tolist())


@every_learner
def test_it_finds_the_best_article_when_articles_and_features_differ_in_number(spec):
    counts = Counter(decision.article for decision in serve(Agent(spec), 1500)[-500:])
    assert counts["b"] > 350


@of_kind(SAMPLING)
def test_draws_narrow_as_it_learns(spec):
    agent, worse = Agent(spec), []
    for rounds in (0, 1000):
        teach(agent, {"a": 0.5, "b": 0.3}, rounds)
        pool = {article: POOL[article] for article in "ab"}
        worse.append(np.mean([agent.choose(X, pool).article == "b" for _ in range(400)]))
    assert worse[0] > 0.3
    assert worse[1] < 0.02


@of_kind(OPTIMISM)
def test_bonuses_keep_up_with_what_was_learned(spec):
    agent = Agent(spec)
    teach(agent, {"a": 0.5, "b": 0.5}, 2)
    before = agent.explain(X, ["a", "b"])["bonus"]
    teach(agent, {"a": 0.5}, 200)
    after = agent.explain(X, ["a", "b"])["bonus"]
    assert after["a"] < before["a"] / 2
    assert after["b"] > 3 * after["a"]


@every_policy
@pytest.mark.parametrize("visits", [0, 200])
def test_a_reloaded_agent_goes_on_exactly(spec, visits, tmp_path):
    agent = Agent(spec, seed=3)
    serve(agent, visits)
    agent.save(tmp_path / "agent")
    reloaded = Agent.load(tmp_path / "agent")
    assert serve(reloaded, 900, seed=1) == serve(agent, 900, seed=1)
    pd.testing.assert_frame_equal(
        reloaded.explain(X, POOL), agent.explain(X, POOL), check_exact=True
    )


@every_policy
def test_looking_changes_nothing(spec):
    watched = Agent(spec)

    def look():
        watched.explain(X, {"stranger": [0.2, 0.9], **ALIKE})

    assert serve(watched, 100, before_each=look) == serve(Agent(spec), 100)


@every_learner
def test_a_late_reward_goes_to_its_own_article(spec):
    late, prompt = Agent(spec), Agent(spec)
    late.choose(X, {"a": POOL["a"]})
    late.choose([0, 0, 0, 1, 1], {"b": POOL["b"]})
    for agent in (late, prompt):
        for _ in range(100):
            agent.learn(X, "a", 1, features=POOL["a"])
    table = late.explain(X, POOL)
    assert table["mean"].idxmax() == "a"
    pd.testing.assert_frame_equal(table, prompt.explain(X, POOL))
