"""A round as the browser draws it."""

from typing import Any

import numpy as np

from bandit.charts.style import pens, topic_colour
from bandit.environments.protocol import Article
from bandit.policies.names import display_names
from bandit.policies.rules import GREEDY, SAMPLING
from bandit.policies.spec import Spec
from bandit.runs.play import Round
from bandit.runs.play_tastes import Tastes
from bandit.runs.play_words import reasons
from bandit.runs.run import Run
from bandit.ui.play.icons import icon_of


def columns(run: Run, shown: Round) -> list[dict[str, Any]]:
    names, colours, state = display_names(run.names), pens(run.names), run.play_state
    highest = max(
        2 * run.scenario.click_rate, *(max(of.values(), default=0) for of in shown.tastes.values())
    )
    return [
        {
            "name": names[policy],
            "about": f"{run.names[policy]}\n{run.specs[policy].policy.summary}",
            "manner": _manner(run.specs[policy]),
            "colour": colours[policy].colour,
            "clicks": state.clicks[policy],
            "shown": state.rounds[policy],
            "cards": _cards(run, shown, policy),
            **_tastes(run.scenario.topics, shown.tastes[policy], min(highest, 1)),
        }
        for policy in shown.scores
    ]


def _manner(spec: Spec) -> str:
    policy, rule = spec.policy, spec.rule()
    if policy.plugin:
        return "your own policy"
    if not policy.learns:
        return "learns nothing"
    if not policy.contextual:
        return "ignores who is reading"
    if rule.kind == GREEDY:
        return f"explores blindly, {100 * rule.strength:.3g}% of the time"
    if rule.kind == SAMPLING:
        return "bets on a plausible guess"
    return "shares what it learns by topic" if policy.shares else "learns each story on its own"


def _cards(run: Run, shown: Round, policy: int) -> list[dict[str, Any]]:
    spec, scored = run.specs[policy], shown.scores[policy]
    places = scored.places
    # The bar ends at the score, whatever the estimate's sign.
    means, ends = scored.mean.clip(0), (scored.mean + scored.bonus).clip(0)
    # A full bar is a score of 1, or less on a site where that would leave every bar a sliver.
    full = max([min(4 * run.scenario.click_rate, 1), *filter(np.isfinite, ends[places])])
    return [
        {
            "id": story.id,
            "topic": story.topic,
            "colour": topic_colour(run.scenario.topics, story.topic),
            "icon": icon_of(story),
            "headline": story.headline,
            "teaser": story.teaser,
            "tag": _tag(run, story),
            "reason": reason,
            "estimate": means[at] / full,
            "bonus": (min(ends[at], full) - means[at]) / full,
            "sum": _sum(scored.mean[at], scored.bonus[at]) if spec.policy.learns else "",
        }
        for at, story, reason in zip(places, shown.page(policy), reasons(spec, scored), strict=True)
    ]


def _tag(run: Run, story: Article) -> str:
    last = run.play_state.last
    if story.breaking:
        return "Breaking"
    if last and last.fresh == story.id:
        return "New"
    return "Follow-up" if story.followed_up else ""


def _sum(mean: float, bonus: float) -> str:
    if np.isinf(bonus):
        return "Never shown, so it comes first"
    if bonus:
        return f"Estimate {mean:z.2f} + bonus {bonus:.2f} = score {mean + bonus:z.2f}"
    return f"Estimate {mean:z.0%}"


def _tastes(topics: tuple[str, ...], tastes: Tastes, full: float) -> dict[str, Any]:
    liked = sorted((t for t in tastes if tastes[t] >= 0.005), key=tastes.__getitem__, reverse=True)
    bars = [
        {
            "topic": topic,
            "colour": topic_colour(topics, topic),
            "height": tastes.get(topic, 0) / full,
            "estimate": f"{tastes[topic]:z.0%}" if topic in tastes else None,
        }
        for topic in topics
    ]
    return {"tastes": bars, "favourites": ", ".join(liked[:3]) or "Nothing yet"}
