"""Opening a log: the steps from its files to a checked `Log`, in order."""

from collections.abc import Callable

import numpy as np

from bandit.logs import formats, limits, roles
from bandit.logs.checks import duplicates, outcomes
from bandit.logs.checks import propensities as logger
from bandit.logs.checks.diagnostics import Evidence
from bandit.logs.checks.leaks import Leaks
from bandit.logs.features import articles
from bandit.logs.features import encoder as features
from bandit.logs.features.context import usable_columns
from bandit.logs.ingest_report import CONTEXT, IngestReport
from bandit.logs.log import Inspection, Log
from bandit.logs.pools.history import pool_history
from bandit.logs.roles import LogOptions
from bandit.logs.sources import LogSource, as_path, sources_of
from bandit.logs.table import times
from bandit.logs.table.columns import Column
from bandit.logs.table.reading import read_log
from bandit.logs.wording import listed, quoted
from bandit.text import counted

NO_OPTIONS = LogOptions()


def open_log(
    source: LogSource,
    options: LogOptions = NO_OPTIONS,
    progress: Callable[[float], None] | None = None,
) -> Log:
    """Read and check a log. `progress` is told the share done, and may raise to cancel."""
    report = progress or (lambda share: None)
    sources = sources_of(source)
    name = formats.name_of(sources[0]) + f" and {len(sources) - 1} more" * (len(sources) > 1)
    account, evidence = IngestReport(), Evidence()
    reading = read_log(sources, options, account, lambda share: report(0.8 * share))
    table, parts = reading.table, reading.parts
    for part in roles.USUAL:
        if played_by := getattr(parts, part):
            account.use(played_by, part)

    timeline = times.put_in_order(table, parts, account)
    rewards = outcomes.read_rewards(table, parts.click)
    learning_range = outcomes.learning_range(rewards, table, parts.click, account, evidence)
    propensities = outcomes.read_propensities(table, parts.propensity) if parts.propensity else None
    pools = reading.offers.pools(propensities)
    if propensities is not None and (parts.pool or len(pools.sizes) == 1):  # its sizes are sure
        propensities = outcomes.unrounded(propensities, pools, account)

    leaks = Leaks(pools.shown, rewards, propensities)
    encoder, described = features.Encoder(CONTEXT, account), dict[str, Column]()
    usable = usable_columns(table, parts, timeline.column, leaks, account, evidence)
    for done, (title, column, of_article) in enumerate(usable):
        report(0.85 + 0.15 * done / len(parts.features))
        if of_article:
            described[title] = articles.from_column(column, pools)
        else:
            encoder.add(title, column)
    context = encoder.features(limits.CONTEXT)
    if described:
        account.remarks.append(
            "Used as article features and not as context, since they describe the shown article "
            f"and would give the logged choice away: {listed(list(described))}."
        )
    described |= articles.from_lists(reading.described, pools, account)
    path = as_path(options.articles) if options.articles else None
    if path := path or articles.table_beside(sources[0], parts.article):
        described |= articles.from_table(path, parts.article, pools, account)
    elif (parts.article, parts.propensity) == ("item_id", "propensity_score"):
        account.remarks.append(
            f"This looks like an Open Bandit log, but its {articles.OPEN_BANDIT_TABLE} is not "
            "beside it, so hybrid policies go without those features. Give it with --articles."
        )
    article_features = articles.encoded(described, len(context) + 1, account)

    logger.judge_pools(pools, propensities, parts.pool is None, evidence)
    if propensities is not None:
        uniform = logger.judge_propensities(pools, propensities, parts, options.uniform, evidence)
    elif uniform := reading.format.uniform:
        evidence.grounds.append(f"As {reading.format.name}, it was served uniformly at random.")
    elif uniform := options.uniform:
        logger.check_uniform(pools, context, evidence)
    else:
        evidence.refusal = logger.no_propensities(name, pools, rewards)
    if not evidence.refusal and not timeline.column and outcomes.sorted_by_reward(rewards):
        evidence.refusal = (
            f"{name} is sorted by {quoted(parts.click)}. Sort it by time, or add a timestamp."
        )

    if not evidence.refusal and timeline.ties is not None:
        duplicates.judge(timeline.ties, pools, rewards, propensities, context, evidence)
    trust = evidence.weigh(pools, rewards, propensities)
    history = pool_history(pools, timeline.moments)
    summary = (
        f"{name}: {reading.format.name}, with {counted(len(rewards), 'event')}, "
        f"{counted(int(np.count_nonzero(rewards > 0)), 'click')} and "
        f"{counted(len(pools.articles), 'article')}."
    )
    report(1.0)
    return Log(
        name,
        uniform,
        (*account.sentences(), history.summary, *trust.grounds, *trust.doubts),
        outcomes.whole_range(rewards),
        evidence.refusal,
        Inspection(summary, account.uses, account.remarks, history, trust),
        context,
        article_features,
        pools,
        rewards,
        learning_range,
        reading.listed,
        propensities,
    )
