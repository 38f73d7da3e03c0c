"""Matching the description's words against the elements, with no second call to the model."""

from dataclasses import replace

from deskwork.agents.grounders._candidates import ranked
from deskwork.agents.grounders._protocol import Grounding, Query
from deskwork.core.observation import Observation
from deskwork.locating.locate import locate
from deskwork.prompting import Conversation

RECORDED = 5


def ground(query: Query, seen: Observation, conversation: Conversation) -> Grounding:
    # An editor's words are also the context of every button beside it.
    suited = replace(seen, elements=[e for e in seen.elements if e.role in query.roles])
    found = locate(query.description, suited) or locate(query.description, seen)
    return Grounding(found, ranked(query, seen)[:RECORDED])
