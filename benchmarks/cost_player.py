"""For cost.py: steps an agent on the screens that come on standard input, under any release."""

import io
import json
import sys
from dataclasses import fields

from PIL import Image

from deskwork.agents.catalog import agent_class
from deskwork.core.agent import AgentOptions
from deskwork.core.observation import Box, Element, Observation, Text

TASK = "Bring the figures in each application up to date, and save what you change. " * 4


def made(kind, given):
    """Without the fields that this release does not know."""
    known = {field.name: given[field.name] for field in fields(kind) if field.name in given}
    return kind(**known | {"box": Box(*given["box"])})


agent = agent_class(sys.argv[1])(AgentOptions(**json.loads(sys.argv[2])))
for number, line in enumerate(sys.stdin):
    seen = json.loads(line)
    # Only its size counts towards the cost. Its colour keeps it from being cached.
    Image.new("RGB", (1920, 1080), (number * 5 % 250, number // 50 * 5, 0)).save(
        picture := io.BytesIO(), "JPEG"
    )
    elements = [made(Element, each) for each in seen["elements"]]
    texts = [made(Text, each) for each in seen["texts"]]
    shown = Observation(
        picture.getvalue(), elements, seen["text"], effect=seen["effect"], texts=texts
    )
    print(agent.act(TASK, shown).action.type, flush=True)
