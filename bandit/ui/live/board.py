"""Live's scoreboard and charts."""

import numpy as np
import streamlit as st

from bandit.charts.curves import Line, ctr_chart, mark_moments, regret_chart
from bandit.charts.stories import traffic_chart, width_chart
from bandit.reporting.tables import Cell
from bandit.runs import views
from bandit.runs.run import Run
from bandit.store.runs import Entry
from bandit.text import counted
from bandit.ui.common import markup
from bandit.ui.common.chart import chart
from bandit.ui.common.widgets import dropdown, persisted


def scoreboard(run: Run, visit_by_visit: bool) -> None:
    scenario = run.scenario
    day, part = divmod(run.visits, scenario.visits_per_day)
    hour, minute = divmod(part * 24 * 60 // scenario.visits_per_day, 60)
    status = (
        f"{counted(run.visits, 'visit')} · day {day + 1:,}, {hour:02}:{minute:02} "
        f"on {scenario.name} · {counted(len(run.pool), 'story', 'stories')} in the pool"
    )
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
    if visit_by_visit and (latest := run.latest):
        status += f" · the last reader was {run.audience.describe(np.array(latest.context))}"
        headers.append("Shown to the last reader")
        for row, headline, clicked in zip(rows, latest.headlines, latest.clicked, strict=True):
            row.append(f"{headline} ✔ clicked" if clicked else Cell(headline, "skipped"))
    with st.container(gap="xsmall", key="scoreboard"):
        markup.text(status, "nb-muted")
        markup.policy_table(headers, rows)


def waiting_pool(run: Run) -> None:
    """What there is to see before the first visit."""
    st.subheader("These stories are waiting for readers", anchor=False)
    st.caption(
        "Press Start, and this becomes the policies' click rates, regret, traffic and doubt."
    )
    titles = (markup.story_title(story, run.scenario.topics) for story in run.pool[:40])
    st.html(f'<div class="nb-pool">{"".join(f"<div>{title}</div>" for title in titles)}</div>')


def curves(run: Run, edits: list[Entry], subject: object) -> None:
    """The scoreboard above is these charts' legend."""
    columns = st.columns(3)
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
    readings = {
        "ctr": "Clicks per visit since the start. A good policy leaves a random story behind and "
        "nears the oracle, which knows each reader's best story. Only luck can pass it.",
        "recent": f"The same over a moving window, now the last {views.recent_visits(run):,} "
        "visits. It rises and falls as good stories come and go.",
        "regret": "Clicks lost against the oracle. Flatter is better: a line that levels off has "
        "stopped paying to learn.",
    }
    for column, (key, figure) in zip(columns, figures.items(), strict=True):
        with column:
            figure.update_layout(showlegend=False, height=290)
            chart(figure, key, readings[key], subject)


def traffic(run: Run, subject: object) -> None:
    st.subheader("Where the traffic goes", anchor=False)
    stories, shares = views.traffic(run)
    chart(
        traffic_chart(stories, run.names, shares),
        "traffic",
        "Each policy's share of recent visits. Stories are ranked by their true click chance for "
        "the average reader; contextual policies also serve lower ones to readers who like them.",
        subject,
    )


def widths(run: Run, subject: object) -> None:
    st.subheader("How much is still unknown", anchor=False)
    policies = [spec.policy for spec in run.specs]
    learners = [at for at, policy in enumerate(policies) if policy.learns and policy.has_width]
    if not learners:
        st.caption("None of this run's policies has widths to show.")
        return
    usual = max(learners, key=lambda at: (policies[at].name == "linucb", policies[at].contextual))
    key, name = f"widths-of-{run.names}", run.names.__getitem__
    policy = dropdown("Policy", learners, usual, key, name, label_visibility="collapsed")
    reading = (
        "Each line is a story's width for the average reader. It arrives wide and narrows each "
        "time it is shown, so one that levels off has been passed over. It rises only where a "
        "policy forgets or revises its model. Faint ones have retired."
    )
    if not policies[policy].contextual:
        reading += " This policy has no ellipsoid: its width is 1 / sqrt(views)."
    figure = width_chart([""], [views.width_trails(run, policy)], run.scenario.topics)
    chart(figure, "widths", reading, (subject, policy))
