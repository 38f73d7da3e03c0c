"""The `computer_13` action space, as pyautogui code. Parameters enter the code only as literals."""

from abc import abstractmethod
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, ClassVar, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator

from deskwork.core.actions import Pixels, Words, explain
from deskwork.core.errors import ActionError, unknown_name

Button = Annotated[
    Literal["left", "right", "middle"], BeforeValidator(lambda name: str(name).lower())
]
Notches = Annotated[int, Field(ge=-10_000, le=10_000)]

_KNOWN_KEYS = Path(__file__).with_name("known_keys.py.txt")


class Gesture(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    # The type of Deskwork's action that does as much, which says what the agent could have broken.
    amounts_to: ClassVar[str] = "click"

    @abstractmethod
    def code(self) -> str: ...


class MoveTo(Gesture):
    amounts_to = "hover"

    x: Pixels
    y: Pixels

    def code(self) -> str:
        return f"pyautogui.moveTo({self.x}, {self.y}, duration=0.5)"


class DragTo(MoveTo):
    amounts_to = "drag"

    def code(self) -> str:
        return f"pyautogui.dragTo({self.x}, {self.y}, duration=1, button='left')"


class AtPoint(Gesture):
    """Where the pointer is, unless a point is given."""

    x: Pixels | None = None
    y: Pixels | None = None

    @model_validator(mode="after")
    def _whole_point(self) -> Self:
        if (self.x is None) != (self.y is None):
            raise ValueError("give both x and y")
        return self


class Click(AtPoint):
    button: Button | None = None
    num_clicks: int | None = Field(default=None, ge=1, le=3)

    @model_validator(mode="after")
    def _not_a_bare_count(self) -> Self:
        if self.num_clicks and self.button is None and self.x is None:
            raise ValueError("give num_clicks with a button, or with x and y")
        return self

    def code(self) -> str:
        button, count = self.button or "left", self.num_clicks or 1
        return f"pyautogui.click({self.x}, {self.y}, clicks={count}, button={button!r})"


class RightClick(AtPoint):
    def code(self) -> str:
        return f"pyautogui.rightClick({self.x}, {self.y})"


class DoubleClick(AtPoint):
    def code(self) -> str:
        return f"pyautogui.doubleClick({self.x}, {self.y})"


class MouseDown(Gesture):
    button: Button = "left"

    def code(self) -> str:
        return f"pyautogui.mouseDown(button={self.button!r})"


class MouseUp(MouseDown):
    def code(self) -> str:
        return f"pyautogui.mouseUp(button={self.button!r})"


class Scroll(Gesture):
    """Spider2-V gives `clicks`, and OSWorld `dx` and `dy`. Positive is up, or right."""

    amounts_to = "scroll"

    clicks: Notches = 0
    dx: Notches = 0
    dy: Notches = 0

    @model_validator(mode="after")
    def _some_amount(self) -> Self:
        if not self.model_fields_set:
            raise ValueError("give clicks")
        return self

    def code(self) -> str:
        return f"pyautogui.hscroll({self.dx})\npyautogui.vscroll({self.clicks or self.dy})"


class Typing(Gesture):
    amounts_to = "type"

    text: Words

    def code(self) -> str:
        return f"pyautogui.typewrite({self.text!r})"


class Press(Gesture):
    amounts_to = "press"

    key: str

    def code(self) -> str:
        return _with_keys("press", [self.key])


class KeyDown(Press):
    def code(self) -> str:
        return _with_keys("keyDown", [self.key])


class KeyUp(Press):
    def code(self) -> str:
        return _with_keys("keyUp", [self.key])


class Hotkey(Gesture):
    amounts_to = "press"

    keys: list[str] = Field(min_length=1)

    def code(self) -> str:
        return _with_keys("hotkey", self.keys)


GESTURES: dict[str, type[Gesture]] = {
    "MOVE_TO": MoveTo,
    "CLICK": Click,
    "MOUSE_DOWN": MouseDown,
    "MOUSE_UP": MouseUp,
    "RIGHT_CLICK": RightClick,
    "DOUBLE_CLICK": DoubleClick,
    "DRAG_TO": DragTo,
    "SCROLL": Scroll,
    "TYPING": Typing,
    "PRESS": Press,
    "KEY_DOWN": KeyDown,
    "KEY_UP": KeyUp,
    "HOTKEY": Hotkey,
}


def read_gesture(action: object) -> Gesture:
    """Its parameters are flat, or under `parameters`. Anything else is an `ActionError`."""
    if not isinstance(action, Mapping) or not isinstance(name := action.get("action_type"), str):
        raise ActionError("A computer_13 action is WAIT, DONE, FAIL or a dict with an action_type.")
    if name not in GESTURES:
        raise ActionError(unknown_name("action_type", name, GESTURES))
    flat = {key: value for key, value in action.items() if key not in ("action_type", "parameters")}
    gesture, given = GESTURES[name], action.get("parameters") or flat
    if isinstance(given, Mapping):
        # As upstream, an unknown parameter is passed over unless there is no known one.
        given = {key: value for key, value in given.items() if key in gesture.model_fields} or given
    try:
        return gesture.model_validate(given)
    except ValidationError as error:
        raise ActionError(f"Bad {name} action: {explain(error)}.") from None


def _with_keys(function: str, keys: list[str]) -> str:
    return f"{_KNOWN_KEYS.read_text(encoding='utf-8')}\npyautogui.{function}(*known(*{keys!r}))"
