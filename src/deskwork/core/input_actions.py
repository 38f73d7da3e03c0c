"""The actions that are plain use of the mouse and keyboard. `actions` has all the others."""

from typing import Literal

from pydantic import Field

from deskwork.core.action_base import (
    Aimed,
    BaseAction,
    Button,
    Chord,
    Modifiers,
    Pixels,
    Target,
    Words,
)

MAX_REPEATS = 100
MAX_WAYPOINTS = 100
# How far Chromium scrolls for one notch of the wheel.
NOTCH_PIXELS = 120


class Click(Aimed):
    """Click. Add "count": 2 for a double click, "button": "right", or "modifiers":
    ["shift"] to hold shift, ctrl, alt or meta meanwhile.
    """

    is_input = True

    type: Literal["click"] = "click"
    button: Button = "left"
    count: int = Field(default=1, ge=1, le=3)
    modifiers: Modifiers = ()


class Hover(Aimed):
    """Move the pointer there."""

    is_input = is_passive = True

    type: Literal["hover"] = "hover"


class Type(Aimed):
    r"""Replace all that the field or editor holds, with no need to click or clear it first.
    Add "replace": false to append. With no TARGET, the text goes in at the cursor.
    In a one-line field or a terminal, a final \n presses Enter.
    """

    is_input = uses_keyboard = shows_target = True
    needs_target = False

    type: Literal["type"] = "type"
    text: Words
    replace: bool = True


class Press(BaseAction):
    """Press one key or chord, such as Enter, Escape, Tab or PageDown.
    Add "repeat": 5 to press it several times.
    """

    is_input = uses_keyboard = True

    type: Literal["press"] = "press"
    keys: Chord = Field(examples=["ctrl+s"])
    repeat: int = Field(default=1, ge=1, le=MAX_REPEATS)


class Scroll(Aimed):
    """A positive "dy" is down and a positive "dx" is right.
    Add a TARGET to scroll one panel or list. It takes "modifiers" too.
    """

    is_input = is_passive = True
    needs_target = False

    type: Literal["scroll"] = "scroll"
    dx: Pixels = 0
    dy: Pixels = Field(default=0, examples=[400])
    modifiers: Modifiers = ()


class Drag(BaseAction):
    """Drag. Add "waypoints": [[x, y], ...] to pass through points. It takes "modifiers" too."""

    is_input = True

    type: Literal["drag"] = "drag"
    source: Target
    target: Target
    waypoints: tuple[Target, ...] = Field(default=(), max_length=MAX_WAYPOINTS)
    modifiers: Modifiers = ()

    @property
    def path(self) -> tuple[Target, ...]:
        return (self.source, *self.waypoints, self.target)


class MouseDown(Aimed):
    """Hold the mouse's "button" down, until a mouse_up. With no TARGET, the pointer stays put."""

    is_input = shows_target = True
    needs_target = False

    type: Literal["mouse_down"] = "mouse_down"
    button: Button = "left"


class MouseUp(Aimed):
    """Let the "button" go, after moving to a TARGET if one is given."""

    is_input = True
    needs_target = False

    type: Literal["mouse_up"] = "mouse_up"
    button: Button = "left"


class KeyDown(BaseAction):
    """Hold a key or chord down, until a key_up."""

    is_input = uses_keyboard = True

    type: Literal["key_down"] = "key_down"
    keys: Chord = Field(examples=["shift"])


class KeyUp(BaseAction):
    """Let a held key or chord go."""

    is_input = uses_keyboard = True

    type: Literal["key_up"] = "key_up"
    keys: Chord = Field(examples=["shift"])
