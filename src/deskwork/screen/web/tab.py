"""One tab: what its events say about it, and commands that give up when it cannot answer."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from importlib.resources import files

from deskwork.core.errors import ActionError
from deskwork.screen.web.cdp import Deadline, Json, ProtocolError, Reply, Session
from deskwork.screen.web.permissions import REFUSED
from deskwork.screen.web.traffic import Traffic

# The name of the isolated world in which our scripts run.
WORLD = "deskwork"

_RECOVERY = "Use goto, new_tab or close_tab to go on."
# The least wait for any command, even when the step's time is spent.
_SHORT_SECONDS = 1.0
# The wait for a target that is known to be stuck.
_STUCK_SECONDS = 0.1
# A frame in another process that hangs must not use up the time of the page around it.
_FRAME_SECONDS = 3.0


def script(name: str) -> str:
    return (files(__package__) / "scripts" / f"{name}.js").read_text(encoding="utf-8")


class DialogOpenError(ActionError):
    """The page is halted until its dialog is answered."""


class UnresponsiveError(ActionError):
    """The page did not answer in time."""


@dataclass(frozen=True)
class Viewport:
    """The size of a page in CSS pixels, and the screenshot pixels to each."""

    width: int
    height: int
    scale: float


@dataclass(frozen=True)
class PageDialog:
    kind: str
    message: str
    default: str

    def __str__(self) -> str:
        return f'{self.kind} dialog "{self.message}"'


@dataclass(frozen=True)
class FileChooser:
    session: Session
    input_node: int | None


class Tab:
    """With a `viewport` the tab is ours to shape. Without, it is left as its user has it."""

    def __init__(
        self, session: Session, info: Json, deadline: Deadline, viewport: Viewport | None
    ) -> None:
        self.session = session
        # A tab shares its id with its main frame.
        self.id: str = info["targetId"]
        self.opener: str | None = info.get("openerId")
        self.url: str = info["url"]
        self.title: str = info["title"]
        self.deadline = deadline
        self.viewport = viewport
        self.traffic = Traffic()
        self.dialog: PageDialog | None = None
        self.chooser: FileChooser | None = None
        # What an HTML drag carries, once one has begun.
        self.dragged: Json | None = None
        # A permission that the page says it was refused, since the last action began.
        self.refused_permission: object = None
        self.crashed = False
        self.closed = False
        # From the start of a navigation until the new document has been parsed.
        self.loading = False
        self.loaded_at = 0.0
        # The address that the browser's error page stands in for.
        self.unreachable: str | None = None
        # When the page last asked for a new window.
        self.opened_window_at = 0.0
        # By frame id: the sessions of frames in other processes, and the page's own contexts.
        self.sessions: dict[str, Session] = {}
        self.contexts: dict[str, str] = {}
        self.frame_origins: dict[str, str] = {}
        # A context in the main frame that the page cannot alter.
        self.isolated_context = "none"
        # By frame id: a token that lasts as long as the frame's present document.
        self.documents: dict[str, object] = {}
        # The web origins that the tab has shown.
        self.origins: set[str] = set()
        # Decides on each request that `Fetch.enable` has paused. It must not wait.
        self.on_request: Callable[[Session, Json], object] | None = None
        self._adopt(self.id, session)

    def call(self, method: str, **params: object) -> Json:
        return self.result(self.session.send(method, **params))

    def result(self, reply: Reply, session: Session | None = None) -> Json:
        """Wait for a reply, but not for a page that has halted, crashed or hung."""
        session = session or self.session
        seconds = max(self.deadline.left, _SHORT_SECONDS)
        if session.stuck:
            seconds = _STUCK_SECONDS
        elif session is not self.session:
            seconds = min(seconds, _FRAME_SECONDS)
        session.connection.until(
            lambda: reply.done() or self.dialog or self.crashed or self.closed, seconds
        )
        if not reply.done():
            self.require_running()
            if not session.stuck:
                session.overdue = reply
            if self.loading and session is self.session:
                raise self.stop_loading()
            raise UnresponsiveError(f"The page is not responding. {_RECOVERY}")
        if reply.exception():
            self.require_running()
        return reply.result()

    def require_running(self) -> None:
        if self.crashed:
            raise ActionError(f"The tab has crashed. {_RECOVERY}")
        if self.closed:
            raise ProtocolError("The tab has closed.")
        if dialog := self.dialog:
            raise DialogOpenError(f"The {dialog} is open. Answer it with a dialog action first.")

    def stop_loading(self) -> ActionError:
        """Give up on a navigation, which holds back every other command, and say so."""
        self.session.overdue = None
        self.session.send("Page.stopLoading")
        self.loading = False
        return ActionError(
            f"The page did not finish loading in {self.deadline.seconds:g} s, and was stopped."
        )

    def answer_dialog(self, accept: bool, text: str | None = None) -> None:
        if dialog := self.dialog:
            answer = dialog.default if text is None else text
            reply = self.session.send(
                "Page.handleJavaScriptDialog", accept=accept, promptText=answer
            )
            self.session.connection.until(
                lambda: reply.done() and self.dialog is not dialog, _SHORT_SECONDS
            )
            if self.dialog is dialog:
                self.dialog = None

    def catch_file_choosers(self, catch: bool) -> None:
        """Have a file chooser reported in `chooser` instead of shown."""
        self.chooser = None
        for session in list(self.sessions.values()):
            session.send("Page.setInterceptFileChooserDialog", enabled=catch or bool(self.viewport))

    def _adopt(self, frame: str, session: Session) -> None:
        """Prepare a new target, which is held back until the last of these commands."""
        self.sessions[frame] = session
        session.connection.listen(session.id, partial(self._hear, session))
        session.send("Page.enable")
        session.send("Runtime.enable")
        session.send("Network.enable", maxTotalBufferSize=0, maxPostDataSize=2000)
        session.send(
            "Page.addScriptToEvaluateOnNewDocument", source=script("timers"), runImmediately=True
        )
        session.send(
            "Target.setAutoAttach", autoAttach=True, waitForDebuggerOnStart=True, flatten=True
        )
        if self.viewport:
            session.send("Page.setInterceptFileChooserDialog", enabled=True)
            session.send("Emulation.setFocusEmulationEnabled", enabled=True)
            source = f"({script('permissions')})({REFUSED!r})"
            session.send("Page.addScriptToEvaluateOnNewDocument", source=source)
        elif frame == self.id:
            # Every tab is asked whether it is in front, even one that was never looked into.
            session.send(
                "Page.addScriptToEvaluateOnNewDocument",
                source="0",
                worldName=WORLD,
                runImmediately=True,
            )
        if self.viewport and frame == self.id:
            session.send(
                "Emulation.setDeviceMetricsOverride",
                width=self.viewport.width,
                height=self.viewport.height,
                screenWidth=self.viewport.width,
                screenHeight=self.viewport.height,
                deviceScaleFactor=self.viewport.scale,
                mobile=False,
            )
        session.send("Runtime.runIfWaitingForDebugger")

    def _hear(self, session: Session, event: str, params: Json) -> None:
        match event.partition(".")[0]:
            case "Network":
                self.traffic.hear(event, params)
            case "Target":
                self._hear_target(session, event, params)
            case "Page":
                self._hear_page(session, event, params)
            case "Runtime" if event == "Runtime.executionContextCreated":
                self._note_context(params["context"])
            case "Runtime" if event == "Runtime.consoleAPICalled":
                said = [argument.get("value") for argument in params["args"]]
                if said[:1] == [REFUSED]:
                    self.refused_permission = said[-1]
            case "Fetch" if self.on_request:
                self.on_request(session, params)
            case "Input":
                self.dragged = params.get("data")
            case "Inspector" if session is self.session:
                self.crashed = event == "Inspector.targetCrashed"
                self.documents.clear()

    def _note_context(self, context: Json) -> None:
        about = context.get("auxData", {})
        if about.get("isDefault"):
            self.contexts[about["frameId"]] = context["uniqueId"]
            self.frame_origins[about["frameId"]] = context["origin"]
            if context["origin"].startswith("http"):
                self.origins.add(context["origin"])
        elif context["name"] == WORLD and about.get("frameId") == self.id:
            self.isolated_context = context["uniqueId"]

    def _hear_target(self, session: Session, event: str, params: Json) -> None:
        if event == "Target.attachedToTarget":
            child = Session(session.connection, params["sessionId"])
            if params["targetInfo"]["type"] == "iframe":
                self._adopt(params["targetInfo"]["targetId"], child)
            else:
                child.send("Runtime.runIfWaitingForDebugger")
                session.send("Target.detachFromTarget", sessionId=child.id)
        elif event == "Target.detachedFromTarget":
            session.connection.forget(params["sessionId"])
            for frame, child in list(self.sessions.items()):
                if child.id == params["sessionId"]:
                    del self.sessions[frame]

    def _hear_page(self, session: Session, event: str, params: Json) -> None:
        is_main = params.get("frameId") == self.id
        match event.removeprefix("Page."):
            case "frameStartedNavigating" if is_main:
                self.loading |= "samedocument" not in params["navigationType"].lower()
            case "frameStoppedLoading" if is_main:
                self._finish_loading()
            case "domContentEventFired" if session is self.session:
                self._finish_loading()
            case "navigatedWithinDocument" if is_main:
                self.url = params["url"]
            case "frameNavigated":
                self._enter(params["frame"])
            case "frameDetached":
                self.documents.pop(params["frameId"], None)
                if params.get("reason") != "swap":
                    self.contexts.pop(params["frameId"], None)
                    self.traffic.leave_frame(params["frameId"])
            case "windowOpen":
                self.opened_window_at = time.monotonic()
            case "fileChooserOpened":
                self.chooser = FileChooser(session, params.get("backendNodeId"))
            case "javascriptDialogOpening":
                message = params["message"][:2000]
                if params["type"] == "beforeunload":
                    message = "Leave this page? Changes may not be saved."
                self.dialog = PageDialog(params["type"], message, params.get("defaultPrompt", ""))
            case "javascriptDialogClosed":
                if self.dialog and self.dialog.kind == "beforeunload" and not params["result"]:
                    self.loading = False
                self.dialog = None

    def _finish_loading(self) -> None:
        if self.loading:
            self.loading, self.loaded_at = False, time.monotonic()

    def _enter(self, frame: Json) -> None:
        if frame["id"] == self.id:
            self.unreachable = frame.get("unreachableUrl")
            self.url = self.unreachable or frame["url"] + frame.get("urlFragment", "")
            self.documents.clear()
            self.traffic.leave_page()
        else:
            self.documents.pop(frame["id"], None)
            self.traffic.leave_frame(frame["id"])
