"""A site from a labelled table: each row is a reader, who clicks the article that is its class."""

import numpy as np

from bandit.environments.fitted.click_models import Labels
from bandit.environments.fitted.site import Description, Site
from bandit.errors import BanditError
from bandit.logs import LogOptions, limits
from bandit.logs.checks.columns import plain_columns
from bandit.logs.features.fitting import dense, fit
from bandit.logs.ingest_report import CONTEXT
from bandit.logs.plain_table import PlainTable
from bandit.logs.wording import quoted
from bandit.studies.fit.naming import topics_of, typical_rows
from bandit.studies.fit.privacy import Disguise
from bandit.text import counted, naturally

_NUMBERS_KEPT = 8_000_000


def site_from_labels(source: PlainTable, options: LogOptions) -> Site:
    name, table, label, report = source
    written = source.keys()
    # Classes go by their first spelling, in any letter case.
    _, firsts, codes = np.unique(written.normalised().codes, True, True)
    spellings = written.values.take(written.codes[firsts]).to_pylist()
    classes = sorted(spellings, key=naturally)
    if not 2 <= len(classes) <= min(limits.POOL_SIZE, table.rows / 2):
        raise BanditError(
            f"{quoted(label)} has {counted(len(classes), 'value')} in {counted(table.rows, 'row')}."
            f" A label needs 2 to {limits.POOL_SIZE:,} classes, with several rows each."
        )
    labels = np.array(list(map(classes.index, spellings)))[codes]
    report.use(label, "label")
    features = fit(
        plain_columns(table, label, options, name, report), limits.CONTEXT, CONTEXT, report
    )
    if not features:
        raise BanditError(f"{name} has no column besides {quoted(label)} to tell its rows apart.")

    disguise = Disguise(features)
    rows = np.random.default_rng(0).permutation(table.rows)[: _NUMBERS_KEPT // (len(features) + 1)]
    rows.sort()
    step = 2**20 // len(features)
    parts = (
        dense(features, at, min(at + step, table.rows))[rows[rows // step == at // step] - at]
        for at in range(0, table.rows, step)
    )
    contexts, labels = np.concatenate(list(map(disguise.rounded, parts))), labels[rows]
    groups, typical, shares = typical_rows(contexts, labels)
    kept = "" if len(rows) == table.rows else f", drawn from its {table.rows:,}"
    about = Description(
        kind="labels",
        source=name,
        features=disguise.names,
        segments=tuple(f"A typical {classes[group]}" for group in groups),
        articles=tuple(classes),
        headlines=tuple(f"Class {one}"[:300] for one in classes),
        topics=topics_of(np.ones((len(classes), 1)), [], classes),
        click_rate=1 / len(classes),
        notes=(
            f"Each of {len(classes):,} classes is an article, and a row's own is clicked, so the "
            "share of mistakes is 1 less the CTR. Each seed is a shuffle.",
            *map(disguise.reworded, report.sentences()),
            *disguise.notes,
            f"It holds the features and labels of {len(rows):,} rows{kept}. Share it only as you "
            "would share those.",
        ),
    )
    pools, edges = np.arange(len(classes))[None], np.array([0, len(rows)])
    arrays = contexts, typical, shares, np.ones((len(classes), 1)), pools, np.zeros(len(rows), int)
    return Site(about, Labels(labels, contexts), *arrays, edges, edges)
