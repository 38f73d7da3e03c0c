"""Waiting until a page has finished answering an action, and no longer."""

import contextlib
import math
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
    if not (tab.dialog or tab.crashed or tab.loading or tab.session.stuck):
        with contextlib.suppress(UnresponsiveError):
            _ask_frames(tab, "watch", "mark")


def wait_for_quiet(tab: Tab) -> None:
    """Wait until the tab is quiet or halted. Raise if it crashes, hangs or never loads."""
    acted_at = time.monotonic()
    give_up = acted_at + RESTLESS_SECONDS
    try:
        while not (tab.dialog or tab.closed):
            if tab.loading:
                _wait_for_document(tab)
                give_up = time.monotonic() + RESTLESS_SECONDS
                continue
            # The page is asked first: by the time it answers, its requests have been reported.
            is_moving = _ask_frames(tab, "isMoving", "arePending")
            if tab.loading:
                continue
            if not (is_moving or tab.traffic.busy) or not tab.deadline.left:
                return
            if time.monotonic() > give_up:
                if not _wait_for_requests(tab, acted_at):
                    return
                give_up = time.monotonic() + _DRAWING_SECONDS
            tab.session.connection.until(lambda: tab.dialog, _POLL_SECONDS)
    finally:
        tab.traffic.unmark()
        for document in live_documents(tab):
            if document.has_script:
                document.begin("unwatch")


def _wait_for_document(tab: Tab) -> None:
    ended = tab.session.connection.until(
        lambda: not tab.loading or tab.dialog or tab.closed or tab.crashed, tab.deadline.left
    )
    if not ended:
        raise tab.stop_loading()
    if tab.crashed:
        tab.require_running()


def _wait_for_requests(tab: Tab, acted_at: float) -> bool:
    """Wait on for real loading, as opposed to polling. Returns whether some came to an end."""
    traffic = tab.traffic
    # A new page's first long poll looks like a slow request, so there the page has to say that it
    # is waiting. What an action asks for at once is taken for its result.
    is_new_page = tab.loaded_at > traffic.marked_at
    asked_by = 0 if is_new_page else acted_at + _PROMPT_SECONDS
    if traffic.is_loading(math.inf) and Document.of(tab).call("looksBusy"):
        asked_by = math.inf
    give_up = max(acted_at, tab.loaded_at) + REQUEST_SECONDS
    patience = min(tab.deadline.left, give_up - time.monotonic())
    if patience <= 0 or not traffic.is_loading(asked_by):
        return False
    return tab.session.connection.until(
        lambda: not traffic.is_loading(asked_by) or tab.dialog or tab.closed, patience
    )


def _ask_frames(tab: Tab, of_script: str, of_timers: str) -> bool:
    """Call motion.js and timers.js in every live frame at once. Returns whether any said yes."""
    documents = live_documents(tab)
    try:
        asked = [(each, each.begin(of_script), each.timers(of_timers)) for each in documents]
    except (ProtocolError, ScriptError):
        return True  # The main document is just being replaced.
    said_yes = False
    for document, script, timers in asked:
        try:
            said_yes |= bool(document.finish(script))
            said_yes |= document.result(timers)["result"].get("value") is True
        except (ProtocolError, ScriptError):
            said_yes |= document.gone
        except UnresponsiveError:
            if document.session is tab.session:
                raise
    return said_yes
