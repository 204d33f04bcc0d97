"""Serving a person: the round on offer, and what the policies learn from the answer."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from bandit.engine.learner import Scores
from bandit.environments.protocol import Article, Editable
from bandit.environments.streams import Stream
from bandit.errors import BanditError
from bandit.runs.play_state import MOST_FEATURED, Begun, Card, Move, Outline, Setup
from bandit.runs.run import Run
from bandit.stats.geometry import ellipsoid
from bandit.visits import Floats

CROWD = 100


class RoundOver(BanditError):
    """The answer was to a round that has already been answered or undone."""


@dataclass(frozen=True)
class Round:
    turn: int
    """How many rounds were answered before this one."""
    context: Floats
    pool: Sequence[Article]
    cards: list[Card]
    scores: dict[int, Scores]
    """By policy."""


def reader_context(run: Run) -> Floats:
    audience, setup = run.audience, run.play_state.setup
    if setup.role == "arriving":
        return audience.draw(run.environment.streams.of(Stream.PERSON, run.play_state.turns), 1)[0]
    personas = {persona.name: persona.interests for persona in audience.personas()}
    playing = personas.get(setup.persona) if setup.role == "persona" else None
    return audience.context_of(playing or setup.interests)


def offer_round(run: Run) -> Round:
    """The same until something changes the run, so a reload shows the same cards."""
    pool = run.environment.pool_for_person(run.play_state.turns)
    if begun := run.play_state.begun:
        context = np.array(begun.context)
        featured = sorted(policy for card in begun.cards for policy in card.policies)
        scores = {policy: run.scores(policy, context, pool) for policy in featured}
        return Round(run.play_state.turns, context, pool, begun.cards, scores)
    context = reader_context(run)
    scores = {policy: run.scores(policy, context, pool) for policy in run.play_state.setup.featured}
    cards: dict[int, Card] = {}
    for policy, scored in scores.items():
        lead = scored.page[0].place
        card = cards.setdefault(lead, Card(story=pool[lead], policies=[]))
        card.policies.append(policy)
    return Round(run.play_state.turns, context, pool, list(cards.values()), scores)


def set_up(run: Run, changes: dict[str, object]) -> None:
    setup = Setup.model_validate(run.play_state.setup.model_dump() | changes)
    if not 1 <= len(setup.featured) <= MOST_FEATURED:
        raise BanditError(f"Play takes 1 to {MOST_FEATURED} policies.")
    run.audience.context_of(setup.interests)
    run.play_state.setup = setup


def mark(run: Run, shown: Round, story: str, opened: bool) -> None:
    _check_current(run, shown)
    marked = [other for other in run.play_state.marked if other != story] + [story] * opened
    begun = Begun(context=shown.context.tolist(), cards=shown.cards, marked=marked)
    run.play_state.begun = begun if marked else None


def answer(run: Run, shown: Round, opened: Collection[str]) -> None:
    """Each policy learns from its own card, as it was shown. No simulated visit is used up."""
    _check_current(run, shown)
    play_state = run.play_state
    play_state.moves = []
    segments = run.audience.names
    play_state.unlike = segments[int(shown.context[: len(segments)].argmin())]
    for card in shown.cards:
        story = card.story
        play_state.opened += story.id in opened
        for policy in card.policies:
            play_state.rounds[policy] += 1
            play_state.clicks[policy] += story.id in opened
            play_state.moves.append(_learn(run, policy, shown.context, story, story.id in opened))

    if isinstance(run.environment, Editable):
        _renew(run, shown, () if play_state.setup.keep_opened else opened)
    for move in play_state.moves:
        move.tastes_after = tastes(run, move.policy, shown.context)
    play_state.moves.sort(key=lambda move: move.policy)
    play_state.turns += 1
    play_state.begun = None


def _renew(run: Run, shown: Round, opened: Collection[str]) -> None:
    """With a fixed pool a policy would show the first story clicked for ever. A replacement on any
    topic would slowly fill the pool with the topics that the person skips."""
    for story in (card.story.id for card in shown.cards):
        fresh = run.editor.renew(story) if story in opened else None
        for move in run.play_state.moves:
            if fresh and move.story == story:
                move.fresh_mean = float(run.scores(move.policy, shown.context, [fresh]).mean[0])
    retired = run.editor.take_retired()
    for learner in run.learners:
        learner.retire(retired)


def tastes(run: Run, policy: int, context: Floats) -> dict[str, float]:
    """A policy's estimate for each topic, leaving out those where it has nothing to go on."""
    learner, topics = run.learners[policy], run.scenario.topics
    if not learner.spec.policy.learns or not learner.outcomes:
        return {}
    if learner.spec.policy.shares:
        # The pool's own stories come and go, which would move the figures for no reason.
        scored = learner.peek(
            context, [f"new {t}" for t in topics], run.environment.one_topic_features()
        )
        return dict(zip(topics, scored.mean.clip(0, 1).tolist(), strict=True))
    scored = run.scores(policy, context)
    unmet = learner.peek(context, ["new"], run.environment.one_topic_features())
    known = np.array([story.topic for story in run.pool])
    informed = (scored.mean != unmet.mean) | ~np.isclose(scored.width, unmet.width)
    means = scored.mean.clip(0, 1)
    return {
        topic: float(means[known == topic].mean()) for topic in topics if topic in known[informed]
    }


def _check_current(run: Run, shown: Round) -> None:
    if shown.turn != run.play_state.turns:
        raise RoundOver("That round had already ended in another tab. This is the current one.")
    if run.play_state.begun and run.play_state.begun.cards != shown.cards:
        raise RoundOver("Another tab had begun this round with other stories. Here they are.")


def _learn(run: Run, policy: int, context: Floats, story: Article, opened: bool) -> Move:
    move = Move(
        policy=policy, story=story.id, headline=story.headline, topic=story.topic, opened=opened
    )
    move.tastes_before = tastes(run, policy, context)
    learner, pool = run.learners[policy], run.environment.pool_for_person(run.play_state.turns)
    # The round was only a look ahead. Choosing for real moves the policy's generator on.
    choice = learner.choose(context, *run.environment.offer(pool)).page[0]
    if any(present.id == story.id for present in run.pool):
        decision_context = choice.decision_context if pool[choice.place].id == story.id else None
        before = run.scores(policy, context, [story])
        move.ellipses = _outline(run, policy, context, story)
        learner.learn(context, story.id, np.array(story.features), float(opened), decision_context)
        move.ellipses += _outline(run, policy, context, story)
        after = run.scores(policy, context, [story])
        move.mean = float(before.mean[0]), float(after.mean[0])
        move.width = _finite(before.width[0]), _finite(after.width[0])
    return move


def _outline(run: Run, policy: int, context: Floats, story: Article) -> list[Outline]:
    if not run.specs[policy].policy.has_ellipsoid:
        return []
    (fit,) = run.learners[policy].fits([story.id], np.array([story.features]))
    unlike = run.audience.context_of({run.play_state.unlike: 1})
    centre, shape, radius = ellipsoid(fit).project([context, unlike])
    return [Outline(centre=centre.tolist(), shape=shape.tolist(), radius=radius)]


def _finite(value: float) -> float | None:
    return float(value) if np.isfinite(value) else None
