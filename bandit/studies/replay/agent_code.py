"""Python that serves a policy live, on the same features as it had in a replay."""

from dataclasses import asdict, replace
from pprint import pformat
from textwrap import indent

from bandit.logs import FeatureEncoder
from bandit.policies.rules import OPTIMISM, SAMPLING
from bandit.policies.spec import Spec


def agent_code(spec: Spec, encoder: FeatureEncoder) -> str:
    """The user's text enters it only through `repr`."""
    context = encoder.context if spec.policy.contextual else []
    article = encoder.article if spec.policy.reads_article_features else []
    data = asdict(replace(encoder, context=context, article=article))
    reward = "reward" if encoder.reward_range == (0, 1) else "encoder.encode_reward(reward)"
    about, pool = "lists the ids on offer", "pool"
    learning = f"):\n    agent.learn(context(reader), article, {reward})"
    if article:
        about = "maps each id on offer to that article's columns"
        pool = "{id: features(article) for id, article in pool.items()}"
        learning = f""", columns=None):
    # Give the article's `columns` unless `choose` has been offered it.
    described = None if columns is None else features(columns)
    agent.learn(context(reader), article, {reward}, described)"""
    logging = "To replay again, log the pool and the decision's .article and .probability."
    if spec.rule().kind in (OPTIMISM, SAMPLING):
        logging = "These choices cannot be replayed. For that, also serve some visits at random."
    plugin = spec.policy.plugin
    loading = f"bandit.load_plugin({plugin.name!r})\n" if plugin else ""
    return f"""import bandit
from bandit.logs import FeatureEncoder

{loading}agent = bandit.Agent({spec.canonical!r})
encoder = FeatureEncoder(
{indent("**" + pformat(data, width=94, sort_dicts=False), "    ")}
)
# Each takes a mapping from the names of those columns to cells as the log has them.
context, features = encoder.encode_reader, encoder.encode_article


def choose(reader, pool):
    # `pool` {about}.
    # {logging}
    return agent.choose(context(reader), {pool})


def learn(reader, article, reward{learning}
"""
