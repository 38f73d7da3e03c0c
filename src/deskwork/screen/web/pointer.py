"""Finding a point that really hits a target, and clicking, dragging or scrolling there."""

import contextlib
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

from deskwork.core.actions import Aimed
from deskwork.core.errors import ActionError
from deskwork.core.observation import Point
from deskwork.screen.input import Button, InputDevice
from deskwork.screen.web import quiet
from deskwork.screen.web.cdp import ProtocolError
from deskwork.screen.web.document import Document, Node, Refusal, Spot, live_documents
from deskwork.screen.web.snapshot import Screen, Snapshot
from deskwork.screen.web.tab import Tab

# How long input may take to reach a page. It never does if something else takes it, a menu say.
_DELIVERY_SECONDS = 0.4
_MAX_CHASES = 12
CORNER = Point(0, 0)


@dataclass(frozen=True)
class Target:
    """What an action is aimed at. A `point` is given only when the agent chose it."""

    name: str
    node: Node | None
    point: Point | None = None

    @contextlib.contextmanager
    def named_in_errors(self) -> Iterator[None]:
        try:
            yield
        except Refusal as refusal:
            raise ActionError(f"{self.name[0].upper()}{self.name[1:]} {refusal}.") from None


class Pointer:
    """The mouse over one tab, for the length of one action.

    `origin` is where the agent sees the page's corner, so that points are named in its own terms.
    """

    def __init__(
        self, tab: Tab, snapshot: Snapshot, device: InputDevice, origin: Point = CORNER
    ) -> None:
        self._origin = origin
        self.tab = tab
        self.snapshot = snapshot
        self.device = device
        # To be called once the page is quiet. Each raises, or gives a remark for the effect, or "".
        self.read_backs: list[Callable[[], str]] = []

    @cached_property
    def screen(self) -> Screen:
        return Screen.of(Document.of(self.tab).call("presence"))

    def target(self, aimed: Aimed) -> Target:
        if aimed.element is not None:
            node, element = self.snapshot.recall(aimed.element)
            if node.document.tab is not self.tab:
                raise ActionError(f"{element} is in another tab. Switch to that tab first.")
            return Target(str(element), node)
        assert aimed.x is not None and aimed.y is not None
        return self.target_at(Point(aimed.x, aimed.y))

    def target_at(self, point: Point) -> Target:
        name = f"({point.x + self._origin.x:g}, {point.y + self._origin.y:g})"
        width, height = self.screen.width, self.screen.height
        if not (0 <= point.x < width and 0 <= point.y < height):
            raise ActionError(f"{name} is outside the page, which is {width:.0f} by {height:.0f}.")
        document = Document.of(self.tab)
        found = document.call("pick", self.screen.spot(point))
        with contextlib.suppress(ProtocolError):
            while "frame" in found:
                document = document.child(found["frame"])
                found = document.call("pick", found["point"])
        node = Node(document, found["node"]) if found.get("node") else None
        element = node and self.snapshot.element_for(node)
        return Target(f"{element} at {name}" if element else name, node, point)

    def points_on(
        self, target: Target, *, enabled: bool, may_scroll: bool = True, hovered: bool = False
    ) -> list[Point]:
        """Points that hit the target now, best first. It is scrolled back into view if need be."""
        if target.point or not target.node:
            return [target.point] if target.point else []
        with target.named_in_errors():
            for reveal in (False, True) if may_scroll else (False,):
                how = {"mustBeEnabled": enabled, "reveal": reveal, "isHovered": hovered}
                found = target.node.call("aim", how)
                points, obstacle = self._carry_out(target.node.document, found["points"])
                if points:
                    return points
            raise Refusal(found["obstacle"] or obstacle)

    def await_quiet(self) -> None:
        """Let the page answer the input so far, and go on watching it."""
        quiet.wait_for_quiet(self.tab)
        quiet.mark(self.tab)

    def hover(self, target: Target) -> None:
        point = self.points_on(target, enabled=False)[0]
        with self.delivering(target.node, "mousemove"):
            self.device.move(point)

    def approach(self, target: Target) -> Point:
        """Move onto the target and check it again, since the pointer's arrival can change it."""
        points = self.points_on(target, enabled=True)
        for _ in range(_MAX_CHASES):
            point = points[0]
            with self.delivering(target.node, "mousemove", patience=0.05):
                self.device.move(point)
            points = self.points_on(target, enabled=True, hovered=True)
            if any(abs(p.x - point.x) + abs(p.y - point.y) < 3 for p in points):
                return point
        return points[0]

    def click(self, target: Target, button: Button = "left", count: int = 1) -> None:
        point = self.approach(target)
        with self.delivering(target.node, "mouseup", count):
            self.device.click(point, button, count)

    def drag(self, source: Target, *rest: Target) -> None:
        self.points_on(rest[-1], enabled=False)
        start = self.approach(source)
        later = [self.points_on(target, enabled=False, may_scroll=False)[0] for target in rest]
        self.device.drag(start, *later)

    def set_button(self, target: Target | None, button: Button, down: bool) -> None:
        self.device.held.require_button(button, not down)
        if target and down:
            self.approach(target)
        elif target:
            self.hover(target)
        self.device.set_button(button, down)

    def scroll(self, target: Target | None, dx: float, dy: float) -> None:
        """Turn the wheel over the target, or else over the largest thing that can scroll."""
        ways = [
            way
            for way, amount in (("above", -dy), ("below", dy), ("left", -dx), ("right", dx))
            if amount > 0
        ]
        if target:
            point = self.points_on(target, enabled=False)[0]
            if target.node and not target.point:
                point = self._wheel_point(target.node.document, ways, target.node.number) or point
        else:
            middle = self.screen.point((0.5, 0.5))
            point = self._wheel_point(Document.of(self.tab), ways, None) or middle
        under = self.target_at(point).node
        with self.delivering(under, "wheel"):
            self.device.scroll(point, dx, dy)
        # The scroll itself may begin some frames after the wheel's event.
        give_up = time.monotonic() + _DELIVERY_SECONDS
        while wheel_was_ignored(self.tab) and time.monotonic() < give_up:
            time.sleep(0.02)

    @contextlib.contextmanager
    def delivering(
        self,
        node: Node | None,
        event: str,
        count: int = 1,
        patience: float = _DELIVERY_SECONDS,
    ) -> Iterator[None]:
        """Wait until the block's input has reached a node's frame: a desktop's input does not."""
        if node is None:
            yield
            return
        document = node.document
        arrived = document.call("inputCounts")[event]
        expected = arrived + count
        yield
        give_up = time.monotonic() + patience
        # If the document has gone, the input arrived and took the page elsewhere.
        with contextlib.suppress(ProtocolError):
            while arrived < expected and time.monotonic() < give_up and not self.tab.loading:
                before, arrived = arrived, document.call("inputCounts")[event]
                if arrived > before:
                    give_up = time.monotonic() + patience
                else:
                    self.tab.session.connection.until(lambda: self.tab.loading, 0.004)

    def _wheel_point(self, document: Document, ways: list[str], within: int | None) -> Point | None:
        for scroller in document.call("scrollers", ways, within):
            if scroller["isFrame"]:
                with contextlib.suppress(ProtocolError):
                    if point := self._wheel_point(document.child(scroller["node"]), ways, None):
                        return point
            elif points := self._carry_out(document, [scroller["point"]])[0]:
                return points[0]
        return None

    def _carry_out(self, document: Document, spots: list[Spot]) -> tuple[list[Point], str]:
        """Take spots up through the frames around a document, and say what stopped any."""
        obstacle = ""
        while spots and document.owner:
            carried = document.owner.call("leaveFrame", spots)
            spots, obstacle = list(filter(None, carried["points"])), carried["obstacle"]
            document = document.owner.document
        return [self.screen.point(spot) for spot in spots], obstacle


def wheel_was_ignored(tab: Tab) -> bool:
    """Whether a frame got the wheel's event, and none answered it in any way."""
    with contextlib.suppress(ActionError):
        answers = {document.call("scrolled") for document in live_documents(tab)}
        return answers - {None} == {False}
    return False
