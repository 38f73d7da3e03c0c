"""Secrets: typed by name, and kept out of every text and picture that leaves the browser."""

import io
import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from urllib.parse import quote, quote_plus

from PIL import Image, ImageDraw

from deskwork.core import actions as a
from deskwork.core.errors import ActionError
from deskwork.core.observation import Box, Element, Text
from deskwork.envs.safety.risk import ActionTarget
from deskwork.screen.keys import MODIFIERS, parse_chord
from deskwork.screen.view import View

PLACEHOLDER = re.compile(r"\{\{\s*secret\s*:\s*([^{}\s]*)\s*\}\}", re.IGNORECASE)
# Texts get cut short. This much of a secret's start counts as all of it before an ellipsis, and
# the longer length does anywhere. Less would hide the "Password" of a label for "Password123".
_BEFORE_ELLIPSIS, _ANYWHERE = 8, 12


def placeholder(name: str) -> str:
    return f"{{{{secret:{name}}}}}"


class Secrets:
    def __init__(self, values: Mapping[str, str]) -> None:
        self._values = dict(values)
        forms = {form: name for name, value in values.items() for form in _spellings(value)}
        # A placeholder stands for itself, so that a value like "secret" does not spoil it.
        self._forms = forms | {placeholder(name): name for name in values}
        self._longest = max(map(len, self._forms), default=0)
        starts = [*map(placeholder, values), *(form[:_BEFORE_ELLIPSIS] for form in forms)]
        self._start = re.compile("|".join(map(re.escape, starts)), re.IGNORECASE)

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
        parts, at = [], 0
        while self._forms and (found := self._start.search(text, at)):
            rest = text[found.start() : found.start() + self._longest + 3]
            shared = ((_shared(form, rest), form, name) for form, name in self._forms.items())
            telling = [
                (length, name)
                for length, form, name in shared
                if length >= min(len(form), _ANYWHERE)
                or (length >= _BEFORE_ELLIPSIS and rest[length:].startswith(("…", "...")))
            ]
            length, name = max(telling, default=(1, ""))
            parts += [text[at : found.start()], placeholder(name) if name else rest[0]]
            at = found.start() + length
        return "".join(parts) + text[at:]

    def are_in(self, text: str) -> bool:
        return self.hidden(text) != text

    def hide_in(self, view: View) -> list[Box]:
        """Hide secrets in a view, and give the boxes of the things that show one."""
        shown = []
        for index, item in enumerate(view.items):
            view.items[index] = hidden = self._hidden_item(item)
            if _drawn(hidden) != _drawn(item):
                shown.append(item.box)
        view.header[:] = map(self.hidden, view.header)
        view.footer[:] = map(self.hidden, view.footer)
        return shown

    def _hidden_item(self, item: Element | Text) -> Element | Text:
        if isinstance(item, Text):
            return replace(item, text=self.hidden(item.text))
        return replace(
            item,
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
    if not any(secrets.are_in(target.value) for target in targets):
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
    encoded = io.BytesIO()
    picture.save(encoded, "JPEG", quality=85)
    return encoded.getvalue()


def _spellings(value: str) -> set[str]:
    """The forms in which a value comes back: in an address, in quotes, or with spaces folded."""
    in_form = quote_plus(value, safe="*").replace("~", "%7E")
    encoded = (quote(value, safe=""), quote(value, safe="!*'()"), quote(value), in_form)
    in_quotes = (json.dumps(value)[1:-1], json.dumps(value, ensure_ascii=False)[1:-1])
    return {value, " ".join(value.split()), *encoded, *in_quotes} - {""}


def _shared(form: str, text: str) -> int:
    """How many characters the two have in common at their start, in any letter case."""
    pairs = enumerate(zip(form, text, strict=False))
    differing = (at for at, (one, other) in pairs if one.casefold() != other.casefold())
    return next(differing, min(len(form), len(text)))


def _drawn(item: Element | Text) -> tuple[str | None, ...]:
    return (item.text,) if isinstance(item, Text) else (item.name, item.value)
