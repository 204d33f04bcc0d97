"""The figures of Compare, Tune and the paper's experiment."""

from plotly.graph_objects import Figure

from bandit.charts.curves import Line, ctr_chart, mark_moments, regret_chart
from bandit.charts.sweeps import paper_chart, sweep_chart, sweep_map
from bandit.results.compare import ComparisonData
from bandit.results.paper import PaperData
from bandit.results.tune import TuningData
from bandit.stats.curves import Curve
from bandit.text import rate_style


def ctr_figure(result: ComparisonData) -> Figure:
    guides = {"oracle": result.curves.oracle, "random": result.curves.random}
    return ctr_chart(result.curves.visits, result.specs, result.curves.ctr, guides)


def regret_figure(result: ComparisonData) -> Figure:
    figure = regret_chart(result.curves.visits, result.specs, result.curves.regret)
    mark_moments(figure, [(visit, "shift") for visit in result.curves.shifts])
    return figure


def sweep_figure(result: TuningData, deployed: bool) -> Figure:
    grid, style = result.grid, rate_style(result.in_clicks)
    learning = Curve.of_estimates([point.ctr for point in grid])
    greedy = Curve.of_estimates([point.deployed_ctr for point in grid])
    best = result.specs.index(result.best)
    if len(result.axes) == 1:
        return sweep_chart(result.policy, result.axes, [learning, greedy], best, style)
    rates, tied = greedy if deployed else learning, [point.tied for point in grid]
    return sweep_map(result.policy, result.axes, rates.value, best, tied, style)


def paper_figure(result: PaperData, bucket: str, published: bool) -> Figure:
    lifts = [Line([c.lift(bucket, published) for c in row]) for row in result.rows.values()]
    top = max(max(cell.deployed.value, cell.published_deployed) for cell in result.cells)
    return paper_chart(result.shares, result.specs, lifts, (1, top + 0.05))
