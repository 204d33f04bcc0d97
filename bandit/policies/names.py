"""Policies' names for people. Specs stay the names for programs."""

import re
from collections.abc import Mapping, Sequence

from bandit.errors import BanditError
from bandit.policies.spec import parse_spec, policy_name

TITLES = {
    "random": "Random",
    "fixed": "One story",
    "egreedy": "ε-greedy",
    "ucb": "UCB",
    "ucb1": "UCB1",
    "beta-ts": "Beta Thompson",
    "ab-test": "A/B test",
    "egreedy-segment": "Segment ε-greedy",
    "ucb-segment": "Segment UCB",
    "egreedy-disjoint": "Linear ε-greedy",
    "linucb": "LinUCB",
    "linucb-theory": "Proven LinUCB",
    "linucb-hybrid": "Hybrid LinUCB",
    "auto": "Auto LinUCB",
    "egreedy-hybrid": "Hybrid ε-greedy",
    "lints": "Linear Thompson",
    "squarecb": "SquareCB",
    "linucb-discounted": "Discounted LinUCB",
    "linucb-window": "Windowed LinUCB",
    "linucb-kernel": "Kernel LinUCB",
    "linucb-neural": "Neural LinUCB",
    "logistic-ts": "Logistic Thompson",
    "lasso": "Lasso bandit",
    "dr-lasso": "Doubly robust lasso",
    "column": "Your ranker",
}
_SYMBOLS = {
    "alpha": "α",
    "gamma": "γ",
    "sigma": "σ",
    "delta": "δ",
    "epsilon": "ε",
    "lambda1": "λ₁",
    "lambda2": "λ₂",
}


def display_name(spec: str) -> str:
    """The policy's name, with none of its settings. A plugin's is made from its class's."""
    name = policy_name(spec)
    return TITLES.get(name) or name.replace("-", " ").capitalize()


def display_names(specs: Sequence[str]) -> list[str]:
    """Distinct names for a line-up, each with only the settings that tell it from its namesakes."""
    titles, settings = list(map(display_name, specs)), list(map(_settings, specs))
    names = []
    for title, own in zip(titles, settings, strict=True):
        namesakes = [other for t, other in zip(titles, settings, strict=True) if t == title]
        telling = [key for key in own if any(other.get(key) != own[key] for other in namesakes)]
        listed = ", ".join(f"{_SYMBOLS.get(k, k.replace('_', ' '))} = {own[k]}" for k in telling)
        names.append(f"{title} ({listed})" if listed else title)
    return [
        f"{name} #{earlier + 1}" if (earlier := names[:at].count(name)) else name
        for at, name in enumerate(names)
    ]


def split_at_specs(sentence: str, specs: Sequence[str]) -> list[str]:
    """The text around `specs` at the even places, and the specs at the odd ones."""
    any_spec = "|".join(map(re.escape, sorted(specs, key=len, reverse=True))) or "(?!)"
    # In "at random" and "a random story" the word is no policy.
    return re.split(rf"(?<![\w-])(?<!\bat )(?<!\b[Aa] )({any_spec})(?![\w-])", sentence)


def _settings(spec: str) -> Mapping[str, str]:
    try:
        values = parse_spec(spec).values
    except BanditError:  # a saved study may name a plugin that is not loaded
        parts = (part.partition("=") for part in spec.partition(":")[2].split(","))
        return {key.strip(): value.strip() for key, equals, value in parts if equals}
    return {key: v if isinstance(v, str) else f"{v:.12g}" for key, v in values.items()}
