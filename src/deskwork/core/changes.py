"""Whether an action has changed anything on the screen."""

import io
from collections.abc import Sequence
from dataclasses import replace

from deskwork.core.actions import Action, Click, Drag, Hover, Press, Scroll, Type
from deskwork.core.locators import element_of
from deskwork.core.observation import Box, Element, Observation

# Differences in a colour. Less than the first is the JPEG's own noise.
_FAINT, _STRONG = 24, 80
_CARET_WIDTH = 4
# How far a focus ring or a shadow reaches beyond its control.
_RING = 8
# Controls that light up under the pointer and take the focus, whether or not they do anything.
_PRESSED_ROLES = ("button", "link")


def remark_on_no_change(
    done: Sequence[Action], before: Observation, after: Observation
) -> str | None:
    """A sentence for `effect`, if the actions should have shown and did not."""
    if not any(isinstance(each, Click | Hover | Type | Press | Scroll | Drag) for each in done):
        return None
    if _contents(before) != _contents(after):
        return None
    if _focused(before) == _focused(after) and _look_alike(before, after, []):
        return "Nothing changed on the screen."
    pressed = _pressed(done[0], before) if len(done) == 1 else None
    if pressed and _look_alike(before, after, [e.box for e in (pressed, *_focused(before))]):
        return f"Nothing changed on the screen outside this {pressed.role}."
    return None


def _contents(seen: Observation) -> object:
    """All that is listed, apart from where the focus is."""
    elements = [
        replace(element, states=tuple(state for state in element.states if state != "focused"))
        for element in seen.elements
    ]
    # The lines that hold no element tell of tabs, dialogs, downloads and running commands.
    notes = [line for line in seen.text.split("\n") if "] " not in line]
    return seen.url, elements, seen.texts, notes


def _focused(seen: Observation) -> list[Element]:
    return [element for element in seen.elements if "focused" in element.states]


def _pressed(action: Action, seen: Observation) -> Element | None:
    if not isinstance(action, Click):
        return None
    element = element_of(action, seen)
    return element if element and element.role in _PRESSED_ROLES else None


def _look_alike(before: Observation, after: Observation, ignored: list[Box]) -> bool:
    if before.screenshot == after.screenshot:
        return True
    # `import deskwork` and `--help` do without Pillow.
    from PIL import Image, ImageChops

    old, new = (Image.open(io.BytesIO(seen.screenshot)).convert("RGB") for seen in (before, after))
    if old.size != new.size:
        return False
    difference = ImageChops.difference(old, new)
    for box in ignored:
        difference.paste(0, (box.x - _RING, box.y - _RING, box.right + _RING, box.bottom + _RING))

    def extent(least: int) -> tuple[int, int]:
        left, top, right, bottom = difference.point(lambda at: at >= least).getbbox() or (0,) * 4
        return right - left, bottom - top

    # A blinking caret is a thin, strong line, and disturbs the JPEG's blocks around it.
    (width, height), (strong_width, _) = extent(_FAINT), extent(_STRONG)
    return not width or (0 < strong_width <= _CARET_WIDTH and width <= 32 and height <= 64)
