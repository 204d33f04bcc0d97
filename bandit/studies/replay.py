"""Replay: what policies would have earned on a log (Li, Chu, Langford and Schapire 2010)."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import chain
from numbers import Real
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from bandit.errors import BanditError, check_share, check_whole_number
from bandit.logs import Log, LogOptions, open_log
from bandit.policies.spec import Spec, parse_line_up
from bandit.studies.bookmark import Bookmark
from bandit.studies.counts import MOST_REPEATS, REPEATS
from bandit.studies.crew import hired
from bandit.studies.drafts import Drafts, digest, identity
from bandit.studies.next_step import next_step
from bandit.studies.reader_segments import segmenter
from bandit.studies.replay_result import Replay
from bandit.studies.replay_tally import Tally
from bandit.studies.replay_verdicts import Verdicts
from bandit.studies.replay_walks import Walks, between
from bandit.studies.simulated_log import SimulatedLog
from bandit.studies.work import Progress, count_jobs, part_of, silent
from bandit.visits import Events

if TYPE_CHECKING:
    import pandas as pd

LINE_UP = ("random", "egreedy", "linucb", "linucb-hybrid", "auto")
_CAVEAT = " But this log can be trusted only so far: see the warnings."
_SAMPLE = 2000
"""Segments are formed from this many of the first readers."""


def replay(
    log: "str | Path | Sequence[str | Path] | pd.DataFrame | Log | SimulatedLog",
    policies: Iterable[str] | None = None,
    *,
    repeats: int = REPEATS,
    seed: int = 0,
    learn_share: float = 1.0,
    span: tuple[float, float] = (0.0, 1.0),
    dr: bool = True,
    jobs: int | None = None,
    scheduler: str | None = None,
    drafts: Drafts | None = None,
    progress: Progress = silent,
    **options: Any,
) -> Replay:
    """Walks each policy through `log`, `repeats` times. `options` are those of `LogOptions`.

    `span` is the part to walk, as two fractions of the log in time order; policies begin it knowing
    nothing. `dr=False` saves fitting the reward model, and leaves that estimate out.
    """
    specs = parse_line_up(LINE_UP if policies is None else policies)
    repeats = check_whole_number("repeats", repeats, 1, MOST_REPEATS)
    seed = check_whole_number("seed", seed, 0)
    learn_share = check_share("learn_share", learn_share)
    _check_span(span)
    jobs = count_jobs(jobs)
    if not isinstance(log, Log | SimulatedLog):
        log = open_log(log, LogOptions.typed(**options), part_of(progress, 0, 0.2))
        progress = part_of(progress, 0.2, 1)
    elif options:
        raise BanditError(f"This log is already open, so {', '.join(options)} cannot apply to it.")
    first, last = (round(fraction * log.events) for fraction in span)
    if first == last:
        raise BanditError(f"The span {span} holds none of the log's {log.events:,} events.")

    blocks = between(log.blocks(), first, last)
    if isinstance(log, Log):
        _check_offered(specs, log.articles)
    opening = _opening(blocks)
    sample = np.concatenate([events.visits.contexts for events in opening])[:_SAMPLE]
    walks = Walks(specs, opening[0].visits, last - first, repeats, seed, learn_share)
    articles = log.most_articles(first, last) if isinstance(log, Log) else log.scenario.articles
    walks.check_memory(articles)
    tally = Tally(
        specs, repeats, last - first, log.reward_range, segmenter(sample, log.features), dr
    )
    model = None
    if dr:
        from bandit.studies.reward_model import RewardModel  # scikit-learn is slow to import

        model = RewardModel(sample.shape[1])
    with hired(jobs, scheduler, drafts) as crew:
        asked = list(map(identity, specs)), repeats, seed, learn_share, first, last, dr
        key = digest(log.name, log.features, log.reward_range, *asked)
        bookmark = Bookmark(
            crew.drafts, key, [walks, tally, model], walks.saved_bytes_for(articles)
        )
        unread = bookmark.resume(chain(opening, blocks), lambda: between(log.blocks(), first, last))
        for leg in walks.legs(unread):
            ends = tally.events, tally.events + sum(len(events.visits) for events in leg)
            report = part_of(progress, *(end / (last - first) for end in ends))
            for events, steps in zip(leg, walks.walk(leg, crew, report), strict=True):
                seen = events.visits, steps.logged, events.rewards, steps.chosen
                tally.add(events, steps, model.score_then_learn(*seen) if model else None)
            bookmark.move_past(leg)
    offered = tally.offered
    if whole := last - first == log.events:
        _check_offered(specs, offered)

    verdicts = Verdicts(tally)
    beats_log = any(standing.beats_log for standing in verdicts.standings)
    return Replay(
        log=log.name,
        events=last - first,
        clicks=tally.clicks,
        articles=len(offered),
        features=list(log.features),
        uniform=log.uniform,
        notes=[
            *log.notes,
            *[f"Only events {first + 1:,} to {last:,} were replayed."] * (not whole),
            *(standing.warning for standing in verdicts.standings if standing.warning),
        ],
        doubts=log.doubts,
        repeats=repeats,
        seed=seed,
        learn_share=learn_share,
        in_clicks=tally.in_clicks,
        logged_ctr=tally.logged_ctr,
        policies=verdicts.standings,
        pairs=verdicts.pairs,
        verdict=verdicts.headline() + _CAVEAT * bool(log.doubts and beats_log),
        segments=tally.segments(),
        next_step=next_step(tally, verdicts, log.encodings),
        curves=tally.curves(),
    )


def _check_span(span: Any) -> None:
    numbers = isinstance(span, Sequence) and all(isinstance(end, Real) for end in span)
    if not (numbers and len(span) == 2 and 0 <= span[0] < span[1] <= 1):
        raise BanditError(f"span must be two rising fractions, such as (0, 0.5), not {span!r}.")


def _check_offered(specs: list[Spec], articles: Collection[str]) -> None:
    """`fixed` plays at random while its article is away, so a mistyped id would go unnoticed."""
    for spec in specs:
        if spec.policy.name == "fixed" and spec.values["article"] not in articles:
            raise BanditError(f"{spec.text} names an article that this log never offers.")


def _opening(blocks: Iterator[Events]) -> list[Events]:
    """Takes enough of the first blocks for a sample of readers."""
    taken, count = [], 0
    for events in blocks:
        taken.append(events)
        if (count := count + len(events.visits)) >= _SAMPLE:
            break
    return taken
