"""Ending the process on Ctrl-C, SIGTERM or SIGHUP: at once, but never in the middle of a write.

A thread of its own does it, so that nothing waits for compiled code or for a study to notice.
"""

import os
import signal
import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress

_SIGNALS = [s for s in signal.Signals if s.name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK")]

uninterrupted = threading.RLock()
"""The process does not stop while this is held, and nobody gets it once stopping has begun."""

clean_ups: list[Callable[[], object]] = []
"""Called when a signal stops the process, the latest first."""


@contextmanager
def cleaning_up(clean_up: Callable[[], object]) -> Iterator[None]:
    """Calls `clean_up` at the end of the block, also if a signal ends it."""
    clean_ups.append(clean_up)
    try:
        yield
    finally:
        clean_up()
        clean_ups.remove(clean_up)


@contextmanager
def stop_on_signals() -> Iterator[None]:
    """A signal that is ignored, as SIGHUP is under nohup, stays so."""
    with ExitStack() as undo:
        if threading.current_thread() is threading.main_thread():
            reader, writer = socket.socketpair()
            undo.enter_context(writer).setblocking(False)
            undo.callback(signal.set_wakeup_fd, signal.set_wakeup_fd(writer.fileno()))
            for number in _SIGNALS:
                if signal.getsignal(number) != signal.SIG_IGN:
                    undo.callback(signal.signal, number, signal.signal(number, lambda *_: None))
            threading.Thread(target=_await_signal, args=(reader,), daemon=True).start()
        yield


def _await_signal(reader: socket.socket) -> None:
    with reader:
        while received := reader.recv(1):
            if received[0] in _SIGNALS:
                uninterrupted.acquire()
                for clean_up in clean_ups[::-1]:
                    with suppress(Exception):  # the terminal may be gone
                        clean_up()
                os._exit(128 + received[0])
