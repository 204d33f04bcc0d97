"""A replay's charts, each with a title and a reading, for the page and the report alike."""

from typing import NamedTuple

from plotly.graph_objects import Figure

from bandit.charts import replay as charts
from bandit.results.replay import WEIGHT_EDGES, ReplayData


class Chart(NamedTuple):
    title: str
    figure: Figure
    reading: str
    """Holds no text of the user's, since the page reads it as Markdown."""


def overview(result: ReplayData) -> list[Chart]:
    return list(filter(None, [forest(result), learning(result), segments(result), weights(result)]))


def forest(result: ReplayData) -> Chart:
    return Chart(
        "Policies by estimator",
        charts.forest_chart(result.table, result.logged_ctr, result.in_clicks),
        "A bar wholly right of the dotted line is ahead of the log. It covers both the log's luck "
        "and the policy's own. The first three marks estimate one rate, and deployed is the rate "
        "with exploring off.",
    )


def learning(result: ReplayData) -> Chart:
    curves, in_clicks = result.curves, result.in_clicks
    return Chart(
        "Learning curves",
        charts.learning_chart(curves.events, result.specs, curves.ctr, curves.logged, in_clicks),
        "Each estimate from the start of the log, with its 95% band. Learning shows as a "
        "growing gap over the log's own rate, since the stories on offer move both.",
    )


def segments(result: ReplayData) -> Chart | None:
    if result.segments is None:
        return None
    groups = result.segments.groups
    figure = charts.segment_chart(
        [group.name for group in groups],
        [group.events / result.events for group in groups],
        result.specs,
        [group.gain for group in groups],
        result.in_clicks,
    )
    return Chart(
        "Lift by reader segment",
        figure,
        f"What each policy gains on the log's own rate for those readers. {result.segments.method} "
        "Among so many intervals, one in twenty misses by chance.",
    )


def weights(result: ReplayData) -> Chart:
    reading = (
        "A weight is the policy's chance of the logged article over the logger's. The further "
        "right the bars, the fewer events carry the estimate."
    )
    if result.uniform:
        reading += " On a uniform log, no weight passes the size of the pool."
    figure = charts.weights_chart(WEIGHT_EDGES, result.specs, result.curves.weight_shares)
    return Chart("The weights", figure, reading)


def truth(result: ReplayData, at: int) -> Chart:
    """For the policy at one place of a simulated log's line-up."""
    curves, policy = result.curves, result.policies[at]
    assert curves.truth and curves.plain
    plain = curves.plain[at].value
    reading = "Only the simulator knows the truth. The band should close in on it as the log grows."
    if result.uniform:
        reading += " This log is uniform, so plain replay (clicks over matches) does as well."
    elif policy.ctr and plain[-1] is not None:
        reading += (
            " Plain replay, clicks over matches, counts the logger's favourites too often. It says "
            f"{plain[-1]:.2%} for a true {policy.true_ctr:.2%}, and weights give "
            f"{policy.ctr.value:.2%}."
        )
    figure = charts.truth_chart(
        curves.events, result.specs, at, curves.ctr[at], plain, curves.truth[at]
    )
    return Chart("Against the truth", figure, reading)


def most_telling(result: ReplayData) -> int:
    """The policy that plain replay gets most wrong or, where it is fair, the best one."""
    plains = result.curves.plain
    assert plains

    def interest(at: int) -> tuple[bool, float]:
        policy = result.policies[at]
        plain = 0.0 if result.uniform else plains[at].value[-1] or 0.0
        return policy.ctr is not None, abs((policy.true_ctr or 0.0) - plain)

    return max(range(len(plains)), key=interest)
