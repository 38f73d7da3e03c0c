"""Matching the description's words against the elements, with no second call to the model."""

from deskwork.agents.conversation import Conversation
from deskwork.agents.grounders._candidates import ranked
from deskwork.agents.grounders._protocol import Grounding, Query
from deskwork.agents.locate import locate
from deskwork.core.observation import Observation

RECORDED = 5


def ground(query: Query, seen: Observation, conversation: Conversation) -> Grounding:
    return Grounding(locate(query.description, seen), ranked(query, seen)[:RECORDED])
