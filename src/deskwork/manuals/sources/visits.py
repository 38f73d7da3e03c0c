"""The answers that a site has given, kept so that a crawl can resume and ask only for changes."""

import json
import sqlite3
import time
import zlib
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import httpx2


@dataclass(frozen=True)
class Answer:
    status: int
    headers: dict[str, str] = field(default_factory=dict)
    body: bytes = b""

    @property
    def charset(self) -> str | None:
        return httpx2.Response(200, headers=httpx2.Headers(self.headers, "utf-8")).charset_encoding


class Visits:
    def __init__(self, path: Path, since: float) -> None:
        self._path = path
        # Answers from this time on belong to the add that is under way.
        self._since = since

    @cached_property
    def _db(self) -> sqlite3.Connection:
        db = sqlite3.connect(self._path, isolation_level=None)
        db.execute("PRAGMA synchronous = OFF")
        db.executescript(Path(__file__).with_suffix(".sql").read_text("utf-8"))
        return db

    def last(self, url: str) -> tuple[Answer | None, bool]:
        """The last answer from this address, and whether it is recent enough to stand."""
        query = "SELECT time, status, headers, body FROM visits_1 WHERE url = ?"
        if not (row := self._db.execute(query, [url]).fetchone()):
            return None, False
        return Answer(row[1], json.loads(row[2]), zlib.decompress(row[3])), row[0] >= self._since

    def keep(self, url: str, answer: Answer) -> None:
        row = (
            url,
            time.time(),
            answer.status,
            json.dumps(answer.headers),
            zlib.compress(answer.body),
        )
        self._db.execute("REPLACE INTO visits_1 VALUES (?, ?, ?, ?, ?)", row)

    def close(self) -> None:
        if "_db" in vars(self):
            self._db.close()
