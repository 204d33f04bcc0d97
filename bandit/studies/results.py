"""The results that studies return: their data, with methods that render it.

Plotly is slow to import, so it waits until a figure is asked for.
"""

from typing import TYPE_CHECKING

from pydantic import computed_field

from bandit.reporting import sentences
from bandit.results.compare import ComparisonData
from bandit.results.paper import PaperData
from bandit.results.replay import ReplayData
from bandit.results.tune import TuningData

if TYPE_CHECKING:
    from plotly.graph_objects import Figure


class Comparison(ComparisonData):
    def figure(self) -> "Figure":
        """Each policy's CTR so far, with a 95% band."""
        from bandit.reporting.figures import ctr_figure

        return ctr_figure(self)


class Tuning(TuningData):
    def figure(self, deployed: bool = False) -> "Figure":
        """Both rates against one parameter, or one rate as a heat map of two."""
        from bandit.reporting.figures import sweep_figure

        return sweep_figure(self, deployed)


class Paper(PaperData):
    @computed_field  # type: ignore[prop-decorator]
    @property
    def summary(self) -> str:
        return sentences.paper_summary(self)

    def figure(self, bucket: str = "deployed", published: bool = False) -> "Figure":
        """Each algorithm's "deployed" or "learning" lift as the data shrink."""
        from bandit.reporting.figures import paper_figure

        return paper_figure(self, bucket, published)


class Replay(ReplayData):
    def figure(self) -> "Figure":
        """A forest plot of the policies by estimator."""
        from bandit.reporting.replay_figures import forest

        return forest(self).figure

    def report(self) -> str:
        """One HTML page with everything in it, which needs no network."""
        from bandit.reporting.html import report

        return report(self)
