"""The oracle: a person at the terminal reads the plan and says which element it means."""

import re
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

from deskwork.agents.grounders._candidates import describe, ranked
from deskwork.agents.grounders._protocol import Grounding, Query
from deskwork.core.errors import Fault
from deskwork.core.observation import Box, Observation, Point
from deskwork.core.text import printable
from deskwork.prompting import Conversation, one_line
from deskwork.prompting.prompts import prompt
from deskwork.screen.marks import draw_marks

LISTED = 10

needs_terminal = True


def ground(query: Query, seen: Observation, conversation: Conversation) -> Grounding:
    candidates = ranked(query, seen)
    with tempfile.TemporaryDirectory(prefix="deskwork-") as folder:
        picture = Path(folder, "screen.png")
        picture.write_bytes(draw_marks(replace(seen, elements=candidates)))
        # `one_line` drops control characters, with which a page could rewrite the terminal.
        plan = "\n".join(one_line(line, 500) for line in query.reasoning.splitlines())
        wanted = one_line(query.description, 500)
        _tell(prompt(__file__, "human", plan=plan, wanted=wanted, picture=picture))
        return _ask(query, seen, Box(0, 0, *conversation.frame(seen).screen_size))


def _ask(query: Query, seen: Observation, screen: Box) -> Grounding:
    by_id = {str(element.id): element for element in seen.elements}
    while True:
        listed = ranked(query, seen)[:LISTED]
        _tell("\n".join(f"  [{element.id}] {describe(element, 60)}" for element in listed))
        _tell("Which element? ", end="")
        if not (line := sys.stdin.readline()):
            raise Fault("harness", "The input ended while the human grounding awaited an answer.")
        answer = line.strip()
        if answer.lower() in ("n", "none"):
            return Grounding(None, listed)
        if element := by_id.get(answer.strip("[]")):
            return Grounding(element, listed)
        if pair := re.fullmatch(r"\(?(\d+)[, ]+(\d+)\)?", answer):
            if screen.contains(point := Point(float(pair[1]), float(pair[2]))):
                return Grounding(point, listed)
            _tell(f"That is off the {screen.width}x{screen.height} screen.")
        elif answer.isdigit():
            _tell(f"There is no element {answer}.")
        elif answer:
            query = replace(query, description=answer)


def _tell(text: str, end: str = "\n") -> None:
    print(printable(text), end=end, file=sys.stderr, flush=True)
