"""A screenshot with the reference's target and the agent's on it."""

import io
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

from deskwork.core.locators import element_of
from deskwork.core.observation import Box
from deskwork.diagnosis.causes import Failure
from deskwork.prompting import one_line
from deskwork.store.files import replaced
from deskwork.store.taken_actions import TakenAction

# Blue and orange stay apart for most people who confuse red and green.
REFERENCE, AGENT = "#0b5cd5", "#c84b00"
TEXT_SIZE, LINE = 20, 4
CAPTION_HEIGHT = 2 * TEXT_SIZE + 24
POINT_SIZE = 16


def draw_failure(failure: Failure, taken: TakenAction, path: Path) -> None:
    """The caption goes below the screen, so that its pixels keep their places."""
    screen = Image.open(io.BytesIO(taken.seen.screenshot))
    picture = Image.new("RGB", (screen.width, screen.height + CAPTION_HEIGHT), "white")
    picture.paste(screen)
    pen = ImageDraw.Draw(picture)
    wanted = failure.step.targets(taken.seen)
    # One outline lies outside the other, so that both show on the same element.
    for element in filter(None, wanted):
        _outline(pen, screen, element.box, REFERENCE, "reference", is_outer=True)
    for box in _aimed_at(taken):
        _outline(pen, screen, box, AGENT, "agent", is_outer=False)
    absent = "" if all(wanted) else "(not on this screen) "
    captions = {REFERENCE: f"Reference: {absent}{failure.step.taken}", AGENT: f"Agent: {taken}"}
    for row, (colour, words) in enumerate(captions.items()):
        corner = (8, screen.height + 8 + row * (TEXT_SIZE + 6))
        pen.text(corner, one_line(words, 200), colour, ImageFont.load_default(TEXT_SIZE))
    with replaced(path) as partial:
        picture.save(partial, "PNG", compress_level=1)


def _aimed_at(taken: TakenAction) -> list[Box]:
    boxes = []
    for aim in taken.aims:
        if aim.x is not None and aim.y is not None:
            half = POINT_SIZE // 2
            boxes.append(Box(round(aim.x) - half, round(aim.y) - half, POINT_SIZE, POINT_SIZE))
        elif element := element_of(aim, taken.seen):
            boxes.append(element.box)
    return boxes


def _outline(
    pen: ImageDraw.ImageDraw, screen: Image.Image, box: Box, colour: str, label: str, is_outer: bool
) -> None:
    out, inset = (2 * LINE, 0) if is_outer else (LINE, LINE)
    left, top = max(box.x - out, inset), max(box.y - out, inset)
    right = max(left, min(box.right + out, screen.width - 1 - inset))
    bottom = max(top, min(box.bottom + out, screen.height - 1 - inset))
    pen.rectangle((left, top, right, bottom), outline=colour, width=LINE)
    # The reference's label goes above its outline and the agent's below, as far as there is room.
    height = TEXT_SIZE + 4
    y = max(top - height, 0) if is_outer else min(bottom, screen.height - height)
    font = ImageFont.load_default(TEXT_SIZE)
    pen.rectangle((left, y, left + font.getlength(label) + 8, y + height), fill=colour)
    pen.text((left + 4, y), label, "white", font)
