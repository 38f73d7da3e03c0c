"""A tab's network activity, sorted into what an action is waiting for and what goes on anyway."""

import re
import time
from dataclasses import dataclass

from deskwork.screen.web.cdp import Json

_CODE = ("Document", "Script", "Stylesheet")
_DATA = ("XHR", "Fetch")
_LOOKS = ("Image", "Font")
# How long to expect an answer to a message that went out over a web socket.
_SOCKET_ANSWER_SECONDS = 0.5
# Messages come in bursts, and a response needs a moment to be drawn.
_AFTERMATH_SECONDS = 0.04
_MAX_REMEMBERED = 2000


@dataclass(frozen=True)
class _Request:
    kind: str
    frame: str
    # What stays the same from one round of a poll to the next.
    signature: int
    is_poll: bool
    started: float


class Traffic:
    def __init__(self) -> None:
        self._open: dict[str, _Request] = {}
        # The requests that the page made unprompted, and those made since the mark.
        self._habits: set[int] = set()
        self._recent: set[int] = set()
        self._marked = time.monotonic()
        self._acting = True
        self._busy_until = 0.0
        self._asked_socket = False

    def mark(self) -> None:
        """Count what starts from now on as following from an action."""
        self._habits.update(request.signature for request in list(self._open.values()))
        self._open.clear()
        self._recent.clear()
        self._marked, self._acting = time.monotonic(), True
        self._busy_until, self._asked_socket = 0.0, False

    def unmark(self) -> None:
        self._acting = False

    @property
    def busy(self) -> bool:
        """Whether anything that began after the mark is still under way."""
        return bool(self._open) or time.monotonic() < self._busy_until

    def age(self, moment: float) -> float:
        """How long after the mark a moment was."""
        return moment - self._marked

    @property
    def loads_code(self) -> bool:
        return any(request.kind in _CODE for request in list(self._open.values()))

    def awaits_data(self, asked_within: float) -> bool:
        """Whether a request made that soon after the mark is unanswered, and is not a poll."""
        return any(
            request.kind in _DATA
            and not request.is_poll
            and request.started - self._marked < asked_within
            for request in list(self._open.values())
        )

    def leave(self, frame: str | None) -> None:
        """Forget the requests of a document that has gone, or with None, of all of them."""
        for key, request in list(self._open.items()):
            if frame in (None, request.frame):
                self._open.pop(key, None)

    def hear(self, event: str, params: Json) -> None:
        now = time.monotonic()
        match event:
            case "Network.requestWillBeSent":
                self._begin(params, now)
            case "Network.responseReceived":
                if params["response"].get("mimeType") == "text/event-stream":
                    self._open.pop(params["requestId"], None)
            case "Network.loadingFinished" | "Network.loadingFailed":
                if self._open.pop(params["requestId"], None):
                    self._busy_until = max(self._busy_until, now + _AFTERMATH_SECONDS)
            case "Network.webSocketFrameSent":
                self._asked_socket = True
                self._busy_until = now + _SOCKET_ANSWER_SECONDS
            case "Network.webSocketFrameReceived" if self._asked_socket:
                self._busy_until = now + 3 * _AFTERMATH_SECONDS

    def _begin(self, params: Json, now: float) -> None:
        kind, request = params.get("type", ""), params["request"]
        # A worker's script has no loader, and its end is reported to the worker alone.
        if kind not in (*_CODE, *_DATA, *_LOOKS) or not params.get("loaderId"):
            return
        asked = request["url"][:500] + request.get("postData", "")[:500]
        signature = hash(re.sub(r"[\w.-]*\d[\w.-]*", "", asked))
        is_poll = signature in self._habits or signature in self._recent
        known = self._recent if self._acting else self._habits
        if len(known) > _MAX_REMEMBERED:
            known.clear()
        known.add(signature)
        frame = params.get("frameId", "")
        self._open[params["requestId"]] = _Request(kind, frame, signature, is_poll, now)
