"""Opening a log: the steps from its files to a checked `Log`, in order."""

from collections.abc import Callable, Collection, Iterator
from pathlib import Path

import numpy as np

from bandit.logs import formats, limits
from bandit.logs.checks import logging_policy, outcomes, pair_leaks
from bandit.logs.checks.columns import usable_columns
from bandit.logs.checks.diagnostics import Diagnostics
from bandit.logs.checks.duplicates import check_duplicates
from bandit.logs.checks.randomisation import RandomisationCheck
from bandit.logs.features import articles
from bandit.logs.features.encoding import FeatureEncoder, spellings_of
from bandit.logs.features.fitting import CONSTANT, dense, fit
from bandit.logs.features.pairs import PairFeatures
from bandit.logs.ingest import IngestedLog, ingest
from bandit.logs.ingest_report import CONTEXT, LEFT_OUT, NEVER_VARIES
from bandit.logs.log import Inspection, Log
from bandit.logs.outline import Outline, read_outline
from bandit.logs.pools.history import pool_history
from bandit.logs.pools.pools import Pools
from bandit.logs.raw import RawCells
from bandit.logs.roles import NO_OPTIONS, ROW_NUMBER, LogOptions, named_like
from bandit.logs.sampling import counts
from bandit.logs.sources import LogSource, as_path, sources_of
from bandit.logs.table.columns import Column
from bandit.logs.wording import listed, quoted
from bandit.text import counted


def open_log(
    source: LogSource,
    options: LogOptions = NO_OPTIONS,
    progress: Callable[[float], None] | None = None,
) -> Log:
    """Returns the checked log, or raises `BanditError` with the cause if it can't be read.

    `source` is a DataFrame, a path, a pattern such as `day*.gz`, or a list of paths. `options`
    correct what would be guessed. `progress` is told the share done, and may raise to cancel.
    """
    progress = progress or (lambda share: None)
    sources = sources_of(source)
    name = formats.name_of_all(sources)
    ingested = ingest(sources, options, lambda share: progress(0.8 * share))
    report, roles, table = ingested.report, ingested.roles, ingested.table
    diagnostics = Diagnostics()
    outline, leaks = read_outline(ingested, diagnostics)
    timeline, rewards, _, propensities, pools, pages, _, readers, weights, of_counts = outline
    returning, of_articles = readers.numbers if readers else None, dict[str, Column]()
    randomisation = RandomisationCheck(pools, propensities, weights, returning, len(roles.features))

    def of_readers() -> Iterator[tuple[str, Column]]:
        usable = usable_columns(table, roles, timeline.column, pages, leaks, report, diagnostics)
        for done, (title, column, of_article) in enumerate(usable):
            progress(0.85 + 0.15 * done / len(roles.features))
            if of_article:
                of_articles[title] = articles.from_column(column, pools)
            else:
                randomisation.add(title, column)
                yield title, column

    context = fit(of_readers(), limits.CONTEXT, CONTEXT, report)
    if of_articles:
        report.remarks.append(
            "Used as article features and not as context, since they describe the shown article "
            f"and would give the logged choice away: {listed(list(of_articles))}."
        )
    beside_ids = articles.from_lists(ingested.article_features, pools, report)
    own = _article_table(ingested, pools, sources[0], options)
    about_readers = _about_readers(ingested, of_articles)
    raw = RawCells(table, roles, pools, about_readers, list(of_articles), beside_ids, own)
    tabled = articles.from_table(own, report) if own else {}
    pairs = _pair_features(
        ingested, outline, {n: c for n, c in beside_ids.items() if n not in tabled}
    )
    of_articles |= beside_ids | (pairs.to_fit() if pairs else {}) | tabled
    article_features = articles.fitted(of_articles, len(context) + 1, report)

    uniform = _check_served(ingested, outline, name, options.uniform, diagnostics)
    if not diagnostics.refusal and not of_counts:
        check_duplicates(
            table, roles, timeline.ties, pages, pools, rewards, propensities, context, diagnostics
        )
    if not diagnostics.refusal:
        randomisation.conclude(rewards, timeline.ties, pages, roles, diagnostics)
    if pairs and not diagnostics.refusal:
        dealt = returning if randomisation.by_reader else None
        if leaking := pair_leaks.leaking(pairs, pools, rewards, propensities, weights, dealt):
            diagnostics.refusal = pair_leaks.refusal(leaking)
    if diagnostics.refusal and of_counts:
        diagnostics.refusal += counts.WAY_OUT
    diagnostics.conclude(pools, rewards, propensities, weights)

    history = pool_history(pools, timeline.moments)
    clicks = int(np.count_nonzero(rewards > 0))
    summary = (
        f"{name}: {ingested.format.name}, with {counted(len(rewards), 'event')}, "
        f"{counted(clicks, 'click')} and {counted(len(pools.articles), 'article')}."
    )
    of_reader, of_article = ([one.transform for one in own] for own in (context, article_features))
    progress(1.0)
    paths = tuple(one for one in sources if isinstance(one, Path))
    return Log(
        name,
        paths,
        options,
        len(rewards),
        clicks,
        uniform,
        (*report.sentences(), history.summary, *diagnostics.grounds, *diagnostics.doubts),
        outcomes.whole_range(rewards),
        outline.examination,
        diagnostics.refusal,
        Inspection(summary, report.uses, report.remarks, history, diagnostics),
        (*(one.name for one in article_features), CONSTANT),
        FeatureEncoder(
            of_reader,
            of_article,
            outline.learning_range,
            sparse=ingested.format.sparse,
            ragged=ingested.format.ragged and bool(paths),
            decimal_mark=table.decimal_mark,
            spellings=spellings_of(pools.articles),
        ),
        raw,
        pages,
        pairs,
        context,
        dense(article_features, 0, len(pools.articles)),
        pools,
        rewards,
        propensities,
        readers,
        weights,
    )


def _pair_features(
    log: IngestedLog, outline: Outline, first: dict[str, Column]
) -> PairFeatures | None:
    if not first.keys() & log.article_features.names:
        return None
    pairs = PairFeatures(log.article_features, first, outline.pools, log.table.order, outline.pages)
    log.report.remarks.append(
        f"Article features that change are taken from each event: {listed(pairs.names)}."
    )
    return pairs


def _about_readers(log: IngestedLog, of_articles: Collection[str]) -> list[str]:
    """The context's columns, and those that only a model fitted elsewhere can use."""
    uses = (u for u in log.report.uses if u.role == CONTEXT or u[::2] == (LEFT_OUT, NEVER_VARIES))
    wanted = {*log.roles.chosen, *(name for use in uses for name in use.columns)}
    wanted -= {*of_articles, *(name for name in wanted if named_like(ROW_NUMBER, name))}
    return [name for name in log.table.columns if name in wanted]


def _article_table(
    log: IngestedLog, pools: Pools, first: formats.Source, options: LogOptions
) -> articles.ArticleTable | None:
    roles, path = log.roles, as_path(options.articles) if options.articles else None
    if path := path or articles.table_beside(first, roles.article):
        return articles.read_table(path, roles.article, pools, log.report)
    if (roles.article, roles.propensity) == ("item_id", "propensity_score"):
        log.report.remarks.append(
            f"This looks like an Open Bandit log, but its {articles.OPEN_BANDIT_TABLE} is not "
            "beside it, so hybrid policies go without those features. Give it with --articles."
        )
    return None


def _check_served(
    log: IngestedLog, outline: Outline, name: str, declared: bool, diagnostics: Diagnostics
) -> bool:
    """Refuses a log whose propensities or order are unknown. Returns whether it is uniform."""
    pools, propensities, rewards = outline.pools, outline.propensities, outline.rewards
    if propensities is not None:
        uniform = logging_policy.is_uniform(pools, propensities, log.roles, declared, diagnostics)
    elif uniform := log.format.uniform:
        diagnostics.grounds.append(f"As {log.format.name}, it was served uniformly at random.")
    elif uniform := declared:
        diagnostics.grounds.append("It was declared uniformly random.")
    else:
        diagnostics.refusal = logging_policy.no_propensities(name, pools, rewards)
    if not (diagnostics.refusal or outline.timeline.column) and outcomes.sorted_by_reward(rewards):
        diagnostics.refusal = (
            f"{name} is sorted by {quoted(log.roles.click)}. Sort it by time, or add a timestamp."
        )
    return uniform
