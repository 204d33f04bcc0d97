"""Choosing a log of one's own, and correcting how it is read."""

from collections.abc import Collection
from pathlib import Path
from typing import Any

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from bandit.errors import BanditError
from bandit.logs import LogOptions, preview
from bandit.logs.features.articles import OPEN_BANDIT_TABLE
from bandit.logs.formats.chunk import READABLE
from bandit.logs.ingest import opening_words
from bandit.logs.sources import stamps
from bandit.policies.spec import COLUMN, policy_name, write_spec
from bandit.studies.replay.rankers import ranker_columns, spec_of
from bandit.ui.common.widgets import persisted
from bandit.ui.forms.fields import Fields
from bandit.ui.forms.log_report import log_report
from bandit.ui.forms.uploads import file_field

NO_LOG = "Upload a log, or give its path."
_ROLES = {
    "article": "The article that was shown.",
    "click": "Whether it was clicked, or another reward.",
    "propensity": "The chance that the shown article had.",
    "pool": "The ids on offer, joined by |.",
    "time": "When it happened, which puts the events in order.",
    "reader": "The reader's id. Intervals allow for the same readers coming back.",
    "weight": "In a sample, how many visits the row stands for.",
    "impressions": "In a table of counts, how many impressions lie behind the row's clicks.",
    "page": "The id that the rows of one page share.",
    "position": "Where on its page the article stood.",
}
_LISTS = {
    "features": (
        "Reader features",
        "Every column that describes the reader",
        "Only these make the context. Name columns that were known before the choice.",
    ),
    "categories": (
        "Codes",
        "Columns with a few whole numbers",
        "Only these columns of numbers are read as categories.",
    ),
    "ignore": ("Leave out", "Nothing more", "These play no part, whatever their names."),
}
_RANKERS = {
    "choice": ("Your own ranker's choices", "The article that it would have shown."),
    "probability": ("Or its probabilities", "Its chance of showing the logged article."),
}
_GUESSES = {
    "encoding": "Such as cp1251 or shift_jis, if letters look wrong.",
    "separator": "One character, or `tab`, if the cells were split wrongly.",
}


def own_log_form(
    top: DeltaGenerator,
    fields: Fields,
    paths: list[str],
    options: dict[str, Any],
    line_up: list[str] | None = None,
) -> tuple[list[str], dict[str, Any], list[str]]:
    """Returns the log's paths, which may be none yet, the options to read it with, and the specs
    of the user's own rankers. Those are asked for if there is a `line_up` to join."""
    with top:
        chosen = file_field(
            fields,
            "a log",
            paths,
            f"{READABLE} It stays on this computer.",
            "A large log is better opened by its path. For several files, write `logs/day*.gz` "
            "or `one.csv | two.csv`.",
            many=True,
        )
    # The form's other parts keep their places, and so what is being typed in them.
    place = st.container(key="log-corrections")
    if not chosen:
        return [], {}, []
    beside = [path for path in chosen if Path(path).name == OPEN_BANDIT_TABLE]
    if beside != chosen:  # uploaded together with its log
        chosen = [path for path in chosen if path not in beside]
    # Corrections go with the first file's name, so they outlast a move, a second upload or file.
    name = Path(chosen[0]).name
    same = bool(paths) and name == Path(paths[0]).name
    earlier = LogOptions.typed(**options if same else {})
    own, is_new = Fields(f"{fields.key}-{name}", fields.problems), chosen != paths
    with place.expander("What was understood", icon=":material/fact_check:", expanded=is_new):
        report = st.container()
        st.markdown(
            "**Correct it.** If the header was missed, name the article and click columns first."
        )
        corrected, columns = corrections(own, chosen, earlier)
        corrected["articles"] = next(iter(beside or _articles_table(own, earlier)), None)
    rankers = []
    if line_up is not None:
        with place:
            rankers = _rankers(own, columns, line_up if same else [])
    if not fields.problems:
        with report:
            changed = is_new or LogOptions.typed(**corrected) != earlier
            log_report(chosen, corrected | {"rankers": ranker_columns(rankers)}, changed)
    return chosen, corrected, rankers


def _rankers(fields: Fields, columns: list[str], line_up: list[str]) -> list[str]:
    earlier = [spec_of(text).values for text in line_up if policy_name(text) == COLUMN]
    specs = []
    for place, (kind, (label, about)) in zip(st.columns(2), _RANKERS.items(), strict=True):
        given = [str(one[kind]) for one in earlier if kind in one]
        picked = place.multiselect(
            label,
            list(dict.fromkeys([*columns, *given])),
            placeholder="Optional: a column of the log",
            accept_new_options=True,
            help=f"{about} It is judged beside the bandits, and is never a feature.",
            **_starting_at(f"{fields.key}-{kind}", given),
        )
        specs += [write_spec(COLUMN, {kind: name}) for name in picked]
    return specs


@st.cache_data(max_entries=4, show_spinner=False)
def _preview(
    paths: list[str], options: LogOptions, stamps: object
) -> tuple[pd.DataFrame | None, list[str]]:
    """The first rows, unless they cannot be split, and the names to offer."""
    try:
        rows = preview(paths, options)
    except BanditError:  # the report says why
        return None, opening_words(paths, options)
    return rows, [*rows, *(opening_words(paths, options) if rows.columns[0] == "1" else [])]


def corrections(
    fields: Fields, paths: list[str], earlier: LogOptions, only: Collection[str] | None = None
) -> tuple[dict[str, Any], list[str]]:
    """The options, or `only` some, and the columns. Any name can be typed, as in a command."""
    roles = {role: about for role, about in _ROLES.items() if role in (only or _ROLES)}
    lists = {option: words for option, words in _LISTS.items() if option in (only or _LISTS)}
    key, rows = fields.key, st.container()
    splitting = ("article", "click", *_GUESSES)  # the first two may be what finds the header
    typed = {n: st.session_state.get(f"{key}-{n}", getattr(earlier, n)) for n in splitting}
    table, columns = _preview(paths, LogOptions(**typed), stamps(paths))
    if table is not None:
        rows.dataframe(table.head(3), hide_index=True)

    options: dict[str, Any] = {}
    places = (place for _ in roles for place in st.columns(len(_ROLES) // 2))
    for (role, about), column in zip(roles.items(), places, strict=False):
        given, now = getattr(earlier, role), st.session_state.get(f"{key}-{role}")
        names = list(dict.fromkeys(filter(None, [*columns, given, now])))
        options[role] = column.selectbox(
            f"{role.capitalize()} column (`--{role}`)",
            names,
            index=None,
            placeholder="Go by the names",
            accept_new_options=True,
            help=about,
            **_starting_at(f"{key}-{role}", given),
        )
    blind = st.session_state.get(f"{key}-blind", earlier.features == ())
    for place, (option, (label, unset, about)) in zip(st.columns(3), lists.items(), strict=False):
        given = list(getattr(earlier, option) or [])
        picked = place.multiselect(
            f"{label} (`--{option}`)",
            list(dict.fromkeys([*columns, *given])),
            placeholder=unset,
            accept_new_options=True,
            help=about,
            disabled=option == "features" and blind,
            **_starting_at(f"{key}-{option}", given),
        )
        options[option] = picked or None
    for place, (option, about) in zip(st.columns(2), _GUESSES.items(), strict=True):
        label = f"{option.capitalize()} (`--{option}`)"
        start = _starting_at(f"{key}-{option}", getattr(earlier, option) or "")
        options[option] = place.text_input(label, placeholder="Guess", help=about, **start) or None
    if only:
        return options, columns
    options["uniform"] = st.checkbox(
        "It has no propensities, and articles were shown uniformly at random (`--uniform`)",
        **_starting_at(f"{key}-uniform", earlier.uniform),
    )
    if st.checkbox(
        'Use no reader features (`--features ""`)',
        **_starting_at(f"{key}-blind", earlier.features == ()),
    ):
        options["features"] = []
    if st.checkbox(
        'No column of numbers holds codes (`--categories ""`)',
        **_starting_at(f"{key}-uncoded", earlier.categories == ()),
    ):
        options["categories"] = []
    return options, columns


def _articles_table(fields: Fields, earlier: LogOptions) -> list[str]:
    about = "Optional: a table with a row for each article. Hybrid policies learn from it."
    given = [earlier.articles] if earlier.articles else []
    return file_field(fields, "the articles' features (`--articles`)", given, about, about, False)


def _starting_at(key: str, value: object) -> dict[str, Any]:
    """A select box that had this as its default could not be cleared."""
    if key not in st.session_state:
        st.session_state[key] = value
    return persisted(key)
