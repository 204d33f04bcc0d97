"""What a policy knows at one moment, beside the truth."""

from functools import cached_property

import numpy as np
import pandas as pd

from bandit.policies.contract import Fit
from bandit.runs.moment import Moment
from bandit.runs.play import reader_context
from bandit.runs.run import Run
from bandit.studies import geometry
from bandit.studies.geometry import Ellipsoid, Radius
from bandit.visits import Floats

AVERAGE = "The average reader"


def readers(run: Run) -> dict[str, Floats]:
    """Contexts by name: each segment on its own, and then some mixes."""
    audience = run.world.audience
    named = {name: audience.context_of({name: 1}) for name in audience.names}
    mixes = {
        persona.name: audience.context_of(persona.interests) for persona in audience.personas()
    }
    mixes |= {AVERAGE: audience.context(audience.shares), "You, on Play": reader_context(run)}
    return named | {name: context for name, context in mixes.items() if name not in named}


def segment_readers(moment: Moment) -> Floats:
    """[segment, feature]: a reader who is all of one segment, or has one trait."""
    audience = moment.world.audience
    return audience.context(np.eye(len(audience.names)))


def truths(moment: Moment, contexts: Floats) -> Floats:
    """[story, reader]: the true click chances."""
    return np.array([moment.world.chances_now(context) for context in contexts]).T


def telling_stories(moment: Moment, contexts: Floats, count: int = 3) -> list[str]:
    """Each reader's truly best story, then a middling one, and then the best of the rest.

    These change only with the pool, so they stay put while the history plays.
    """
    chances = truths(moment, contexts)
    ranked = np.argsort(-chances.mean(axis=1), kind="stable")
    places = [*chances.argmax(axis=0), ranked[len(ranked) // 2], *ranked]
    return [moment.pool[place].id for place in dict.fromkeys(places)][:count]


class Knowledge:
    """One policy at one moment, with the radius that its intervals are drawn at."""

    def __init__(self, moment: Moment, policy: int, radius: Radius = "policy") -> None:
        self.moment, self.policy, self.radius = moment, policy, radius
        self.spec = moment.specs[policy]

    def without_ellipsoid(self) -> str:
        """What a policy that has no ellipsoid has instead."""
        if self.spec.policy.refusal:
            return self.spec.policy.refusal
        if not self.spec.policy.learns:
            return f"{self.spec.text} learns nothing, so it has no estimates and no ellipsoid."
        if not self.spec.policy.has_width:
            return (
                f"{self.spec.text} has no ellipsoid and no widths: it explores on a schedule. "
                "It has an estimate for each story and reader."
            )
        has = "an estimate and a width for each story and reader"
        if not self.spec.policy.contextual:
            has = (
                "one click rate for each story, whoever is reading, and a width of 1 / sqrt(views)"
            )
        return (
            f"{self.spec.text} has no ellipsoid. It has {has}. Its bars show its own bonus, "
            "or one width if it adds none."
        )

    @cached_property
    def fits(self) -> list[Fit]:
        return self.moment.fits(self.policy)

    @cached_property
    def ellipsoids(self) -> list[Ellipsoid | None]:
        """For each story in the pool. None where a classical interval has too few views."""
        bound = {
            k: float(v) for k, v in self.spec.values.items() if k in ("delta", "noise", "norm")
        }
        return [
            None
            if self.radius == "classical" and geometry.residual_spread(fit) is None
            else geometry.ellipsoid(fit, self.radius, **bound)
            for fit in self.fits
        ]

    def ranking(self, context: Floats) -> pd.DataFrame:
        """A row for each story, in the pool's order. `reach` is half its interval, or NaN."""
        moment = self.moment
        look = moment.look(self.policy, context)
        if self.spec.policy.has_ellipsoid:
            reach = np.array([e.reach(context) if e else np.nan for e in self.ellipsoids])
        else:
            reach = look.bonus if look.bonus.any() else look.width
        if not self.spec.policy.has_width:
            reach = np.full(len(reach), np.nan)
        table = pd.DataFrame(
            {
                "story": [story.id for story in moment.pool],
                "headline": [story.headline for story in moment.pool],
                "mean": look.mean,
                "width": look.width,
                "score": look.mean + look.bonus,
                "reach": np.where(np.isfinite(reach), reach, np.nan),
                "truth": moment.world.chances_now(context),
                "chosen": np.arange(len(moment.pool)) == look.chosen,
            }
        )
        return table.assign(missed=(table["truth"] - table["mean"]).abs() > table["reach"])

    def widths_by_segment(self, most: int | None = None) -> Floats:
        """[story, segment]"""
        looks = [self.moment.look(self.policy, x) for x in segment_readers(self.moment)[:most]]
        return np.array([look.width for look in looks]).T

    def shared_effect(self) -> Floats | None:
        """[segment, topic]: hybrid's first estimate for a new story that is all one topic."""
        beta, stories = self.fits[0].shared, self.moment.world.one_topic_features()
        return None if beta is None else segment_readers(self.moment) @ beta @ stories.T
