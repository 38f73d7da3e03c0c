"""Waiting until a page has finished answering an action, and no longer."""

import contextlib
import time

from deskwork.screen.web.cdp import ProtocolError
from deskwork.screen.web.document import Document, ScriptError, live_documents
from deskwork.screen.web.tab import Tab, UnresponsiveError

# The longest wait for a page that keeps changing. The look still fits in two seconds after it.
RESTLESS_SECONDS = 1.5
# The longest wait for a script or for data, either of which may never come.
REQUEST_SECONDS = 10.0
# A request made this soon after an action is taken for its result.
_PROMPT_SECONDS = 0.6
_DRAWING_SECONDS = 0.5
_POLL_SECONDS = 0.008


def mark(tab: Tab) -> None:
    """Start to watch, so that what happens next is known to follow from an action."""
    tab.traffic.mark()
    if tab.dialog or tab.crashed or tab.loading or tab.session.stuck:
        return
    for document in live_documents(tab):
        with contextlib.suppress(ProtocolError, UnresponsiveError):
            document.timers("mark")
            document.call("watch")


def wait_for_quiet(tab: Tab) -> None:
    """Return when the tab is quiet, halted or closed. Raises if it crashes, hangs or never loads."""
    began = time.monotonic()
    give_up = began + RESTLESS_SECONDS
    try:
        while not (tab.dialog or tab.closed):
            if tab.loading:
                _wait_for_document(tab)
                give_up = time.monotonic() + RESTLESS_SECONDS
                continue
            # The page is asked first: by the time it answers, its requests have been reported.
            if not (_is_changing(tab) or tab.traffic.busy or tab.loading):
                return
            now = time.monotonic()
            if now > give_up and not tab.loading:
                if not _wait_for_requests(tab, began):
                    return
                give_up = time.monotonic() + _DRAWING_SECONDS
            if not tab.deadline.left:
                return
            tab.session.connection.until(lambda: tab.dialog, _POLL_SECONDS)
    finally:
        tab.traffic.unmark()
        for document in live_documents(tab):
            document.notify("unwatch")


def _wait_for_document(tab: Tab) -> None:
    ended = tab.session.connection.until(
        lambda: not tab.loading or tab.dialog or tab.closed or tab.crashed, tab.deadline.left
    )
    if not ended:
        raise tab.stop_loading()
    if tab.crashed:
        tab.require_running()


def _wait_for_requests(tab: Tab, began: float) -> bool:
    """Wait on for real loading, as opposed to polling. Returns whether there was any."""
    traffic = tab.traffic
    # A new page's first long poll looks like a slow request. Only the page can tell them apart.
    within = 0.0 if tab.loaded_at > began else _PROMPT_SECONDS + traffic.age(began)
    if traffic.awaits_data(REQUEST_SECONDS) and not traffic.awaits_data(within):
        with contextlib.suppress(ProtocolError):
            within = REQUEST_SECONDS if Document.of(tab).call("looksBusy") else within

    def is_loading() -> bool:
        return traffic.loads_code or traffic.awaits_data(within)

    patience = min(
        tab.deadline.left, max(began, tab.loaded_at) + REQUEST_SECONDS - time.monotonic()
    )
    if patience <= 0 or not is_loading():
        return False
    return tab.session.connection.until(lambda: not is_loading() or tab.dialog, patience)


def _is_changing(tab: Tab) -> bool:
    for document in live_documents(tab):
        try:
            timers = document.timers("arePending")
            if document.call("isMoving"):
                return True
            if document.result(timers)["result"].get("value") is True:
                return True
        except (ProtocolError, ScriptError):
            # A main document that went while it was being asked has a successor on the way.
            if document.gone and not document.owner:
                return True
        except UnresponsiveError:
            if not document.owner:
                raise
    return False
