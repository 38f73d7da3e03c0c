"""Lettered options in words: the best-ranked elements in groups, then the winners together."""

from functools import partial

from deskwork.agents.grounders._candidates import ranked
from deskwork.agents.grounders._protocol import Grounding, Query
from deskwork.agents.grounders._questions import choose_by_letter, knock_out
from deskwork.core.observation import Observation
from deskwork.prompting import Conversation


def ground(query: Query, seen: Observation, conversation: Conversation) -> Grounding:
    choose = partial(choose_by_letter, query, seen, conversation)
    return Grounding(*knock_out(ranked(query, seen), choose))
