"""What an action did, in the same words for a page and for a window."""

import re
from collections.abc import Sequence
from contextlib import suppress

from deskwork.core.actions import Click, Drag, MouseDown, MouseUp, Press, Scroll


def clicked(action: Click, name: str) -> str:
    manner = {1: "", 2: "double-", 3: "triple-"}[action.count]
    manner += "" if action.button == "left" else f"{action.button}-"
    return f"{(manner + 'clicked').capitalize()} {name}{_holding(action)}."


def pressed(action: Press) -> str:
    return f"Pressed {action.keys}{f' {action.repeat} times' if action.repeat > 1 else ''}."


def scrolled(action: Scroll, name: str | None) -> str:
    over = f" over {name}" if name else ""
    return f"Scrolled by ({action.dx:g}, {action.dy:g}){over}{_holding(action)}."


def dragged(action: Drag, names: Sequence[str]) -> str:
    count = len(action.waypoints)
    through = f" through {count} {'point' if count == 1 else 'points'}" if count else ""
    return f"Dragged {names[0]}{through} to {names[-1]}{_holding(action)}."


def set_button(action: MouseDown | MouseUp, name: str | None) -> str:
    where = f" on {name}" if name else ""
    if isinstance(action, MouseDown):
        return f"Holding the {action.button} button down{where}."
    return f"Released the {action.button} button{where}."


def on_content(held: str, expected: str, is_secret: bool = False) -> str:
    """A remark on a field that holds other than what was typed, or else nothing."""
    if held == expected:
        return ""
    if is_formatted(held, expected):
        return "" if is_secret else f"The field shows it as {quote(held)}."
    return f"It now holds {'something else' if is_secret else quote(held)}."


def is_formatted(held: str, typed: str) -> bool:
    """Whether a mask or a number's format has only dressed the text."""
    with suppress(ValueError):
        if float(re.sub(r"[^\d.-]", "", held)) == float(typed):
            return True
    rest = iter(held.casefold())
    if not all(character in rest for character in typed.casefold()):
        return False
    held_letters, letters = (re.sub(r"[\W_]", "", text).casefold() for text in (held, typed))
    # A telephone number's mask may put a country's code in front.
    code = r"\d{0,3}" if held.startswith("+") else ""
    return bool(re.fullmatch(code + re.escape(letters), held_letters))


def quote(text: str) -> str:
    shown = text if len(text) <= 80 else f"{text[:79]}…"
    return '"' + shown.replace("\n", "\\n") + '"'


def _holding(action: Click | Scroll | Drag) -> str:
    return f", holding {'+'.join(action.modifiers)}" if action.modifiers else ""
