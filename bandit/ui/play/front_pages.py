"""The component that holds the policies' pages, and the messages that it sends."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import streamlit as st

from bandit.environments.protocol import Persona
from bandit.runs.play import CROWD, Round, offer_round
from bandit.runs.play_words import invitation, sentence
from bandit.runs.run import Run
from bandit.runs.saved import SavedRun
from bandit.store.runs import RunRecord
from bandit.ui.common.page import component, read_asset, tab_memory, this_tab
from bandit.ui.play.view import columns
from bandit.ui.workspace.open_run import confirm_restart

_VIEWS_KEPT = 8


class _View(NamedTuple):
    """What was on screen, to which a message applies even if the run has moved on."""

    record_name: str
    undoable: int | None
    shown: Round
    invited: Persona | None


@dataclass
class FrontPages:
    """One tab's conversation with the component, about one run."""

    saved: SavedRun
    why: bool = False
    """Whether "Why these stories?" is open."""
    _handled: int = 0
    _views: dict[int, _View] = field(default_factory=dict)
    """By the run's revision."""

    @staticmethod
    def of(saved: SavedRun) -> "FrontPages":
        return tab_memory(f"front-pages-{saved.id}", lambda: FrontPages(saved))

    @property
    def _key(self) -> str:
        return f"play-{self.saved.id}"

    def obey(self) -> None:
        """The latest message stays in the widget, so a rerun that is cut short cannot lose it."""
        message = st.session_state.get(self._key, {}).get("message")
        if not message or message["number"] <= self._handled:
            return
        self._handled = message["number"]
        this_tab().attempt(self._act, message["revision"], message["action"], message["opened"])

    def _remember(self, record: RunRecord, run: Run, shown: Round) -> _View:
        self._views = dict(list(self._views.items())[-_VIEWS_KEPT:])
        view = _View(record.name, record.undoable, shown, invitation(run, shown))
        self._views[record.revision] = view
        return view

    def _act(self, revision: int, action: str, opened: list[str]) -> None:
        if not self._views:  # the server has restarted under an open page
            record, run = self.saved.load()
            self._remember(record, run, offer_round(run))
        # The browser then also repeats its last message, which the run has moved past.
        if not (view := self._views.get(revision)):
            return
        if action == "next":
            self.saved.answer(view.shown, opened)
        elif action == "undo" and view.undoable:
            self.saved.undo(view.undoable)
        elif action == "crowd":
            self.saved.let_crowd_through()
        elif action == "invitation" and view.invited:
            self.saved.set_up(role="persona", persona=view.invited.name)
        elif action == "why":
            self.why = not self.why
        elif action == "restart":
            confirm_restart(self.saved, view.record_name)

    def draw(self, record: RunRecord, run: Run, shown: Round) -> None:
        invited, state = self._remember(record, run, shown).invited, run.play_state
        verb = "Go back to" if invited and invited.name in state.played else "Now try reading as"
        data: dict[str, Any] = {
            "revision": record.revision,
            "handled": self._handled,
            "run": self.saved.id,
            "turn": shown.turn,
            "reader": str(shown.context.tolist()),
            "opened": state.begun.marked if state.begun else [],
            "undoable": record.undoable is not None,
            "why": self.why,
            "sentence": sentence(run, shown),
            "invitation": f"{verb} {invited.name}" if invited else "",
            "crowd": f"Let {CROWD} readers through",
            "columns": columns(run, shown),
        }
        html = read_asset("play.html")
        component("play", html, key=self._key, data=data, on_message_change=lambda: None)
