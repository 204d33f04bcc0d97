"""What a policy has no numbers for, and where an interval's promise does not apply."""

from collections.abc import Iterator, Sequence

import numpy as np

from bandit.policies.spec import Spec
from bandit.runs.confidence import forgets, sample_readers, truths
from bandit.runs.run import Run
from bandit.stats.geometry import Radius

_CLICK_NOISE = 0.5


def caveats(run: Run, policies: Sequence[int], radius: Radius) -> list[str]:
    """Sentences to read before these policies' pictures."""
    specs = [run.specs[policy] for policy in policies]
    notes = [_without_ellipsoid(spec) for spec in specs if not spec.policy.has_ellipsoid]
    ridges = [spec for spec in specs if spec.policy.has_ellipsoid]
    if radius == "policy" or not ridges:
        return notes
    # Twice as many readers as weights, so that a curve cannot pass for a plane.
    readers = sample_readers(run, 2 * run.environment.lengths[0] + 20)
    true_ctr = truths(run, readers).T
    weights = np.linalg.lstsq(readers, true_ctr)[0]
    reasons = run.environment.nonstationarity()
    if run.play_state.turns:
        reasons.append("your own clicks on Play do not follow the true chances")
    if not np.allclose(readers @ weights, true_ctr):
        reasons.append("click chances are not linear in the context")
    if radius == "proven":
        longest = float(np.linalg.norm(weights, axis=0).max())
        reasons += [reason for spec in ridges for reason in _beyond_the_proof(spec, longest)]
    if reasons:
        lead = "The proof does not apply" if radius == "proven" else "95% is not promised"
        notes.append(f"{lead} here: {'; '.join(reasons)}.")
    return notes


def _beyond_the_proof(spec: Spec, longest_weights: float) -> Iterator[str]:
    if forgets(spec):
        yield f"{spec.text} forgets"
    if spec.policy.name == "auto":
        yield f"{spec.text} learns its priors from the clicks"
    if float(spec.values.get("noise", _CLICK_NOISE)) < _CLICK_NOISE:
        yield f"{spec.text} allows for less noise than clicks can have"
    if longest_weights > (norm := float(spec.values.get("norm", 1))):
        yield f"the true weights are longer than the {norm:g} assumed for {spec.text}"


def _without_ellipsoid(spec: Spec) -> str:
    policy = spec.policy
    if policy.refusal:
        return policy.refusal
    if not policy.learns:
        return f"{spec.text} learns nothing, so it has no estimates and no ellipsoid."
    if not policy.has_width:
        return (
            f"{spec.text} has no ellipsoid and no widths: it explores on a schedule. "
            "It has an estimate for each story and reader."
        )
    has = "an estimate and a width for each story and reader"
    if not policy.contextual:
        has = "one click rate for each story, whoever is reading, and a width of 1 / sqrt(views)"
    return (
        f"{spec.text} has no ellipsoid. It has {has}. Whatever the radius, its bars show its own "
        "bonus, or one width if it adds none."
    )
