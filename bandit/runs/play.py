"""Serving a person: the round on offer, and what the policies learn from the answer."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from bandit.engine.learner import Scores
from bandit.environments.protocol import Article, Editable, Persona
from bandit.environments.streams import Stream
from bandit.errors import BanditError
from bandit.runs.play_state import MOST_FEATURED, LastRound, Move, Outline, Setup
from bandit.runs.play_tastes import Tastes, tastes
from bandit.runs.run import Run
from bandit.stats.geometry import ellipsoid
from bandit.visits import Floats

CROWD = 100
ROUNDS_A_RETIREMENT = 4  # a person's rounds take no simulated time, so no story would ever age
_MOST_ELLIPSES = 4  # of a page's stories


class RoundOver(BanditError):
    """The answer was to a round that has already been answered or undone."""


@dataclass(frozen=True)
class Round:
    turn: int
    """How many rounds were answered before this one."""
    context: Floats
    persona: Persona | None
    pool: Sequence[Article]
    scores: dict[int, Scores]
    """By policy, like `tastes`."""
    tastes: dict[int, Tastes]

    def page(self, policy: int) -> list[Article]:
        return [self.pool[place] for place in self.scores[policy].places]


def playing(run: Run) -> Persona | None:
    setup = run.play_state.setup
    personas = run.audience.personas() if setup.role == "persona" else []
    return next((persona for persona in personas if persona.name == setup.persona), None)


def reader_context(run: Run) -> Floats:
    audience, setup = run.audience, run.play_state.setup
    if setup.role == "arriving":
        return audience.draw(run.environment.streams.of(Stream.PERSON, run.play_state.turns), 1)[0]
    return audience.context_of((playing(run) or setup).interests)


def offer_round(run: Run) -> Round:
    """The same until something changes the run, so a reload shows the same pages."""
    turn, featured = run.play_state.turns, run.play_state.setup.featured
    context, pool = reader_context(run), run.environment.pool_for_person(turn)
    positions = run.scenario.positions
    scores = {policy: run.scores(policy, context, pool, positions) for policy in featured}
    thought = {policy: tastes(run, policy, context) for policy in featured}
    return Round(turn, context, playing(run), pool, scores, thought)


def set_up(run: Run, changes: dict[str, object]) -> None:
    setup = Setup.model_validate(run.play_state.setup.model_dump() | changes)
    if not 1 <= len(setup.featured) <= MOST_FEATURED:
        raise BanditError(f"Play takes 1 to {MOST_FEATURED} policies.")
    run.audience.context_of(setup.interests)
    run.play_state.setup = setup


def answer(run: Run, shown: Round, opened: Collection[str]) -> None:
    """Each policy learns from its own page, as it was shown. No simulated visit is used up."""
    state = run.play_state
    if shown.turn != state.turns:
        raise RoundOver("That round had already ended in another tab. This is the current one.")
    state.unlike = run.audience.least_like(shown.context)
    before = {policy: tastes(run, policy, shown.context) for policy in shown.scores}
    state.last = LastRound(context=shown.context.tolist(), visits=run.visits, tastes=before)
    state.moves = [move for policy in shown.scores for move in _learn(run, policy, shown, opened)]
    for move in state.moves:
        state.rounds[move.policy] += 1
        state.clicks[move.policy] += move.opened
    read = dict.fromkeys(move.story for move in state.moves if move.opened)
    state.opened += len(read)
    state.turns += 1
    state.begun = None
    if shown.persona:
        state.played[shown.persona.name] = state.played.get(shown.persona.name, 0) + 1

    if isinstance(run.environment, Editable):
        for story in read:
            run.editor.follow_up(story)
        if state.turns % ROUNDS_A_RETIREMENT == 0 and (fresh := run.editor.renew()):
            state.last.fresh = fresh.id
        retired = run.editor.take_retired()
        for learner in run.learners:
            learner.retire(retired)


def _learn(run: Run, policy: int, shown: Round, opened: Collection[str]) -> list[Move]:
    learner, context, page = run.learners[policy], shown.context, shown.page(policy)
    pool = run.environment.pool_for_person(shown.turn)
    # The round was only a look ahead. Choosing for real moves the policy's generator on.
    choice = learner.choose(context, *run.environment.offer(pool), run.scenario.positions)
    circumstances = {(at, pool[p.place].id): p.decision_context for at, p in enumerate(choice.page)}
    present = {story.id for story in run.pool}
    drawn = [story for story in page[:_MOST_ELLIPSES] if story.id in present]
    before = _outlines(run, policy, context, drawn)
    for at, story in enumerate(page):
        if story.id in present:
            learner.learn(
                context,
                story.id,
                np.array(story.features),
                float(story.id in opened),
                circumstances.get((at, story.id)),
                run.scenario.examination_by_position[at],
            )
    after = _outlines(run, policy, context, drawn)
    return [
        Move(
            policy=policy,
            story=story.id,
            headline=story.headline,
            topic=story.topic,
            opened=story.id in opened,
            position=position,
            ellipses=[before[story.id], after[story.id]] if story.id in before else [],
        )
        for position, story in enumerate(page, 1)
    ]


def _outlines(
    run: Run, policy: int, context: Floats, stories: Sequence[Article]
) -> dict[str, Outline]:
    if not stories or not run.specs[policy].policy.has_ellipsoid:
        return {}
    unlike, outlines = run.audience.context_of({run.play_state.unlike: 1}), {}
    fits = run.learners[policy].fits(*run.environment.offer(stories))
    for story, fit in zip(stories, fits, strict=True):
        centre, shape, radius, _ = ellipsoid(fit).project([context, unlike])
        outlines[story.id] = Outline(centre=centre.tolist(), shape=shape.tolist(), radius=radius)
    return outlines
