"""Which settings a study's form starts from, and when it starts afresh."""

from dataclasses import dataclass, field
from itertools import count

import streamlit as st

from bandit.studies.requests import Request
from bandit.ui.page import this_tab

_numbers = count()


@dataclass
class Form:
    base: Request
    study: int | None
    """The study that is open beside it."""
    key: str = field(default_factory=lambda: f"form-{next(_numbers)}")
    """Starts its widgets' keys."""
    _contents: tuple[object, ...] | None = None
    _started: tuple[object, ...] | None = None
    _shown: tuple[object, ...] | None = None
    """The contents that go with the open study."""

    @property
    def edited(self) -> bool:
        """Since it was first drawn, or a study was last started."""
        return self._contents != self._started

    @property
    def differs_from_study(self) -> bool:
        return self.study is not None and self._contents != self._shown

    def holds(self, *contents: object) -> None:
        """To be told what the widgets say, each time that they are drawn."""
        if self._contents is None:
            self._started = self._shown = contents
        elif self._contents != contents:
            this_tab().failures.pop(self.base.page, None)  # it was about other settings
        self._contents = contents

    def start(self) -> None:
        self._started = self._contents

    def outlast(self, study: int) -> None:
        """Stays as it is, beside the study that has just finished."""
        self.study, self._shown = study, self._started


def forms() -> dict[str, Form]:
    """This tab's, by page."""
    found: dict[str, Form] = st.session_state.setdefault("forms", {})
    return found
