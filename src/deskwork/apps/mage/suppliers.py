"""A table of suppliers, and the files of changes that purchasing sends for it."""

import csv
import io
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from decimal import Decimal
from random import Random

from deskwork.apps import postgres

NAMES = ("changes_250.csv", "changes_251.csv", "changes_252.csv", "changes_253.csv.part")
TABLE = """create table suppliers (code text primary key, name text not null, country text,
credit_limit numeric(10, 2), changed_at timestamp not null)"""
TYPES = {
    "code": "text",
    "name": "text",
    "country": "text",
    "credit_limit": "numeric",
    "changed_at": "timestamp",
}

_HEADINGS = ("Number", "Name", "Country", "Credit limit", "Changed")
_FAMILIES = ("Okafor", "Lindqvist", "O'Hara", "Müller", "Shikongo", "Tanaka", "Duarte", "Novak")
_TRADES = ("Timber", "Fasteners", "Paints; Coatings", "Freight, Ltd", "Glass", "Tools | Parts")
_COUNTRIES = ("DE", "SE", "IE", "JP", "PT", "CZ", "ZA")


@dataclass(frozen=True)
class Supplier:
    code: str
    name: str
    country: str | None
    credit_limit: Decimal | None
    changed_at: datetime


@dataclass(frozen=True)
class Dialect:
    separator: str
    decimal_comma: bool
    # Always with the day first.
    moment: str

    def text(self, rows: list[Supplier]) -> str:
        text = io.StringIO()
        writer = csv.writer(text, delimiter=self.separator, lineterminator="\n")
        writer.writerow(_HEADINGS)
        for row in rows:
            limit = "" if row.credit_limit is None else f"{row.credit_limit:,.2f}"
            if self.decimal_comma:
                limit = limit.translate(str.maketrans(",.", ".,"))
            writer.writerow(
                [row.code, row.name, row.country, limit, f"{row.changed_at:{self.moment}}"]
            )
        return text.getvalue()


class Changes:
    """The table at first, and three files. Each rule of the merge has a row that turns on it."""

    def __init__(self, random: Random, year: int) -> None:
        self._random, self._start = random, datetime(year, 1, 1)
        codes = [f"{n:05}" for n in random.sample(range(100, 9999), 30)]
        self.held = [self._version(code, 20, 30) for code in codes[:18]]
        tied, newer, just_later, emptied, *others = self.held
        minute = timedelta(minutes=1)
        # Read with the month first, or compared as text, these two would change places.
        february, march = datetime(year, 2, 11, 9, 30), datetime(year, 3, 2, 8, 15)
        self.files = [
            [
                replace(self._version(codes[18]), changed_at=march),
                replace(self._version(tied.code), changed_at=tied.changed_at),
                replace(self._version(codes[19]), country="NA"),
                *(self._version(each.code) for each in others[:4]),
            ],
            [
                replace(self._version(newer.code), changed_at=newer.changed_at - minute),
                replace(self._version(emptied.code), country=None, credit_limit=None),
                replace(self._version(codes[20]), name=" de Wit  & Co ", credit_limit=Decimal(0)),
                *(self._version(code) for code in codes[21:27]),
            ],
            [
                replace(self._version(codes[18]), changed_at=february),
                replace(self._version(just_later.code), changed_at=just_later.changed_at + minute),
                *(self._version(each.code, 75, 85) for each in others[2:7]),
                self._version(codes[21], 1, 19),
                self._version(codes[27], 75, 85),
                self._version(codes[27]),
            ],
        ]
        for rows in self.files:
            random.shuffle(rows)
        self.unfinished = [self._version(code, 86, 89) for code in (codes[0], *codes[28:])]

    def _version(self, code: str, first_day: int = 32, last_day: int = 70) -> Supplier:
        random = self._random
        return Supplier(
            code,
            f"{random.choice(_FAMILIES)} {random.choice(_TRADES)}",
            random.choice(_COUNTRIES),
            Decimal(random.randrange(20_000, 4_000_000, 25)) / 100,
            self._start + timedelta(minutes=random.randrange(first_day * 1440, last_day * 1440)),
        )

    def tables(self) -> str:
        return f"{TABLE}; {postgres.inserting('suppliers', [*map(vars, self.held)])}"

    def landing(
        self, folder: str, dialect: Dialect, names: Sequence[str] = NAMES
    ) -> dict[str, str]:
        """The last of the four names is for a file that must not be read."""
        files = zip(names, [*self.files, self.unfinished], strict=True)
        return {f"{folder}/{name}": dialect.text(rows) for name, rows in files}

    def merged(self) -> list[dict[str, object]]:
        latest = {row.code: row for row in self.held}
        for row in (row for rows in self.files for row in rows):
            if row.code not in latest or row.changed_at > latest[row.code].changed_at:
                latest[row.code] = row
        return [*map(vars, latest.values())]
