"""The names in a fitted site: segments and topics for the dashboard."""

from collections.abc import Callable, Sequence

import numpy as np

from bandit.studies.replay.reader_segments import segmenter
from bandit.visits import Floats, Ints

MOST_TOPICS = 12
ANYONE = "Any reader"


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
