"""One Mind2Web task as an environment."""

import io
from collections.abc import Sequence
from dataclasses import replace

from PIL import Image

from deskwork.core.actions import Action, Click, Hover, Select, Type
from deskwork.core.errors import Fault
from deskwork.core.observation import Element, Observation, Point, innermost
from deskwork.core.outcome import Mark
from deskwork.core.pictures import blank_jpeg, jpeg_of
from deskwork.envs.replay import ReplayEnv
from deskwork.suites.mind2web.page import Page
from deskwork.suites.mind2web.records import Operation, Record
from deskwork.suites.mind2web.scoring import Prediction, mark
from deskwork.suites.mind2web.spool import Place, Spool

ABILITIES = frozenset({"click", "hover", "type", "select"})
BLANK_SIZE = (1280, 720)


class Mind2WebEnv(ReplayEnv):
    def __init__(self, goal: str, spool: Spool, places: Sequence[Place]) -> None:
        super().__init__(goal, len(places), ABILITIES)
        self._spool = spool
        self._places = places
        self._loaded: dict[int, tuple[Record, Page]] = {}

    def _start(self) -> None: ...

    def _close(self) -> None:
        self._loaded = {}

    def _load(self, index: int) -> tuple[Record, Page]:
        if not (loaded := self._loaded.get(index)):
            record = self._spool.read(self._places[index])
            page = Page(record.cleaned_html, record.neg_candidates + record.pos_candidates)
            self._loaded = {index: (loaded := (record, page))}
        return loaded

    def _screen(self, index: int) -> Observation:
        record, page = self._load(index)
        text = page.text(record.website)
        return Observation(_jpeg(record), page.elements, text, history=record.history(index))

    def _mark(self, index: int, action: Action | None) -> Mark:
        record, page = self._load(index)
        right_ids = tuple(element.id for element in _right_elements(record, page))
        if isinstance(action, Click | Hover):
            operation = Operation(op="CLICK")
        elif isinstance(action, Type):
            operation = Operation(op="TYPE", value=action.text)
        elif isinstance(action, Select):
            operation = Operation(op="SELECT", value=action.option)
        else:
            return replace(mark(record, None), right_ids=right_ids)
        element = action.element
        if action.x is not None and action.y is not None:
            element = _element_at(Point(action.x, action.y), record, page)
        prediction = Prediction(page.node_ids.get(element or 0), operation)
        return replace(mark(record, prediction), right_ids=right_ids)


def _right_elements(record: Record, page: Page) -> list[Element]:
    targets = {candidate.backend_node_id for candidate in record.pos_candidates}
    return [element for element in page.elements if page.node_ids[element.id] in targets]


def _element_at(point: Point, record: Record, page: Page) -> int | None:
    """A point in the target's box is right, even where it falls on something inside the target."""
    found = innermost(_right_elements(record, page), point) or innermost(page.elements, point)
    return found.id if found else None


def _jpeg(record: Record) -> bytes:
    if not record.screenshot:
        return blank_jpeg(BLANK_SIZE, "white")
    try:
        picture = Image.open(io.BytesIO(record.screenshot))
        if picture.format != "JPEG":
            return jpeg_of(picture, quality=90)
        picture.load()  # Or else a file that is cut short would fail in the agent, as its fault.
    except (OSError, ValueError, Image.DecompressionBombError) as error:
        cause = f"the screenshot of step {record.action_uid} cannot be read: {error}"
        raise Fault("task", cause) from None
    return record.screenshot
