"""Text as words that can be compared: stemmed, and with what else each may stand for."""

import functools
import re
import threading
from dataclasses import dataclass
from difflib import SequenceMatcher
from pathlib import Path

import snowballstemmer

MAX_WORDS = 40
_FILLER = """a an the in on of to for at and or that this these those it its is are be was with from
    by as i you your we our can will should would want need please let lets so then there here which
    into onto s do does some any using use used now just me my them their has have about"""
FILLER = frozenset(_FILLER.split())

_SYMBOLS = {
    "plus": "+＋➕", "x": "×✕✖✗╳", "minus": "−➖", "dots": "⋮⋯", "menu": "☰≡", "check": "✓✔",  # noqa: RUF001
    "next": "›»→>▶►", "previous": "‹«←<◀◄", "star": "★☆⭐", "gear": "⚙", "search": "🔍",  # noqa: RUF001
    "pencil": "✎✏", "trash": "🗑", "refresh": "↻⟳", "down": "▼▾↓", "up": "▲▴↑", "heart": "♥♡❤",
}  # fmt: skip
_NAMED = {symbol: name for name, symbols in _SYMBOLS.items() for symbol in symbols}
# Only where they are the whole label: elsewhere they are punctuation.
_ALONE = {"...": "dots", "…": "dots", "?": "help", "-": "minus", "i": "info"}
_WORD = re.compile(rf"\d+(?:[-.:/]\d+)+|[^\W_]+|[{re.escape(''.join(_NAMED))}]")
_HUMP = re.compile(r"(?<=[a-z]{2})(?=[A-Z][a-z])")
_SHORTCUT = re.compile(r"\(?\b(?:Ctrl|Alt|Shift|Cmd)\s?\+.*|\([A-Z]\d?\)$")

_stemmer = snowballstemmer.stemmer("english")
_stemming = threading.Lock()


@dataclass(frozen=True)
class Word:
    text: str
    stem: str
    # The groups of synonyms.txt that it is in, and the words that it makes with its neighbours.
    meanings: frozenset[str]

    @property
    def is_action(self) -> bool:
        return any(meaning[0] == "!" for meaning in self.meanings)


@dataclass(frozen=True)
class Phrase:
    words: tuple[Word, ...]
    # Those that are not filler, or all if there are no others.
    content: tuple[Word, ...]
    stems: frozenset[str]
    meanings: frozenset[str]
    # The stems in order, between spaces, for finding one phrase in another.
    run: str


def split(text: str) -> list[str]:
    if alone := _ALONE.get(text.strip()):
        return [alone]
    return [_NAMED.get(word, word) for word in _WORD.findall(_HUMP.sub(" ", text).casefold())]


def label(text: str) -> Phrase:
    """A name without the keyboard shortcut that follows it."""
    return phrase(_SHORTCUT.sub("", text) or text)


@functools.lru_cache(maxsize=20_000)
def phrase(text: str, limit: int = MAX_WORDS) -> Phrase:
    return join(words_of(split(text[: 20 * limit])[:limit]))


def join(words: tuple[Word, ...]) -> Phrase:
    return Phrase(
        words,
        tuple(word for word in words if word.text not in FILLER) or words,
        frozenset(word.stem for word in words),
        frozenset().union(*(word.meanings for word in words)),
        f" {' '.join(word.stem for word in words)} ",
    )


def words_of(texts: list[str]) -> tuple[Word, ...]:
    stems = [stem(text) for text in texts]
    meanings = [{f"={text}"} for text in texts]
    # A word of a set phrase loses its own synonyms: the "log" of "log out" is no history.
    is_bound = [text in FILLER and len(texts) > 1 for text in texts]
    for start in range(len(texts)):
        for end in range(start + 2, min(start + 3, len(texts)) + 1):
            groups = _synonyms().get(tuple(stems[start:end]), set())
            joined = {f"={''.join(texts[start:end])}"}  # "user name" is "username".
            for place in range(start, end):
                meanings[place] |= groups | joined
                is_bound[place] |= bool(groups)
        if not is_bound[start]:
            meanings[start] |= _synonyms().get((stems[start],), set())
    return tuple(map(Word, texts, stems, map(frozenset, meanings)))


@functools.lru_cache(maxsize=50_000)
def stem(word: str) -> str:
    with _stemming:  # A stemmer keeps its work in itself.
        return str(_stemmer.stemWord(word))


def holds(whole: Phrase, word: Word) -> float:
    """How surely a phrase has this word: itself, its synonyms, or another spelling of it."""
    if word.stem in whole.stems:
        return 1.0
    if shared := word.meanings & whole.meanings:
        return 0.95 if any(meaning[0] == "=" for meaning in shared) else 0.75
    if len(word.text) < 3 or not word.text.isalpha():
        return 0.0
    alike = (o.text for o in whole.words if o.text[:2] == word.text[:2])
    return 0.65 if any(_spelt_alike(word.text, other) for other in alike) else 0.0


@functools.lru_cache(maxsize=20_000)
def _spelt_alike(one: str, other: str) -> bool:
    short, long = sorted((one, other), key=len)
    if len(short) < 3 or not other.isalpha():
        return False
    return long.startswith(short) or SequenceMatcher(None, one, other).ratio() > 0.85


@functools.cache
def _synonyms() -> dict[tuple[str, ...], set[str]]:
    groups: dict[tuple[str, ...], set[str]] = {}
    lines = Path(__file__).with_name("synonyms.txt").read_text(encoding="utf-8").splitlines()
    for line in (line for line in lines if line[0] != "#"):
        for member in line.lstrip("! ").split(", "):
            groups.setdefault(tuple(map(stem, member.split())), set()).add(line)
    return groups
