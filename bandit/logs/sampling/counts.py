"""Tables of impressions and clicks, whose rows are unfolded into the events that they count."""

import numpy as np

from bandit.errors import BanditError
from bandit.logs import limits
from bandit.logs.ingest_report import IngestReport
from bandit.logs.roles import IMPRESSIONS, Roles, named_like
from bandit.logs.table.columns import Numbers
from bandit.logs.table.table import LogTable
from bandit.logs.table.times import Timeline
from bandit.logs.wording import quoted
from bandit.visits import Flags

WAY_OUT = (
    " Its rows are counts of impressions. If articles were drawn at random, but unevenly, give "
    "each row its article's share of that period's traffic as the propensity."
)
_ADVICE = "In a table of counts, give whole numbers of impressions, and no more clicks than those."
_CLICKS = r".*(click|conversion|success).*"


def find_impressions(table: LogTable, roles: Roles, rewards: Numbers) -> str | None:
    """The column of impressions, if rows are counts. Raises `BanditError` if they may be."""
    if "impressions" in roles.given:
        return roles.impressions[0]
    plural = named_like(".*clicks.*", roles.click)
    of_clicks, clicked = named_like(_CLICKS, roles.click), rewards > 0
    for name in roles.impressions:
        if table.columns[name].first_word:
            continue
        counts, plainly = table.numbers(name, _ADVICE), named_like(IMPRESSIONS, name)
        if not np.nanmax(counts, initial=0) > 1:
            continue
        several = rewards.max() > 1 or plural
        within = np.count_nonzero(rewards > counts) <= 0.1 * np.count_nonzero(clicked)
        if several and within and (plainly or of_clicks):
            return name
        if not (counts < 1).any() and (plainly or _sets_skips_apart(counts, clicked)):
            raise BanditError(
                f"{quoted(name)} may mean that rows are counts, and not single events. If it "
                f"counts the impressions behind a number of clicks in {quoted(roles.click)}, give "
                "--impressions. If it counts events that all had the row's outcome, give "
                "--weight. If it describes the reader, name it in --features, or else --ignore it."
            )
    mostly = np.count_nonzero(rewards > 1) > len(rewards) / 2
    if of_clicks and (mostly or (plural and rewards.max() > 1 and _bounded(table, roles, rewards))):
        raise BanditError(
            f"Rows have several clicks in {quoted(roles.click)}, so they seem to be counts, "
            "and not single events. Name the column of impressions with --impressions. If each "
            "row is one event, rename the column 'reward'."
        )
    return None


def _bounded(table: LogTable, roles: Roles, clicks: Numbers) -> bool:
    """Whether any column could be the impressions."""
    columns = (table.columns[name] for name in roles.features)
    numbers = (
        one.numbers()[table.order] for one in columns if not (one.first_word or one.verbatim)
    )
    return any((values >= clicks).all() and not (values % 1).any() for values in numbers)


def _sets_skips_apart(counts: Numbers, clicked: Flags) -> bool:
    """As when a query groups events by their outcome too."""
    return bool(0 < clicked.mean() < 1 and counts[~clicked].mean() > 2 * counts[clicked].mean())


def read_counts(table: LogTable, shown: str, click: str) -> tuple[Numbers, Numbers]:
    """Each row's impressions and clicks."""
    impressions, clicks = (table.numbers(name, _ADVICE) for name in (shown, click))
    for column, counts, most in (shown, impressions, 1e11), (click, clicks, impressions):
        sound = (counts >= 0) & (counts <= most) & (counts % 1 == 0)
        table.refuse(~sound, column, f"is not such a count. {_ADVICE}")
    return impressions, clicks


def unfold(
    table: LogTable,
    name: str,
    click: str,
    timeline: Timeline,
    report: IngestReport,
) -> tuple[Numbers, Timeline]:
    """Makes the table's order repeat each row, shuffled within its time. Returns the outcomes."""
    impressions, clicks = read_counts(table, name, click)
    if not 0 < (total := impressions.sum(dtype=float)) <= limits.IMPRESSIONS:
        raise BanditError(
            f"The rows are counts of {total:,.0f} impressions in {quoted(name)}, and a replay "
            f"takes 1 to {limits.IMPRESSIONS:,}. Use another period."
        )
    outcomes = np.column_stack([impressions - clicks, clicks]).astype(np.int64)
    events = np.repeat(np.arange(outcomes.size, dtype=np.int32), outcomes.ravel())
    starts = np.cumsum(outcomes.sum(axis=1)) - outcomes.sum(axis=1)
    starts = starts[:1] if timeline.ties is None else starts[~timeline.ties]
    rng = np.random.default_rng(0)
    for period in np.split(events, starts[1:]):
        rng.shuffle(period)
    table.reorder(events // 2)
    report.use(name, "impressions")
    report.leave_out({n: "a rate of those counts" for n in table.names if _is_rate(n)})
    report.remarks.append(
        f"The {len(impressions):,} rows are counts of impressions and clicks. Each impression is "
        "an event, in random order among those of its time."
    )
    return (events % 2).astype(np.float32), Timeline(timeline.column)


def _is_rate(name: str) -> bool:
    return named_like("ctr|click_(through_)?rate", name)
