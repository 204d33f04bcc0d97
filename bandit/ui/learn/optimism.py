import streamlit as st

from bandit.charts.lessons import Series, lines
from bandit.charts.stories import score_chart
from bandit.charts.style import titled
from bandit.studies.lessons.classroom import STORIES
from bandit.studies.lessons.estimating import MIDDLING_READER
from bandit.studies.lessons.exploring import ALPHAS, SWEEP_VISITS, alpha_sweep, three_records
from bandit.ui.common import markup
from bandit.ui.common.chart import chart
from bandit.ui.learn.frame import Kept, Lesson, colour_of


def _show(kept: Kept) -> None:
    left, right = st.columns(2, gap="medium")
    with left:
        alpha = st.slider("Alpha", 0.0, 2.0, 2.0, 0.05, **kept("alpha"))
        agent = three_records(alpha)
        table = agent.explain(MIDDLING_READER, STORIES)
        mean, bonus = table["mean"].to_numpy(), table["bonus"].to_numpy()
        chosen = int(table["score"].argmax())
        figure = score_chart(STORIES, mean, bonus, [chosen], colour_of("linucb"))
        chart(
            figure.update_layout(font_size=14, height=200),
            "scores",
            "Lower alpha and watch the choice change.",
        )
        rows = [
            [
                story,
                f"{agent.fit(story).views:.0f}",
                f"{width:.3f}",
                f"{width**2 / (1 + width**2):.3f}",
            ]
            for story, width in table["width"].items()
        ]
        markup.table(["Story", "Views", "Width", "Leverage"], rows)
    with right:
        st.markdown(
            "**Width is leverage.** Had this reader been one more row of the regression, that "
            "row's leverage would be width² / (1 + width²). LinUCB favours the visit that would "
            "move its fit most.\n\n"
            "**A visit's regret is at most twice the bonus.** If every interval holds its truth, "
            "the best story's truth is under its own score, which is under the winner's. The "
            "winner's truth is at most two bonuses below that. So showing "
            f"*{STORIES[chosen]}* would lose at most **{2 * bonus[chosen]:.2f}** of a click: "
            "either little is lost, or much is learned."
        )

    left, right = st.columns(2, gap="medium")
    with left:
        percent = st.select_slider("Click rate", (4, 12, 25), 4, "{}%".format, **kept("rate"))
        lifts = alpha_sweep(percent / 100)
        x = titled("Alpha (log scale)", type="log", tickvals=ALPHAS)
        figure = lines(
            ALPHAS, [Series("LinUCB", colour_of("linucb"), lifts)], x, titled("CTR over random")
        )
        reading = f"What each alpha earns on 20 stories, over {SWEEP_VISITS:,} visits."
        chart(figure.update_layout(showlegend=False, height=260), "sweep", reading, percent)
    right.markdown(
        f"**The usual alpha of 0.5 to 2 is too large for 4% clicks.** At {percent}%, the best here "
        f"is **{ALPHAS[lifts.argmax()]:g}**. Alpha times width stands for a standard error, and a "
        "click's own spread is the root of p(1 - p): 0.5 for a coin, but 0.2 at 4%. With a larger "
        "alpha, bonuses drown gaps of a point or two for far too long.\n\n"
        "**That is also why rewards are scaled to [0, 1].** The width never sees the rewards. "
        "Count clicks in percent and every estimate grows a hundredfold while the bonus stays, as "
        "if alpha had been divided by 100."
    )


LESSON = Lesson(
    "optimism",
    "Optimism",
    "LinUCB acts as if each story were as good as it could plausibly be, and alpha says how far "
    "plausible goes. Here the cup final has 30 clicks in 100 views, markets 4 in 16, and the comet "
    "none in 3.",
    r"\text{score} = \underbrace{x^\top \theta}_{\text{estimate}} + "
    r"\alpha \underbrace{\sqrt{x^\top V^{-1} x}}_{\text{width}}",
    "which story does it show when alpha is 2?",
    STORIES,
    2,
    _show,
)
