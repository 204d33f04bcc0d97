"""Runs and studies need no more of an environment than its protocol."""

import numpy as np
import pytest

import bandit
from bandit.environments import factory
from bandit.environments.loading import load_scenario
from bandit.environments.news.readers import SegmentedAudience
from bandit.environments.protocol import Article, Block, Environment
from bandit.environments.streams import RandomStreams, Stream
from bandit.runs import play, views
from bandit.runs.confidence import Knowledge
from bandit.runs.saved import SavedRun
from bandit.store import Store
from bandit.visits import Visits

CTR = np.array([0.1, 0.6])


class TwoHeadlines(Environment):
    """Ids that are not numbers, fixed click rates, and no editor."""

    lengths = 2, 1
    pool = tuple(Article(id, "Sport", id.title(), "", [1.0]) for id in ("dull", "sharp"))

    def __init__(self, scenario, seed, replicate, saved):
        self.scenario, self.streams = scenario, RandomStreams(seed, replicate)
        self.audience = SegmentedAudience(scenario, self.streams)
        self.now = saved["now"] if saved else 0

    def blocks(self, until):
        while self.now < until:
            rng = self.streams.of(Stream.VISITS, self.now)
            reader, first = self.audience.draw(rng, 1), np.zeros(1, np.int64)
            pools, outcomes = np.array([[0, 1]]), 1.0 * (rng.random((1, 1, 1)) < CTR)
            visits = Visits(
                self.now, reader, *self.offer(), pools, first + 2, first, outcomes, CTR[None]
            )
            self.now += 1
            yield Block(visits, np.array([[CTR.mean()], [CTR.max()], [CTR.max()]]))

    def true_ctr(self, context):
        return CTR

    def arrival_number(self, article):
        return 1 + (article == "sharp")

    def snapshot(self):
        return {"now": self.now}


@pytest.fixture
def scenario(monkeypatch):
    monkeypatch.setattr(factory, "Simulator", TwoHeadlines)
    return load_scenario("classroom")


def test_a_comparison(scenario):
    result = bandit.compare(scenario, ["random", "linucb"], visits=300, seeds=3)
    assert (result.random_ctr, result.oracle_ctr) == pytest.approx((0.35, 0.6))
    assert result.pairs[0].winner == "linucb"


def test_a_run_is_saved_played_and_drawn_but_not_edited(scenario):
    saved = SavedRun.create(Store(), "other", scenario, ["linucb"])
    saved.advance(150, seconds=60)
    shown = play.offer_round(saved.load()[1])
    saved.answer(shown, ["sharp"])
    run = saved.advance(150, seconds=60)
    assert (run.visits, run.play_state.opened) == (300, 1)
    assert set(views.width_trails(run, 0)["headline"]) == {"Dull", "Sharp"}
    stories, shares = views.traffic(run)
    assert stories["story"].iloc[0] == "sharp" and shares[0, 0] > 0.8
    assert Knowledge(run, 0).ranking(shown.context)["truth"].tolist() == CTR.tolist()
    with pytest.raises(bandit.BanditError, match="cannot be edited"):
        saved.pull("dull")
