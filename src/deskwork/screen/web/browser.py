"""A browser as an agent uses it: look, act, and wait until the page is quiet."""

import base64
import contextlib
import json
from pathlib import Path
from typing import Any

from deskwork.core import actions
from deskwork.core.actions import Action
from deskwork.core.errors import ActionError, Fault
from deskwork.screen.hands import Hands
from deskwork.screen.keys import parse_chord
from deskwork.screen.view import Ids
from deskwork.screen.web import choosing, navigation, quiet
from deskwork.screen.web.cdp import Connection, Deadline, ProtocolError, Reply
from deskwork.screen.web.document import Document, live_documents, remote_value
from deskwork.screen.web.downloads import Downloads
from deskwork.screen.web.pointer import Pointer
from deskwork.screen.web.sight import Page, Sight
from deskwork.screen.web.tab import DialogOpenError, Tab, Viewport
from deskwork.screen.web.tabs import Tabs
from deskwork.screen.web.writing import Field, type_text

_JPEG_QUALITY = 80
_MAX_TABS_SHOWN = 20
_MAX_URL_SHOWN = 300
_SCREENSHOT_SECONDS = 5.0


class Browser:
    """`timeout` limits each look and each action, with its wait.

    With a `viewport` the browser is ours: every tab gets that size and acts as if it had the
    focus. Without one, windows are left as they are, and the current tab is the one in front.
    """

    def __init__(
        self,
        connection: Connection,
        *,
        ids: Ids,
        timeout: float = 30,
        viewport: Viewport | None = None,
        download_folder: Path | None = None,
    ) -> None:
        self._connection = connection
        self._deadline = Deadline(timeout)
        self._sight = Sight(ids)
        self._is_settled = False
        self._old_downloads: set[str] = set()
        self._size = (0, 0)
        # What went wrong in a `settle`, kept for the next look.
        self._trouble: str | None = None
        self.downloads = Downloads(download_folder)
        self.tabs = Tabs(connection, self._deadline, viewport, self.downloads)
        # Some hosted browsers do not let their downloads be watched.
        with contextlib.suppress(ProtocolError):
            self.tabs.command("Browser.setDownloadBehavior", **self.downloads.settings)

    @property
    def alive(self) -> bool:
        return self._connection.alive

    def close(self) -> None:
        """Let go of the browser. One that was started with a pipe then exits."""
        with contextlib.suppress(Fault):
            self.tabs.restore_pages()
        self._connection.close()

    def owns(self, element_id: int) -> bool:
        return self._sight.gave(element_id)

    def look(self, *, screenshot: bool = False) -> Page:
        """Read the current tab. A page that cannot be read gives an empty view and an `error`."""
        self._deadline.restart()
        tab = self.tabs.follow()
        try:
            tab.require_running()
            page = self._read_with_screenshot(tab) if screenshot else self._sight.read(tab)
            self._size, tab.title = page.size, page.title
        except ActionError as error:
            problem = None if isinstance(error, DialogOpenError) else str(error)
            page = Page(url=tab.url, title=tab.title, size=self._size, error=problem)
        page.error, self._trouble = self._trouble or page.error, None
        page.dialog = tab.dialog.message if tab.dialog else None
        page.view.header = self._header(tab, page)
        page.view.footer += self.downloads.take_news()
        return page

    def perform(self, action: Action, hands: Hands) -> str:
        """Do an action, wait for quiet, and say what it did."""
        self._deadline.restart()
        tab = self.tabs.follow()
        dialog = tab.dialog
        self._mark(tab)
        try:
            effect = self._dispatch(action, Pointer(tab, self._sight, hands))
        except DialogOpenError:
            if tab.dialog is dialog:
                raise
            effect = f"Began the {action.type} action."
        except ActionError:
            if not tab.session.stuck:
                self._settle()
            raise
        self._settle()
        now = self.tabs.current
        if now.unreachable and now.loaded_at > now.traffic.marked_at:
            raise navigation.failure(now.unreachable, now.traffic.failure)
        return " ".join([effect, *self._consequences(action, tab)])

    def pointer(self, hands: Hands) -> Pointer:
        """A pointer over the current tab, to find out what an action would hit."""
        self._deadline.restart()
        return Pointer(self.tabs.follow(), self._sight, hands)

    def await_frame(self) -> None:
        """Wait until the current page has ended what it is doing, and has drawn."""
        with contextlib.suppress(ProtocolError):
            document = Document.of(self.tabs.current)
            document.call("inputCounts")  # Any call waits for a busy page, as a frame does not.
            document.await_frame()

    def mark(self) -> None:
        """Call before sending input by other means, so that `settle` knows what follows from it."""
        self._deadline.restart()
        with contextlib.suppress(ActionError):
            self._mark(self.tabs.current)

    def settle(self) -> None:
        """Wait until the current tab is quiet. The next look reports a failure."""
        if not self._is_settled or self.tabs.current.loading:
            self._deadline.restart()
            try:
                self._settle()
            except ActionError as error:
                self._trouble = str(error)

    def run_script(self, source: str) -> Any:
        """Evaluate JavaScript in the current tab's main frame. A promise is awaited."""
        self._deadline.restart()
        self._is_settled = False
        reply = self.tabs.current.call(
            "Runtime.evaluate", expression=source, returnByValue=True, awaitPromise=True
        )
        return remote_value(reply).get("value")

    def _read_with_screenshot(self, tab: Tab) -> Page:
        document = Document.of(tab)
        picture = _request_screenshot(tab)
        # Once the page has drawn, other processes finish the picture while the script runs.
        with contextlib.suppress(ProtocolError):
            document.await_frame()
        page = self._sight.read(tab)
        page.screenshot = None if document.gone else _collect_screenshot(tab, picture)
        page.screenshot = page.screenshot or _collect_screenshot(tab, _request_screenshot(tab))
        if page.screenshot is None:
            page.error = "The browser gave no screenshot. Its window may be minimised."
        return page

    def _header(self, tab: Tab, page: Page) -> list[str]:
        lines = [f"Page: {_quoted(page.title)} at {page.url[:_MAX_URL_SHOWN]}"]
        if len(tabs := list(self.tabs.all)) > 1:
            self.tabs.refresh_titles()
            listed = (
                f"{index} {_quoted(each.title[:60])}{' (current)' if each is tab else ''}"
                f"{' (halted by a dialog)' if each.dialog else ''}"
                for index, each in enumerate(tabs)
                if index < _MAX_TABS_SHOWN or each is tab
            )
            lines.append(f"Tabs: {', '.join(listed)}")
        if dialog := tab.dialog:
            default = f" Its text is {_quoted(dialog.default[:200])}." if dialog.default else ""
            lines.append(
                f"Dialog ({dialog.kind}): {_quoted(dialog.message)}.{default} "
                "The page is halted until you answer with a dialog action."
            )
        return lines

    def _mark(self, tab: Tab) -> None:
        self._is_settled = False
        self._old_downloads = set(self.downloads.running)
        tab.chooser = None
        with contextlib.suppress(DialogOpenError):
            quiet.mark(tab)

    def _settle(self) -> None:
        self._is_settled = True
        waited: set[Tab] = set()
        while (tab := self.tabs.follow()) not in waited:
            waited.add(tab)
            with contextlib.suppress(DialogOpenError, ProtocolError):
                quiet.wait_for_quiet(tab)
            self.tabs.await_window(tab)
        patience = min(self._deadline.left, quiet.REQUEST_SECONDS)
        self._connection.until(lambda: set(self.downloads.running) <= self._old_downloads, patience)

    def _consequences(self, action: Action, before: Tab) -> list[str]:
        now = self.tabs.current
        said = []
        if now is not before and isinstance(action, actions.Aimed | actions.Press | actions.Dialog):
            change = "The tab closed." if before.closed else "Another tab came to the front."
            said.append(f"{change} Now on tab {self.tabs.all.index(now)}.")
        if now.dialog:
            said.append(f"The page opened the {now.dialog}.")
        if now.chooser:
            said.append("The page asks for a file: use an upload action on the same element.")
        if isinstance(action, actions.Scroll) and not _has_scrolled(now):
            said.append("No scroll position changed.")
        return said

    def _dispatch(self, action: Action, pointer: Pointer) -> str:
        tabs, tab = self.tabs, pointer.tab
        match action:
            case actions.Goto(url=url):
                navigation.go_to(tabs, address := navigation.full_address(url))
                return f"Went to {address[:_MAX_URL_SHOWN]}."
            case actions.Back() | actions.Forward():
                navigation.go_through_history(tab, -1 if action.type == "back" else 1)
                return f"Went {action.type}."
            case actions.NewTab(url=None):
                return f"Opened tab {tabs.all.index(tabs.open())}."
            case actions.NewTab(url=str(url)):
                address = navigation.full_address(url)
                index = tabs.all.index(tabs.open())
                navigation.go_to(tabs, address)
                return f"Opened {address[:_MAX_URL_SHOWN]} in tab {index}."
            case actions.SwitchTab(index=index):
                tabs.switch(tabs.at(index))
                return f"Switched to tab {index}."
            case actions.CloseTab(index=chosen):
                index = tabs.all.index(tab) if chosen is None else chosen
                tabs.close(tabs.at(index))
                return f"Closed tab {index}."
            case actions.Dialog(accept=accept, text=text):
                if not (dialog := tab.dialog):
                    raise ActionError("No browser dialog is open. Click a page's own buttons.")
                tab.answer_dialog(accept, text)
                return f"{'Accepted' if accept else 'Dismissed'} the {dialog}."
        tab.require_running()
        return _work_page(action, pointer)


def _work_page(action: Action, pointer: Pointer) -> str:
    """The actions of the mouse and keyboard."""
    if isinstance(action, actions.Press):
        chord = parse_chord(action.keys)
        focus = Field.focused(pointer.tab).node
        with _until_dialog(), pointer.delivering(focus, "keyup"):
            pointer.hands.press(chord)
        return f"Pressed {action.keys}."
    if isinstance(action, actions.Drag):
        source, destination = pointer.target(action.source), pointer.target(action.target)
        with _until_dialog():
            pointer.drag(source, destination)
        return f"Dragged {source.name} to {destination.name}."
    if not isinstance(action, actions.Aimed):
        raise ActionError(f"A browser cannot do {action.type} actions.")
    target = pointer.target(action) if action.has_target else None
    match action:
        case actions.Type():
            return type_text(pointer, target, action.text, action.replace)
        case actions.Scroll(dx=dx, dy=dy):
            if not (dx or dy):
                raise ActionError("Give dx or dy: the pixels to scroll right or down.")
            pointer.scroll(target, dx, dy)
            return f"Scrolled by ({dx:g}, {dy:g}){f' over {target.name}' if target else ''}."
    assert target is not None
    match action:
        case actions.Click(button=button, count=count):
            with _until_dialog():
                pointer.click(target, button, count)
            manner = {1: "", 2: "double-", 3: "triple-"}[count]
            manner += "" if button == "left" else f"{button}-"
            return f"{(manner + 'clicked').capitalize()} {target.name}."
        case actions.Select(option=option):
            return choosing.select(pointer, target, option)
        case actions.Upload(path=path):
            return choosing.upload(pointer, target, path)
    with _until_dialog():
        pointer.hover(target)
    return f"Moved the pointer to {target.name}."


def _until_dialog() -> contextlib.suppress:
    """Input that opens a dialog has done its job, though the page never acknowledges it."""
    return contextlib.suppress(DialogOpenError)


def _has_scrolled(tab: Tab) -> bool:
    with contextlib.suppress(ActionError):
        return any(document.call("scrolled") for document in live_documents(tab))
    return True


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


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)
