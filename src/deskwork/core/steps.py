"""Reference steps: each is a sentence for people, a precise locator and an action."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from typing import Any

from deskwork.core.observation import Element, Observation

Pattern = str | re.Pattern[str]


@dataclass(frozen=True)
class Find:
    """Picks one element from an observation. Every given field must fit."""

    role: str | None = None
    # The whole name, or a pattern that is searched for in it.
    name: Pattern | None = None
    # Part of the value, and part of the context (row, column, section, dialog, label or window).
    value: str | None = None
    within: str | None = None
    state: str | None = None
    # Which of several matches, in reading order, from 0. Without it there must be exactly one.
    nth: int | None = None

    def all(self, seen: Observation) -> list[Element]:
        """Those that fit as Deskwork 0.1 saw them, if any do. So old locators stay unique."""
        usable = [element for element in seen.elements if element.enabled]
        found = [element for element in usable if self._fits(_as_formerly(element))]
        found = found or [element for element in usable if self._fits(element)]
        return found if self.nth is None else found[self.nth :][:1]

    def _fits(self, element: Element) -> bool:
        named = self.name.search(element.name) if isinstance(self.name, re.Pattern) else None
        return (
            self.role in (None, element.role)
            and (self.name in (None, element.name) or named is not None)
            and (self.value is None or self.value in (element.value or ""))
            and (self.within is None or any(self.within in c for c in element.context.values()))
            and (self.state is None or self.state in element.states)
        )

    def __str__(self) -> str:
        given = {field.name: getattr(self, field.name) for field in fields(self)}
        return f"Find({', '.join(f'{k}={v!r}' for k, v in given.items() if v is not None)})"


def _as_formerly(element: Element) -> Element:
    former = element.former
    if not former and "column" not in element.context:
        return element
    return replace(
        element,
        role=former.get("role", element.role),
        name=former.get("name", element.name),
        value=former.get("value", element.value),
        context=element.context
        | {"column": "", "row": former.get("row", element.context.get("row", ""))},
    )


@dataclass(frozen=True)
class Step:
    sentence: str
    # The action's JSON, less its targets. None for a step that only waits.
    action: Mapping[str, Any] | None
    target: Find | None = None
    # Where a drag ends.
    destination: Find | None = None
    # Text that the screen must show before the step is taken.
    after: str | None = None
    # Whether that text shows for only a moment, so that a slow look can miss it.
    fleeting: bool = False


def click(sentence: str, target: Find, *, button: str = "left", count: int = 1) -> Step:
    return Step(sentence, {"type": "click", "button": button, "count": count}, target)


def hover(sentence: str, target: Find) -> Step:
    return Step(sentence, {"type": "hover"}, target)


def write(sentence: str, text: str, target: Find | None = None, *, replace: bool = True) -> Step:
    """Type `text`. In this and the steps below, the sentence's `{}` stands for the text."""
    return Step(_fill(sentence, text), {"type": "type", "text": text, "replace": replace}, target)


def shell(sentence: str, command: str) -> Step:
    """Type a command into the terminal, and Enter."""
    typing = {"type": "type", "text": f"{command}\n"}
    return Step(_fill(sentence, command), typing, Find("terminal"))


def select(sentence: str, option: str, target: Find) -> Step:
    return Step(_fill(sentence, option), {"type": "select", "option": option}, target)


def press(sentence: str, keys: str) -> Step:
    return Step(sentence.replace("{}", keys), {"type": "press", "keys": keys})


def scroll(sentence: str, dy: int, target: Find | None = None) -> Step:
    return Step(sentence, {"type": "scroll", "dy": dy}, target)


def drag(sentence: str, source: Find, destination: Find) -> Step:
    return Step(sentence, {"type": "drag"}, source, destination)


def wait_for(sentence: str, text: str, *, fleeting: bool = False) -> Step:
    return Step(_fill(sentence, text), None, after=text, fleeting=fleeting)


def report(sentence: str, answer: str) -> Step:
    """End with an answer. The sentence should say where to read it, not what it is."""
    return Step(sentence, {"type": "done", "answer": answer})


def give_up(sentence: str, reason: str | None = None) -> Step:
    """End with a reason, which is the sentence unless you give another."""
    return Step(sentence, {"type": "fail", "reason": reason or sentence})


def _fill(sentence: str, text: str) -> str:
    """Put text in as Markdown code: inline if it can be, else as a block after the sentence."""
    if "\n" not in text and "`" not in text:
        return sentence.replace("{}", f"`{text}`")
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{sentence.replace('{}', 'the following').removesuffix('.')}:\n{fence}\n{text}\n{fence}"
