"""A fitted scenario goes wherever a built-in one does, and its file is safe to open."""

import io
import json
import zipfile
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import bandit
from bandit import BanditError
from bandit.environments import scenario_file
from bandit.environments.factory import make_environment
from bandit.environments.loading import load_scenario, scenario_from_file
from bandit.runs import archive, play, play_words, views, wall
from bandit.runs.caveats import caveats
from bandit.runs.confidence import Knowledge
from bandit.runs.saved import SavedRun
from bandit.store import Store
from tests.studies import shop
from tests.studies.fit.test_from_tables import headline_tests, labelled

KINDS = ["log", "labels", "tests"]
FROZEN = Path(__file__).parent / "frozen"


@cache
def fitted(kind):
    if kind == "labels":
        return bandit.fit(labelled(), label="kind")
    if kind == "tests":
        return bandit.fit(
            headline_tests(0.4, 6)[0].assign(views=300, clicks=lambda t: t.clicks // 5), test="test"
        )
    log, rng = shop.logged(0, 3000), np.random.default_rng(0)
    others = [[a for a in shop.ARTICLES if a != shown] for shown in log.article]
    pools = [
        [a, *rng.permutation(o)[: 1 + n % 3]]
        for n, (a, o) in enumerate(zip(log.article, others, strict=True))
    ]
    log = log.assign(pool=list(map("|".join, pools)), propensity=[1 / len(p) for p in pools])
    return bandit.fit(log.assign(headline="On " + log.article, article_desk=log.article < "a5"))


def seen(environment, stops):
    found = []
    for stop in stops:
        for visits, baselines in environment.blocks(stop):
            ids = np.array(visits.articles)[visits.pools[visits.pool_of, 0]]
            columns = visits.contexts, visits.outcomes[:, :, :2], visits.truth[:, :2], baselines.T
            found += zip(ids, *(column.tolist() for column in columns), strict=True)
    return found


@pytest.mark.parametrize("kind", KINDS)
def test_visits_do_not_depend_on_how_they_are_cut(kind):
    scenario = load_scenario(fitted(kind), {"positions": 2})
    whole, stepped = (make_environment(scenario, 3) for _ in range(2))
    first = seen(stepped, [1, 2, 77, 1000])
    resumed = make_environment(scenario, 3, saved=json.loads(json.dumps(stepped.snapshot())))
    assert first + seen(resumed, [1001, 8000]) == seen(whole, [8000])


@pytest.mark.parametrize("kind", KINDS)
def test_a_run_keeps_its_own_copy_and_every_view_works(kind, tmp_path):
    fitted(kind).save(path := tmp_path / "site.nbscenario")
    scenario = load_scenario(path, {"delay": 7, "positions": 2})
    saved = SavedRun.create(Store(), "mine", scenario, ["ab-test:views=9", "linucb", "auto"])
    path.unlink()
    saved.advance(1500, seconds=60)
    shown = play.offer_round(saved.load()[1])
    saved.answer(shown, [shown.page(1)[0].id])
    copy = archive.import_run(Store(), io.BytesIO(archive.export_run(Store(), saved.id)), "run")
    run, twin = (one.advance(9000, seconds=60) for one in (saved, SavedRun(Store(), copy)))
    assert run.clicks == twin.clicks and min(run.clicks) > 0

    shown = play.offer_round(run)
    assert play_words.sentence(run, shown)
    assert views.traffic(run)[0].headline.notna().all() and len(views.width_trails(run, 1))
    for policy in range(3):
        assert len(wall.tiles(run, policy)) == len(run.pool)
        assert Knowledge(run, policy).ranking(shown.context).truth.between(0, 1).all()
    assert Knowledge(run, 2).shared_effect().shape[1] == len(scenario.topics)
    assert caveats(run, [0, 1], "proven")


@pytest.mark.parametrize("kind", KINDS)
def test_its_simulated_log_is_read_back(kind, tmp_path):
    from bandit.studies.replay.log_file import write_log
    from bandit.studies.replay.simulated_log import SimulatedLog

    write_log(SimulatedLog(fitted(kind), 2000), tmp_path / "log.csv")
    log = pd.read_csv(tmp_path / "log.csv")
    assert (log.propensity * (log.pool.str.count(r"\|") + 1)).to_numpy() == pytest.approx(1)
    assert bandit.replay(tmp_path / "log.csv", ["random"], dr=False).events == 2000


def test_settings_that_the_data_decide_are_refused():
    with pytest.raises(BanditError, match="takes articles from its data"):
        load_scenario(fitted("log"), {"articles": 5})
    with pytest.raises(BanditError, match="more than its least pool, 2"):
        load_scenario(fitted("log"), {"positions": 3})
    with pytest.raises(BanditError, match="no story of the data"):
        bandit.compare(fitted("log"), ["fixed:article=1"])


def test_a_damaged_file_is_refused_whole():
    content = fitted("tests").to_bytes()
    flipped = [
        content[:at] + bytes([content[at] ^ 1]) + content[at + 1 :]
        for at in range(60, len(content) - 200, 97)
    ]
    for damaged in b"", content[:-30], b"\x80\x04K\x01.", *flipped:
        try:
            assert scenario_from_file("a.nbscenario", damaged) == fitted("tests")  # a zip's padding
        except BanditError as error:
            assert "damaged" in str(error)


def test_a_newer_format_is_told_from_damage():
    with zipfile.ZipFile(file := io.BytesIO(), "w") as newer:
        newer.writestr("scenario.json", json.dumps({"format": scenario_file.FORMAT + 1}))
    with pytest.raises(BanditError, match="newer newsbandit"):
        scenario_from_file("a.nbscenario", file.getvalue())


@pytest.mark.parametrize("format", range(1, scenario_file.FORMAT + 1))
@pytest.mark.parametrize("kind", KINDS)
def test_a_frozen_file_gives_the_visits_that_it_gave(kind, format):
    result = bandit.compare(FROZEN / f"{kind}-{format}.nbscenario", ["random"], seeds=2)
    expected = json.loads((FROZEN / f"{format}.json").read_text())[kind]
    assert [result.policies[0].ctr.value, result.oracle_ctr] == pytest.approx(expected, rel=1e-6)
