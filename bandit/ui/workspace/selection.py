"""Which run or study a tab has open. The URL follows it, and leads only on arrival at a page."""

from collections.abc import Mapping

import streamlit as st

from bandit.ui.common.page import tab_memory, this_tab
from bandit.ui.common.picker import Picker


class Selection:
    """Nothing takes the place of one that is deleted elsewhere, or the next click would hit it."""

    def __init__(self, noun: str) -> None:
        self.noun = noun
        self.id: int | None = None
        self._name = ""
        self._picker = Picker()

    def follow_user(self, names: Mapping[int, str]) -> bool:
        """Opens what the user has picked or followed a link to. Says whether that is another."""
        tab, chosen = this_tab(), None
        if tab.arriving and (asked := st.query_params.get(self.noun)):
            chosen = next((id for id in (*names, self.id) if str(id) == asked), None)
            if chosen is None:
                del st.query_params[self.noun]
                tab.messages.append(f"The {self.noun} in that link is not in this database.")
        before, self.id = self.id, self._picker.picked() or chosen or self.id
        return self.id != before

    def draw(self, names: Mapping[int, str], width: int) -> None:
        if self.id is None:
            st.query_params.pop(self.noun, None)
        elif st.query_params.get(self.noun) != str(self.id):
            st.query_params[self.noun] = str(self.id)
        self._name = names.get(self.id or 0, self._name)
        if names:
            self._picker.draw(
                f"Open {self.noun}",
                dict(sorted(names.items(), reverse=True)),
                self.id,
                placeholder=f"Choose a {self.noun}",
                label_visibility="collapsed",
                icon=":material/folder_open:",
                width=width,
            )

    @property
    def deletion_notice(self) -> str:
        return f"“{self._name}” was deleted." if self._name else f"That {self.noun} was deleted."


def selected_run() -> Selection:
    return _selections().setdefault("run", Selection("run"))


def selected_study(page: str) -> Selection:
    return _selections().setdefault(page, Selection("study"))


def forget(noun: str, id: int) -> None:
    """For what this tab has deleted itself, and so need not be told of."""
    for selection in _selections().values():
        if (selection.noun, selection.id) == (noun, id):
            selection.id = None


def _selections() -> dict[str, Selection]:
    return tab_memory("selections", dict)
