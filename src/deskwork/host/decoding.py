"""The one place where the bytes of a user's file or a manual's page become text."""

from typing import NamedTuple

# A lone £ or ñ fits several code pages about equally, and this one is by far the commonest.
_PRIORS = {"Windows-1252": 1.8}


class Decoded(NamedTuple):
    text: str
    encoding: str


def decode(content: bytes, *, is_page: bool = False, declared: str | None = None) -> Decoded:
    """`declared` is the charset that a server gave. Raises `UnicodeError` with the cause."""
    from chardet import EncodingEra, detect_all

    # Pages often name an ISO encoding, while spreadsheets never save one.
    era = EncodingEra.MODERN_WEB | (EncodingEra.LEGACY_ISO if is_page else 0)
    sample = f'<meta charset="{declared}">'.encode() + content if declared else content
    guesses = detect_all(
        sample,
        ignore_threshold=True,
        encoding_era=era,
        max_bytes=len(sample) + 1,
        prefer_superset=True,
    )
    found = max(guesses, key=lambda g: g["confidence"] * _PRIORS.get(g["encoding"] or "", 1))
    encoding = found["encoding"] or "utf-8"
    text = content.decode(encoding, "replace")
    if "\0" in text or (not found["encoding"] and "\ufffd" in text):
        raise UnicodeError("binary")
    if not encoding.lower().startswith("utf") and _is_damaged_utf8(content):
        raise UnicodeError("UTF-8 mixed with bytes of another encoding")
    return Decoded(text, encoding)


def _is_damaged_utf8(content: bytes) -> bool:
    """No encoding reads such a file rightly: a code page garbles every accent in it."""
    sound = content.decode("utf-8", "ignore")
    strays = len(content.decode("utf-8", "replace")) - len(sound)
    return 0 < strays <= len(sound) - len(sound.encode("ascii", "ignore"))
