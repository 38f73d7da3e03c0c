"""The next version of a manual's index. It survives an interruption, and no search sees it."""

import json
import os
import re
import shutil
import sqlite3
import time
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path

from deskwork.manuals import shelf
from deskwork.manuals.reading.rendering import render
from deskwork.manuals.reading.splitting import Section, pieces
from deskwork.models.embedding import Embedder

# Embedding costs by the token, and a passage's opening says what it is about.
GIST = 260
BATCH = 256
# A crawl that is resumed later than this asks for every page again.
RESUME_SECONDS = 24 * 3600

_NUMBERING = re.compile(r"^(Chapter |Appendix )?(\d+|[A-Z])\.[\d.]* ")
_UNEMBEDDED = "FROM gists WHERE id NOT IN (SELECT gist FROM vectors WHERE model = ?)"


class Draft:
    def __init__(self, folder: Path) -> None:
        self._index = folder / shelf.INDEX
        self._path = folder / "draft" / shelf.INDEX
        is_resumed = self._path.exists()
        if not is_resumed:
            self._create()
        self._db = sqlite3.connect(self._path)
        self._db.execute("PRAGMA foreign_keys = ON")
        now = time.time()
        began = shelf.facts(self._db).get("began", now) if is_resumed else now
        self.began: float = max(began, now - RESUME_SECONDS)
        self._note(began=self.began)
        self._saved = time.monotonic()

    def held(self, source: str, digest: bytes) -> tuple[bool, str | None]:
        """Whether this very page is here, and if it has no passages, why."""
        query = "SELECT skipped FROM pages WHERE source = ? AND digest = ?"
        row = self._db.execute(query, [source, digest]).fetchone()
        return row is not None, row and row[0]

    def put(self, source: str, digest: bytes, title: str, sections: list[Section]) -> None:
        page = self._replace(source, digest, title, None)
        for section in sections:
            # A heading counts once, in its own column.
            body = section.blocks[1:] if section.blocks[0].level else section.blocks
            texts = pieces(render(body, "text"))
            passage = self._insert(
                "INSERT INTO passages VALUES (NULL, ?, ?, ?, ?, ?)",
                *(page, json.dumps(section.headings), section.anchor),
                render(section.blocks, "html"),
                render(section.blocks, "text") if len(texts) > 1 else None,
            )
            for text in texts:
                gist = self._gist_id(_gist(title, section.headings, text))
                place = passage, page, gist, len(text)
                piece = self._insert("INSERT INTO pieces VALUES (NULL, ?, ?, ?, ?)", *place)
                self._insert(
                    "INSERT INTO words (rowid, title, headings, text) VALUES (?, ?, ?, ?)",
                    *(piece, title, "\n".join(section.headings), text),
                )
        # Only here, between pages, so that no page is ever saved in part.
        if time.monotonic() - self._saved > 2:
            self._db.commit()
            self._saved = time.monotonic()

    def put_skipped(self, source: str, digest: bytes, reason: str) -> None:
        self._replace(source, digest, None, reason)

    def keep_only(self, sources: set[str]) -> int:
        """Drop every other page, and return how many of them had passages."""
        held = self._db.execute("SELECT source, skipped FROM pages")
        gone = {source: skipped for source, skipped in held if source not in sources}
        self._db.executemany("DELETE FROM pages WHERE source = ?", zip(gone))
        self._db.execute("DELETE FROM gists WHERE id NOT IN (SELECT gist FROM pieces)")
        self._db.commit()
        return sum(not skipped for skipped in gone.values())

    def unembedded(self, model: str) -> int:
        return int(self._db.execute(f"SELECT count(*) {_UNEMBEDDED}", [model]).fetchone()[0])

    def embed(self, embedder: Embedder) -> Iterator[int]:
        """Give each gist its vector. Yields the size of each batch once it is saved."""
        waiting = [id_ for [id_] in self._db.execute(f"SELECT id {_UNEMBEDDED}", [embedder.name])]
        for start in range(0, len(waiting), BATCH):
            ids = waiting[start : start + BATCH]
            query = "SELECT text FROM gists WHERE id = ?"
            vectors = embedder.embed([self._db.execute(query, [id_]).fetchone()[0] for id_ in ids])
            for id_, vector in zip(ids, vectors.astype("<f2"), strict=True):
                self._insert(
                    "REPLACE INTO vectors VALUES (?, ?, ?)", id_, embedder.name, vector.tobytes()
                )
            self._db.commit()
            yield len(ids)

    def publish_copy(self, source: str) -> None:
        """Let searches see it as it stands, and go on."""
        self._sign(source)
        copy = self._path.with_name("copy")
        shutil.copyfile(self._path, copy)
        _move_whole(copy, self._index)

    def publish(self, source: str) -> None:
        self._sign(source)
        self._db.close()
        _move_whole(self._path, self._index)

    def close(self) -> None:
        self._db.close()

    def _create(self) -> None:
        shutil.rmtree(self._path.parent, ignore_errors=True)
        self._path.parent.mkdir(parents=True)
        start = self._path.with_name("copy")
        if self._index.exists():
            shelf.open_index(self._index).close()  # A later format is refused.
            shutil.copyfile(self._index, start)
        else:
            db = sqlite3.connect(start)
            db.executescript(Path(__file__).with_name("index.sql").read_text("utf-8"))
            db.execute(f"PRAGMA user_version = {shelf.FORMAT}")
            db.close()
        _move_whole(start, self._path)

    def _sign(self, source: str) -> None:
        row = self._db.execute("SELECT model FROM vectors LIMIT 1").fetchone()
        model = row[0] if row and not self.unembedded(row[0]) else None
        self._note(source=source, added=f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ}", model=model)

    def _note(self, **facts: object) -> None:
        self._db.executemany("REPLACE INTO facts VALUES (?, ?)", facts.items())
        self._db.commit()

    def _replace(self, source: str, digest: bytes, title: str | None, skipped: str | None) -> int:
        self._db.execute("DELETE FROM pages WHERE source = ?", [source])
        return self._insert(
            "INSERT INTO pages VALUES (NULL, ?, ?, ?, ?)", source, digest, title, skipped
        )

    def _gist_id(self, text: str) -> int:
        row = self._db.execute("SELECT id FROM gists WHERE text = ?", [text]).fetchone()
        return int(row[0]) if row else self._insert("INSERT INTO gists VALUES (NULL, ?)", text)

    def _insert(self, statement: str, *values: object) -> int:
        return self._db.execute(statement, values).lastrowid or 0


def _gist(title: str, headings: tuple[str, ...], text: str) -> str:
    names = dict.fromkeys(_NUMBERING.sub("", name)[:80] for name in (title, *headings[-1:]))
    whole = " ".join(f"{': '.join(names)}. {text[: 4 * GIST]}".split())
    return whole if len(whole) <= GIST else whole[:GIST].rsplit(" ", 1)[0]


def _move_whole(file: Path, place: Path) -> None:
    with file.open("rb+") as written:
        os.fsync(written.fileno())
    file.replace(place)
