"""Serving a person: the round on offer, and what the policies learn from the answer."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from bandit.engine.learner import Look
from bandit.errors import BanditError
from bandit.runs.desk import MOST_FEATURED, Begun, Card, Move, Outline, Setup
from bandit.runs.run import Run
from bandit.studies.geometry import ellipsoid
from bandit.visits import Floats
from bandit.world.luck import Purpose
from bandit.world.newsroom import Story

CROWD = 100


class RoundOver(BanditError):
    """The answer was to a round that has already been answered or undone."""


@dataclass(frozen=True)
class Round:
    turn: int
    """How many rounds were answered before this one."""
    context: Floats
    pool: list[Story]
    cards: list[Card]
    looks: dict[int, Look]
    """By policy."""


def reader_context(run: Run) -> Floats:
    audience, setup = run.world.audience, run.desk.setup
    if setup.role == "arriving":
        return audience.draw(run.world.luck.of(Purpose.PERSON, run.desk.turns), 1)[0]
    personas = {persona.name: persona.interests for persona in audience.personas()}
    playing = personas.get(setup.persona) if setup.role == "persona" else None
    return audience.context_of(playing or setup.interests)


def offer_round(run: Run) -> Round:
    """The same until something changes the run, so a reload shows the same cards."""
    pool = run.world.pool_for_person(run.desk.turns)
    if begun := run.desk.begun:
        context = np.array(begun.context)
        featured = sorted(policy for card in begun.cards for policy in card.policies)
        looks = {policy: run.look(policy, context, pool) for policy in featured}
        return Round(run.desk.turns, context, pool, begun.cards, looks)
    context = reader_context(run)
    looks = {policy: run.look(policy, context, pool) for policy in run.desk.setup.featured}
    cards: dict[int, Card] = {}
    for policy, look in looks.items():
        card = cards.setdefault(look.chosen, Card(story=pool[look.chosen], policies=[]))
        card.policies.append(policy)
    return Round(run.desk.turns, context, pool, list(cards.values()), looks)


def set_up(run: Run, setup: Setup) -> None:
    if not 1 <= len(setup.featured) <= MOST_FEATURED:
        raise BanditError(f"Play takes 1 to {MOST_FEATURED} policies.")
    run.world.audience.context_of(setup.interests)
    run.desk.setup = setup


def mark(run: Run, shown: Round, story: str, opened: bool) -> None:
    _check_current(run, shown)
    marked = [other for other in run.desk.marked if other != story] + [story] * opened
    begun = Begun(context=shown.context.tolist(), cards=shown.cards, marked=marked)
    run.desk.begun = begun if marked else None


def answer(run: Run, shown: Round, opened: Collection[str]) -> None:
    """Each policy learns from its own card, as it was shown. No simulated visit is used up."""
    _check_current(run, shown)
    desk, newsroom = run.desk, run.world.newsroom
    desk.moves = []
    segments = run.world.audience.names
    desk.unlike = segments[int(shown.context[: len(segments)].argmin())]
    for card in shown.cards:
        story = card.story
        desk.opened += story.id in opened
        for policy in card.policies:
            desk.rounds[policy] += 1
            desk.clicks[policy] += story.id in opened
            desk.moves.append(_teach(run, policy, shown.context, story, story.id in opened))

    # With a fixed pool a policy would show the first story clicked for ever. A replacement on any
    # topic would slowly fill the pool with the topics that the person skips.
    for story in (card.story for card in shown.cards):
        current = newsroom.find(story.id)
        if current and story.id in opened and not desk.setup.keep_opened:
            fresh = newsroom.succeed(current, run.visits, story.topic)
            for move in desk.moves:
                if fresh and move.story == story.id:
                    move.fresh_mean = float(run.look(move.policy, shown.context, [fresh]).mean[0])
    retired = newsroom.take_retired()
    for learner in run.learners:
        learner.retire(retired)
    for move in desk.moves:
        move.tastes_after = tastes(run, move.policy, shown.context)
    desk.moves.sort(key=lambda move: move.policy)
    desk.turns += 1
    desk.begun = None


def tastes(run: Run, policy: int, context: Floats) -> dict[str, float]:
    """A policy's estimate for each topic, leaving out those where it has nothing to go on."""
    learner, topics = run.learners[policy], run.world.scenario.topics
    if not learner.spec.policy.learns or not learner.outcomes:
        return {}
    if learner.spec.policy.shares:
        # The pool's own stories come and go, which would move the figures for no reason.
        look = learner.peek(context, [f"new {t}" for t in topics], run.world.one_topic_features())
        return dict(zip(topics, look.mean.clip(0, 1).tolist(), strict=True))
    look = run.look(policy, context)
    unmet = learner.peek(context, ["new"], run.world.one_topic_features())
    known = np.array([story.topic for story in run.pool])
    informed = (look.mean != unmet.mean) | ~np.isclose(look.width, unmet.width)
    means = look.mean.clip(0, 1)
    return {
        topic: float(means[known == topic].mean()) for topic in topics if topic in known[informed]
    }


def _check_current(run: Run, shown: Round) -> None:
    if shown.turn != run.desk.turns:
        raise RoundOver("That round had already ended in another tab. This is the current one.")
    if run.desk.begun and run.desk.begun.cards != shown.cards:
        raise RoundOver("Another tab had begun this round with other stories. Here they are.")


def _teach(run: Run, policy: int, context: Floats, story: Story, opened: bool) -> Move:
    move = Move(
        policy=policy, story=story.id, headline=story.headline, topic=story.topic, opened=opened
    )
    move.tastes_before = tastes(run, policy, context)
    learner, pool = run.learners[policy], run.world.pool_for_person(run.desk.turns)
    # The round was only a look ahead. Choosing for real moves the policy's generator on.
    choice = learner.choose(context, *run.world.offer(pool))
    if run.world.newsroom.find(story.id):
        occasion = choice.occasion if pool[choice.chosen].id == story.id else None
        before = run.look(policy, context, [story])
        move.ellipses = _outline(run, policy, context, story)
        learner.learn(context, story.id, np.array(story.features), float(opened), occasion)
        move.ellipses += _outline(run, policy, context, story)
        after = run.look(policy, context, [story])
        move.mean = float(before.mean[0]), float(after.mean[0])
        move.width = _finite(before.width[0]), _finite(after.width[0])
    return move


def _outline(run: Run, policy: int, context: Floats, story: Story) -> list[Outline]:
    if not run.specs[policy].policy.has_ellipsoid:
        return []
    (fit,) = run.learners[policy].fits([story.id], np.array([story.features]))
    unlike = run.world.audience.context_of({run.desk.unlike: 1})
    centre, shape, radius = ellipsoid(fit).project([context, unlike])
    return [Outline(centre=centre.tolist(), shape=shape.tolist(), radius=radius)]


def _finite(value: float) -> float | None:
    return float(value) if np.isfinite(value) else None
