"""Every policy, declared once. Forms, help, spec parsing and the contract tests read this."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from bandit.policies import rules
from bandit.policies.blank import Blank
from bandit.policies.contract import Model
from bandit.policies.counts import Counts
from bandit.policies.hybrid import Hybrid
from bandit.policies.proven import Proven
from bandit.policies.ridge import Ridge


@dataclass(frozen=True)
class Parameter:
    name: str
    help: str
    default: float | None = None
    """None for text that must be given."""
    low: float = 0.0
    high: float = 1e6


@dataclass(frozen=True)
class Policy:
    name: str
    summary: str
    model: type[Model]
    rule: Callable[..., rules.Rule]
    rule_parameters: tuple[Parameter, ...] = ()
    model_parameters: tuple[Parameter, ...] = ()
    model_settings: dict[str, Any] = field(default_factory=dict)
    """Passed to the model, and not the user's to change."""
    usual: bool = False
    """Offered first in the dashboard."""

    @property
    def parameters(self) -> tuple[Parameter, ...]:
        return self.rule_parameters + self.model_parameters

    @property
    def defaults(self) -> dict[str, float | str]:
        return {p.name: "1" if p.default is None else p.default for p in self.parameters}

    @property
    def learns(self) -> bool:
        return self.model is not Blank

    @property
    def contextual(self) -> bool:
        return self.model not in (Blank, Counts)

    @property
    def has_ellipsoid(self) -> bool:
        return hasattr(self.model, "fit")

    @property
    def reads_article_features(self) -> bool:
        return self.model is Hybrid


ARTICLE = Parameter("article", "The id of the article to show.")
EPSILON = Parameter("epsilon", "The chance of showing a random article instead.", 0.1, high=1.0)
ALPHA = Parameter("alpha", "How many widths are added to an estimate. More explores more.", 0.3)
SIGMA = Parameter("sigma", "The spread of a draw, in widths. More explores more.", 0.1)
RIDGE = Parameter(
    "ridge", "The penalty on an article's own weights. More learns more warily.", 1.0, 1e-6, 1e9
)
SHARED_RIDGE = Parameter(
    "shared_ridge", "The penalty on the weights that all articles share.", 1.0, 1e-6, 1e9
)

DELTA = Parameter("delta", "The chance that an article's bound ever fails.", 0.05, 1e-12, 1.0)
NOISE = Parameter("noise", "The reward's noise, which for clicks is at most 0.5.", 0.5)
NORM = Parameter("norm", "A bound on the length of an article's true weights.", 1.0)

_POLICIES = (
    Policy("random", "Shows any article with equal chance.", Blank, rules.greedy, usual=True),
    Policy(
        "fixed",
        "Always shows one article, and plays at random while it is not on offer.",
        Blank,
        rules.greedy,
        model_parameters=(ARTICLE,),
    ),
    Policy(
        "egreedy",
        "Shows the best click rate so far, and now and then a random article. Ignores the reader.",
        Counts,
        rules.greedy,
        (EPSILON,),
        usual=True,
    ),
    Policy(
        "ucb",
        "Shows the best click rate plus alpha / sqrt(views). Ignores the reader.",
        Counts,
        rules.optimism,
        (ALPHA,),
    ),
    Policy(
        "ucb1",
        "Shows the best click rate plus sqrt(2 ln t / views). Ignores the reader.",
        Counts,
        rules.optimism,
        model_settings={"growing": True},
    ),
    Policy(
        "beta-ts",
        "Shows the best draw from each article's Beta posterior. Ignores the reader.",
        Counts,
        rules.sampling,
    ),
    Policy(
        "egreedy-disjoint",
        "A ridge regression for each article. Shows the best, and now and then a random one.",
        Ridge,
        rules.greedy,
        (EPSILON,),
        (RIDGE,),
        usual=True,
    ),
    Policy(
        "linucb",
        "A ridge regression for each article. Shows the best estimate plus a bonus for doubt.",
        Ridge,
        rules.optimism,
        (ALPHA,),
        (RIDGE,),
        usual=True,
    ),
    Policy(
        "linucb-theory",
        "LinUCB with a proven radius in place of alpha. Safe, and explores far more.",
        Proven,
        rules.optimism,
        model_parameters=(DELTA, NOISE, NORM, RIDGE),
    ),
    Policy(
        "linucb-hybrid",
        "LinUCB with tastes shared between articles, so a new one starts from those like it.",
        Hybrid,
        rules.optimism,
        (ALPHA,),
        (RIDGE, SHARED_RIDGE),
        usual=True,
    ),
    Policy(
        "egreedy-hybrid",
        "The hybrid regression. Shows the best estimate, and now and then a random article.",
        Hybrid,
        rules.greedy,
        (EPSILON,),
        (RIDGE, SHARED_RIDGE),
    ),
    Policy(
        "lints",
        "A ridge regression for each article. Shows the best draw around each estimate.",
        Ridge,
        rules.sampling,
        (SIGMA,),
        (RIDGE,),
        usual=True,
    ),
)

CATALOGUE = {policy.name: policy for policy in _POLICIES}
