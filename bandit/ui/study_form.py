"""Which settings a study's form starts from, and when it starts afresh."""

from dataclasses import dataclass, field
from itertools import count

import streamlit as st

from bandit.studies.requests import Request

_numbers = count()


@dataclass
class Form:
    base: Request
    study: int | None
    """The study that is open beside it."""
    key: str = field(default_factory=lambda: f"form-{next(_numbers)}")
    """Starts its widgets' keys."""
    edited: bool = False
    """Since a study was last started."""
    _contents: tuple[object, ...] | None = None

    def holds(self, *contents: object) -> None:
        """To be told what the widgets say, each time that they are drawn."""
        self.edited |= self._contents not in (None, contents)
        self._contents = contents


def forms() -> dict[str, Form]:
    """This tab's, by page."""
    found: dict[str, Form] = st.session_state.setdefault("forms", {})
    return found
