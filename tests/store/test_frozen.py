"""What any release stored opens, whole, and goes on."""

import json
import lzma
from pathlib import Path

import pytest

from bandit.execution.threads import silent
from bandit.runs import play, views
from bandit.runs.play_words import sentence
from bandit.runs.saved import SavedRun
from bandit.runs.wall import tiles
from bandit.store import Store
from bandit.store.tables import REVISION
from bandit.studies.saved import load_study, run_study
from tests.store.frozen.make import contents

FROZEN = Path(__file__).parent / "frozen"


@pytest.mark.parametrize("schema", sorted({REVISION, *(p.stem for p in FROZEN.glob("*.json"))}))
def test_a_frozen_database_opens_and_goes_on(schema, database):
    database.write_bytes(lzma.decompress((FROZEN / f"{schema}.db.xz").read_bytes()))
    store, expected = Store(), json.loads((FROZEN / f"{schema}.json").read_text())
    found = contents(store)
    assert found["exact"] == expected["exact"]
    assert found["numbers"] == pytest.approx(expected["numbers"], abs=1e-9)

    saved = SavedRun(store, 1)
    run = saved.load()[1]
    assert sentence(run, play.offer_round(run)).startswith("300 simulated readers so far.")
    clicks = views.answers_table(run, store.runs.journal(1, "answer"))
    assert (clicks["position"].tolist(), clicks["click"][0]) == ([1] * 4, 1)
    saved.undo(saved.load()[0].undoable)
    assert saved.answer(play.offer_round(saved.load()[1]), []).play_state.turns == 1
    run = saved.advance(400, seconds=600)
    assert run.visits == 700
    for policy, spec in enumerate(run.specs):
        wall = tiles(run, policy)
        json.dumps([tile[1:] for tile in wall], allow_nan=False)
        assert all(bool(tile.shape) == spec.policy.has_width for tile in wall)
    assert all(now > then for now, then in zip(run.clicks, found["exact"]["clicks"], strict=True))
    for summary in store.studies.summaries():
        study = load_study(store, summary.id)
        assert study.result.figure().data
        run_study(store, study.request, silent, study.id)
        assert load_study(store, study.id).result.table.shape == study.result.table.shape
