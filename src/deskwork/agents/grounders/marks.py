"""Set-of-mark: one question, with each candidate both numbered in the picture and listed."""

from deskwork.agents.grounders._candidates import ranked
from deskwork.agents.grounders._protocol import Grounding, Query
from deskwork.agents.grounders._questions import ask_for_one, listed, marked_picture
from deskwork.core.observation import Observation
from deskwork.prompting import Conversation
from deskwork.prompting.prompts import prompt
from deskwork.prompting.screen import about_points


def ground(query: Query, seen: Observation, conversation: Conversation) -> Grounding:
    if not (candidates := ranked(query, seen)):
        return Grounding(None)
    picture, options = marked_picture(candidates, seen, conversation)
    question = prompt(
        __file__,
        "marks",
        options=listed(options, seen, conversation),
        points=about_points(conversation.frame(seen), conversation.options),
    )
    return Grounding(ask_for_one(query, conversation, [picture, question], options), candidates)
