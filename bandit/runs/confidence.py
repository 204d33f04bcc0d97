"""What a policy knows at one moment, beside the truth."""

from functools import cached_property

import numpy as np
import pandas as pd

from bandit.environments.streams import Stream
from bandit.policies.contract import Fit
from bandit.policies.spec import Spec
from bandit.runs.moment import Moment
from bandit.runs.play import reader_context
from bandit.runs.run import Run
from bandit.stats import geometry
from bandit.stats.geometry import Ellipsoid, Radius
from bandit.text import counted
from bandit.visits import Floats, Ints

AVERAGE = "The average reader"


def readers(run: Run) -> dict[str, Floats]:
    """Contexts by name, with those that make the best axes first: segments, then some mixes."""
    audience, named = run.audience, {}
    if run.scenario.traits:
        # Most traits matter to no story, so one on its own tells few of them apart.
        sample = sample_readers(run, 20)
        best = np.argsort(-truths(run, sample).std(axis=0), kind="stable")[:3]
        named = {f"Sample reader {n}": sample[at] for n, at in enumerate(best, 1)}
    segments = segment_readers(run)
    named |= {audience.names[at]: segments[at] for at in telling_segments(run)}
    mixes = {
        persona.name: audience.context_of(persona.interests) for persona in audience.personas()
    }
    mixes |= {AVERAGE: audience.context(audience.shares), "You, on Play": reader_context(run)}
    return named | {name: context for name, context in mixes.items() if name not in named}


def sample_readers(moment: Moment, count: int) -> Floats:
    """[reader, feature]: drawn as the site's visitors are, and the same at every moment."""
    return moment.audience.draw(moment.environment.streams.of(Stream.SAMPLE), count)


def segment_readers(moment: Moment) -> Floats:
    """[segment, feature]: a reader who is all of one segment, or has one trait."""
    audience = moment.audience
    return audience.context(np.eye(len(audience.names)))


def truths(moment: Moment, contexts: Floats) -> Floats:
    """[story, reader]: the true click probabilities."""
    return np.array([moment.environment.true_ctr(context) for context in contexts]).T


def telling_segments(moment: Moment) -> Ints:
    """Segments from the largest down, or traits by how far they set the stories apart."""
    weights = moment.audience.shares
    if moment.scenario.traits:
        weights = truths(moment, segment_readers(moment)).std(axis=0)
    return np.argsort(-weights, kind="stable")


def telling_stories(moment: Moment, contexts: Floats, count: int = 3) -> list[str]:
    """Each reader's truly best story, then a middling one, and then the best of the rest.

    These change only with the pool, so they stay put while the history plays.
    """
    true_ctr = truths(moment, contexts)
    ranked = np.argsort(-true_ctr.mean(axis=1), kind="stable")
    places = [*true_ctr.argmax(axis=0), ranked[len(ranked) // 2], *ranked]
    return [moment.pool[place].id for place in dict.fromkeys(places)][:count]


def clearest_policy(moment: Moment) -> int:
    """The place of the one with most to draw: LinUCB, or else the nearest thing to it."""
    policies = [spec.policy for spec in moment.specs]
    merits = [(p.name == "linucb", p.has_ellipsoid, p.has_width, p.learns) for p in policies]
    return merits.index(max(merits))


def forgets(spec: Spec) -> bool:
    return spec.policy.name in ("linucb-discounted", "linucb-window")


class Knowledge:
    """One policy at one moment, with the radius that its intervals are drawn at."""

    def __init__(self, moment: Moment, policy: int, radius: Radius = "policy") -> None:
        self.moment, self.policy, self.radius = moment, policy, radius
        self.spec = moment.specs[policy]

    @cached_property
    def fits(self) -> list[Fit]:
        return self.moment.fits(self.policy)

    @cached_property
    def ellipsoids(self) -> list[Ellipsoid]:
        """For each story in the pool."""
        bound = {
            k: float(v) for k, v in self.spec.values.items() if k in ("delta", "noise", "norm")
        }
        return [geometry.ellipsoid(fit, self.radius, **bound) for fit in self.fits]

    def views(self, place: int) -> str:
        views = counted(round(self.fits[place].views), "view")
        return f"{views} remembered" if forgets(self.spec) or self.fits[place].partial else views

    def ranking(self, context: Floats) -> pd.DataFrame:
        """A row for each story, in the pool's order. `reach` is half its interval, or NaN."""
        moment = self.moment
        scored = moment.scores(self.policy, context, positions=moment.scenario.positions)
        if self.spec.policy.has_ellipsoid:
            reach = np.array([shape.reach(context) for shape in self.ellipsoids])
        else:
            reach = scored.bonus if scored.bonus.any() else scored.width
        if not self.spec.policy.has_width:
            reach = np.full(len(reach), np.nan)
        table = pd.DataFrame(
            {
                "story": [story.id for story in moment.pool],
                "headline": [story.headline for story in moment.pool],
                "mean": scored.mean,
                "width": scored.width,
                "score": scored.mean + scored.bonus,
                "reach": np.where(np.isfinite(reach), reach, np.nan),
                "truth": moment.environment.true_ctr(context),
                "chosen": np.isin(range(len(moment.pool)), scored.places),
            }
        )
        return table.assign(missed=(table["truth"] - table["mean"]).abs() > table["reach"])

    def widths(self, contexts: Floats) -> Floats:
        """[story, reader]"""
        scores = [self.moment.scores(self.policy, context) for context in contexts]
        return np.array([scored.width for scored in scores]).T

    def shared_effect(self) -> Floats | None:
        """[segment, topic]: hybrid's first estimate for a new story that is all one topic."""
        fit, stories = self.fits[0], self.moment.environment.one_topic_features()
        kinds = segment_readers(self.moment)
        kinds = fit.bumps.entries(kinds) if fit.bumps else kinds
        return None if fit.shared is None else kinds @ fit.shared @ stories.T
