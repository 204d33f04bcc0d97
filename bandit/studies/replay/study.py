"""Replay: what policies would have earned on a log (Li, Chu, Langford and Schapire 2010)."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from numbers import Real
from typing import Any

import numpy as np

from bandit.errors import BanditError, check_share, check_whole_number
from bandit.execution.checkpoint import Checkpoint, Resumable
from bandit.execution.executor import open_executor
from bandit.execution.task_cache import TaskCache, digest, identity
from bandit.execution.threads import Progress, count_jobs, part_of, silent
from bandit.logs import Log
from bandit.policies.spec import check_fixed, parse_line_up
from bandit.reporting import replay_sentences
from bandit.reporting.sentences import worded_pair
from bandit.results.drafts import ReplayDraft, Watch
from bandit.results.replay import NextStep, ReplayedPolicy, Stay
from bandit.stats.estimates import pairs_of
from bandit.stats.reward_model import RewardModel
from bandit.studies.defaults import MOST_REPEATS, REPEATS
from bandit.studies.replay.accumulator import Accumulator
from bandit.studies.replay.agent_code import agent_code
from bandit.studies.replay.findings import call_pairs, caution, plan
from bandit.studies.replay.rankers import Ranker, bind, is_ranker, ranker_columns, spec_of
from bandit.studies.replay.reader_segments import segmenter
from bandit.studies.replay.replicates import Replicates, Schedule, between
from bandit.studies.replay.simulated_log import SimulatedLog
from bandit.studies.replay.source import NEVER_OFFERED, Source, opened
from bandit.studies.results import Replay
from bandit.visits import Events

LINE_UP = ("random", "egreedy", "linucb", "linucb-hybrid", "auto")
_SAMPLE = 2000
"""Segments are formed from this many of the first readers."""


def replay(
    log: Source,
    policies: Iterable[str | Ranker] | None = None,
    *,
    repeats: int = REPEATS,
    seed: int = 0,
    learn_share: float = 1.0,
    delay: int = 0,
    span: tuple[float, float] = (0.0, 1.0),
    dr: bool = True,
    details: bool = True,
    jobs: int | None = None,
    scheduler: str | None = None,
    task_cache: TaskCache | None = None,
    progress: Progress = silent,
    watch: Watch | None = None,
    **options: Any,
) -> Replay:
    """Estimates what `policies` would have earned on `log`: a file, several, or a DataFrame.

    Args:
        policies: Specs, and your own rankers: `column:choice=COL`, `column:probability=COL` or a
            `Ranker`.
        repeats: How many replicates of each learner. One gives it no interval.
        delay: If above 1, outcomes reach the learners only once in this many events.
        span: The part to replay, as two fractions of the log. Policies begin it knowing nothing.
        dr: False saves fitting the reward model, and leaves the doubly robust estimate out.
        details: False saves the segments of readers, and most of the curves' points.
        options: How to read the log, as in `LogOptions`. The other arguments are `compare`'s.

    Returns:
        `verdict`, `policies`, `pairs`, `next_step`, `table`, `figure()`, `report()` and more.
    """
    policies = [policies] if isinstance(policies, str | Ranker) else policies
    policies = list(LINE_UP if policies is None else policies)
    specs = parse_line_up(policies, spec_of)
    repeats = check_whole_number("repeats", repeats, 1, MOST_REPEATS)
    seed = check_whole_number("seed", seed, 0)
    learn_share = check_share("learn_share", learn_share)
    delay = check_whole_number("delay", delay, 0)
    _check_span(span)
    jobs = count_jobs(jobs)
    texts = [spec.text for spec in specs]
    if twins := [p.name for p in policies if isinstance(p, Ranker) and texts.count(p.name) > 1]:
        raise BanditError(f"Two rankers are named {twins[0]!r}. Give each its own name.")
    log, progress = opened(log, options, progress, 0.2, rankers=ranker_columns(texts))
    first, last = (round(fraction * log.visits) for fraction in span)
    start, stop = log.events_before(first), log.events_before(last)
    if not (count := stop - start):
        raise BanditError(f"The span {span} holds none of the log's {log.events:,} events.")
    if delay > count:
        raise BanditError(
            f"A delay of {delay:,} is more than the {count:,} events replayed, so no outcome would "
            "reach a learner. Use a shorter delay, or a longer log."
        )

    def read() -> Iterator[Events]:
        return between(log.blocks(first) if isinstance(log, Log) else log.blocks(), first, last)

    blocks = read()
    if isinstance(log, Log):
        check_fixed(specs, log.articles.__contains__, NEVER_OFFERED)
    opening = _opening(blocks)
    sample = np.concatenate([events.visits.contexts for events in opening])[:_SAMPLE]
    rankers = {p: bind(policies[p], log) for p, spec in enumerate(specs) if is_ranker(spec)}
    schedule = Schedule(learn_share, round(delay * log.visits / log.events), last)
    replicates = Replicates(specs, rankers, opening[0].visits, repeats, seed, schedule)
    articles = log.most_articles(start, stop) if isinstance(log, Log) else log.scenario.articles
    replicates.check_memory(articles)
    segments = segmenter(sample, log.features) if details else None
    clustered = opening[0].readers is not None
    accumulator = Accumulator(specs, repeats, count, log.reward_range, segments, clustered, details)
    state: dict[str, Resumable] = {"replicates": replicates, "accumulator": accumulator}
    model = None
    if dr:
        state["model"] = model = RewardModel(sample.shape[1])
    with open_executor(jobs, scheduler, task_cache) as executor:
        line_up = [*map(identity, specs), *(ranker.fingerprint for ranker in rankers.values())]
        settings = repeats, seed, first, schedule, dr, details
        key = digest(log.name, log.features, log.reward_range, line_up, *settings)
        size = replicates.saved_bytes_for(articles)
        checkpoint = Checkpoint(executor.task_cache, key, state, size)
        unread = checkpoint.resume(chain(opening, blocks), read)
        for batch in replicates.batches(unread, executor):
            end = accumulator.events + sum(map(len, batch))
            report = part_of(progress, accumulator.events / count, end / count)
            for events, taken in zip(batch, replicates.run(batch, executor, report), strict=True):
                predictions = model.predict_then_learn(events, taken.chosen) if model else None
                accumulator.add(events, taken, predictions)
            checkpoint.move_past(batch)
            if watch:
                watch(ReplayDraft(texts, accumulator.curves(), accumulator.in_clicks))
    notes = list(log.notes)
    if count == log.events:
        check_fixed(specs, accumulator.offered.__contains__, NEVER_OFFERED)
    else:
        notes.append(f"Only events {start + 1:,} to {stop:,} were replayed.")
    readers = log.readers_among(start, stop) if isinstance(log, Log) else None
    conclusions = _conclude(accumulator, log, last - first, readers)
    return Replay(
        log=log.name,
        events=count,
        clicks=accumulator.clicks,
        articles=len(accumulator.offered),
        readers=readers,
        positions=len(log.examination),
        examination=log.examination,
        features=list(log.features),
        uniform=log.uniform,
        notes=notes + [policy.warning for policy in conclusions["policies"] if policy.warning],
        doubts=log.doubts,
        repeats=repeats,
        seed=seed,
        learn_share=learn_share,
        delay=delay,
        in_clicks=accumulator.in_clicks,
        logged_ctr=accumulator.logged_ctr,
        segments=accumulator.segments(),
        curves=accumulator.curves(),
        **conclusions,
    )


def _conclude(
    accumulator: Accumulator, log: Log | SimulatedLog, visits: int, readers: int | None
) -> dict[str, Any]:
    """Draws the findings and has them worded, for a result's fields."""
    specs, intervals = accumulator.specs, accumulator.intervals()
    logged, in_clicks, events = accumulator.logged_ctr, accumulator.in_clicks, accumulator.events
    against_log = call_pairs(accumulator, [(p, accumulator.logger) for p in range(len(specs))])
    policies = []
    for p, spec in enumerate(specs):
        numbers = accumulator.numbers(p)
        found = caution(accumulator, p, numbers["learned_from"] if spec.policy.learns else None)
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
        scope = replay_sentences.scope(policies, best, events)
        if not intervals.sums.rate(accumulator.logger):
            verdict = replay_sentences.NO_CLICKS
        elif policies[best].beats_log:
            verdict += replay_sentences.against_rivals(policies, pairs, best) + scope
            verdict += replay_sentences.CAVEAT if log.doubts else ""
        else:
            verdict = verdict.rstrip() + scope
        if isinstance(planned := plan(accumulator, policies, best, visits, readers), Stay):
            step = NextStep(advice=replay_sentences.advice_to_stay(planned, events))
        else:
            step = NextStep(
                advice=replay_sentences.advice_to_test(planned, events, in_clicks),
                spec=specs[best].text,
                visits_per_arm=planned.arm.visits,
                readers_per_arm=planned.arm.readers,
                code=None if is_ranker(specs[best]) else agent_code(specs[best], log),
            )
    else:
        verdict = replay_sentences.no_estimate(logged, in_clicks)
        step = NextStep(advice=[replay_sentences.LOG_AT_RANDOM])
    return {"policies": policies, "pairs": pairs, "verdict": verdict, "next_step": step}


def _check_span(span: Any) -> None:
    numbers = isinstance(span, Sequence) and all(isinstance(end, Real) for end in span)
    if not (numbers and len(span) == 2 and 0 <= span[0] < span[1] <= 1):
        raise BanditError(f"span must be two rising fractions, such as (0, 0.5), not {span!r}.")


def _opening(blocks: Iterator[Events]) -> list[Events]:
    """Takes enough of the first blocks for a sample of readers."""
    taken, count = [], 0
    for events in blocks:
        taken.append(events)
        if (count := count + len(events.visits)) >= _SAMPLE:
            break
    return taken
