"""Making text from pages, models and users' files safe to print and to store."""

import json
import re
from typing import Any

_ESCAPED_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")


def well_formed(text: str) -> str:
    """Each lone surrogate, which UTF-8 cannot hold, becomes a question mark.

    They come from JSON, where a page may cut an emoji in half, and from names that are not UTF-8.
    """
    return text.encode(errors="replace").decode()


def parse_json(text: str) -> Any:
    """As `json.loads`, with every string well formed."""
    value = json.loads(text)
    if _ESCAPED_SURROGATE.search(text):
        return json.loads(well_formed(json.dumps(value, ensure_ascii=False)))
    return value


def printable(value: object) -> str:
    """Without control characters, with which a file or a page could drive the terminal."""
    return "".join(c if c.isprintable() or c == "\n" else " " for c in str(value))
