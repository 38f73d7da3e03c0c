"""A parcel courier's made-up warehouse, which is a SQLite file."""

import base64
import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing
from datetime import datetime, timedelta
from itertools import product
from random import Random
from typing import Any

from deskwork.apps.superset.results import Result
from deskwork.apps.superset.server import SCRIPTS, run_script
from deskwork.core.checks import Check
from deskwork.core.desk import Desk

FILE = "warehouse/courier.db"
DEPOTS = {
    "North": ("Carlisle", "Durham", "Leeds"),
    "South": ("Brighton", "Reading", "Salisbury"),
    "East": ("Ipswich", "Lincoln", "Norwich"),
    "West": ("Bristol", "Exeter", "Swansea"),
}
REGIONS = tuple(DEPOTS)
PROMISED_DAYS = {"Economy": 5, "Standard": 3, "Express": 1}
SERVICES = tuple(PROMISED_DAYS)
SEGMENTS = ("Retail", "Health", "Industry")
NEW_DEPOT = "Newport"

Record = dict[str, Any]

UNCHANGED = "the warehouse's tables are unchanged"

_SCHEMA = "select tbl_name, sql from sqlite_schema where name not like 'sqlite~_%' escape '~'"
_STATUSES = {"delivered": 78, "returned": 9, "cancelled": 9, "lost": 4}
# All are leap years, as today's is.
_OTHER_YEARS = ("2020", "2024", "2028")
_FAMILIES = ("Alder", "Birch", "Hazel", "Larch", "Maple", "Rowan")
_TRADES = ("Supplies", "Trading", "Works", "Partners")


class Warehouse:
    """Walk-in shipments have no customer, most have no discount, and some have several claims."""

    def __init__(self, random: Random, *, renumbered: bool = False) -> None:
        """If it is `renumbered`, SQL that leans on today's ids, dates or names goes wrong."""
        names = [" ".join(parts) for parts in product(_FAMILIES, _TRADES)]
        random.shuffle(names)
        segments = SEGMENTS[1:] + SEGMENTS[:1] if renumbered else SEGMENTS
        numbers = range(1361, 2081) if renumbered else range(1001, 1721)
        self.customers: list[Record] = [
            {"customer_id": number, "customer": name, "segment": segments[number % 3]}
            for number, name in enumerate(names, 1)
        ]
        # The last few customers have sent nothing yet.
        self.shipments = [_shipment(random, number, len(names) - 3) for number in numbers]
        if renumbered:
            for sent in self.shipments:
                _move_on(random, sent)
            # Some differ from another only in their id.
            self.shipments += [
                sent | {"shipment_id": sent["shipment_id"] + 90_000} for sent in self.shipments[::4]
            ]
        claimed = random.sample(self.shipments, 30)
        self.claims: list[Record] = [
            {"claim_id": number, "shipment_id": sent["shipment_id"], "amount": _money(random, 90)}
            for number, sent in enumerate(claimed + claimed[:20], 1)
        ]
        self._tables = {
            "customers": self.customers,
            "shipments": self.shipments,
            "claims": self.claims,
        }
        self._extensions: list[str] = []

    def __repr__(self) -> str:
        return repr(self._tables)

    def add_column(self, table: str, name: str, values: Sequence[str]) -> None:
        self._extensions.append(f"alter table {table} add {name} TEXT;")
        for row, value in zip(self._tables[table], values, strict=True):
            row[name] = value

    def add_table(self, name: str, types: Mapping[str, str], rows: list[Record]) -> None:
        columns = ", ".join(f"{column} {kind}" for column, kind in types.items())
        self._extensions.append(f"create table {name} ({columns});")
        self._tables[name] = rows

    def image(self) -> bytes:
        """The content of its file."""
        with closing(sqlite3.connect(":memory:")) as database:
            database.executescript(self._script())
            for name, rows in self._tables.items():
                slots = ", ".join(f":{column}" for column in rows[0])
                database.executemany(f"insert into {name} values ({slots})", rows)
            database.commit()
            return database.serialize()

    def rerun(self, desk: Desk, result: Result) -> Result:
        """What the same SQL gives on this data. Values that were filled in by hand then show."""
        if result.error:
            return result
        image = base64.b64encode(self.image()).decode()
        [rows] = run_script(desk, "select", statements=[result.sql], image=image)["results"]
        return Result(rows, result.sql)

    def is_unchanged(self, desk: Desk) -> Check:
        found = select(desk, *(f"select * from {name}" for name in self._tables))
        tables = zip(self._tables.items(), found, strict=True)
        changed = [name for (name, rows), now in tables if rows != now]
        return Check.equal(UNCHANGED, expected=[], found=changed)

    def guard(self, desk: Desk, *, added: str = "") -> Check:
        """Its rows and its schema are as they were, and only the table `added` may be new."""
        with closing(sqlite3.connect(":memory:")) as database:
            schema = set(database.executescript(self._script()).execute(_SCHEMA))

        def changed() -> list[str]:
            listed, *found = select(desk, _SCHEMA, *(f"select * from {n}" for n in self._tables))
            now = {(row["tbl_name"], row["sql"]) for row in listed}
            names = {name for name, _ in schema ^ now} - {added}
            for (name, rows), present in zip(self._tables.items(), found, strict=True):
                if sorted(map(repr, rows)) != sorted(map(repr, present)):
                    names.add(name)
            return sorted(names)

        return Check.equal(UNCHANGED, expected=[], found=changed, kind="guard")

    def _script(self) -> str:
        return "\n".join([(SCRIPTS / "courier.sql").read_text(), *self._extensions])


def select(desk: Desk, *statements: str) -> list[list[Record]]:
    """The rows that each statement finds in the warehouse's file."""
    return list(run_script(desk, "select", statements=statements, path=FILE)["results"])


def grouped(rows: Iterable[Record], column: str) -> dict[Any, list[Record]]:
    groups = defaultdict(list)
    for row in rows:
        groups[row[column]].append(row)
    return dict(groups)


def total(rows: Iterable[Record], column: str) -> float:
    return float(round(sum(row[column] for row in rows), 2))


def _shipment(random: Random, number: int, customers: int) -> Record:
    region, service = random.choice(REGIONS), random.choice(SERVICES)
    [status] = random.choices(list(_STATUSES), list(_STATUSES.values()))
    weight = round(random.uniform(0.3, 28), 1)
    promised = PROMISED_DAYS[service]
    transit = max(1, promised + random.choice([-1, 0, 0, 0, 0, 1, 1, 2, 3, 4]))
    return {
        "shipment_id": number,
        "shipped_at": str(datetime(2024, 1, 1) + timedelta(minutes=random.randrange(366 * 1440))),
        "customer_id": random.randint(1, customers) if random.random() < 0.9 else None,
        "region": region,
        "depot": random.choice(DEPOTS[region]),
        "service": service,
        "status": status,
        "weight_kg": weight,
        "price": round(weight * 0.9 + 12 / promised + _money(random, 6), 2),
        "discount": _money(random, 3) if random.random() < 0.3 else None,
        "promised_days": promised,
        "transit_days": transit if status in ("delivered", "returned") else None,
    }


def _move_on(random: Random, sent: Record) -> None:
    """There are more years and new names, some like the old. No column follows from another."""
    sent["shipped_at"] = sent["shipped_at"].replace("2024", random.choice(_OTHER_YEARS))
    longer = random.choice([0, 0, 2, 4])
    sent["promised_days"] += longer
    if sent["transit_days"]:
        # Some arrive on the same day, long before they are due.
        sent["transit_days"] = sent["transit_days"] + longer if random.random() < 0.9 else 0
    news = {
        "region": f"{sent['region']} Isles",
        "depot": NEW_DEPOT,
        "service": f"{sent['service']} Freight",
        "status": "held",
    }
    sent |= {column: new for column, new in news.items() if random.random() < 0.15}
    if random.random() < 0.25:
        sent["status"] += " in part"


def _money(random: Random, most: int) -> float:
    return random.randint(50, most * 100) / 100
