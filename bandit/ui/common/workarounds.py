"""All that the dashboard needs of Streamlit's internals. tests/browser fails if one has changed."""

from streamlit.delta_generator_singletons import context_dg_stack, get_default_dg_stack_value
from streamlit.runtime.scriptrunner import get_script_run_ctx


def draw_from_the_top() -> None:
    """A fragment or dialog leaves its container current. A full rerun that follows on the same
    thread would draw the page inside it, and the browser would go blank ("Bad delta path")."""
    context_dg_stack.set(get_default_dg_stack_value())


def went_back_or_forward() -> bool:
    context = get_script_run_ctx()
    return bool(context and context.is_history_navigation)
