"""What a policy thinks that a reader likes."""

import numpy as np

from bandit.runs.run import Run
from bandit.visits import Floats

Tastes = dict[str, float]
"""A click probability for each topic, leaving out those where it has nothing to go on."""


def tastes(run: Run, policy: int, context: Floats) -> Tastes:
    """The mean over a topic's stories of which it knows something, for this reader.

    A policy that shares is asked about a new story on the topic, which no retirement moves.
    """
    learner, topics = run.learners[policy], run.scenario.topics
    if not learner.spec.policy.learns or not learner.outcomes:
        return {}
    features = run.environment.one_topic_features()
    if learner.spec.policy.shares:
        scored = learner.peek(context, [f"new {topic}" for topic in topics], features)
        return dict(zip(topics, scored.mean.clip(0, 1).tolist(), strict=True))
    scored, unmet = run.scores(policy, context), learner.peek(context, ["new"], features[:1])
    informed = (scored.mean != unmet.mean) | ~np.isclose(scored.width, unmet.width)
    about = np.array([story.topic for story in run.pool])[informed]
    means = scored.mean.clip(0, 1)[informed]
    return {topic: float(means[about == topic].mean()) for topic in topics if topic in about}
