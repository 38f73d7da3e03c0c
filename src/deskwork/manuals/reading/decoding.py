"""From bytes to text."""

import codecs
import re
from contextlib import suppress

from deskwork.manuals.document import Document, UnreadablePageError

_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
_DECLARED = re.compile(rb"""(?:charset|coding)\s*[=:]\s*["']?([\w-]{2,30})""", re.IGNORECASE)
# A terminal's colour codes, and characters that no text holds.
_CONTROLS = re.compile(
    r"\x1b\[[\d;]{0,20}m|[\x00-\x08\x0b\x0c\x0e-\x1f\x7f\ud800-\udfff\ufffe\uffff]"
)


def decode(document: Document) -> str:
    content = document.content
    marked = next((name for mark, name in _MARKS.items() if content.startswith(mark)), None)
    if not marked and (b"\0" in content or _is_mostly_controls(content)):
        raise UnreadablePageError("binary")
    text = _decoded(content, [marked] if marked else _encodings(document))
    if not (text := _CONTROLS.sub("", text)).strip():
        raise UnreadablePageError("empty")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _is_mostly_controls(content: bytes) -> bool:
    sample = content[:4096]
    return len(re.findall(rb"[\x01-\x08\x0e-\x1a]", sample)) > len(sample) / 25


def _encodings(document: Document) -> list[str]:
    # UTF-8 goes first: little else passes for it, while servers and templates often mislabel it.
    names = ["utf-8-sig", document.encoding or ""]
    names += [name.decode() for name in _DECLARED.findall(document.content[:2048])]
    # Western text has its accents among plain letters. Other scripts have long runs of high bytes.
    runs = [len(run) for run in re.findall(rb"[\x80-\xff]+", document.content[:100_000])]
    if sum(length for length in runs if length > 2) <= sum(runs) / 4:
        names.append("cp1252")
    # As in a browser, Latin-1 means its Windows superset.
    return [re.sub(r"(?i)^(iso-8859-1|latin-?1)$", "cp1252", name) for name in names if name]


def _decoded(content: bytes, encodings: list[str]) -> str:
    for encoding in encodings:
        with suppress(ValueError, LookupError):
            return content.decode(encoding)
    # A stray byte or two does not spoil a page that is otherwise UTF-8.
    text = content.decode("utf-8-sig", errors="replace")
    if text.count("\ufffd") <= len(re.findall(r"[^\x00-\x7f]", text)) / 10:
        return text
    raise UnreadablePageError("in an encoding that it does not name")
