"""A browser's tabs, and which of them the agent is on."""

import contextlib
import time
from collections.abc import Callable

from deskwork.core.errors import ActionError, Fault
from deskwork.core.observation import Point
from deskwork.screen.input import Held
from deskwork.screen.titles import titled
from deskwork.screen.web.cdp import Connection, Deadline, Json, Reply, Session
from deskwork.screen.web.document import Document
from deskwork.screen.web.downloads import Downloads
from deskwork.screen.web.logins import Logins
from deskwork.screen.web.tab import Tab, Viewport

# How long the browser itself may take, even when the step's time is spent.
_BROWSER_SECONDS = 10.0
# How long a tab has to say whether it is in front.
_PRESENCE_SECONDS = 0.5
_NOT_PAGES = ("devtools://", "chrome-extension://", "chrome-untrusted://")


class Tabs:
    def __init__(
        self,
        connection: Connection,
        deadline: Deadline,
        viewport: Viewport | None,
        downloads: Downloads,
    ) -> None:
        self.connection = connection
        self.deadline = deadline
        # In the order of their opening.
        self.all: list[Tab] = []
        # The mouse and keyboard are the same for every tab.
        self.held = Held()
        self.pointer_at: Point | None = None
        self._root = Session(connection)
        self._viewport = viewport
        self._downloads = downloads
        self._current: Tab | None = None
        self._known: set[Tab] = set()
        self._visible: set[Tab] = set()
        self._past_origins: set[str] = set()
        # Decides on each request that the browser's `Fetch.enable` has paused. It must not wait.
        self.on_request: Callable[[Json], None] = self._let_through
        self._paused: list[Json] = []
        self._logins = Logins()
        connection.listen(None, self._hear)
        self.command(
            "Target.setAutoAttach",
            autoAttach=True,
            waitForDebuggerOnStart=True,
            flatten=True,
            filter=[{"type": "page"}],
        )
        # A browser that has only just started may not have its first tab yet.
        connection.until(lambda: self.all, min(deadline.left, 5))
        self._known.update(self.all)

    @property
    def current(self) -> Tab:
        """The agent's tab. When that closes, its opener or the newest tab takes over."""
        if self._current is None or self._current.closed:
            opener = self._current and self._current.opener
            tabs = sorted(self.all, key=lambda tab: tab.id == opener)
            self._current = tabs[-1] if tabs else self.open()
            if self._viewport:
                self.switch(self._current)
        return self._current

    @property
    def origins(self) -> set[str]:
        """The web origins that any tab has shown."""
        return self._past_origins.union(*(tab.origins for tab in list(self.all)))

    def at(self, index: int) -> Tab:
        tabs = list(self.all)
        if index >= len(tabs):
            raise ActionError(f"There is no tab {index}. The tabs are 0 to {len(tabs) - 1}.")
        return tabs[index]

    def titled(self, words: str) -> Tab:
        self.refresh_titles()
        tabs = [self.current, *self.all]
        return titled(words, {tab: tab.title for tab in tabs}, "tab")

    def command(self, method: str, **params: object) -> Json:
        """Ask the browser itself, which answers whatever its pages are doing."""
        reply = self._root.send(method, **params)
        if not self.connection.until(reply.done, max(self.deadline.left, _BROWSER_SECONDS)):
            raise Fault("harness", "The browser is not responding.")
        return reply.result()

    def pause_requests(self, **pattern: str) -> None:
        """Hand these requests to `on_request`, besides those that already are."""
        self._paused.append({"urlPattern": "*", **pattern})
        self.command("Fetch.enable", patterns=self._paused, handleAuthRequests=bool(self._logins))

    def keep_login(self, url: str, source: str = "Server") -> None:
        """If the address holds a login, give it whenever that server or proxy asks."""
        is_first = not self._logins
        if self._logins.take_from(url, source) and is_first:
            self.pause_requests()  # Only for a paused request does the browser ask us.

    def refresh_titles(self) -> None:
        for info in self.command("Target.getTargets")["targetInfos"]:
            if tab := self._find(info["targetId"]):
                tab.title = info["title"]

    def open(self) -> Tab:
        target = self.command("Target.createTarget", url="about:blank")["targetId"]
        self.connection.until(lambda: self._find(target), _BROWSER_SECONDS)
        if not (tab := self._find(target)):
            raise ActionError("The browser did not open a tab.")
        # A navigation that overtakes a new tab's set-up can crash it.
        ready = tab.session.send("Runtime.evaluate", expression="0")
        self.connection.until(lambda: ready.done() and not tab.loading, _BROWSER_SECONDS)
        self.switch(tab)
        return tab

    def switch(self, tab: Tab) -> None:
        self._current = tab
        self._known.add(tab)
        self.command("Target.activateTarget", targetId=tab.id)

    def close(self, tab: Tab) -> None:
        # Closing the last tab would end the browser.
        if self.all == [tab]:
            self.open()
        tab.answer_dialog(accept=False)
        self.command("Target.closeTarget", targetId=tab.id)
        self.connection.until(lambda: tab.closed, _BROWSER_SECONDS)
        self.switch(self.current)

    def replace(self, tab: Tab) -> Tab:
        """Put a fresh tab in the place of one that has crashed or hung."""
        fresh = self.open()
        self.all.remove(fresh)
        self.all.insert(self.all.index(tab), fresh)
        self.close(tab)
        return fresh

    def follow(self) -> Tab:
        """Move to a tab that has just opened or, in a window with a user, to the one in front."""
        tabs = list(self.all)
        opened = [tab for tab in tabs if tab not in self._known]
        self._known = set(tabs)
        if opened and (self._viewport or opened[-1].opener):
            with contextlib.suppress(ActionError):
                self.switch(opened[-1])
        elif not self._viewport and len(tabs) > 1:
            self._current = self._front(tabs)
        return self.current

    def _front(self, tabs: list[Tab]) -> Tab:
        current = self.current
        asked = {tab: self._ask_presence(tab) for tab in tabs if not tab.session.stuck}
        running = [reply for tab, reply in asked.items() if not (tab.dialog or tab.crashed)]
        self.connection.until(lambda: all(reply.done() for reply in running), _PRESENCE_SECONDS)
        # A tab that cannot say keeps its place, unless another has come forward.
        focused = {tab for tab in tabs if tab.dialog}
        visible = focused | {current}
        for tab, reply in asked.items():
            if not reply.done():
                tab.session.overdue = None if tab is current else reply
            elif not reply.exception():
                presence = reply.result()["result"].get("value")
                (visible.discard if presence == "hidden" else visible.add)(tab)
                if presence == "focused":
                    focused.add(tab)
        risen, self._visible = visible - self._visible, visible
        return max(tabs, key=lambda t: (t in focused, t in visible, t in risen, t is current))

    @staticmethod
    def _ask_presence(tab: Tab) -> Reply:
        question = 'document.hidden ? "hidden" : document.hasFocus() ? "focused" : "visible"'
        return tab.session.send(
            "Runtime.evaluate", expression=question, uniqueContextId=tab.isolated_context
        )

    def await_window(self, tab: Tab) -> None:
        """A window that a page has asked for takes a moment to become a tab."""
        patience = tab.opened_window_at + 1 - time.monotonic()
        if patience > 0:
            self.connection.until(lambda: set(self.all) - self._known, patience)
        tab.opened_window_at = 0

    def restore_pages(self) -> None:
        """Take our timer hooks out of every page that can still be reached."""
        replies = [
            Document(tab, frame, None).timers("remove")
            for tab in list(self.all)
            for frame in list(tab.contexts)
        ]
        self.connection.until(lambda: all(reply.done() for reply in replies), 1)

    def _let_through(self, request: Json) -> None:
        self._root.send("Fetch.continueRequest", requestId=request["requestId"])

    def _find(self, target: str) -> Tab | None:
        return next((tab for tab in self.all if tab.id == target), None)

    def _hear(self, event: str, params: Json) -> None:
        match event:
            case "Target.attachedToTarget":
                info, session = params["targetInfo"], Session(self.connection, params["sessionId"])
                if info.get("subtype") or info["url"].startswith(_NOT_PAGES):
                    session.send("Runtime.runIfWaitingForDebugger")
                else:
                    tab = Tab(session, info, self.deadline, self._viewport)
                    self.all.append(tab)
            case "Target.detachedFromTarget":
                self.connection.forget(params["sessionId"])
                for tab in [tab for tab in self.all if tab.session.id == params["sessionId"]]:
                    tab.closed = True
                    self._past_origins |= tab.origins
                    self.all.remove(tab)
            case "Fetch.requestPaused":
                self.on_request(params)
            case "Fetch.authRequired":
                self._root.send(
                    "Fetch.continueWithAuth",
                    requestId=params["requestId"],
                    authChallengeResponse=self._logins.answer(params),
                )
            case "Browser.downloadWillBegin" | "Browser.downloadProgress":
                self._downloads.hear(event, params)
