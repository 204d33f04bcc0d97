"""Every policy, declared once. Forms, help, spec parsing and the contract tests read this."""

from dataclasses import replace
from functools import partial

from bandit.policies import rules
from bandit.policies.models.ab_test import AbTest
from bandit.policies.models.auto.model import Auto
from bandit.policies.models.counts import Counts
from bandit.policies.models.discounted import Discounted
from bandit.policies.models.dr_lasso import DoublyRobustLasso
from bandit.policies.models.hybrid import Hybrid
from bandit.policies.models.kernel import KernelRidge
from bandit.policies.models.lasso import Lasso
from bandit.policies.models.logistic import Logistic
from bandit.policies.models.neural import Neural
from bandit.policies.models.null import Null
from bandit.policies.models.oful import Oful
from bandit.policies.models.ridge import Ridge
from bandit.policies.models.segments import SegmentCounts
from bandit.policies.models.window import Window
from bandit.policies.policy import Parameter, Policy

_PENALTIES = (0.1, 1, 10, 100, 300, 1000)
ARTICLE = Parameter("article", "The id of the article to show.")
EPSILON = Parameter(
    "epsilon",
    "The chance of showing a random article instead.",
    0.1,
    high=1.0,
    grid=(0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.4),
)
ALPHA = Parameter(
    "alpha",
    "How many widths are added to an estimate. More explores more.",
    0.3,
    grid=(0.02, 0.05, 0.1, 0.2, 0.3, 0.5, 1, 2),
)
SIGMA = Parameter(
    "sigma",
    "The spread of a draw, in widths. More explores more.",
    0.1,
    grid=(0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2),
)
RIDGE = Parameter(
    "ridge",
    "The penalty on an article's own weights. More learns more warily.",
    1.0,
    1e-6,
    1e9,
    grid=_PENALTIES,
)
SHARED_RIDGE = Parameter(
    "shared_ridge",
    "The penalty on the weights that all articles share.",
    1.0,
    1e-6,
    1e9,
    grid=_PENALTIES,
)
GAP = Parameter("gamma", "How fast a gap to the best loses traffic. More explores less.", 30.0)
DELTA = Parameter(
    "delta",
    "The chance that an article's bound ever fails.",
    0.05,
    1e-12,
    1.0,
    grid=(0.001, 0.01, 0.05, 0.2, 0.5, 1),
)
NOISE = Parameter("noise", "The reward's noise, which for clicks is at most 0.5.", 0.5)
NORM = Parameter("norm", "A bound on the length of an article's true weights.", 1.0)
DISCOUNT = Parameter(
    "gamma",
    "What each outcome leaves of earlier ones. Less forgets faster.",
    0.99999,
    1e-6,
    1.0,
    grid=(0.999, 0.9997, 0.9999, 0.99997, 0.99999, 1),
)
WINDOW = Parameter(
    "window",
    "How many of the latest outcomes count.",
    50_000.0,
    1,
    1e6,
    whole=True,
    grid=(1e3, 3e3, 1e4, 3e4, 1e5, 3e5),
)
VIEWS = Parameter(
    "views",
    "How many views each article gets before the best is picked.",
    1000.0,
    1,
    1e12,
    whole=True,
    grid=(30, 100, 300, 1000, 3000, 10_000),
)
LENGTH = Parameter("length", "How far apart two contexts can be and still be alike.", 1.0, 1e-6)
LANDMARKS = Parameter(
    "landmarks", "How many contexts stand for all. More is finer, and slower.", 24.0, 1, 1024, True
)
LINEAR = Parameter(
    "linear", "The share of the kernel that is linear.", 0.0, high=1.0, grid=(0, 0.25, 0.5, 0.75, 1)
)
UNITS = Parameter("units", "The size of the network's last hidden layer.", 16.0, 1, 256, whole=True)
BASE = Parameter("base", "The click rate that a new article is taken to have.", 0.04, 1e-6, 0.999)
_LASSO_PENALTIES = (0.003, 0.01, 0.03, 0.1, 0.3, 1, 3)
LASSO = (
    Parameter(
        "lambda2",
        "Scales the penalty of the fit to all of an article's views.",
        0.03,
        1e-6,
        grid=_LASSO_PENALTIES,
    ),
    Parameter("lambda1", "The penalty of the fit to its forced views.", 0.05, 1e-6),
    Parameter("q", "The forced views that an article has in each block.", 10.0, 1, whole=True),
    Parameter("h", "Twice the gap by which the forced views can rule an article out.", 0.3),
)
DOUBLY_ROBUST = (
    Parameter("lambda1", "Scales the chance of showing a random article.", 3.0),
    Parameter("lambda2", "Scales the lasso's penalty.", 0.01, 1e-6, grid=_LASSO_PENALTIES),
    Parameter("uniform", "How many outcomes it first gathers at random.", 200.0, whole=True),
    Parameter("clip", "The largest size of a pseudo-reward.", 3.0, 1.0),
)

# Each rule, with the parameter that says how much it explores.
EPSILON_GREEDY = rules.greedy, (EPSILON,)
UCB = rules.optimism, (ALPHA,)
THOMPSON = rules.sampling, (SIGMA,)
INVERSE_GAP_WEIGHTING = rules.inverse_gap, (GAP,)

_blind = partial(Policy, learns=False, contextual=False, has_width=False)
_context_free = partial(Policy, contextual=False)
_sharing = partial(Policy, shares=True)

_POLICIES = (
    _blind("random", "Shows any article with equal chance.", Null, rules.greedy, usual=True),
    _blind(
        "fixed",
        "Always shows one article, and plays at random while it is not on offer.",
        Null,
        rules.greedy,
        model_parameters=(ARTICLE,),
    ),
    _context_free(
        "egreedy",
        "Shows the best click rate so far, and now and then a random article. Ignores the reader.",
        Counts,
        *EPSILON_GREEDY,
        usual=True,
    ),
    _context_free(
        "ucb",
        "Shows the best click rate plus alpha / sqrt(views). Ignores the reader.",
        Counts,
        *UCB,
    ),
    _context_free(
        "ucb1",
        "Shows the best click rate plus sqrt(2 ln t / views). Ignores the reader.",
        Counts,
        rules.optimism,
        model_settings={"growing": True},
    ),
    _context_free(
        "beta-ts",
        "Shows the best draw from each article's Beta posterior. Ignores the reader.",
        Counts,
        rules.sampling,
    ),
    _context_free(
        "ab-test",
        "Shows articles evenly until each has its views, and then the best. Ignores the reader.",
        AbTest,
        rules.own,
        model_parameters=(VIEWS,),
        has_width=False,
    ),
    Policy(
        "egreedy-segment",
        "Epsilon-greedy, with separate click rates for each reader's strongest segment.",
        SegmentCounts,
        *EPSILON_GREEDY,
    ),
    Policy(
        "ucb-segment",
        "UCB, with separate click rates for each reader's strongest segment.",
        SegmentCounts,
        *UCB,
    ),
    Policy(
        "egreedy-disjoint",
        "A ridge regression for each article. Shows the best, and now and then a random one.",
        Ridge,
        *EPSILON_GREEDY,
        (RIDGE,),
        usual=True,
    ),
    Policy(
        "linucb",
        "A ridge regression for each article. Shows the best estimate plus a bonus for doubt.",
        Ridge,
        *UCB,
        (RIDGE,),
        usual=True,
    ),
    Policy(
        "linucb-theory",
        "LinUCB with a proven radius in place of alpha. Safe, and explores far more.",
        Oful,
        rules.optimism,
        model_parameters=(DELTA, NOISE, NORM, RIDGE),
    ),
    _sharing(
        "linucb-hybrid",
        "LinUCB with tastes shared between articles, so a new one starts from those like it.",
        Hybrid,
        *UCB,
        (RIDGE, SHARED_RIDGE),
        usual=True,
    ),
    _sharing(
        "auto",
        "Hybrid LinUCB that learns how to explore, when to forget and what matters. No tuning.",
        Auto,
        rules.optimism,
        usual=True,
    ),
    _sharing(
        "egreedy-hybrid",
        "The hybrid regression. Shows the best estimate, and now and then a random article.",
        Hybrid,
        *EPSILON_GREEDY,
        (RIDGE, SHARED_RIDGE),
    ),
    Policy(
        "lints",
        "A ridge regression for each article. Shows the best draw around each estimate.",
        Ridge,
        *THOMPSON,
        (RIDGE,),
        usual=True,
    ),
    Policy(
        "squarecb",
        "A ridge regression for each article. The nearer to the best, the more often it is shown.",
        Ridge,
        *INVERSE_GAP_WEIGHTING,
        (RIDGE,),
    ),
    Policy(
        "linucb-discounted",
        "LinUCB that slowly forgets, for tastes that change.",
        Discounted,
        *UCB,
        (DISCOUNT, RIDGE),
    ),
    Policy(
        "linucb-window",
        "LinUCB on the latest outcomes only, for tastes that change.",
        Window,
        *UCB,
        (WINDOW, RIDGE),
    ),
    Policy(
        "linucb-kernel",
        "LinUCB that learns from similar readers, so appeal need not be linear.",
        KernelRidge,
        *UCB,
        (LENGTH, LANDMARKS, LINEAR, RIDGE),
    ),
    Policy(
        "linucb-neural",
        "LinUCB on features that a small network learns, so appeal need not be linear.",
        Neural,
        *UCB,
        (UNITS, RIDGE),
    ),
    Policy(
        "logistic-ts",
        "A logistic regression for each article. Shows the best draw around each estimate.",
        Logistic,
        rules.sampling,
        (replace(SIGMA, default=0.5),),
        (BASE, RIDGE),
    ),
    Policy(
        "lasso",
        "A sparse regression for each article, for many features of which few matter.",
        Lasso,
        rules.own,
        model_parameters=LASSO,
        has_width=False,
    ),
    _sharing(
        "dr-lasso",
        "One sparse regression for all articles, for a pool that is new at every visit.",
        DoublyRobustLasso,
        rules.own,
        model_parameters=DOUBLY_ROBUST,
        has_width=False,
    ),
)

CATALOGUE = {policy.name: policy for policy in _POLICIES}
