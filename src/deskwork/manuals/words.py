"""Scoring pieces by the words that they share with a query, with FTS5's BM25."""

import re
import sqlite3
from collections import defaultdict
from functools import lru_cache
from itertools import pairwise
from pathlib import Path

MAX_TERMS = 64
# Scoring costs by the match. Past this many, the commonest words, which say least, are left out.
MAX_MATCHES = 15_000
CANDIDATES = 500
PAIR_WEIGHT = 0.5
# What a piece gains for being the only one that holds a name, or all of a short query.
EXACT = 2.0
MAX_EXACT = 20
SHORT_QUERY = 3

_STOP_WORDS = frozenset(Path(__file__).with_name("stop_words.txt").read_text("utf-8").split())
# Such as work_mem, E1500, profiles.yml or --full-refresh, of which embeddings make little.
_NAME = re.compile(r"\w[_./:][^\W_]|[^\W\d_]\d|^\W?--\w")
# The weights are those of the title, the headings and the text.
_BEST = "SELECT rowid, -bm25(words, 2, 2, 1) FROM words WHERE words MATCH ? ORDER BY 2 DESC LIMIT ?"


class Words:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self._matches = lru_cache(maxsize=10_000)(self._count)

    def scores(self, query: str) -> dict[int, float]:
        """The best pieces' scores, by id. The best by BM25 has 1, before any gain for exactness."""
        wanted = terms(query)
        sums = defaultdict(float, self._ranked(wanted))
        for piece, score in self._ranked(_pairs(query)):
            sums[piece] += PAIR_WEIGHT * score
        best = max(sums.values(), default=0)
        scores = defaultdict(float, {piece: score / best for piece, score in sums.items()})
        exact = {_phrase(name) for name in query.split()[:MAX_TERMS] if _NAME.search(name)}
        if 0 < len(wanted) <= SHORT_QUERY:
            exact.add(" AND ".join(wanted))
        for match in exact:
            if 0 < (count := self._matches(match)) <= MAX_EXACT:
                for [piece] in self._db.execute("SELECT rowid FROM words(?)", [match]):
                    scores[piece] += EXACT / count**0.5
        return scores

    def _ranked(self, wanted: list[str]) -> list[tuple[int, float]]:
        chosen: list[str] = []
        matches = 0
        for term in sorted(filter(self._matches, wanted), key=self._matches):
            matches += self._matches(term)
            if chosen and matches > MAX_MATCHES:
                break
            chosen.append(term)
        return list(self._db.execute(_BEST, [" OR ".join(chosen), CANDIDATES])) if chosen else []

    def _count(self, match: str) -> int:
        return int(self._db.execute("SELECT count(*) FROM words(?)", [match]).fetchone()[0])


def _pairs(query: str) -> list[str]:
    """Neighbouring words, such as "primary key", which say more together than apart."""
    pairs = pairwise(re.findall(r"\w+|[^\w\s-]", query.lower()))
    telling = (p for p in pairs if all(w[0].isalnum() and w not in _STOP_WORDS for w in p))
    return [_phrase(" ".join(pair)) for pair in dict.fromkeys(telling)][:MAX_TERMS]


def _phrase(text: str) -> str:
    return '"' + " ".join(re.findall(r"[^\W_]+", text.lower())) + '"'


def terms(query: str) -> list[str]:
    """Its words as FTS5 strings. Only letters, digits and underscores pass, so no operator."""
    words = [word for word in re.findall(r"\w+", query.lower()) if word.strip("_")]
    telling = [word for word in words if word not in _STOP_WORDS] or words
    return [f'"{word}"' for word in dict.fromkeys(telling)][:MAX_TERMS]
