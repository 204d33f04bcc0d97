"""A select box whose options and value the server may change."""

from collections.abc import Mapping
from typing import Any

import streamlit as st

from bandit.ui.common.page import new_key
from bandit.ui.common.widgets import persisted


class Picker:
    """Ask what was `picked` before each `draw`.

    The browser answers with a label, and may do so late. So the box is a new one whenever the
    server has changed it, and an answer is read against the options that were on screen.
    """

    def __init__(self) -> None:
        self._key, self._value = new_key("picker"), None
        self._options: Mapping[Any, str] = {}

    def picked(self) -> Any:
        """What the user has just chosen, or None."""
        value = st.session_state.get(self._key)
        if value == self._value or value not in self._options:
            return None
        self._value = value
        return value

    def draw(self, label: str, options: Mapping[Any, str], value: Any, **style: Any) -> None:
        if (value, options) != (self._value, self._options):
            self._key, self._value, self._options = new_key("picker"), value, options
        index = list(options).index(value) if value in options else None
        style |= persisted(self._key)
        st.selectbox(label, list(options), index, options.__getitem__, **style)
