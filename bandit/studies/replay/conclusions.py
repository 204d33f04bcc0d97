"""From a finished accumulator to findings, and from those to the words that a result keeps."""

from typing import Any

from bandit.logs import Log
from bandit.reporting import replay_sentences
from bandit.reporting.sentences import worded_pair
from bandit.results.replay import NextStep, ReplayedPolicy, Stay
from bandit.stats.estimates import pairs_of
from bandit.studies.replay.accumulator import Accumulator
from bandit.studies.replay.agent_code import agent_code
from bandit.studies.replay.findings import call_pairs, caution
from bandit.studies.replay.next_step import plan
from bandit.studies.replay.simulated_log import SimulatedLog


def conclude(accumulator: Accumulator, log: Log | SimulatedLog) -> dict[str, Any]:
    """A result's `policies`, `pairs`, `verdict` and `next_step`."""
    specs, intervals = accumulator.specs, accumulator.intervals()
    logged, in_clicks, events = accumulator.logged_ctr, accumulator.in_clicks, accumulator.events
    against_log = call_pairs(accumulator, [(p, accumulator.logger) for p in range(len(specs))])
    policies = []
    for p, spec in enumerate(specs):
        numbers = accumulator.numbers(p)
        found = caution(intervals, p, numbers["learned_from"] if spec.policy.learns else None)
        warning = replay_sentences.warning(spec.text, found) if found else None
        beats = against_log[p].decided and numbers["gain"].value > 0
        policies.append(ReplayedPolicy(spec=spec.text, beats_log=beats, warning=warning, **numbers))
    places = pairs_of(len(specs))
    calls = zip(places, call_pairs(accumulator, places), strict=True)
    pairs = [worded_pair(specs[a].text, specs[b].text, call, in_clicks) for (a, b), call in calls]

    # The best is the highest of those that beat the log, or else of all with an estimate.
    if merits := {p: (one.beats_log, one.ctr.value) for p, one in enumerate(policies) if one.ctr}:
        best = max(merits, key=merits.__getitem__)
        verdict = replay_sentences.verdict(policies[best], against_log[best], logged, in_clicks)
        if not intervals.sums.rate(accumulator.logger):
            verdict = replay_sentences.NO_CLICKS
        elif policies[best].beats_log:
            verdict += replay_sentences.against_rivals(policies, pairs, best)
            verdict += replay_sentences.CAVEAT if log.doubts else ""
        if isinstance(planned := plan(accumulator, policies, best), Stay):
            step = NextStep(advice=replay_sentences.advice_to_stay(planned, events))
        else:
            spec = specs[best]
            advice = replay_sentences.advice_to_test(planned, events, in_clicks)
            code = agent_code(spec, log.encodings)
            step = NextStep(advice=advice, spec=spec.text, visits_per_arm=planned.visits, code=code)
    else:
        verdict = replay_sentences.no_estimate(logged, in_clicks)
        step = NextStep(advice=[replay_sentences.LOG_AT_RANDOM])
    return {"policies": policies, "pairs": pairs, "verdict": verdict, "next_step": step}
