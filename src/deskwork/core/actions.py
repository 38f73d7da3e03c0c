"""What an agent can do: typed objects, or the same as JSON."""

import json
from collections.abc import Mapping
from typing import Annotated, Any, ClassVar, Literal, Self, get_args

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    model_validator,
)

from deskwork.core.errors import ActionError, unknown_name
from deskwork.core.observation import Element

MAX_TEXT = 200_000
MAX_WAIT_SECONDS = 60


def _element_id(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError("should be an element's id")
    return value.id if isinstance(value, Element) else value


def _encodable(text: str) -> str:
    text.encode()  # Half of a surrogate pair raises a ValueError here, not later in a pipe.
    return text


def _answer_text(value: object) -> object:
    """Models often answer with a bare number or list."""
    return json.dumps(value, default=str) if isinstance(value, int | float | list | dict) else value


ElementId = Annotated[int, BeforeValidator(_element_id)]
Pixels = Annotated[float, Field(ge=-1e6, le=1e6)]
Words = Annotated[str, Field(max_length=MAX_TEXT), AfterValidator(_encodable)]


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class Aimed(_Strict):
    """Has a target: `element`, or `x` and `y`."""

    needs_target: ClassVar[bool] = True

    element: ElementId | None = None
    x: Pixels | None = None
    y: Pixels | None = None

    @property
    def has_target(self) -> bool:
        return self.element is not None or self.x is not None

    @model_validator(mode="after")
    def _one_target(self) -> Self:
        if (self.x is None) != (self.y is None):
            raise ValueError("give both x and y")
        if self.element is not None and self.x is not None:
            raise ValueError("give either element, or x and y, not both")
        if self.needs_target and not self.has_target:
            raise ValueError("give a target: element, or x and y")
        return self


class Target(Aimed):
    """One end of a drag. A bare element id or an `[x, y]` pair will do."""

    @model_validator(mode="before")
    @classmethod
    def _short_forms(cls, value: object) -> object:
        if isinstance(value, list | tuple) and len(value) == 2:
            return {"x": value[0], "y": value[1]}
        return {"element": value} if isinstance(value, int | str | Element) else value


class Click(Aimed):
    type: Literal["click"] = "click"
    button: Literal["left", "right", "middle"] = "left"
    count: int = Field(default=1, ge=1, le=3)


class Hover(Aimed):
    type: Literal["hover"] = "hover"


class Type(Aimed):
    needs_target = False

    type: Literal["type"] = "type"
    text: Words
    replace: bool = True


class Select(Aimed):
    type: Literal["select"] = "select"
    option: Words


class Press(_Strict):
    type: Literal["press"] = "press"
    keys: str = Field(min_length=1, max_length=200)


class Scroll(Aimed):
    needs_target = False

    type: Literal["scroll"] = "scroll"
    dx: Pixels = 0
    dy: Pixels = 0


class Drag(_Strict):
    type: Literal["drag"] = "drag"
    source: Target
    target: Target


class Goto(_Strict):
    type: Literal["goto"] = "goto"
    url: Words


class Back(_Strict):
    type: Literal["back"] = "back"


class Forward(_Strict):
    type: Literal["forward"] = "forward"


class NewTab(_Strict):
    type: Literal["new_tab"] = "new_tab"
    url: Words | None = None


class SwitchTab(_Strict):
    type: Literal["switch_tab"] = "switch_tab"
    index: int = Field(ge=0)


class CloseTab(_Strict):
    type: Literal["close_tab"] = "close_tab"
    index: int | None = Field(default=None, ge=0)


class Dialog(_Strict):
    type: Literal["dialog"] = "dialog"
    accept: bool
    text: Words | None = None


class Upload(Aimed):
    type: Literal["upload"] = "upload"
    path: Words


class Wait(_Strict):
    type: Literal["wait"] = "wait"
    seconds: float = Field(default=1, ge=0, le=MAX_WAIT_SECONDS)


class Done(_Strict):
    type: Literal["done"] = "done"
    answer: Annotated[Words | None, BeforeValidator(_answer_text)] = None


class Fail(_Strict):
    type: Literal["fail"] = "fail"
    reason: Words | None = None


class Python(_Strict):
    type: Literal["python"] = "python"
    code: Words


Action = (
    Click | Hover | Type | Select | Press | Scroll | Drag
    | Goto | Back | Forward | NewTab | SwitchTab | CloseTab | Dialog | Upload
    | Wait | Done | Fail | Python
)  # fmt: skip
ActionLike = Action | Mapping[str, Any] | str

ACTIONS: dict[str, type[Action]] = {
    kind.model_fields["type"].default: kind for kind in get_args(Action)
}


def parse_action(given: object) -> Action:
    """Read a typed action, a mapping or JSON text. Anything else is an `ActionError`."""
    if isinstance(given, Action):
        return given
    if isinstance(given, str):
        try:
            given = json.loads(given)
        except (ValueError, RecursionError) as error:
            raise ActionError(f"The action is not valid JSON: {error}.") from None
    if not isinstance(given, Mapping) or not isinstance(given.get("type"), str):
        raise ActionError(f'An action is an object with a "type": one of {", ".join(ACTIONS)}.')
    name = given["type"]
    if name not in ACTIONS:
        raise ActionError(unknown_name("action type", name, ACTIONS))
    try:
        return ACTIONS[name].model_validate(dict(given))
    except ValidationError as error:
        raise ActionError(f"Bad {name} action: {explain(error)}.") from None


def explain(error: ValidationError) -> str:
    """Pydantic's findings on one line, each with the field it concerns."""
    findings = []
    for finding in error.errors()[:5]:
        where = ".".join(str(part)[:50] for part in finding["loc"])
        what = finding["msg"].removeprefix("Value error, ")
        if finding["type"] == "extra_forbidden":
            what = "no such field"
        findings.append(f"{where}: {what}" if where else what)
    return "; ".join(findings)


def action_json(action: Action) -> dict[str, Any]:
    """The shortest JSON that `parse_action` reads back as `action`."""
    return {"type": action.type, **action.model_dump(mode="json", exclude_defaults=True)}
