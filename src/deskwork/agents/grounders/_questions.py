"""Asking the model to pick one element."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import product
from string import ascii_uppercase

from deskwork.agents.grounders._candidates import describe, in_reading_order
from deskwork.agents.grounders._protocol import Query
from deskwork.core.observation import Element, Observation
from deskwork.prompting import Conversation
from deskwork.prompting.prompts import prompt
from deskwork.prompting.replies.choice import read_choice
from deskwork.prompting.screen import about_points, senses
from deskwork.screen.marks import draw_marks

# SeeAct's own numbers.
TOP = 50
GROUP_SIZE = 17
MAX_REASONING = 3000

_LETTERS = ["".join(each) for size in (1, 2) for each in product(ascii_uppercase, repeat=size)]

Chooser = Callable[[list[Element]], Element | None]


def knock_out(candidates: list[Element], choose: Chooser) -> tuple[Element | None, list[Element]]:
    """The winner of the groups' winners, and all who took part."""
    top, rest = candidates[:TOP], candidates[TOP:]
    groups = [top[start : start + GROUP_SIZE] for start in range(0, len(top), GROUP_SIZE)]
    winners = [winner for group in groups if (winner := choose(group))]
    if len(winners) > 1:
        return choose(winners), top
    if winners or not rest:
        return next(iter(winners), None), top
    # The ranking goes by words, and the planner may have had other words for an icon.
    return choose(rest), candidates


def choose_by_letter(
    query: Query, seen: Observation, conversation: Conversation, elements: list[Element]
) -> Element | None:
    """A multiple-choice question, whose last option is none of them."""
    options = dict(zip(_LETTERS, in_reading_order(elements, seen), strict=False))
    question = prompt(
        __file__,
        "_by_letter",
        options=listed(options, seen, conversation),
        points=about_points(conversation.frame(seen), conversation.options),
        none=(none := _LETTERS[len(options)]),
    )
    parts = [*plain_picture(seen, conversation), question]
    return ask_for_one(query, conversation, parts, {**options, none: None})


def ask_for_one(
    query: Query,
    conversation: Conversation,
    parts: Sequence[str | bytes],
    options: Mapping[str, Element | None],
) -> Element | None:
    read = partial(read_choice, labels=options)
    label = conversation.ask(system_prompt(), [the_plan(query, conversation), *parts], read)
    return options[label] if label else None


def system_prompt() -> str:
    return prompt(__file__, "_system")


def the_plan(query: Query, conversation: Conversation) -> str:
    """The planner has read the page and may quote it, so its words are data too."""
    return prompt(
        __file__,
        "_plan",
        reasoning=conversation.data(query.reasoning[-MAX_REASONING:] or query.action),
        description=conversation.data(query.description),
    )


def listed(options: Mapping[str, Element], seen: Observation, conversation: Conversation) -> str:
    frame = conversation.frame(seen)
    windows = {element.context.get("window") for element in options.values()} - {None}
    lines = []
    for label, element in options.items():
        x, y = frame.to_model(element.box.center)
        words = describe(element, with_window=len(windows) > 1)
        lines.append(f"{label}. {words} at ({x:.0f}, {y:.0f})")
    return conversation.data("\n".join(lines))


def plain_picture(seen: Observation, conversation: Conversation) -> list[str | bytes]:
    return [conversation.frame(seen).picture] if "picture" in senses(conversation.options) else []


def marked_picture(
    elements: list[Element], seen: Observation, conversation: Conversation
) -> tuple[bytes, dict[str, Element]]:
    """The screenshot with these elements numbered from 1, and the element for each number."""
    numbered = dict(enumerate(in_reading_order(elements, seen), 1))
    marks = [replace(element, id=number) for number, element in numbered.items()]
    picture = conversation.frame(seen).shrink(draw_marks(replace(seen, elements=marks)))
    return picture, {str(number): element for number, element in numbered.items()}
