"""Live's scoreboard and charts."""

from collections.abc import Sequence

import numpy as np
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from bandit.charts.curves import Line, ctr_chart, mark_moments, regret_chart
from bandit.charts.stories import traffic_chart, width_chart
from bandit.policies.names import display_names
from bandit.reporting.tables import Cell
from bandit.runs import views
from bandit.runs.run import Run
from bandit.store.runs import Entry
from bandit.text import counted
from bandit.ui.common import markup
from bandit.ui.common.chart import chart
from bandit.ui.common.conclusions import conclusions
from bandit.ui.common.widgets import persisted
from bandit.ui.workspace.preview import preview_notice


def scoreboard(run: Run, visit_by_visit: bool, is_preview: bool) -> None:
    scenario = run.scenario
    day, part = divmod(run.visits, scenario.visits_per_day)
    hour, minute = divmod(part * 24 * 60 // scenario.visits_per_day, 60)
    dated = not scenario.site or scenario.site.about.visits_per_day
    clock = f"· day {day + 1:,}, {hour:02}:{minute:02} " if dated else ""
    status = (
        f"{counted(run.visits, 'visit')} {clock}"
        f"on {scenario.name} · {counted(len(run.pool), 'story', 'stories')} in the pool"
    )
    if scenario.positions > 1:
        status += f", {scenario.positions} on a page"
    if waiting := max(learner.waiting for learner in run.learners):
        status += f" · {counted(waiting, 'outcome')} on the way"
    headers = ["Policy", "Clicks", "Learning CTR", "Deployed CTR", "Learning lift", "Regret"]
    styles = ("{:,}", "{:.2%}", "{:.2%}", "{:.2f}x", "{:,.1f}")
    rows = [
        [
            spec,
            *(
                "" if np.isnan(n) else style.format(n)
                for style, n in zip(styles, numbers, strict=True)
            ),
        ]
        for spec, *numbers in views.standings(run).itertuples(index=False)
    ]
    if visit_by_visit and not is_preview and (latest := run.latest):
        status += f" · the last reader was {run.audience.describe(np.array(latest.context))}"
        headers[3:] = ["Shown to the last reader"]
        skipped = "skipped" if scenario.positions == 1 else "the lead; all were skipped"
        for row, headline, clicked in zip(rows, latest.headlines, latest.clicked, strict=True):
            row[3:] = [f"{headline} ✔\xa0clicked" if clicked else Cell(headline, skipped)]
    with st.container(gap="xsmall", key="scoreboard"):
        if is_preview:
            preview_notice(run, "Press Start to watch them.")
        else:
            markup.text(status, "nb-muted nb-small")
        markup.policy_table(headers, rows, "nb-small")
        conclusions(run, range(len(run.specs)))


def curves(run: Run, edits: list[Entry], subject: object, places: Sequence[DeltaGenerator]) -> None:
    """The CTR so far, the recent CTR and the regret. The scoreboard is their legend."""
    expected = st.toggle(
        "Take the luck out of the CTR curves",
        help="Counts each shown story's true click chance in place of the click. Only a simulator "
        "can do that, and the policies still see nothing but clicks.",
        **persisted("expected-clicks"),
    )
    measure = "expected" if expected else "clicks"
    total, recent = (views.click_rates(run, recent, measure) for recent in (False, True))
    figures = {
        "ctr": ctr_chart(total.visits, run.names, list(map(Line, total.policies)), total.guides),
        "recent": ctr_chart(
            recent.visits, run.names, list(map(Line, recent.policies)), recent.guides, "Recent CTR"
        ),
        "regret": regret_chart(run.totals.visits, run.names, list(map(Line, views.regret(run)))),
    }
    for figure in figures.values():
        mark_moments(figure, views.marks(run, edits))
    one = "story" if run.scenario.positions == 1 else "page"
    readings = {
        "ctr": f"Clicks per story shown, since the start. A good policy leaves a random {one} "
        f"behind, and nears the oracle, which knows each reader's best {one}.",
        "recent": f"The same over a moving window, now the last {views.recent_visits(run):,} "
        "visits. It rises and falls as good stories come and go.",
        "regret": "Clicks lost against the oracle. Flatter is better: a line that levels off has "
        "stopped paying to learn.",
    }
    for place, (key, figure) in zip(places, figures.items(), strict=True):
        with place:
            # With the scoreboard over it, the first is about as tall as the wall.
            height = max(440 - 25 * len(run.names), 250) if key == "ctr" else 290
            figure.update_layout(showlegend=False, height=height)
            chart(figure, key, readings[key], subject)


def traffic(run: Run, subject: object) -> None:
    st.subheader("Where the traffic goes", anchor=False)
    stories, shares = views.traffic(run)
    chart(
        traffic_chart(stories, run.names, shares),
        "traffic",
        "How each policy has lately shared out its places. Stories are ranked by their true click "
        "chance for the average reader; contextual policies also serve lower ones to readers who "
        "like them.",
        subject,
    )


def widths(run: Run, policy: int, subject: object) -> None:
    st.subheader("How much is still unknown", anchor=False)
    kind = run.specs[policy].policy
    if not (kind.learns and kind.has_width):
        st.caption("The policy on the wall has no widths to show.")
        return
    reading = (
        "Each line is a story's width for the average reader. It arrives wide and narrows each "
        "time it is shown, so one that levels off has been passed over. It rises only where a "
        "policy forgets or revises its model. Faint ones have retired."
    )
    if not kind.contextual:
        reading += " This policy has no ellipsoid: its width is 1 / sqrt(views)."
    name = display_names(run.names)[policy]
    figure = width_chart([name], [views.width_trails(run, policy)], run.scenario.topics)
    chart(figure, "widths", reading, (subject, policy))
