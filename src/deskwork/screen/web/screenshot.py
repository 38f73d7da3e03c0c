"""Taking a tab's picture while it is being read."""

import base64
import contextlib

from deskwork.screen.web.cdp import ProtocolError, Reply
from deskwork.screen.web.document import Document
from deskwork.screen.web.snapshot import Page, Snapshot
from deskwork.screen.web.tab import Tab

_JPEG_QUALITY = 80
_SCREENSHOT_SECONDS = 5.0


def read_with_screenshot(snapshot: Snapshot, tab: Tab) -> Page:
    document = Document.of(tab)
    picture = _request_screenshot(tab)
    # Once the page has drawn, other processes finish the picture while the script runs.
    with contextlib.suppress(ProtocolError):
        document.await_frame()
    page = snapshot.read(tab)
    page.screenshot = None if document.gone else _collect_screenshot(tab, picture)
    page.screenshot = page.screenshot or _collect_screenshot(tab, _request_screenshot(tab))
    if page.screenshot is None:
        page.error = "The browser gave no screenshot. Its window may be minimised."
    return page


def _request_screenshot(tab: Tab) -> Reply:
    return tab.session.send(
        "Page.captureScreenshot", format="jpeg", quality=_JPEG_QUALITY, optimizeForSpeed=True
    )


def _collect_screenshot(tab: Tab, picture: Reply) -> bytes | None:
    tab.session.connection.until(
        lambda: picture.done() or tab.dialog or tab.crashed,
        max(1.0, min(tab.deadline.left / 2, _SCREENSHOT_SECONDS)),
    )
    tab.require_running()
    if not picture.done() or picture.exception():
        return None
    return base64.b64decode(picture.result()["data"])
