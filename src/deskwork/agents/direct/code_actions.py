"""Reading a reply as blocks of pyautogui code. The code is only text here: the sandbox runs it."""

import re
import textwrap

from deskwork.agents.direct.words import read_word
from deskwork.core.actions import Action, parse_action
from deskwork.core.agent import AgentOptions
from deskwork.core.errors import ActionError
from deskwork.core.observation import Observation
from deskwork.prompting.coordinates import Frame
from deskwork.prompting.docs import SEARCH, SearchDocs
from deskwork.prompting.points import scaling
from deskwork.prompting.replies import Block, UnusableReplyError, lines_and_blocks
from deskwork.prompting.screen import senses

_PYTHON = ("python", "py", "python3", "pyautogui")
_WORD = re.compile(r"\W*(WAIT|DONE|FAIL|SEARCH[ _]DOCS)\b")


def read_actions(
    text: str, seen: Observation, frame: Frame, options: AgentOptions
) -> list[Action | SearchDocs]:
    actions: list[Action | SearchDocs] = []
    for piece in _pieces(text):
        if word := read_word(piece):
            actions.append(word)
            continue
        code, _, last_line = piece.rpartition("\n")
        word = read_word(last_line) if _WORD.match(last_line) else None
        code = code if word else piece
        names = _element_points(code, seen, frame) if "text" in senses(options) else []
        actions += [_python([*scaling(frame), *names, code]), *([word] if word else [])]
    if SEARCH not in options.abilities and any(isinstance(a, SearchDocs) for a in actions):
        raise UnusableReplyError("There is no manual to search.")
    if not actions:
        raise UnusableReplyError("It has no python block, and no block with WAIT, DONE or FAIL.")
    return actions


def _pieces(text: str) -> list[str]:
    """The blocks that are meant to run, and a closing word outside them."""
    parts = lines_and_blocks(text)
    blocks = [part for part in parts if isinstance(part, Block)]
    if not all(block.closed for block in blocks):
        raise UnusableReplyError("A fenced block in it is not closed.")
    if not blocks and (read_word(text) or text.startswith(("pyautogui.", "import pyautogui"))):
        return [text]
    # Beside blocks that say they are Python, one that says nothing is a quotation.
    labelled = any(block.language in _PYTHON and not read_word(block.text) for block in blocks)
    pieces = [
        textwrap.dedent(block.text).strip("\n") if block.text.startswith(" ") else block.text
        for block in blocks
        if block.language in (_PYTHON if labelled else (*_PYTHON, "")) or read_word(block.text)
    ]
    # In prose only capitals count, since "Done." may be a manner of speaking.
    if isinstance(last := parts[-1], str) and _WORD.match(last) and read_word(last):
        pieces.append(last)
    return [piece.rstrip() for piece in pieces if piece.strip()]


def _element_points(code: str, seen: Observation, frame: Frame) -> list[str]:
    """Define each `element_N` that the code names. Any other is the sandbox's NameError."""
    named = set(re.findall(r"\belement_([0-9]+)\b", code))
    points = {e.id: frame.to_model(e.box.center) for e in seen.elements if str(e.id) in named}
    return [f"element_{number} = ({x:.0f}, {y:.0f})" for number, (x, y) in points.items()]


def _python(lines: list[str]) -> Action:
    try:
        return parse_action({"type": "python", "code": "\n".join(lines)})
    except ActionError as error:
        raise UnusableReplyError(str(error)) from None
