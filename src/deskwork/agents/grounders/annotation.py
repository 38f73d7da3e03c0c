"""Numbered boxes on the screenshot and no list, in the same groups as `choices`."""

from deskwork.agents.grounders._candidates import ranked
from deskwork.agents.grounders._protocol import Grounding, Query
from deskwork.agents.grounders._questions import ask_for_one, knock_out, marked_picture
from deskwork.core.observation import Element, Observation
from deskwork.prompting import Conversation
from deskwork.prompting.prompts import prompt


def ground(query: Query, seen: Observation, conversation: Conversation) -> Grounding:
    def choose(group: list[Element]) -> Element | None:
        picture, options = marked_picture(group, seen, conversation)
        question = prompt(__file__, "annotation", count=len(options))
        return ask_for_one(query, conversation, [picture, question], options)

    return Grounding(*knock_out(ranked(query, seen), choose))
