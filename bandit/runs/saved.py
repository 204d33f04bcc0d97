"""A run in the database. Every change is loaded, made and saved as one step."""

import time
from collections.abc import Callable, Collection, Iterable
from typing import Any, Self

from bandit.engine.line_up import line_up_for
from bandit.environments.protocol import Article
from bandit.environments.scenario import MOST_VISITS, Scenario
from bandit.errors import BanditError
from bandit.runs import play
from bandit.runs.moment import Moment
from bandit.runs.run import Run
from bandit.snapshot import Snapshot
from bandit.store import Store
from bandit.store.runs import Entry, RunRecord


class SavedRun:
    """Holds nothing but an id, so any number of tabs and processes can work on one run.

    A change that finds, on saving, that another got in first is made again on the newer state.
    """

    def __init__(self, store: Store, id: int) -> None:
        self._runs = store.runs
        self.id = id

    @classmethod
    def create(
        cls,
        store: Store,
        name: str,
        scenario: Scenario,
        policies: Iterable[str] | None = None,
        seed: int = 0,
        number_if_taken: bool = True,
    ) -> Self:
        run = Run.start(scenario, seed, line_up_for(scenario, policies))
        table = scenario.model_dump(mode="json")
        return cls(
            store, store.runs.add(name, table, seed, run.names, run.state(), number_if_taken)
        )

    def load(self) -> tuple[RunRecord, Run]:
        record = self._runs.get(self.id)
        return record, _restore(record, record.snapshot)

    def scenario(self) -> Scenario:
        return Scenario.model_validate(self._runs.get(self.id).scenario)

    def history(self, run: Run) -> dict[tuple[int, int], int | None]:
        """The id of each saved moment by its visit and turn, and None for the present."""
        now = run.visits, run.play_state.turns
        past = {(v, turn): id for id, v, turn in self._runs.moments(self.id) if (v, turn) < now}
        return {**past, now: None}

    def moment(self, run: Run, id: int | None) -> Moment:
        """A moment of the history, or the present if it has been thinned away meanwhile."""
        saved = None if id is None else self._runs.moment(id)
        if saved is None:
            return run
        return Moment.restore(run.scenario, run.seed, Snapshot.from_bytes(saved))

    def advance(
        self, most: int = MOST_VISITS, seconds: float = 1.0, until: int = MOST_VISITS
    ) -> Run:
        """Advances by `most` visits, stopping short after about `seconds` or at `until` in all."""

        def change(record: RunRecord, run: Run) -> bool:
            target = min(run.visits + most, until)
            if run.visits >= target:
                return True
            deadline, batch = time.monotonic() + seconds, 256
            while batch > 0:
                started = time.monotonic()
                run.advance(min(batch, target - run.visits))
                ended = time.monotonic()
                fitting = batch * (deadline - ended) / max(ended - started, 1e-3)
                batch = int(min(fitting, 16 * batch, target - run.visits))
            return self._runs.save(record, run.state(), final=True)

        return self._retrying(change)

    def publish(self, topic: str, headline: str = "", boost: float = 2.0) -> Run:
        return self._edit(
            "publish",
            lambda run: _about(run.editor.publish(topic, headline, boost)) | {"boost": boost},
        )

    def pull(self, article: str) -> Run:
        return self._edit("pull", lambda run: _about(run.editor.pull(article)))

    def shift_tastes(self) -> Run:
        if self.scenario().segments < 2:
            raise BanditError("Tastes can only shift between two or more segments.")
        return self._edit("shift", lambda run: run.editor.shift_tastes())

    def set_up(self, **changes: object) -> Run:
        return self._change(lambda run: play.set_up(run, changes))

    def answer(self, shown: play.Round, opened: Collection[str]) -> Run:
        """Ends the round, with the stories in `opened` clicked."""

        def change(run: Run) -> Entry:
            play.answer(run, shown, opened)
            run.keep_moment(by_person=True)
            cards = [move.model_dump(exclude={"ellipses"}) for move in run.play_state.moves]
            return Entry(run.visits, "answer", {"context": shown.context.tolist(), "cards": cards})

        return self._change(change)

    def let_crowd_through(self, visits: int = play.CROWD) -> Run:
        def change(run: Run) -> Entry:
            run.advance(visits)
            run.play_state.moves = []
            return Entry(run.visits - visits, "crowd", {"visits": visits})

        return self._change(change)

    def undo(self, entry: int) -> None:
        """Takes back `entry`, which must still be the latest answer or crowd."""

        def change(record: RunRecord, run: Run) -> bool:
            before = self._runs.snapshot_before(entry) if record.undoable == entry else None
            if before is None:
                raise BanditError("That turn can no longer be undone: the run has moved on.")
            earlier = _restore(record, before)
            earlier.play_state.setup, earlier.play_state.begun = run.play_state.setup, None
            return self._runs.rewind(record, earlier.state(), entry)

        self._retrying(change)

    def restart(self) -> None:
        """Back to the first visit, with the same scenario, seed, policies and Play settings."""

        def change(record: RunRecord, run: Run) -> bool:
            fresh = Run.start(run.scenario, record.seed, run.specs)
            fresh.play_state.setup = run.play_state.setup
            return self._runs.rewind(record, fresh.state())

        self._retrying(change)

    def _edit(self, kind: str, edit: Callable[[Run], dict[str, Any] | None]) -> Run:
        return self._change(lambda run: Entry(run.visits, kind, edit(run) or {}), final=True)

    def _change(self, change: Callable[[Run], Entry | None], final: bool = False) -> Run:
        def save(record: RunRecord, run: Run) -> bool:
            entry = change(run)
            return self._runs.save(record, run.state(), entry, final)

        return self._retrying(save)

    def _retrying(self, attempt: Callable[[RunRecord, Run], bool]) -> Run:
        while True:
            record, run = self.load()
            if run.refusal:
                raise BanditError(run.refusal)
            if attempt(record, run):
                return run


def _about(story: Article) -> dict[str, Any]:
    return {"story": story.id, "headline": story.headline, "topic": story.topic}


def _restore(record: RunRecord, snapshot: bytes) -> Run:
    scenario = Scenario.model_validate(record.scenario)
    return Run.resume(scenario, record.seed, Snapshot.from_bytes(snapshot))
