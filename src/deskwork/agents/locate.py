"""Grounding by words: from a description to the element that it means."""

import math
import re
from collections import Counter
from collections.abc import Callable

from deskwork.core.observation import Element, Observation

MAX_DESCRIPTION = 2000

_FIELD = {"textbox", "searchbox", "combobox", "spinbutton"}
_ROLE_WORDS = {
    "button": {"button"},
    "icon": {"button", "link", "img"},
    "link": {"link"},
    "tab": {"tab"},
    "menu": {"menuitem", "menuitemcheckbox", "menuitemradio"},
    "checkbox": {"checkbox", "menuitemcheckbox", "switch"},
    "switch": {"switch", "checkbox"},
    "toggle": {"switch", "checkbox"},
    "radio": {"radio"},
    "option": {"option", "radio"},
    "dropdown": {"combobox", "listbox"},
    "slider": {"slider"},
    "cell": {"cell", "gridcell", "sheetcell", "textbox"},
    "field": _FIELD,
    "box": _FIELD | {"checkbox"},
    "input": _FIELD,
    "editor": {"textbox"},
    "terminal": {"terminal"},
    # The names that the screen's text uses, which a model copies.
    **{role: {role} for role in (*_FIELD, "menuitem", "treeitem", "sheetcell")},
}
_ORDINALS = {"first": 0, "second": 1, "third": 2, "fourth": 3, "fifth": 4, "last": -1}
_FILLER = {"a", "an", "the", "in", "on", "of", "to", "for", "at", "and", "that", "it", "click"}
_QUOTED = re.compile(r'"([^"]+)"|“([^”]+)”|`([^`]+)`')


def locate(description: str, seen: Observation) -> Element | None:
    """The element that a description such as 'the "Save" button' means, or None if none fits."""
    description = description[:MAX_DESCRIPTION]
    quoted, plain = _phrases(description)
    # Quoted words are a promise about the screen. Until it is kept, nothing fits.
    candidates = [e for e in seen.elements if all(_holds(e, phrase) for phrase in quoted)]
    score = _scorer(description, seen, strict=True)
    scores = [(score(element), element) for element in candidates]
    best = max((points for points, _ in scores), default=0)
    if not best:
        return None
    tied = [element for points, element in scores if points > best - 1e-9]
    place = next((_ORDINALS[word] for word in plain if word in _ORDINALS), 0)
    if len(tied) == 1 and any(word in _ORDINALS for word in _words(tied[0].name)):
        return tied[0]  # As in "the Last name field".
    return tied[place] if place < len(tied) else None


def rank(description: str, seen: Observation) -> list[Element]:
    """Every element, the likeliest first. Those that are as likely keep their order."""
    description = description[:MAX_DESCRIPTION]
    quoted, _ = _phrases(description)
    score = _scorer(description, seen, strict=False)
    words = set(re.findall(r"\w+", description.upper()))
    worth = [e for e in seen.elements if e.role != "sheetcell" or e.value or e.name in words]
    return sorted(worth, key=lambda e: (-sum(_holds(e, p) for p in quoted), -score(e)))


def _phrases(description: str) -> tuple[list[list[str]], list[str]]:
    """The words of each quoted phrase, and the words outside quotes."""
    quoted = [_words("".join(groups)) for groups in _QUOTED.findall(description)]
    return quoted, _words(_QUOTED.sub(" ", description))


def _scorer(description: str, seen: Observation, *, strict: bool) -> Callable[[Element], float]:
    """How well an element fits. If `strict`, a fit by its role or surroundings alone may be 0."""
    quoted, plain = _phrases(description)
    asked = set(_words(description)) - _FILLER
    roles = {role for word in plain for role in _ROLE_WORDS.get(word, ())}
    counts = Counter(word for e in seen.elements for word in set(_words(e.name)))
    weight = {word: math.log(2 + len(seen.elements) / (1 + counts[word])) for word in asked}

    def score(element: Element) -> float:
        name = set(_words(element.name)) - _FILLER
        named = asked & name
        around = (asked - name) & set(_words(_surroundings(element)))
        of_role = element.role in roles
        by_role_alone = of_role and (around or asked <= {*_ROLE_WORDS, *_ORDINALS})
        if strict and not (named or quoted or by_role_alone):
            return 0
        total = sum(weight[word] for word in named) * (0.5 + len(named) / max(len(name), 1))
        total += 0.4 * sum(weight[word] for word in around)
        total += 6 * (bool(quoted) and _words(element.name) == quoted[0])
        return (total + 2 * of_role + 0.1) * (1 if element.enabled else 0.9)

    return score


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", text.casefold())


def _surroundings(element: Element) -> str:
    nearby = (words for kind, words in element.context.items() if kind != "window")
    return " ".join([(element.value or "")[:2000], *nearby])


def _holds(element: Element, phrase: list[str]) -> bool:
    return (
        f" {' '.join(phrase)} "
        in f" {' '.join(_words(f'{element.name} {_surroundings(element)}'))} "
    )
