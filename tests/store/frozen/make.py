"""Freezes a database of the current schema. Run it once for each schema, and never again.

Beside it goes what a later version must find there.
"""

import json
import lzma
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

from bandit.environments.loading import load_scenario
from bandit.execution.threads import silent
from bandit.policies.catalogue import CATALOGUE
from bandit.runs import play
from bandit.runs.saved import SavedRun
from bandit.store import Store
from bandit.store.tables import REVISION
from bandit.studies import requests
from bandit.studies.saved import load_study, run_study


def contents(store):
    """What a user would see of the run and of each study."""
    saved = SavedRun(store, 1)
    run = saved.load()[1]
    reader = run.audience.context(run.audience.shares)

    def views(moment):
        looks = [moment.scores(policy, reader) for policy in range(len(moment.specs))]
        return [float(n) for look in looks for n in (*look.mean, *look.width.clip(max=1e9))]

    studies = [load_study(store, summary.id) for summary in store.studies.summaries()]
    return {
        "exact": {
            "specs": run.names,
            "clicks": run.clicks,
            "counts": [
                run.visits,
                run.play_state.turns,
                run.play_state.opened,
                run.learners[0].waiting,
            ],
            "headlines": [story.headline for story in run.pool],
            "journal": [
                e.kind for e in store.runs.journal(1, "answer", "crowd", "publish", "shift")
            ],
            "studies": {s.name: [s.result.verdict, len(s.result.table)] for s in studies},
        },
        "numbers": [
            *run.environment.true_ctr(reader).tolist(),
            *views(run),
            *views(saved.moment(run, list(saved.history(run).values())[-3])),
        ],
    }


def fill(store):
    scenario = load_scenario("front-page", {"articles": 3, "segments": 2, "delay": 7})
    specs = [name if name != "fixed" else "fixed:article=2" for name in CATALOGUE]
    saved = SavedRun.create(store, "Every policy", scenario, specs)
    saved.advance(200, seconds=600)
    saved.publish("Sport", "Goal")
    saved.shift_tastes()
    saved.let_crowd_through()
    shown = play.offer_round(saved.load()[1])
    saved.answer(shown, [shown.page(min(shown.scores))[0].id])
    small, pair = load_scenario("classroom"), ["random", "linucb"]
    studies = [
        requests.CompareRequest(scenario=small, policies=pair, visits=500, seeds=3),
        requests.PaperRequest(seeds=2, visits_per_day=24),
        requests.TuneRequest(source=small, policy="linucb", grid={"alpha": [0.5, 1]}),
        requests.ReplayRequest(log={"scenario": small, "events": 3000}, policies=pair, repeats=2),
    ]
    assert {study.kind for study in studies} == set(requests.KINDS)
    for study in studies:
        run_study(store, study, silent)


if __name__ == "__main__":
    here = Path(__file__).parent
    with tempfile.TemporaryDirectory() as folder:
        store, copy = Store(Path(folder) / "live.db"), Path(folder) / "copy.db"
        fill(store)
        with closing(sqlite3.connect(store.path)) as connection:
            connection.execute("VACUUM INTO ?", [str(copy)])
        with (here / f"{REVISION}.db.xz").open("xb") as file:
            file.write(lzma.compress(copy.read_bytes()))
        (here / f"{REVISION}.json").write_text(json.dumps(contents(store)) + "\n")
