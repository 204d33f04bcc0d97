"""How often the Confidence page's classical 95% interval holds the simulator's truth.

python tests/benchmarks/classical.py [SCENARIO [SEEDS [SPEC ...]]]
"""

import sys
from dataclasses import replace

import numpy as np
import pandas as pd

from bandit.engine.learner import Learner
from bandit.environments.loading import load_scenario
from bandit.environments.news.simulator import Simulator
from bandit.policies.spec import parse_spec, policy_name
from bandit.runs.confidence import segment_readers, truths
from bandit.runs.moment import Moment
from bandit.stats.geometry import ellipsoid

POLICIES = ("linucb", "linucb-hybrid", "auto")
STOPS = (2_000, 20_000, 200_000)


def at_random(visits, rng):
    """The same visits, each of which offers just one story, drawn evenly."""
    places = rng.integers(visits.pools.shape[1], size=(len(visits), 1))
    return replace(
        visits,
        pools=np.arange(len(visits.articles))[:, None],
        pool_sizes=np.ones(len(visits.articles), np.int64),
        pool_of=visits.articles_at(places[:, 0]),
        outcomes=np.take_along_axis(visits.outcomes, places[:, None], axis=2),
        true_ctr=np.take_along_axis(visits.truth, places, axis=1),
    )


def one_seed(scenario, specs, seed):
    """A row for each policy, way of collecting and stop, over all stories and pure segments."""
    environment, rng = Simulator(scenario, seed), np.random.default_rng(seed)
    ways = [(spec, way) for spec in specs for way in ("random", "own")]
    moment = Moment(
        environment, [Learner(parse_spec(spec), *environment.lengths, seed) for spec, _ in ways]
    )
    readers = segment_readers(moment)
    for stop in STOPS:
        for visits, _ in environment.blocks(stop):
            offered = {"random": at_random(visits, rng), "own": visits}
            for learner, (_, way) in zip(moment.learners, ways, strict=True):
                learner.run_block(offered[way])
        for policy, (spec, way) in enumerate(ways):
            shapes = [ellipsoid(fit, "classical") for fit in moment.fits(policy)]
            errors = np.array([readers @ s.centre for s in shapes]) - truths(moment, readers)
            reach = np.array([[shape.reach(x) for x in readers] for shape in shapes])
            yield spec, way, stop, (np.abs(errors) <= reach).mean(), np.median(reach)


def main(name="today", seeds=100, *specs):
    scenario = load_scenario(name)
    specs = specs or [spec for spec in scenario.line_up if policy_name(spec) in POLICIES]
    rows = [row for seed in range(int(seeds)) for row in one_seed(scenario, specs, seed)]
    table = pd.DataFrame(rows, columns=["policy", "views", "visits", "held", "reach"])
    figures = table.groupby(["policy", "views", "visits"], sort=False).agg(
        coverage=("held", "mean"), error=("held", "sem"), half_width=("reach", "median")
    )
    print(figures.unstack().to_string(float_format="{:.1%}".format))


if __name__ == "__main__":
    main(*sys.argv[1:])
