import streamlit as st

from bandit.ui.lessons import LESSONS
from bandit.ui.lessons.frame import teach
from bandit.ui.page import ASSETS

st.html(ASSETS / "projector.css")
slugs = [lesson.slug for lesson in LESSONS]
asked = st.query_params.get("lesson", st.session_state.get("lesson-open"))
at = next((n for n, slug in enumerate(slugs) if asked in (slug, str(n + 1))), 0)
st.session_state["lesson-open"] = st.session_state["lesson-picker"] = slugs[at]
if st.query_params.get("lesson") != slugs[at]:
    st.query_params["lesson"] = slugs[at]


def go_to(slug: str | None = None) -> None:
    st.query_params["lesson"] = slug or st.session_state.get("lesson-picker", slugs[at])


with st.container(key="lesson"):
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        st.title(LESSONS[at].title, anchor=False)
        st.selectbox(
            "Lesson",
            slugs,
            format_func=lambda slug: f"{slugs.index(slug) + 1}. {LESSONS[slugs.index(slug)].title}",
            key="lesson-picker",
            on_change=go_to,
            label_visibility="collapsed",
            width=250,
        )
        following = slugs[(at + 1) % len(slugs)]
        st.button("Next lesson", icon=":material/arrow_forward:", on_click=go_to, args=(following,))
    teach(LESSONS[at])
