"""Python that serves a policy live, on the same features as it had in a replay."""

from bandit.logs.features.encoding import Category, Encoding, Encodings, Number
from bandit.policies.spec import Spec


def agent_code(spec: Spec, encodings: Encodings) -> str:
    """The user's text enters it only through `repr`."""
    context = encodings.context if spec.policy.contextual else []
    article = encodings.article if spec.policy.reads_article_features else []
    low, high = encodings.reward
    reward = "reward"
    if encodings.reward != (0, 1):
        reward = f"min(max((reward - {float(low)}) / {float(high - low)}, 0), 1)"
    about, pool = "lists the ids on offer", "pool"
    if article:
        about = "maps each id on offer to that article's columns"
        pool = "{id: features(article) for id, article in pool.items()}"

    imports = ["import bandit", *["from bandit.logs import number, word"] * bool(context + article)]
    plugin = spec.policy.plugin
    loading = f"bandit.load_plugin({plugin.name!r})\n" if plugin else ""
    parts = [
        "\n".join(imports) + f"\n\n{loading}agent = bandit.Agent({spec.canonical!r})",
        _function("context", "reader", context, encodings),
        *[_function("features", "article", article, encodings)] * bool(article),
        f"""def choose(reader, pool):
    # `pool` {about}.
    # To replay again, log the pool and the decision's .article and .probability.
    return agent.choose(context(reader), {pool})""",
        f"""def learn(reader, article, reward):
    agent.learn(context(reader), article, {reward})""",
    ]
    return "\n\n\n".join(parts) + "\n"


def _function(name: str, row: str, own: list[Encoding], encodings: Encodings) -> str:
    if not own:
        return f"def {name}({row}):\n    return [1.0]"
    # A column that the log always had must be given, so that a misspelt one is not taken as empty.
    gappy = {one.column for one in own if isinstance(one, Category) and "" in one.values}

    def cell(column: str) -> str:
        if column in gappy:
            return f"{row}.get({column!r})"
        return f"{row}.get({column!r}, 0)" if encodings.listed else f"{row}[{column!r}]"

    entries = [_entry(cell(one.column), one) for one in own] + ["1.0"] * encodings.constant
    return "\n".join(
        [
            f"def {name}({row}):",
            f"    # `{row}` maps these names to cells as the log has them.",
            "    return [",
            *(f"        {entry}," for entry in entries),
            "    ]",
        ]
    )


def _entry(cell: str, encoding: Encoding) -> str:
    if isinstance(encoding, Number):
        _, low, span = encoding
        scale = "" if (low, span) == (0, 1) else f", low={low:.15g}, span={span:.15g}"
        return f"number({cell}{scale})"
    if encoding.negated:
        return f"word({cell}) not in {encoding.values!r}"
    return f"word({cell}) == {encoding.values[0]!r}"
