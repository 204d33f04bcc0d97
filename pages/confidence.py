import streamlit as st

from bandit.runs.confidence import Knowledge
from bandit.ui import confidence_views as show
from bandit.ui import markup
from bandit.ui.confidence_controls import policies_and_radius
from bandit.ui.confidence_inside import inside
from bandit.ui.history_bar import SECONDS_A_MOMENT, history_bar, is_playing
from bandit.ui.open_run import open_run, read_only_notice
from bandit.ui.page import COMPILING, remembered

saved = open_run(
    "Confidence",
    "What does a policy know about each story, and is its confidence justified?",
    suggested="steady",
)
_, run = saved.load()
key = f"confidence-{saved.id}"
policies, radius = policies_and_radius(key, run)
read_only_notice(run)


@st.fragment(run_every=SECONDS_A_MOMENT if is_playing(saved) else None)
def pictures() -> None:
    moment = history_bar(saved, run)
    chosen = [Knowledge(moment, policy, radius) for policy in policies]
    learners = [known for known in chosen if known.spec.policy.learns]
    doubters = [known for known in learners if known.spec.policy.has_width]
    solids = [known for known in chosen if known.spec.policy.has_ellipsoid]
    for known in chosen:
        if known not in solids:
            markup.text(known.without_ellipsoid(), "nb-verdict nb-small")

    views = {
        "Ellipses": (solids, lambda: show.ellipses(key, run, solids, solid=False)),
        "Ranking": (learners, lambda: show.ranking(key, run, learners)),
        "In 3D": (solids, lambda: show.ellipses(key, run, solids, solid=True)),
        "Still unknown": (doubters, lambda: show.unknowns(key, run, doubters)),
        "Inside one story": (solids, lambda: inside(key, run, solids)),
    }
    offered = {name: draw for name, (subjects, draw) in views.items() if subjects}
    if offered:
        last = remembered("view", None)
        tabs = st.tabs(
            list(offered),
            default=last if last in offered else None,
            key="view",
            on_change="rerun",
            bind="query-params",
        )
        for tab, draw in zip(tabs, offered.values(), strict=True):
            if tab.open:
                with tab:
                    draw()


with st.spinner(COMPILING):
    for policy in policies:
        run.look(policy, run.world.audience.context_of({}))
pictures()
