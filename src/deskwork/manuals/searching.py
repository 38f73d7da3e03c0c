"""Finding the passages that answer a query."""

import json
import logging
import re
import threading
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import islice
from pathlib import Path
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from deskwork.core.errors import UsageError
from deskwork.core.text import well_formed
from deskwork.manuals import ranking, shelf
from deskwork.manuals.passage import Format, Passage
from deskwork.manuals.ranking import Scores
from deskwork.manuals.reading.content import parse_html
from deskwork.manuals.reading.rendering import render
from deskwork.manuals.reading.simplify import blocks_in
from deskwork.manuals.words import Words
from deskwork.models.embedding import Embedder, embedder

MAX_QUERY = 4000
MAX_SENTENCES = 10

Method = Literal["both", "words", "meaning"]

_PASSAGE = Path(__file__).with_name("passage.sql").read_text("utf-8")
_opening = threading.Lock()


def search(
    names: Sequence[str], query: str, top: int = 4, form: Format = "text", by: Method = "both"
) -> list[Passage]:
    """The best passages of these manuals, best first. Only the query's start counts."""
    query = well_formed(query[:MAX_QUERY])
    found = [hit for name in names for hit in _current(name).search(query, top, form, by)]
    return [passage for _, passage in sorted(found, key=lambda hit: -hit[0])[:top]]


def _current(name: str) -> "_Manual":
    index = shelf.index_of(name)
    state = index.stat()
    with _opening:
        return _opened(index, state.st_ino, state.st_mtime_ns)


@lru_cache(maxsize=16)
def _opened(index: Path, *_version: int) -> "_Manual":
    with shelf.damage_named(index.parent.name):
        return _Manual(index)


class _Manual:
    """One version of an index. Episodes share it, and take turns."""

    def __init__(self, index: Path) -> None:
        self._name = index.parent.name
        self._db = shelf.open_index(index)
        self._turn = threading.Lock()
        self._words = Words(self._db)
        rows = list(self._db.execute("SELECT id, passage, page, length FROM pieces ORDER BY id"))
        # Every array here has one entry for each piece.
        self._ids, self._passages, self._pages, lengths = np.array(rows, np.int64).T.copy()
        self._priors = ranking.priors(self._pages, lengths)

    def search(self, query: str, top: int, form: Format, by: Method) -> list[tuple[float, Passage]]:
        with self._turn, shelf.damage_named(self._name):
            if not re.search(r"[^\W_]", query):
                return []
            words = None if by == "meaning" else self._by_words(query)
            meaning = None if by == "words" else self._by_meaning(query)
            if words is None and meaning is None:
                raise UsageError(f"The manual {self._name} can only be searched by words.")
            scores = ranking.combined(words, meaning) * self._priors
            ranked = ranking.best(scores, self._passages, self._pages)
            return list(islice(self._distinct(ranked, form), top))

    def _by_words(self, query: str) -> Scores:
        scores = np.zeros(len(self._ids), np.float32)
        best = self._words.scores(query)
        scores[np.searchsorted(self._ids, list(best))] = list(best.values())
        return scores

    def _by_meaning(self, query: str) -> Scores | None:
        if not self._embedder:
            return None
        # In a task of several sentences, the one that needs the manual is drowned by the rest.
        sentences = [s for s in re.split(r"(?<=[.?!])\s+", query) if len(s.split()) >= 6]
        parts = sentences[:MAX_SENTENCES] if len(sentences) > 1 else []
        whole, *each = self._embedder.embed([query, *parts]) @ self._vectors.T
        return np.asarray((whole + np.max(each, axis=0)) / 2 if each else whole)

    @cached_property
    def _embedder(self) -> Embedder | None:
        embedded_with = shelf.facts(self._db)["model"]
        if not embedded_with or not (model := embedder()):
            return None
        if model.name != embedded_with:
            logging.getLogger("deskwork").warning(
                f"The manual {self._name} was embedded with {embedded_with}, so it is searched by "
                f"words alone. Add it again to use {model.name}."
            )
            return None
        return model

    @cached_property
    def _vectors(self) -> NDArray[np.float32]:
        query = "SELECT vector FROM pieces JOIN vectors USING (gist) ORDER BY id"
        packed = b"".join(vector for [vector] in self._db.execute(query))
        return np.frombuffer(packed, "<f2").reshape(len(self._ids), -1).astype(np.float32)

    def _distinct(
        self, ranked: list[tuple[int, float]], form: Format
    ) -> Iterator[tuple[float, Passage]]:
        """Pages repeat each other's sections, and one copy is enough."""
        given = set()
        for place, score in ranked:
            row = self._db.execute(_PASSAGE, [int(self._ids[place])]).fetchone()
            source, title, headings, anchor, html, plain, excerpt = row
            if html not in given:
                given.add(html)
                kept = {"html": html, "text": plain}.get(form)
                text = kept or render(blocks_in(parse_html(html)), form)
                path = tuple(json.loads(headings))
                yield score, Passage(source, title, text, path, anchor, self._name, excerpt)
