"""The names in a fitted site: segments and topics for the dashboard, and never a reader's."""

from collections.abc import Callable, Sequence

import numpy as np

from bandit.errors import BanditError
from bandit.logs.roles import READER, named_like
from bandit.logs.wording import listed
from bandit.studies.replay.reader_segments import segmenter
from bandit.visits import Floats, Ints

MOST_TOPICS = 12
ANYONE = "Any reader"


def refuse_ids(features: Sequence[str], reader: str | None = None) -> None:
    """A few readers' ids can pass for categories, whose names a scenario would keep."""
    personal = f"{READER[0]}|{READER[2]}|(.*_)?e?_?mail(_address|_hash(ed)?)?|user_?name"
    categories = (feature.split("=", 1) for feature in features if "=" in feature)
    ids = {c for c, value in categories if c == reader or "@" in value or named_like(personal, c)}
    if ids:
        raise BanditError(f"A scenario holds no reader's id, so --ignore {listed(sorted(ids))}.")


def typical_rows(contexts: Floats, group_of: Ints) -> tuple[Ints, Ints, Floats]:
    """The largest groups, the row nearest to the mean of each, and their shares."""
    sizes = np.bincount(group_of)
    groups = np.sort(np.argsort(-sizes, kind="stable")[: min(np.count_nonzero(sizes), MOST_TOPICS)])
    rows = []
    for members in (np.flatnonzero(group_of == group) for group in groups):
        own = contexts[members]
        rows.append(members[np.square(own - own.mean(axis=0)).sum(axis=1).argmin()])
    return groups, np.array(rows), sizes[groups] / sizes[groups].sum()


def segments_of(
    contexts: Floats, features: Sequence[str]
) -> tuple[tuple[str, ...], Ints, Floats, Callable[[Floats], Ints]]:
    """Their names, typical rows and shares, and a way to sort other readers into them."""
    found = segmenter(contexts[:: 1 + len(contexts) // 2000].astype(np.float64), features)
    names, _, assign = found or ([ANYONE], "", lambda x: np.zeros(len(x), np.int64))
    groups, rows, shares = typical_rows(contexts, assign(contexts))
    return tuple(names[group] for group in groups), rows, shares, assign


def topics_of(features: Floats, names: Sequence[str], ids: Sequence[str]) -> tuple[str, ...]:
    """An article's largest feature or, if it has none and there are few, the article itself."""
    if not names:
        return tuple(id[:300] for id in ids) if len(ids) <= MOST_TOPICS else ("Stories",) * len(ids)
    largest = features[:, :-1].argmax(axis=1)
    common = np.argsort(-np.bincount(largest), kind="stable")[: MOST_TOPICS - 1]
    return tuple(names[at][:300] if at in common else "Other" for at in largest)
