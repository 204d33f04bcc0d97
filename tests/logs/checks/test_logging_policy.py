"""Propensities and rewards: what the logging policy did."""

import numpy as np
import pytest

from bandit.logs import open_log


def test_without_propensities_a_log_is_inspected_but_not_replayed(frame, read, refusal):
    del frame["propensity"]
    frame["click"] = [1, 0, 0, 0] * 150
    log = open_log(frame)
    assert (log.events, log.clicks, log.uniform) == (600, 150, False)
    assert refusal(frame) == log.refusal == log.notes[-1]
    assert "--uniform" in log.refusal
    assert "about 6,400 visits" in log.refusal  # 400 clicks x 4 articles / 25%
    found = read(frame, uniform=True)
    assert found.log.uniform and set(found.weights) == {4}


def test_uniform_is_refused_where_the_log_plainly_is_not(frame, rng, refusal):
    bare = frame.drop(columns="propensity")
    skewed = bare.assign(article=rng.choice(list("abcd"), 600, p=[0.55, 0.15, 0.15, 0.15]))
    assert "over all events, the article 'a'" in refusal(skewed, uniform=True)
    personal = bare.assign(article=np.where(bare.taste + rng.normal(0, 0.1, 600) > 0.5, "a", "b"))
    assert "where 'taste' is" in refusal(personal, uniform=True)
    assert "Drop --uniform" in refusal(frame.assign(propensity=[0.1, 0.7] * 300), uniform=True)


@pytest.mark.parametrize(
    ("cell", "named"),
    [("0", "'0'"), ("-0.1", "'-0.1'"), ("5", "'5'"), ("", "a missing value"), ("high", "'high'")],
)
def test_an_impossible_propensity_is_named(cell, named, refusal, write):
    path = write(f"article,click,PScore\na,1,0.5\nb,0,{cell}\n")
    assert f"log.csv, line 3, column 'PScore': {named} is not a" in refusal(path)


def test_weights_are_one_over_the_propensity(read, write):
    found = read(write("Item ID,Clicked,probability\n007,1,5%\n7,0,0.8\n"))
    assert (found.shown, found.weights, found.log.uniform) == (["007", "7"], [20, 1.25], False)


def test_rewards_beyond_one_are_scaled(read, write):
    found = read(write("arm,reward\na,-10\nb,0\na,30\n"), uniform=True)
    assert (found.rewards, found.log.reward_range) == ([0, 0.25, 1], (-10, 30))
    assert found.log.clicks == 1
