"""What Play says of a round, all of it computed from the models."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from bandit.engine.learner import Pick, Scores
from bandit.environments.protocol import Persona
from bandit.policies.names import display_names
from bandit.policies.rules import GREEDY
from bandit.policies.spec import Spec
from bandit.runs.play import Round
from bandit.runs.play_state import LastRound
from bandit.runs.play_tastes import Tastes
from bandit.runs.run import Run
from bandit.text import counted

BEST_GUESS, EXPLORING, RANDOM = "Best guess", "Exploring", "Random pick"
ROUNDS_BEFORE_A_SWITCH, ROUNDS_AWAY = 5, 3

# A sentence, after how much it deserves to be the round's one.
Candidates = Iterator[tuple[float, str]]


def reasons(spec: Spec, scored: Scores) -> list[str]:
    """Why each story is on the page. A best guess would be there on its estimate alone."""
    means, best = scored.mean[scored.places], np.sort(scored.mean)[::-1][: len(scored.page)]

    def reason(pick: Pick, mean: float) -> str:
        earned = mean > 0 and mean >= best[-1]
        # Lots drawn among equally good stories do not make them random.
        if pick.random and not (earned and (means == best).all()):
            return RANDOM
        if not spec.policy.learns:
            return "Always shown"
        return BEST_GUESS if earned or spec.rule().kind == GREEDY else EXPLORING

    return list(map(reason, scored.page, means))


def invitation(run: Run, shown: Round) -> Persona | None:
    """After some rounds, the persona least like this one. After a few as that, the first again."""
    played, now, audience = run.play_state.played, shown.persona, run.audience
    if now is None or now.name not in played:
        return None
    others = [persona for persona in audience.personas() if persona.name != now.name]
    if len(played) == 1 and played[now.name] >= ROUNDS_BEFORE_A_SWITCH:
        likeness = [audience.context_of(other.interests) @ shown.context for other in others]
        return others[np.flatnonzero(likeness == np.min(likeness))[-1]] if others else None
    if len(played) == 2 and played[now.name] >= ROUNDS_AWAY:
        return next((persona for persona in others if persona.name == next(iter(played))), None)
    return None


def sentence(run: Run, shown: Round) -> str:
    """The most telling of the things that are true of this round."""
    last, names = run.play_state.last, display_names(run.names)
    learners = {at: names[at] for at in shown.scores if run.specs[at].policy.learns}
    switched = last is not None and last.context != shown.context.tolist()
    opening, found = "", list(_favourites(shown, learners))
    if switched or run.play_state.setup.role == "arriving":
        opening = f"You are now {run.audience.describe(shown.context)}. "
    if not run.play_state.turns and not run.visits:
        return (
            f"{opening}Each policy has laid out a front page, knowing nothing of you. "
            "Click the stories that you would read, then Next edition."
        )
    if last and switched:
        found += _another_reader(run, shown, last, learners)
    elif last and last.visits == run.visits:
        found += _fresh_story(shown, last, learners)
        for policy in learners.keys() & last.tastes.keys():
            # A greedy policy's estimates move late and far, and would take most rounds.
            weight = 0.3 if run.specs[policy].rule().kind == GREEDY else 1
            lessons = _lessons(run, shown, last.tastes[policy], policy, learners[policy])
            found += [(weight * worth, text) for worth, text in lessons]
    elif run.visits:
        opening += f"{counted(run.visits, 'simulated reader')} so far. "
    if not learners:
        return f"{opening}No policy here learns, whatever you open."
    return opening + max(found, default=(0, "No policy has found a topic that you like yet."))[1]


def _favourites(shown: Round, learners: dict[int, str]) -> Candidates:
    for policy, name in learners.items():
        for topic, taste in shown.tastes[policy].items():
            if _points(taste):
                yield taste / 1000, f"{name} thinks that you like {topic} most, at {taste:.0%}."


def _another_reader(
    run: Run, shown: Round, last: LastRound, learners: dict[int, str]
) -> Candidates:
    for policy, name in learners.items():
        scored, tastes = shown.scores[policy], shown.tastes[policy]
        size = len(scored.page)
        theirs = run.scores(policy, np.array(last.context), shown.pool, size)
        if changed := len(set(scored.places) - set(theirs.places)):
            what = f"{changed} of its {size} stories" if changed < size else "its whole page"
            liked = max(tastes, key=tastes.__getitem__, default="")
            bet = f", and rates {liked} highest" if _points(tastes.get(liked, 0)) >= 10 else ""
            meant = RANDOM not in reasons(run.specs[policy], scored)
            yield changed + size * meant, f"For this reader {name} changes {what}{bet}."


def _lessons(run: Run, shown: Round, before: Tastes, policy: int, name: str) -> Candidates:
    """What the last answer did to one policy's estimates and page."""
    moves, after, page = run.play_state.moves, shown.tastes[policy], shown.page(policy)
    own, why = (
        [m for m in moves if m.policy == policy],
        reasons(run.specs[policy], shown.scores[policy]),
    )
    had, has = Counter(move.topic for move in own), Counter(story.topic for story in page)
    meant = RANDOM not in why
    for topic in had.keys() & after.keys():
        change = (_points(after[topic]) - _points(before.get(topic, 0))) / 100
        estimate = f"{name} now puts your chance of opening it at {after[topic]:.0%}"
        if topic in before:
            estimate += f", {'up' if change > 0 else 'down'} from {before[topic]:.0%}"
        if any(move.opened for move in own if move.topic == topic):
            if meant and has[topic] > had[topic]:
                places = f"{has[topic]} of its {len(page)} places, up from {had[topic]}"
                yield 0.4 + change, f"You opened {topic}, and {name} now gives it {places}."
            if change > 0:
                yield change, f"You opened {topic}, and {estimate}."
        elif not any(move.opened for move in moves if move.topic == topic):
            if meant and not has[topic] and any(story.topic == topic for story in shown.pool):
                yield (
                    0.25 - change,
                    f"You passed over {topic}, and {name} has taken it off the page.",
                )
            if change < 0:
                yield -change, f"You passed over {topic}, and {estimate}."
    for story, reason in zip(page, why, strict=True):
        if reason == EXPLORING and story.topic not in after:
            yield 0.45, f"{name} is trying {story.topic}, where it has nothing to go on."


def _fresh_story(shown: Round, last: LastRound, learners: dict[int, str]) -> Candidates:
    for at, story in enumerate(shown.pool):
        if story.id != last.fresh or not learners:
            continue
        starts = {name: shown.scores[p].mean[at].clip(0, 1) for p, name in learners.items()}
        high, low = max(starts, key=starts.__getitem__), min(starts, key=starts.__getitem__)
        if gap := _points(starts[high]) - _points(starts[low]):
            yield (
                gap / 25,
                f"A story retired, and a new one on {story.topic} took its place. {high} starts it "
                f"at {starts[high]:.0%}, and {low} at {starts[low]:z.0%}.",
            )


def _points(probability: float) -> int:
    return round(100 * probability)
