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


class Timekeeper:
    """Makes calls on one thread, as thread-bound libraries need, and leaves it if it is stuck."""

    def __init__(self) -> None:
        self._start_thread()

    def call(self, function: Callable[[], T], seconds: float, owner: Owner, what: str) -> T:
        """The function's result, or else a fault of `owner` whose log says where it was stuck."""
        result: Future[T] = Future()
        self._calls.put((function, result))
        if wait([result], min(seconds, threading.TIMEOUT_MAX)).done:
            return result.result()
        stuck = self._thread.ident or 0
        where = "".join(traceback.format_stack(sys._current_frames().get(stuck)))
        # A loop that went on spinning would slow every other episode.
        ctypes.pythonapi.PyThreadState_SetAsyncExc(
            ctypes.c_ulong(stuck), ctypes.py_object(SystemExit)
        )
        self.close()
        self._start_thread()
        raise Fault(owner, f"{what} took more than {seconds:g} s", f"It was here:\n{where}")

    def close(self) -> None:
        self._calls.put(None)

    def _start_thread(self) -> None:
        self._calls: _Calls = queue.SimpleQueue()
        self._thread = threading.Thread(target=_serve, args=(self._calls,), daemon=True)
        self._thread.start()


def _serve(calls: _Calls) -> None:
    while call := calls.get():
        function, result = call
        try:
            result.set_result(function())
        except BaseException as error:
            result.set_exception(error)
