"""Python that serves a policy live, on the same features as it had in a replay."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from pprint import pformat
from textwrap import indent

from bandit.logs import FeatureEncoder
from bandit.policies.rules import OPTIMISM, SAMPLING
from bandit.policies.spec import Spec


def agent_code(spec: Spec, encoder: FeatureEncoder, examination: Sequence[float] = (1,)) -> str:
    """The user's text enters it only through `repr`."""
    context = encoder.context if spec.policy.contextual else []
    article = encoder.article if spec.policy.reads_article_features else []
    data = asdict(replace(encoder, context=context, article=article))
    reward = "reward" if encoder.reward_range == (0, 1) else "encoder.encode_reward(reward)"
    about, pool, call = "lists the ids on offer", "pool", "choose(context(reader), {})"
    taken, steps, given = (
        ["reader", "article", "reward"],
        "",
        ["context(reader)", "article", reward],
    )
    if len(examination) > 1:
        about += ". The page is a list of decisions, from the top down"
        call = f"rank(context(reader), {{}}, {len(examination)})"
        taken.append("position")
        shares = [round(share, 3) for share in examination]
        steps += f"    examination = {shares}[position - 1]\n"
        given.append("examination=examination")
    if article:
        about = about.replace("lists the ids on offer", "maps each id on offer to its columns")
        pool = "{id: features(article) for id, article in pool.items()}"
        taken.append("columns=None")
        steps += "    # Give the article's `columns` unless `choose` has been offered it.\n"
        steps += "    described = None if columns is None else features(columns)\n"
        given.append("features=described")
    logging = "To replay again, log the pool and each decision's .article and .probability."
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
    return agent.{call.format(pool)}


def learn({", ".join(taken)}):
{steps}    agent.learn({", ".join(given)})
"""
