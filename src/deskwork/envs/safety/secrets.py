"""Secrets: typed by name, and kept out of every text and picture that leaves the browser."""

import io
import json
import re
from bisect import bisect
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import accumulate

from PIL import Image, ImageDraw

from deskwork.core import actions as a
from deskwork.core.errors import ActionError
from deskwork.core.observation import Box, Element, Text
from deskwork.core.pictures import jpeg_of
from deskwork.envs.safety.risk import ActionTarget
from deskwork.envs.safety.spellings import Spellings, squeeze
from deskwork.screen.keys import MODIFIERS, parse_chord
from deskwork.screen.view import View

PLACEHOLDER = re.compile(r"\{\{\s*secret\s*:\s*([^{}\s]*)\s*\}\}", re.IGNORECASE)
# A shorter value that is spread over several texts must begin and end where they do.
_TELLING_LENGTH = 8


def placeholder(name: str) -> str:
    return f"{{{{secret:{name}}}}}"


class Secrets:
    def __init__(self, values: Mapping[str, str]) -> None:
        self._values = dict(values)
        self._spellings = {name: Spellings(value) for name, value in values.items()}
        # What is left of a secret in each field that changed it, as by cutting it short.
        self.remains: list[tuple[str, Spellings]] = []

    def __bool__(self) -> bool:
        return bool(self._values)

    def filled_in(self, text: str) -> str:
        for name in PLACEHOLDER.findall(text):
            if name not in self._values:
                known = ", ".join(map(placeholder, self._values)) or "none"
                raise ActionError(f"There is no secret {name!r}. There are: {known}.")
        return PLACEHOLDER.sub(lambda found: self._values[found[1]], text)

    def hidden(self, text: str) -> str:
        """The text with each secret's placeholder where its value stood."""
        if not self._values:
            return text
        # A placeholder stands for itself, so that a value like "secret" does not spoil it.
        found = [(*m.span(), m[1]) for m in PLACEHOLDER.finditer(text) if m[1] in self._values]
        for name, spellings in [*self._spellings.items(), *self.remains]:
            found += [(start, end, name) for start, end in spellings.spans(text)]
        parts, at = [], 0
        for start, end, name in sorted(found, key=lambda span: (span[0], -span[1])):
            if end > at:
                parts += [text[at:start], placeholder(name)]
                at = end
        return "".join(parts) + text[at:]

    def spread_over(self, pieces: Sequence[str]) -> dict[int, str]:
        """By index, the pieces that only together spell a secret, with its name."""
        squeezed = [squeeze(piece).lower() for piece in pieces]
        whole, edges = "".join(squeezed), [0, *accumulate(map(len, squeezed))]
        spread: dict[int, str] = {}
        for name, value in self._values.items():
            wanted = squeeze(value).lower()
            for found in re.finditer(re.escape(wanted), whole) if wanted else ():
                first, after = bisect(edges, found.start()) - 1, bisect(edges, found.end() - 1)
                fits = (edges[first], edges[after]) == found.span()
                if after - first > 1 and (fits or len(wanted) >= _TELLING_LENGTH):
                    spread |= {at: name for at in range(first, after) if squeezed[at]}
        return spread

    def are_in(self, text: str) -> bool:
        return self.hidden(text) != text

    def hide_in(self, view: View, fields: Mapping[int, str]) -> list[Box]:
        """Hide secrets in a view, and give the boxes of the things that show one.

        `fields` names the secret that was typed into an element, by its id.
        """
        shown = []
        contents = [i.text if isinstance(i, Text) else i.value or "" for i in view.items]
        spread = self.spread_over(contents)
        for index, item in enumerate(view.items):
            hidden = self._hidden_item(item)
            if isinstance(hidden, Text):
                if index in spread:
                    hidden = replace(hidden, text=placeholder(spread[index]))
            elif hidden.value and (name := fields.get(hidden.id) or spread.get(index)):
                former = {kind: was for kind, was in hidden.former.items() if kind != "value"}
                hidden = replace(hidden, value=placeholder(name), former=former)
            view.items[index] = hidden
            if _drawn(hidden) != _drawn(item):
                shown.append(item.box)
        view.header[:] = map(self.hidden, view.header)
        view.footer[:] = map(self.hidden, view.footer)
        return shown

    def _hidden_item(self, item: Element | Text) -> Element | Text:
        if isinstance(item, Text):
            return replace(item, text=self.hidden(item.text))
        row = " ".join(item.cells)  # A secret may be spread over several cells.
        return replace(
            item,
            cells=item.cells if self.hidden(row) == row else (self.hidden(row),),
            name=self.hidden(item.name),
            value=item.value and self.hidden(item.value),
            options=tuple(map(self.hidden, item.options)),
            context={kind: self.hidden(words) for kind, words in item.context.items()},
            former={kind: self.hidden(words) for kind, words in item.former.items()},
        )


def misuse_of_secrets(
    action: a.Action, targets: Sequence[ActionTarget], secrets: Secrets
) -> str | None:
    """Why an action would take a secret where it cannot be followed, or None."""
    if not isinstance(action, a.Type) and PLACEHOLDER.search(json.dumps(a.action_json(action))):
        return "a secret can only be typed into a field"
    if not any(target.got_secret or secrets.are_in(target.value) for target in targets):
        return None
    # Edited or copied in pieces, it would no longer be recognised.
    match action:
        case a.Press() | a.KeyDown():
            keys = {*parse_chord(action.keys)} - {*MODIFIERS}
            harmless = keys <= {"Enter", "Tab", "Escape"}
        case a.Type():
            harmless = (action.has_target and action.replace) or action.text == "\n"
        case _:
            harmless = action.is_passive or isinstance(action, a.Click | a.Upload | a.KeyUp)
    return None if harmless else "this field holds a secret, so it can only be replaced or left"


def masked(screenshot: bytes, boxes: list[Box]) -> bytes:
    if not boxes:
        return screenshot
    picture = Image.open(io.BytesIO(screenshot)).convert("RGB")
    for box in boxes:
        ImageDraw.Draw(picture).rectangle((box.x - 1, box.y - 1, box.right, box.bottom), "black")
    return jpeg_of(picture)


def _drawn(item: Element | Text) -> tuple[str | None, ...]:
    return (item.text,) if isinstance(item, Text) else (item.name, item.value)
