"""Python that serves a policy live, on the same features as it had in a replay."""

from bandit.logs.cells import MISSING
from bandit.logs.encoding import Category, Encoding, Encodings, Number
from bandit.policies.spec import Spec

_HELPERS = {
    Number: """def number(cell, low=0, span=1):
    return 0.0 if pd.isna(cell) else (float(cell) - low) / span""",
    Category: f"""def word(cell):
    if isinstance(cell, float) and cell.is_integer():
        cell = int(cell)
    text = " ".join(str(cell).lower().replace("\\u2019", "'").split())
    return "" if pd.isna(cell) or text in {MISSING!r} else text""",
}


def agent_code(spec: Spec, encodings: Encodings) -> str:
    """The user's text enters it only through `repr`."""
    context = encodings.context if spec.policy.contextual else []
    article = encodings.article if spec.policy.reads_article_features else []
    helpers = [code for kind, code in _HELPERS.items() if kind in map(type, context + article)]
    low, high = encodings.reward
    reward = "reward"
    if encodings.reward != (0, 1):
        reward = f"min(max((reward - {float(low)}) / {float(high - low)}, 0), 1)"
    about, pool = "lists the ids on offer", "pool"
    if article:
        about = "maps each id on offer to that article's columns"
        pool = "{id: features(article) for id, article in pool.items()}"

    imports = ["import bandit", *["import pandas as pd"] * bool(helpers)]
    plugin = spec.policy.plugin
    loading = f"bandit.load_plugin({plugin.name!r})\n" if plugin else ""
    parts = [
        "\n".join(imports) + f"\n\n{loading}agent = bandit.Agent({spec.canonical!r})",
        *helpers,
        _function("context", "reader", context, encodings.constant),
        *[_function("features", "article", article, encodings.constant)] * bool(article),
        f"""def choose(reader, pool):
    # `pool` {about}.
    # To replay again, log the pool and the decision's .article and .probability.
    return agent.choose(context(reader), {pool})""",
        f"""def learn(reader, article, reward):
    agent.learn(context(reader), article, {reward})""",
    ]
    return "\n\n\n".join(parts) + "\n"


def _function(name: str, row: str, encodings: list[Encoding], constant: bool) -> str:
    if not encodings:
        return f"def {name}({row}):\n    return [1.0]"
    entries = [_entry(row, encoding) for encoding in encodings] + ["1.0"] * constant
    return "\n".join(
        [
            f"def {name}({row}):",
            f"    # `{row}` maps columns to cells: None if empty, and True or False for yes or no.",
            "    return [",
            *(f"        {entry}," for entry in entries),
            "    ]",
        ]
    )


def _entry(row: str, encoding: Encoding) -> str:
    cell = f"{row}[{encoding.column!r}]"
    if isinstance(encoding, Number):
        _, low, span = encoding
        scale = "" if (low, span) == (0, 1) else f", low={low:.15g}, span={span:.15g}"
        return f"number({cell}{scale})"
    if encoding.negated:
        return f"word({cell}) not in {encoding.values!r}"
    return f"word({cell}) == {encoding.values[0]!r}"
