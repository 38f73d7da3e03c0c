"""Marking what a page or a program wrote, so that it cannot pass for an instruction."""

import re
import secrets

from deskwork.core.text import well_formed
from deskwork.prompting.prompts import prompt

_LIKE_A_TAG = re.compile(r"<(?=[\s/]{0,9}untrusted)", re.IGNORECASE)


class DataMarker:
    """Delimiters that hold a random key, which a page cannot know."""

    def __init__(self) -> None:
        self._key = secrets.token_hex(4)
        self._tag = f"untrusted-{self._key}"
        self.rule = prompt(__file__, "data", tag=self._tag)

    def wrap(self, text: str) -> str:
        # A model can be talked into typing the key into the page, so the key alone is no defence.
        text = _LIKE_A_TAG.sub("&lt;", text).replace(self._key, "[key]")
        return f"<{self._tag}>\n{well_formed(text)}\n</{self._tag}>"
