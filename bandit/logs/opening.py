"""Opening a log: the steps from its files to a checked `Log`, in order."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from bandit.logs import formats, limits
from bandit.logs.checks import logging_policy, outcomes, positions
from bandit.logs.checks.columns import usable_columns
from bandit.logs.checks.diagnostics import Diagnostics
from bandit.logs.checks.duplicates import check_duplicates
from bandit.logs.checks.leaks import LeakCheck
from bandit.logs.checks.randomisation import RandomisationCheck
from bandit.logs.features import articles
from bandit.logs.features.encoding import FeatureEncoder
from bandit.logs.features.fitting import dense, fit
from bandit.logs.ingest import ingest
from bandit.logs.ingest_report import CONTEXT
from bandit.logs.log import Inspection, Log
from bandit.logs.pools.history import pool_history
from bandit.logs.roles import NO_OPTIONS, LogOptions
from bandit.logs.sampling import counts
from bandit.logs.sampling.pages import find_pages
from bandit.logs.sampling.readers import read_readers
from bandit.logs.sampling.weights import read_weights
from bandit.logs.sources import LogSource, as_path, sources_of
from bandit.logs.table import times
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
    name = formats.name_of(sources[0]) + (f" and {len(sources) - 1} more" if sources[1:] else "")
    ingested = ingest(sources, options, lambda share: progress(0.8 * share))
    format, report, roles, table, pool_reader, listed_features, doubts = ingested
    diagnostics = Diagnostics(doubts)

    timeline = times.put_in_order(table, roles, report)
    times.check_partitions(format.partitions, roles, timeline)
    rewards = outcomes.read_rewards(table, roles.click)
    if counted_in := counts.find_impressions(table, roles, rewards):
        rewards, timeline = counts.unfold(table, counted_in, roles.click, rewards, timeline, report)
        roles = replace(roles, pages=[])
    pages, ties = None, timeline.ties
    if roles.pages or roles.positions:
        pages, order = find_pages(table, roles, rewards, pool_reader.shown(), report)
    if pages:
        table.reorder(order)
        rewards, ties = rewards[order], None if ties is None else pages.tied(ties, order)
        diagnostics.doubts += pages.doubts
    readers = read_readers(table, roles, pages, report)
    learning_range = outcomes.learning_range(rewards, table, roles.click, report, diagnostics)
    propensities = outcomes.read_propensities(table, roles.propensity) if roles.propensity else None
    pools = pool_reader.pools(propensities, pages.starts if pages else None)
    if pages:
        pools = positions.with_one_pool_a_page(pools, pages, table, roles.article)
    if propensities is not None and (roles.pool or len(pools.sizes) == 1):  # its sizes are sure
        propensities = outcomes.unrounded(propensities, pools, report)
    if propensities is not None and pages:
        propensities = positions.by_position(propensities, pools, pages, report, diagnostics)

    leaks, of_articles = LeakCheck(pools.shown, rewards, propensities), dict[str, Column]()
    weights = read_weights(table, roles, rewards, propensities, leaks.describes_article, report)
    returning = readers.numbers if readers else None
    if readers and returning:
        diagnostics.allow_for_readers(readers.effective)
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
    of_articles |= articles.from_lists(listed_features, pools, report)
    path = as_path(options.articles) if options.articles else None
    if path := path or articles.table_beside(sources[0], roles.article):
        of_articles |= articles.from_table(path, roles.article, pools, report)
    elif (roles.article, roles.propensity) == ("item_id", "propensity_score"):
        report.remarks.append(
            f"This looks like an Open Bandit log, but its {articles.OPEN_BANDIT_TABLE} is not "
            "beside it, so hybrid policies go without those features. Give it with --articles."
        )
    article_features = articles.fitted(of_articles, len(context) + 1, report)

    logging_policy.check_pools(pools, propensities, weights, roles.pool is None, diagnostics)
    declared = options.uniform
    if propensities is not None:
        uniform = logging_policy.is_uniform(pools, propensities, roles, declared, diagnostics)
    elif uniform := format.uniform:
        diagnostics.grounds.append(f"As {format.name}, it was served uniformly at random.")
    elif uniform := declared:
        diagnostics.grounds.append("It was declared uniformly random.")
    else:
        diagnostics.refusal = logging_policy.no_propensities(name, pools, rewards)
    if not diagnostics.refusal and not timeline.column and outcomes.sorted_by_reward(rewards):
        diagnostics.refusal = (
            f"{name} is sorted by {quoted(roles.click)}. Sort it by time, or add a timestamp."
        )
    if not diagnostics.refusal and not counted_in:
        check_duplicates(
            table, roles, ties, pages, pools, rewards, propensities, context, diagnostics
        )
    if not diagnostics.refusal:
        randomisation.conclude(rewards, ties, pages, roles, diagnostics)
    if diagnostics.refusal and counted_in:
        diagnostics.refusal += counts.WAY_OUT
    diagnostics.conclude(pools, rewards, propensities, weights)

    whole, examination = outcomes.whole_range(rewards), np.ones(1)
    if pages:
        examination = positions.examination(pages, pools, rewards, propensities, weights, whole)
        report.remarks.append(
            f"Pages have {pages.positions} positions, which a policy fills with distinct articles. "
            "Their estimated examination, against the best one's, is "
            f"{', '.join(f'{share:.0%}' for share in examination)}."
        )
    history = pool_history(pools, timeline.moments)
    clicks = int(np.count_nonzero(rewards > 0))
    summary = (
        f"{name}: {format.name}, with {counted(len(rewards), 'event')}, "
        f"{counted(clicks, 'click')} and {counted(len(pools.articles), 'article')}."
    )
    of_reader, of_article = ([one.transform for one in own] for own in (context, article_features))
    progress(1.0)
    return Log(
        name,
        len(rewards),
        clicks,
        uniform,
        (*report.sentences(), history.summary, *diagnostics.grounds, *diagnostics.doubts),
        whole,
        tuple(examination.tolist()),
        diagnostics.refusal,
        Inspection(summary, report.uses, report.remarks, history, diagnostics),
        FeatureEncoder(of_reader, of_article, learning_range, sparse=format.sparse),
        context,
        dense(article_features, 0, len(pools.articles)),
        pools,
        rewards,
        propensities,
        readers,
        weights,
        pages,
    )
