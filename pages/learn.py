import streamlit as st

from bandit.ui.common.page import ASSETS, tab_memory, this_tab
from bandit.ui.common.picker import Picker
from bandit.ui.learn import LESSONS
from bandit.ui.learn.frame import teach

st.html(ASSETS / "projector.css")
titles = {lesson.slug: f"{n}. {lesson.title}" for n, lesson in enumerate(LESSONS, 1)}
slugs, picker = list(titles), tab_memory("lesson-picker", Picker)
linked = this_tab().arriving and st.query_params.get("lesson")
asked = picker.picked() or st.session_state.pop("lesson-next", None) or linked
asked = asked or st.session_state.get("lesson-open")
at = next((n for n, slug in enumerate(slugs) if asked in (slug, str(n + 1))), 0)
st.session_state["lesson-open"] = slugs[at]
if st.query_params.get("lesson") != slugs[at]:
    st.query_params["lesson"] = slugs[at]

with st.container(key="lesson"):
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        st.title(LESSONS[at].title, anchor=False)
        picker.draw("Lesson", titles, slugs[at], label_visibility="collapsed", width=250)
        st.button(
            "Next lesson",
            icon=":material/arrow_forward:",
            on_click=st.session_state.update,
            args=({"lesson-next": slugs[(at + 1) % len(slugs)]},),
        )
    teach(LESSONS[at])
