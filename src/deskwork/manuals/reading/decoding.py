"""A page's text, less the characters that are no part of it."""

import re

from deskwork.host.decoding import decode
from deskwork.manuals.document import Document, UnreadablePageError

# A terminal's colour codes, and characters that no text holds.
_CONTROLS = re.compile(
    r"\x1b\[[\d;]{0,20}m|[\x00-\x08\x0b\x0c\x0e-\x1f\x7f\ud800-\udfff\ufeff\ufffe\uffff]"
)


def text_of(document: Document) -> str:
    try:
        text = decode(document.content, is_page=True, declared=document.encoding).text
    except UnicodeError as error:
        raise UnreadablePageError(str(error)) from None
    if not (text := _CONTROLS.sub("", text)).strip():
        raise UnreadablePageError("empty")
    return text.replace("\r\n", "\n").replace("\r", "\n")
