"""The tables of what policies earn, in docs/scenarios.md and docs/tuning.md.

Run it as `python tests/benchmarks/family.py [TABLE]...`. Line-ups were tuned on other seeds.
"""

import sys
import time
from itertools import product

import bandit
from bandit.environments.loading import load_scenario

MENDERS = {
    "cold-start": ["linucb-hybrid"],
    "drift": ["linucb-discounted", "linucb-window"],
    "nonlinear": ["linucb-kernel", "linucb-neural"],
    "sparse": ["lasso"],
    "wire": ["dr-lasso", "linucb-hybrid"],
    "delayed": ["lints"],
}
EXTENSIONS = (
    "logistic-ts ucb-segment linucb-discounted lasso linucb-kernel linucb-window squarecb "
    "linucb-neural egreedy-segment dr-lasso"
)
ALPHAS = {
    0.01: (0.01, 0.02, 0.035, 0.05, 0.07, 0.1, 0.15, 0.2),
    0.04: (0.035, 0.05, 0.07, 0.1, 0.15, 0.2, 0.3, 0.4),
    0.2: (0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.7, 1),
}
HYBRIDS = {  # alphas and ridges
    0.01: ((0.1, 0.2), (300, 1000, 3000)),
    0.04: ((0.2, 0.4), (100, 300, 1000)),
    0.2: ((0.4, 0.7), (10, 30, 100)),
}


def against_linucb(result):
    """Each other policy's row: its CTR, and its lead over `linucb` in points."""
    base = next(spec for spec in result.specs if spec.partition(":")[0] == "linucb")
    leads = {p.a: p.difference.scaled(100) for p in result.pairs if p.b == base}
    leads |= {p.b: p.difference.scaled(-100) for p in result.pairs if p.a == base}
    return {
        p.spec: f"`{p.spec}` | {p.ctr.value:.2%} | {p.deployed_ctr.value:.2%} | "
        + (leads[p.spec].text("+.2f") if p.spec in leads else "")
        for p in result.policies
    }


def scenarios():
    for name, menders in MENDERS.items():
        started = time.perf_counter()
        rows = against_linucb(bandit.compare(name))
        for spec, row in rows.items():
            if spec.partition(":")[0] in ("linucb", "auto", *menders):
                print(f"| `{name}` | {row} |")
        print(f"({time.perf_counter() - started:.0f} s)")


def today():
    specs = [*load_scenario("today").line_up, *EXTENSIONS.split()]
    for row in against_linucb(bandit.compare("today", specs)).values():
        print(f"| {row} |")


def delays():
    """Each policy at its best setting for that delay, chosen on these same seeds."""
    specs = [f"linucb:alpha={alpha}" for alpha in (0.05, 0.075, 0.1, 0.2, 0.3)]
    specs += [f"lints:sigma={sigma}" for sigma in (0.035, 0.05, 0.1)]
    for delay in (0, 156, 1563, 4688, 18_750):
        table = bandit.compare("delayed", specs, settings={"delay": delay}).table
        best = table.loc[table.groupby(table["spec"].str[:5], sort=False)["ctr"].idxmax()]
        print(f"| {delay:,} |", *(f"{row.ctr:.2%} ({row.spec}) |" for row in best.itertuples()))


def auto():
    """The rivals' settings are the best on these same seeds, which favours them."""
    for rate, alphas in ALPHAS.items():
        hybrids = [f"linucb-hybrid:alpha={a},ridge={r}" for a, r in product(*HYBRIDS[rate])]
        for share in (1, 0.1, 0.01):
            specs = ["auto", *(f"linucb:alpha={alpha}" for alpha in alphas), *hybrids]
            seeds = 40 if (rate, share) == (0.04, 0.01) else 10
            options = {"seeds": seeds, "learn_share": share, "settings": {"click_rate": rate}}
            result = bandit.compare("today", specs, seed=300, **options)
            own, *others = result.policies
            row = f"| {rate} | {share:.0%} | {own.ctr.value:.2%} |"
            for rivals in others[: len(alphas)], others[len(alphas) :]:
                best = max(rivals, key=lambda policy: policy.ctr.value)
                lead = result.pairs[others.index(best)].difference.scaled(1 / best.ctr.value)
                row += f" `{best.spec.partition(':')[2]}` | {lead.text('+.1%')} |"
            print(row, flush=True)


if __name__ == "__main__":
    for table in (scenarios, today, delays, auto):
        if table.__name__ in sys.argv[1:] or len(sys.argv) == 1:
            table()
