"""A log's events without their features: when, to whom, what was shown, and what came of it."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from bandit.logs.checks import logging_policy, outcomes, positions
from bandit.logs.checks.diagnostics import Diagnostics
from bandit.logs.checks.leaks import LeakCheck
from bandit.logs.ingest import IngestedLog
from bandit.logs.pools.pools import Pools
from bandit.logs.sampling import counts
from bandit.logs.sampling.pages import Pages, find_pages
from bandit.logs.sampling.readers import Readers, read_readers
from bandit.logs.sampling.weights import read_weights
from bandit.logs.table import times
from bandit.logs.table.columns import Numbers


class Outline(NamedTuple):
    timeline: times.Timeline
    rewards: Numbers
    """In the log's own unit."""
    learning_range: outcomes.Range
    propensities: Numbers | None
    """None stands for a uniform probability over each pool."""
    pools: Pools
    pages: Pages | None
    examination: tuple[float, ...]
    readers: Readers | None
    weights: Numbers | None
    of_counts: bool
    """Whether the rows were counts of impressions."""


def read_outline(log: IngestedLog, diagnostics: Diagnostics) -> tuple[Outline, LeakCheck]:
    """Also puts the table in the events' order, and prepares the check on its other columns."""
    table, roles, report = log.table, log.roles, log.report
    timeline = times.put_in_order(table, roles, report)
    times.check_partitions(log.format.partitions, roles, timeline)
    rewards, pages = outcomes.read_rewards(table, roles.click), None
    if impressions := counts.find_impressions(table, roles, rewards):
        rewards, timeline = counts.unfold(table, impressions, roles.click, timeline, report)
        roles = replace(roles, pages=[], ids=[])
    if roles.pages or roles.positions:
        pages, order = find_pages(table, roles, rewards, log.pool_reader.shown(), report)
    if pages:
        table.reorder(order)
        rewards = rewards[order]
        diagnostics.doubts += pages.doubts
        if timeline.ties is not None:
            timeline = timeline._replace(ties=pages.tied(timeline.ties, order))
    if (readers := read_readers(table, roles, pages, report)) and readers.numbers:
        diagnostics.allow_for_readers(readers.effective)
    learning_range = outcomes.learning_range(rewards, table, roles.click, report, diagnostics)

    propensities = outcomes.read_propensities(table, roles.propensity) if roles.propensity else None
    pools = log.pool_reader.pools(propensities, pages.starts if pages else None)
    if pages:
        pools = positions.with_one_pool_a_page(pools, pages, table, roles.article)
    if propensities is not None and (roles.pool or len(pools.sizes) == 1):  # its sizes are sure
        propensities = outcomes.unrounded(propensities, pools, report)
    if propensities is not None and pages:
        propensities = positions.by_position(propensities, pools, pages, report, diagnostics)
    leaks = LeakCheck(pools.shown, rewards, propensities)
    weights = read_weights(table, roles, rewards, propensities, leaks.describes_article, report)
    logging_policy.check_pools(pools, propensities, weights, roles.pool is None, diagnostics)

    examination = np.ones(1)
    if pages:
        examination = positions.examination(pages, pools, rewards, propensities, weights)
        report.remarks.append(
            f"Pages have {pages.positions} positions, which a policy fills with distinct articles. "
            "Their estimated examination, against the best one's, is "
            f"{', '.join(f'{share:.0%}' for share in examination)}."
        )
    outline = Outline(
        timeline,
        rewards,
        learning_range,
        propensities,
        pools,
        pages,
        tuple(examination.tolist()),
        readers,
        weights,
        of_counts=bool(impressions),
    )
    return outline, leaks
