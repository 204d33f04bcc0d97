"""All that the dashboard needs of Streamlit's internals. tests/browser fails if one has changed."""

import logging

from streamlit.delta_generator_singletons import context_dg_stack, get_default_dg_stack_value
from streamlit.runtime import backend_operation_handler
from streamlit.runtime.media_file_storage import MediaFileStorageError
from streamlit.runtime.scriptrunner import get_script_run_ctx

from bandit.errors import BanditError


def draw_from_the_top() -> None:
    """A fragment or dialog leaves its container current. A full rerun that follows on the same
    thread would draw the page inside it, and the browser would go blank ("Bad delta path")."""
    context_dg_stack.set(get_default_dg_stack_value())


def went_back_or_forward() -> bool:
    context = get_script_run_ctx()
    return bool(context and context.is_history_navigation)


def _shorten_failed_download(record: logging.LogRecord) -> bool:
    """A download that was refused, or whose button has been redrawn, needs no traceback."""
    error = record.exc_info[1] if record.exc_info else None
    if isinstance(error, MediaFileStorageError) and isinstance(error.__cause__, BanditError | None):
        record.msg, record.args = "Nothing was downloaded. %s", (error.__cause__ or error,)
        record.exc_info = None
    return True


logging.getLogger(backend_operation_handler.__name__).addFilter(_shorten_failed_download)
