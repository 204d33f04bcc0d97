"""What to do after a replay: the advice, and a trained agent to take away."""

import streamlit as st

from bandit.policies.catalogue import CATALOGUE
from bandit.policies.spec import policy_name
from bandit.studies import follow_ups
from bandit.studies.defaults import EXPLORE
from bandit.studies.requests import ReplayRequest
from bandit.studies.results import Replay
from bandit.ui.common import markup
from bandit.ui.common.download_button import download_button
from bandit.ui.common.widgets import policy_dropdown
from bandit.ui.workspace.open_study import go_to_study


def next_step(result: Replay, request: ReplayRequest, study: int) -> None:
    st.subheader("Next step", anchor=False)
    for advice in result.next_step.advice:
        markup.text(advice, specs=result.specs)
    known = (p for p in result.policies if policy_name(p.spec) in CATALOGUE and p.learned_from)
    best = result.next_step.spec
    ranked = sorted(known, key=lambda p: (p.spec != best, -p.ctr.value if p.ctr else 0))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if specs := [policy.spec for policy in ranked]:
            about = (
                f"It learns from every event of the log, and serves {EXPLORE:.0%} of visits at "
                "random. Open the file with `bandit.Agent.load`."
            )
            spec = specs[
                policy_dropdown("Train", specs, 0, f"train-{study}", help=about, width=260)
            ]
            download_button(
                "Download the trained agent",
                "agent",
                "npz",
                f"agent-{study}-{specs.index(spec)}",
                lambda: request.trained(spec).to_bytes(),
            )
        if request.paths and st.button(
            "Tune on this log", key=f"tune-{study}", icon=":material/tune:"
        ):
            go_to_study(follow_ups.tuning(request))
    if code := result.next_step.code:
        st.code(code, height=560 if code.count("\n") > 25 else "content", wrap_lines=True)
