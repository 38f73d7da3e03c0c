"""Typing into the programs that give some keys a meaning of their own."""

import re
from collections.abc import Callable

from deskwork.core.errors import ActionError
from deskwork.screen.desktop.input import MAX_KEYSTROKES, DesktopInput

# Each is waited for, and an action must not outlast its time limit.
MAX_GAPS = 100


def type_in_sheet(device: DesktopInput, text: str, await_rest: Callable[[], None]) -> None:
    """Calc queues a Tab or an Enter that ends no entry, and letters would overtake it."""
    parts = re.split(r"(^[\t\n]+|[\t\n]{2,})", re.sub(r"\r\n?", "\n", text))
    if len(text) > MAX_KEYSTROKES or len(parts) // 2 > MAX_GAPS:
        raise ActionError(
            f"At most {MAX_KEYSTROKES:,} characters, with {MAX_GAPS} runs of empty cells, "
            "can be typed here at once."
        )
    for index, part in enumerate(parts):
        device.write(part)
        if index % 2:
            await_rest()


def type_at_prompt(device: DesktopInput, text: str, clear: bool) -> None:
    if clear:
        device.press(["Control", "e"])
        device.press(["Control", "u"])
    first, *rest = text.split("\t")
    device.write(first)
    for part in rest:
        # Or the shell would take the tab to mean "complete".
        device.press(["Control", "v"])
        device.write("\t" + part)
