"""Keeping code and quoted labels out of reach of the rules that read a sentence."""

import re

_CODE = re.compile(r"^(`{3,})\w*\n(.*?)\n\1$|`([^`\n]*)`", re.MULTILINE | re.DOTALL)
_LABEL = re.compile(r'"[^"\n]*"|“[^”\n]*”' r"|(?<!\w)'[^'\n]*'(?!\w)")
# Code and labels are swapped for one private-use character each, so that no rule reads inside them.
_FIRST_MARK = 0xF0000
MARK = r"[\U000F0000-\U000FFFFD]"


class Hidden:
    """Text with its code and quoted labels swapped for marks."""

    def __init__(self, text: str) -> None:
        self._originals: list[str] = []
        self._contents: list[str] = []
        text = re.sub(MARK, "", text)
        text = _CODE.sub(lambda found: self._hide(found[0], found[2] or found[3] or ""), text)
        self.text = _LABEL.sub(lambda found: self._hide(found[0], found[0][1:-1]), text)

    def _hide(self, original: str, content: str) -> str:
        self._originals.append(self.restore(original))
        self._contents.append(self.restore(content))
        return chr(_FIRST_MARK + len(self._originals) - 1)

    def is_code(self, mark: str) -> bool:
        return self.restore(mark).startswith("`")

    def content(self, text: str) -> str:
        """The text without the quotes or backticks around its hidden parts."""
        return re.sub(MARK, lambda mark: self._contents[ord(mark[0]) - _FIRST_MARK], text)

    def restore(self, text: str) -> str:
        return re.sub(MARK, lambda mark: self._originals[ord(mark[0]) - _FIRST_MARK], text)
