"""Calling code that may never return."""

import ctypes
import queue
import sys
import threading
import traceback
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import Any, TypeVar

from deskwork.core.errors import Fault, Owner

T = TypeVar("T")
_Calls = queue.SimpleQueue[tuple[Callable[[], Any], Future[Any]] | None]


class OverdueError(Fault):
    """A call passed its time limit. The log says where it was stuck."""


class DeadlineRunner:
    """Makes calls on one thread, as thread-bound libraries need, and leaves it if it is stuck.

    Unlike an executor's, the thread is a daemon, so a stuck call cannot keep the program alive.
    """

    def __init__(self) -> None:
        self._worker: tuple[threading.Thread, _Calls] | None = None

    def call(self, function: Callable[[], T], seconds: float, owner: Owner, what: str) -> T:
        """The function's result, or else an `OverdueError` of `owner`."""
        thread, calls = self._worker = self._worker or _start_worker()
        result: Future[T] = Future()
        calls.put((function, result))
        if wait([result], min(seconds, threading.TIMEOUT_MAX)).done:
            return result.result()
        where = "".join(traceback.format_stack(sys._current_frames().get(thread.ident or 0)))
        self.close()
        threading.Thread(target=_interrupt, args=(thread, owner == "agent"), daemon=True).start()
        raise OverdueError(owner, f"{what} took more than {seconds:g} s", f"It was here:\n{where}")

    def close(self) -> None:
        """Let the thread go. A later call gets a new one."""
        worker, self._worker = self._worker, None
        if worker:
            worker[1].put(None)


def _start_worker() -> tuple[threading.Thread, _Calls]:
    calls: _Calls = queue.SimpleQueue()
    thread = threading.Thread(target=_work, args=(calls,), daemon=True)
    thread.start()
    return thread, calls


def _work(calls: _Calls) -> None:
    while call := calls.get():
        function, result = call
        try:
            result.set_result(function())
        except BaseException as error:
            result.set_exception(error)


def _interrupt(thread: threading.Thread, until_it_ends: bool) -> None:
    """A loop that went on spinning would slow every other episode.

    An agent may catch one interrupt and go on. Our own code gets only one, so that it can clean up.
    """
    while thread.is_alive():
        ctypes.pythonapi.PyThreadState_SetAsyncExc(
            ctypes.c_ulong(thread.ident or 0), ctypes.py_object(SystemExit)
        )
        if not until_it_ends:
            return
        thread.join(0.5)
