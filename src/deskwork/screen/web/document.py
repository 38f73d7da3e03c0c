"""The document in one frame, and the scripts that we run in it."""

import contextlib
import json
import secrets
from dataclasses import dataclass
from functools import cache
from typing import Any, Self

from deskwork.core.errors import ActionError
from deskwork.screen.web.cdp import Json, ProtocolError, Reply, Session
from deskwork.screen.web.tab import WORLD, Tab, script

# These files share one scope in an isolated world, where the page cannot reach or alter them.
_BUNDLE = (
    "tree", "boxes", "hits", "names", "editors", "roles", "context", "survey", "words", "walk",
    "grids", "renaming", "records", "background", "look", "aim", "scrolling", "fields", "motion",
    "lists", "reading", "harvest", "sheet", "entry",
)  # fmt: skip
_DRAWING_SECONDS = 0.03

# A place in a frame, in fractions of its viewport's width and height.
Spot = tuple[float, float]


class Refusal(ActionError):
    """A script's reason for not acting on an element, worded to follow the element's name."""


class ScriptError(ActionError):
    """A script threw an exception."""


@cache
def _bundle() -> str:
    return "(CHANNEL) => {\n" + "\n".join(map(script, _BUNDLE)) + "\n}"


def remote_value(reply: Json) -> Json:
    """The result of an evaluation, or the exception that it threw."""
    if details := reply.get("exceptionDetails"):
        thrown = details.get("exception", {})
        said = thrown.get("description") or thrown.get("value") or details["text"]
        raise ScriptError(f"A script failed in the page: {str(said)[:500]}")
    result: Json = reply["result"]
    return result


class Document:
    """Lasts until its frame navigates. `owner` is the frame's element in the parent document."""

    def __init__(self, tab: Tab, frame: str, owner: "Node | None") -> None:
        self.tab = tab
        self.frame = frame
        self.owner = owner
        self.session: Session = (
            tab.sessions.get(frame) or (owner.document if owner else tab).session
        )
        # Tells this document from every other, and names the events that its scripts talk by.
        self.key = f"deskwork-{secrets.token_hex(8)}"
        self._children: dict[int, Document] = {}
        self._world = 0
        self._calls: str | None = None
        self._listeners: str | None = None

    @classmethod
    def of(cls, tab: Tab, frame: str | None = None, owner: "Node | None" = None) -> Self:
        """The present document of a frame, by default the main one."""
        frame = frame or tab.id
        document = tab.documents.get(frame)
        if not isinstance(document, cls):
            document = tab.documents[frame] = cls(tab, frame, owner)
        return document

    @property
    def gone(self) -> bool:
        return self.tab.closed or self.tab.documents.get(self.frame) is not self

    @property
    def origin(self) -> str:
        return self.tab.frame_origins.get(self.frame, "")

    @property
    def has_script(self) -> bool:
        return self._calls is not None

    def child(self, number: int) -> "Document":
        """The document inside the frame element with this number."""
        if number not in self._children or self._children[number].gone:
            handle = self.handle("elementOf", number)
            node = self.command("DOM.describeNode", objectId=handle)["node"]
            if "frameId" not in node:
                raise ProtocolError("The frame has gone.")
            self._children[number] = self.of(self.tab, node["frameId"], Node(self, number))
        return self._children[number]

    def command(self, method: str, **params: object) -> Json:
        return self.result(self.session.send(method, **params))

    def result(self, reply: Reply) -> Json:
        return self.tab.result(reply, self.session)

    def call(self, name: str, *args: object) -> Any:
        """Call one of the functions that entry.js lists."""
        return self.finish(self.begin(name, *args))

    def begin(self, name: str, *args: object) -> Reply:
        """Start a call, so that those to several frames can be in flight together."""
        return self._invoke("call", [{"value": name}, {"value": args}])

    def finish(self, reply: Reply) -> Any:
        try:
            answer = json.loads(remote_value(self.result(reply))["value"])
        except ProtocolError:
            # The world went without a navigation event, as a frame's first empty document does.
            if not self.gone:
                self.tab.documents.pop(self.frame, None)
            raise
        if "refusal" in answer:
            raise Refusal(answer["refusal"])
        return answer["value"]

    def handle(self, name: str, number: int) -> str:
        """The protocol's reference to the node that one of the script's functions returns."""
        found = remote_value(self.result(self._invoke(name, [{"value": number}])))
        if "objectId" not in found:
            raise ProtocolError("The element has gone.")
        return str(found["objectId"])

    def wait_for(self, name: str, *args: object) -> Any:
        """Call one of entry.js's functions that may take the rest of the step's time."""
        reply = self._invoke(name, [{"value": arg} for arg in args], awaitPromise=True)
        self.session.connection.until(
            lambda: reply.done() or self.tab.dialog, self.tab.deadline.left
        )
        return remote_value(self.result(reply))["value"]

    def await_frame(self) -> None:
        """Let the page draw its next frame, unless it is hidden and draws none."""
        drawn = self._invoke("nextFrame", [], awaitPromise=True)
        self.session.connection.until(drawn.done, _DRAWING_SECONDS)

    def release_handles(self) -> None:
        self.session.send("Runtime.releaseObjectGroup", objectGroup=self.key)

    def timers(self, name: str) -> Reply:
        """Call a function of timers.js, which lives among the page's own scripts."""
        return self.evaluate_in_page(f"window.__deskworkTimers?.{name}()")

    def hear_listeners(self) -> bool:
        """Install listeners.js with the console's `getEventListeners`, if the page allows."""
        source = f"({script('listeners')})({self.key!r}, getEventListeners)"
        with contextlib.suppress(ProtocolError, ScriptError):
            reply = self.evaluate_in_page(source, includeCommandLineAPI=True)
            self._listeners = remote_value(self.result(reply)).get("objectId")
            return True
        return False

    def open_closed_roots(self) -> bool:
        """Hand the script any closed shadow roots among its suspects. Returns whether any were."""
        depth = {"maxNodeDepth": 0, "includeShadowTree": "all"}
        options = {"serialization": "deep", "maxDepth": 2, "additionalParameters": depth}
        reply = self._invoke("takeSuspects", [], serializationOptions=options)
        hosts = remote_value(self.result(reply))["deepSerializedValue"]["value"]
        roots = [root["value"] for host in hosts if (root := host["value"].get("shadowRoot"))]
        closed = [root["backendNodeId"] for root in roots if root.get("mode") == "closed"]
        for node in closed:
            self._invoke("addClosedRoot", [self._resolve(node, executionContextId=self._world)])
            if self._listeners:
                self._invoke("listenAt", [self._resolve(node)], self._listeners)
        return bool(closed)

    def _resolve(self, node: int, **world: int) -> Json:
        found = self.command("DOM.resolveNode", backendNodeId=node, objectGroup=self.key, **world)
        return {"objectId": found["object"]["objectId"]}

    def evaluate_in_page(self, expression: str, **options: object) -> Reply:
        context = self.tab.contexts.get(self.frame, "none")
        return self.session.send(
            "Runtime.evaluate",
            expression=expression,
            uniqueContextId=context,
            silent=True,
            **options,
        )

    def _invoke(self, name: str, args: list[Json], on: str = "", **options: object) -> Reply:
        return self.session.send(
            "Runtime.callFunctionOn",
            objectId=on or self._calls or self._install(),
            functionDeclaration=f"function (a, b) {{ return this.{name}(a, b); }}",
            arguments=args,
            objectGroup=self.key,
            **options,
        )

    def _install(self) -> str:
        world = self.command("Page.createIsolatedWorld", frameId=self.frame, worldName=WORLD)
        self._world = world["executionContextId"]
        source = f"({_bundle()})({self.key!r})"
        reply = self.command("Runtime.evaluate", expression=source, contextId=self._world)
        self._calls = str(remote_value(reply)["objectId"])
        self.hear_listeners()
        return self._calls


@dataclass(frozen=True)
class Node:
    """An element, by the number that its document's script gave it."""

    document: Document
    number: int

    def call(self, name: str, *args: object) -> Any:
        return self.document.call(name, self.number, *args)


def live_documents(tab: Tab) -> list[Document]:
    """The main document, and those of the frames that have been looked into and still answer."""
    known = [each for each in list(tab.documents.values()) if isinstance(each, Document)]
    frames = [each for each in known if each.owner and each.has_script and not each.session.stuck]
    return [Document.of(tab), *frames]
