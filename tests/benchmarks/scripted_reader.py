"""How fast Play's default policies learn a reader. It prints the figures in docs/play.md.

Run it as `python -m tests.benchmarks.scripted_reader [SEEDS]`.
"""

import sys

import numpy as np
import pandas as pd

from bandit.environments.loading import load_scenario
from bandit.policies.spec import parse_line_up
from bandit.runs import play
from bandit.runs.run import Run


def read(seed, skims=False):
    """The reader opens two of the five topics 85% of the time, and the others 5%, for ten rounds.

    One who `skims` first has to notice a story, with the examination of its highest position.
    """
    scenario, rng = load_scenario("edition"), np.random.default_rng(seed)
    liked = set(rng.choice(scenario.topics, 2, replace=False))
    run = Run.start(scenario, seed, parse_line_up(scenario.line_up))
    shown, shares = play.offer_round(run), []
    for _ in range(10):
        pages = [shown.page(policy) for policy in shown.scores]
        shares.append([np.mean([story.topic in liked for story in page]) for page in pages])
        chances = {}
        for noticed, row in zip(
            scenario.examination_by_position, zip(*pages, strict=True), strict=True
        ):
            for story in row:
                chance = 0.85 if story.topic in liked else 0.05
                chances.setdefault(story.id, chance * noticed if skims else chance)
        play.answer(run, shown, [id for id, chance in chances.items() if rng.random() < chance])
        shown = play.offer_round(run)
    # A tie with another topic does not count.
    found = [
        min(of.get(topic, 0) for topic in liked) > max([0, *(of[t] for t in of.keys() - liked)])
        for of in shown.tastes.values()
    ]
    return pd.DataFrame({"liked": np.mean(shares[5:], axis=0), "found": found}, run.names)


def figures(seeds, skims=False):
    """By policy: the share of liked topics in rounds 6 to 10, and of seeds in which they end as
    its two highest tastes."""
    return sum(read(seed, skims).astype(float) for seed in range(seeds)) / seeds


if __name__ == "__main__":
    seeds = int(sys.argv[1]) if sys.argv[1:] else 200
    for skims in (False, True):
        print("A reader who skims" if skims else "A reader who sees every story")
        print(figures(seeds, skims).to_string(float_format="{:.1%}".format))
