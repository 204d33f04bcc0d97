import json

import numpy as np
import pytest

from bandit.environments.loading import load_scenario
from bandit.policies.spec import parse_line_up
from bandit.runs.confidence import Knowledge, truths
from bandit.runs.preview import preview
from bandit.runs.run import Run
from bandit.runs.saved import SavedRun
from bandit.runs.wall import MOST_TILES, tiles, wall_readers
from bandit.store import Store


def run_of(scenario, specs, visits, **settings):
    run = Run.start(load_scenario(scenario, settings), 0, parse_line_up(specs))
    run.advance(visits)
    return run


def test_ellipses_shrink_and_a_breaking_story_is_the_widest():
    run = run_of("steady", ["linucb"], 0)
    first = [tile.shape.long for tile in tiles(run, 0)]
    run.advance(5000)
    later = [tile.shape for tile in tiles(run, 0)]
    assert all(shape.long < long for shape, long in zip(later, first, strict=True))
    assert all(shape.long < shape.widest < 1 for shape in later)
    story = run.editor.publish("Sport", "Extra time", 2)
    assert max(tiles(run, 0), key=lambda tile: tile.shape.long).story == story


def test_a_star_is_inside_its_ellipse_only_if_the_truth_is():
    run = run_of("steady", ["linucb"], 5000)
    contexts, drawn = np.array(list(wall_readers(run).values())), []
    for tile in tiles(run, 0):
        long, short, degrees, truth, _ = tile.shape
        turned = complex(*truth) * np.exp(-1j * np.radians(degrees))
        drawn.append(np.hypot(turned.real / long, turned.imag / short) <= 1)
    pairs = zip(Knowledge(run, 0).ellipsoids, truths(run, contexts), strict=True)
    assert drawn == [whole.project(contexts).holds(truth) for whole, truth in pairs]
    assert 0 < sum(drawn) < len(drawn)


def test_a_large_pool_shows_its_newest_and_its_most_shown():
    run = run_of("today", ["linucb:alpha=0.01"], 3000, articles=1000)
    story = run.editor.publish("Sport", "Extra time", 2)
    wall = tiles(run, 0)
    assert len(wall) == MOST_TILES
    assert story in [tile.story for tile in wall]
    assert max(tile.views for tile in wall) == run.trail_now()[:, -1].max()


@pytest.mark.parametrize(("spec", "has_bars"), [("ucb", True), ("random", False)])
def test_a_policy_without_ellipses_has_bars_or_nothing(spec, has_bars):
    wall = tiles(run_of("classroom", [spec], 2), 0)  # so that one story has not been seen
    assert [tile.shape and tile.shape.short for tile in wall] == [0 if has_bars else None] * 3
    assert sum(tile.estimate is None for tile in wall) == (1 if has_bars else 3)
    json.dumps([tile[1:] for tile in wall], allow_nan=False)


def test_a_preview_saves_nothing_and_comes_true():
    saved = SavedRun.create(Store(), "run", load_scenario("classroom"), ["linucb"])
    before, ahead = saved.load()[0], preview(saved, seconds=600)
    assert saved.load()[0] == before
    assert saved.advance(ahead.visits, seconds=600).clicks == ahead.clicks
    assert ahead.visits == 1000
