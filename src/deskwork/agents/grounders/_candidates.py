"""Which elements are worth offering, and how each is put in words."""

import json
from collections.abc import Iterable, Sequence

from deskwork.agents.grounders._protocol import Query
from deskwork.core.observation import Element, Observation
from deskwork.locating.locate import rank
from deskwork.models.ranker import cross_scores
from deskwork.prompting import one_line

# The most that one question lists.
MAX_CANDIDATES = 250
MAX_OPTIONS = 12
MAX_CROSS_ENCODED = 2000
# How many earlier actions a cross-encoder is told of.
RANKER_HISTORY = 3


def ranked(query: Query, seen: Observation) -> list[Element]:
    """The likeliest first."""
    likeliest = rank(query.description, seen)
    if query.ranker:
        likeliest = likeliest[:MAX_CROSS_ENCODED]
        asked = query.task or query.description
        scores = cross_scores(query.ranker, asked, [*map(_as_mindact_reads_it, likeliest)])
        likeliest = [likeliest[n] for n in sorted(range(len(scores)), key=lambda n: -scores[n])]
    return likeliest[:MAX_CANDIDATES]


def task_for_ranker(instruction: str, earlier: Sequence[str]) -> str:
    """A `Query.task`, in the words that MindAct's ranker was trained on."""
    return f"task is: {instruction}\nPrevious actions: {'; '.join(earlier[-RANKER_HISTORY:])}"


def _as_mindact_reads_it(element: Element) -> str:
    target = one_line(f"{element.role} {element.name} {element.value or ''}", 600)
    return f"ancestors: {'/'.join(element.context.values())}\ntarget: ({target})"


def in_reading_order(elements: Iterable[Element], seen: Observation) -> list[Element]:
    ids = {element.id for element in elements}
    return [element for element in seen.elements if element.id in ids]


def nearest(query: Query, seen: Observation) -> str:
    """A hint for a planner whose description fitted nothing."""
    likeliest = "; ".join(describe(element, limit=40) for element in ranked(query, seen)[:3])
    return f"The nearest are: {likeliest}." if likeliest else ""


def describe(element: Element, limit: int = 120, *, with_window: bool = False) -> str:
    """One line, whatever the page put into it."""

    def quoted(text: str, room: int = limit) -> str:
        return json.dumps(one_line(text, room), ensure_ascii=False)

    parts = [f"{one_line(element.role, 30)} {quoted(element.name)}"]
    if element.value:
        parts.append(f"= {quoted(element.value, 3 * limit)}")
    if states := (*element.states, *(() if element.enabled else ("disabled",))):
        parts.append(f"({one_line(', '.join(states), limit)})")
    if element.options:
        more = ", …" if len(element.options) > MAX_OPTIONS else ""
        parts.append(f"options: {', '.join(map(quoted, element.options[:MAX_OPTIONS]))}{more}")
    said = {"", element.name, element.value}
    for kind, words in element.context.items():
        if words not in said and (with_window or kind != "window"):
            parts.append(f"in {kind} {quoted(words)}")
            said.add(words)
    return " ".join(parts)
