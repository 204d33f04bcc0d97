import io
import json
import pickle
import zipfile

import numpy as np
import pytest

from bandit import BanditError
from bandit.environments.loading import load_scenario
from bandit.runs import play
from bandit.runs.archive import export_run, import_run
from bandit.runs.saved import SavedRun
from bandit.snapshot import Snapshot
from bandit.store import Store


@pytest.fixture
def played(store):
    scenario = load_scenario("classroom", {"delay": 7})
    saved = SavedRun.create(store, "Лекция 3", scenario, ["linucb", "lints"])
    saved.advance(10, seconds=60)
    saved.publish("Sport", "=Goal")
    saved.answer(play.offer_round(saved.load()[1]), [])
    return saved


@pytest.fixture
def other(tmp_path):
    return Store(tmp_path / "other machine" / "base de données.db")


def repacked(content, name, change):
    file = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(file, "w") as new:
        for part in old.namelist():
            new.writestr(part, change(old.read(part)) if part == name else old.read(part))
    return file


def test_a_run_arrives_whole_and_goes_on_alike(played, store, other, contents):
    content = export_run(store, played.id)
    copy = SavedRun(other, import_run(other, io.BytesIO(content), "f"))
    assert other.runs.whole(copy.id) == store.runs.whole(played.id)
    for saved in (played, copy):
        saved.undo(saved.load()[0].undoable)
    assert contents(copy.advance(50, seconds=60)) == contents(played.advance(50, seconds=60))
    assert other.runs.get(import_run(other, io.BytesIO(content), "f")).name == "Лекция 3 2"


def test_damage_anywhere_is_refused_whole_or_harmless(played, store, other):
    content, refused = export_run(store, played.id), 0
    for at in np.random.default_rng(0).integers(len(content), size=60):
        for damaged in (content[:at], content[:at] + bytes([content[at] ^ 16]) + content[at + 1 :]):
            try:
                id = import_run(other, io.BytesIO(damaged), "f")
            except BanditError:
                refused += 1
            else:
                assert other.runs.whole(id) == store.runs.whole(played.id)
                other.runs.delete(id)
    assert refused > 110
    assert other.runs.summaries() == []


class Trap:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return self.path.touch, ()


def test_a_file_that_was_tampered_with_runs_nothing(played, store, other, tmp_path):
    def with_array(array):
        def change(content):
            snapshot = Snapshot.from_bytes(content)
            snapshot.parts["now"].parts["0"].parts["mailbox"].arrays["contexts"] = array
            return snapshot.to_bytes()

        return change

    def with_facts(**facts):
        return lambda text: json.dumps(json.loads(text) | facts)

    trap, content = Trap(tmp_path / "ran"), export_run(store, played.id)
    for name, change, cause in [
        ("now.npz", lambda _: pickle.dumps(trap), "damaged"),
        ("now.npz", with_array(np.array([trap])), "damaged"),
        ("now.npz", with_array(np.ones((3, 1))), "damaged"),
        ("moments/2.npz", lambda _: b"", "damaged"),
        ("run.json", with_facts(scenario={"name": "x", "segments": 9}), "not imported"),
        ("run.json", with_facts(seed=10**400), "damaged"),
        ("run.json", with_facts(moments=[[10**30, 0, False]]), "damaged"),
        ("run.json", with_facts(format=2, seed="later"), "newer"),
    ]:
        with pytest.raises(BanditError, match=cause):
            import_run(other, repacked(content, name, change), "f")
    assert not trap.path.exists()
    assert other.runs.summaries() == []
