"""Finding the JSON objects in a reply, with or without fences and prose around it."""

import json
import re
from typing import Any

from deskwork.prompting.replies import Block, UnusableReplyError, lines_and_blocks

# A key without quotes is broken JSON, but a placeholder such as {{secret:NAME}} is only prose.
_START = re.compile(r"""(?:\[\s*)?(?:\{\s*["']|(?<!\{)\{\s*\w+\s*:)""")
# Not strict, because models put real line breaks into strings.
_DECODER = json.JSONDecoder(strict=False)


def json_objects(text: str) -> list[dict[str, Any]]:
    """The objects that a reply gives as its answer, and not those that its prose only mentions."""
    blocks = [part for part in lines_and_blocks(text) if isinstance(part, Block)]
    for language in ("json", ""):
        fenced = [block.text for block in blocks if block.language == language]
        if found := [value for body in fenced for value, _ in _scan(body)]:
            return found
    scanned = _scan(text)
    if apart := [value for value, begins_line in scanned if begins_line]:
        return apart
    if len(scanned) > 1:
        raise UnusableReplyError("Its prose holds several objects. Put the answer in a json block.")
    return [value for value, _ in scanned]


def _scan(text: str) -> list[tuple[dict[str, Any], bool]]:
    """Each outermost object, and whether it or its list stands apart from the prose."""
    found, end = [], 0
    while start := _START.search(text, end):
        before = text[end : start.start()].rpartition("\n")[2]
        try:
            value, end = _DECODER.raw_decode(text, start.start())
        except (ValueError, RecursionError) as error:
            # To skip it would be to run the actions after it without it.
            raise UnusableReplyError(f"Its JSON is not valid: {error}.") from None
        values = value if isinstance(value, list) else [value]
        if not all(isinstance(each, dict) for each in values):
            raise UnusableReplyError("Its JSON list should hold only objects.")
        is_apart = isinstance(value, list) or not any(map(str.isalpha, before))
        found += [(each, is_apart) for each in values]
    return found
