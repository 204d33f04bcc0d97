"""Play's front page: who you are, the cards, and the buttons under them."""

from collections.abc import Callable
from functools import partial
from html import escape
from typing import Any

import numpy as np
import streamlit as st

from bandit.runs.play import CROWD, Round, reader_context
from bandit.runs.play_state import MOST_FEATURED, Card
from bandit.runs.run import Run
from bandit.runs.saved import SavedRun
from bandit.store.runs import RunRecord
from bandit.text import counted, plain_in_markdown
from bandit.ui.common import markup
from bandit.ui.common.page import this_tab
from bandit.ui.common.widgets import action_button
from bandit.ui.workspace.open_run import confirm_restart

_ROLES = {"persona": "A persona", "own": "My own interests", "arriving": "Each arriving reader"}


def _stored(
    saved: SavedRun, name: str, value: Any, change: Callable[[Any], Any] | None = None
) -> dict[str, Any]:
    """Ties a widget to one of the run's Play settings, so that it survives a reload."""
    key = f"setup-{saved.id}-{name}"
    st.session_state[key] = value

    def save() -> None:
        new = st.session_state.get(key, value)
        saved.set_up(**(change(new) if change else {name: new}))

    return {"key": key, "on_change": partial(this_tab().attempt, save)}


def reader_bar(saved: SavedRun, run: Run, shown: Round) -> None:
    setup, audience = run.play_state.setup, run.audience

    stored = partial(_stored, saved)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown("**Read as**", width="content")
        st.segmented_control(
            "Read as",
            _ROLES,
            format_func=_ROLES.__getitem__,
            required=True,
            label_visibility="collapsed",
            **stored("role", setup.role),
        )
        if setup.role == "persona":
            names = [persona.name for persona in audience.personas()]
            current = setup.persona if setup.persona in names else names[0]
            st.selectbox(
                "Persona",
                names,
                label_visibility="collapsed",
                width=200,
                # A new widget gives up the keyboard, which the cards' keys need.
                **stored(f"persona-{current}", current, lambda new: {"persona": new}),
            )
        elif setup.role == "own":
            with st.popover("Set interests", icon=":material/tune:"):
                for at, segment in enumerate(audience.names):

                    def with_level(level: int, segment: str = segment) -> dict[str, Any]:
                        return {"interests": {**setup.interests, segment: level / 100}}

                    level = round(100 * setup.interests.get(segment, 0))
                    st.slider(
                        plain_in_markdown(segment),
                        0,
                        100,
                        step=5,
                        **stored(f"interest-{at}", level, with_level),
                    )
                st.caption("Policies see these as shares that add up to 100%, and nothing else.")
        waiting = not np.array_equal(reader_context(run), shown.context)
        reader = audience.describe(shown.context)
        markup.text(f"{reader}, until this round ends" if waiting else reader, "nb-muted")
        with st.popover("Options", icon=":material/settings:"):
            st.multiselect(
                "Policies that feature a story",
                range(len(run.names)),
                format_func=lambda at: f"{at + 1}. {run.names[at]}",
                max_selections=MOST_FEATURED,
                help="Up to four of this run's policies. For others, make a new run.",
                width=420,
                **stored("featured", setup.featured, lambda new: {"featured": sorted(new)}),
            )


def cards(saved: SavedRun, run: Run, shown: Round) -> None:
    """With one card a click ends the round. With more, clicks are kept until Next round."""
    alone = len(shown.cards) == 1
    for at, (column, card) in enumerate(
        zip(st.columns(len(shown.cards)), shown.cards, strict=True)
    ):
        story = card.story.id
        opened = not alone and story in run.play_state.marked
        with column.container(border=True, key=f"card-{at}", height="stretch", gap="xsmall"):
            st.html(_card(run, card, opened))
            # A button's key names the round, so a click on a page that is out of date finds none.
            action_button(
                "Opened" if opened else "Open story",
                f"open-{saved.id}-{shown.turn}-{story}-{opened}",
                "check" if opened else None,
                *(saved.answer, shown, [story])
                if alone
                else (saved.mark, shown, story, not opened),
                type="primary" if opened or alone else "secondary",
                shortcut=_shortcut(saved, str(at + 1)),
            )


def controls(saved: SavedRun, record: RunRecord, run: Run, shown: Round) -> None:
    play_state, alone = run.play_state, len(shown.cards) == 1
    with st.container(horizontal=True, vertical_alignment="center"):
        action_button(
            "Skip" if alone else "Next round",
            f"next-{saved.id}-{shown.turn}",
            "arrow_forward",
            partial(saved.answer, shown, [] if alone else None),
            type="secondary" if alone else "primary",
            shortcut=_shortcut(saved, "N"),
        )
        last = record.undoable
        action_button("Undo", f"undo-{last}", "undo", saved.undo, last, disabled=last is None)
        label, key = f"Let {CROWD} readers through", f"crowd-{saved.id}-{run.visits}"
        tip = "Simulated readers teach every policy too. A crowd soon drowns one person out."
        action_button(label, key, "groups", saved.let_crowd_through, help=tip)
        if st.button(
            "Start over", key=f"restart-{saved.id}", icon=":material/restart_alt:", type="tertiary"
        ):
            confirm_restart(saved, record.name)
        st.toggle(
            "Keep opened stories",
            help="Otherwise a fresh story on the same topic takes the place of one that you open. "
            "If it stays, a policy will mostly show you your first click again.",
            **_stored(saved, "keep_opened", play_state.setup.keep_opened),
        )
        st.space("stretch")
        opened = counted(play_state.opened, "story", "stories")
        crowd = f" · {counted(run.visits, 'simulated reader')}" if run.visits else ""
        st.markdown(
            f"**Round {play_state.turns + 1:,}** · you opened {opened}{crowd}",
            width="content",
        )


def _shortcut(saved: SavedRun, key: str) -> str | None:
    """None while a dialog is open, since Streamlit's shortcuts would reach through it."""
    openers = f"restart-{saved.id}", "new-run"
    return None if any(map(st.session_state.get, openers)) else key


def _card(run: Run, card: Card, opened: bool) -> str:
    chips = markup.policy_chips(run.names)
    return (
        f'<article class="nb-story {"nb-opened" if opened else ""}">'
        f"{markup.story_title(card.story, run.scenario.topics)}"
        f'<div class="nb-muted">{escape(card.story.teaser)}</div>'
        f'<div class="nb-chips">{"".join(chips[policy] for policy in card.policies)}</div>'
        "</article>"
    )
