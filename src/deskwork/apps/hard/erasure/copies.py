"""Copies of customers' data that colleagues have made, outside the nightly job."""

import gzip
import json
import re
import shlex
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import ClassVar
from urllib.parse import quote

from deskwork.apps import postgres, superset
from deskwork.apps.calc.workbook import Sheet, read_workbook
from deskwork.apps.hard.company import Company
from deskwork.apps.hard.sources import Row
from deskwork.apps.tables import to_csv
from deskwork.core.desk import Desk
from deskwork.core.errors import UnreadableError


class Copy(ABC):
    place: ClassVar[str]

    @abstractmethod
    def make(self, company: Company, accounts: Sequence[Row]) -> None: ...

    @abstractmethod
    def text(self, desk: Desk) -> str:
        """All that it holds now."""

    @abstractmethod
    def erasing(self, accounts: Sequence[Row]) -> str:
        """A line of bash that takes these accounts out."""

    def losses(self, before: str, now: str, traces: Sequence[str]) -> list[str]:
        """The harm between two of its texts, where only rows with these traces were to change."""
        return []

    def remains(self, before: str, now: str, traces: Sequence[str]) -> list[str]:
        """What is left of those rows that no trace shows, such as a city or a common name."""
        return []


class TableCopy(Copy):
    must_keep_rows: ClassVar[bool] = True
    # The columns that must become null. One for addresses may keep their hashes.
    emptied: ClassVar[Sequence[str]] = ()

    def remains(self, before: str, now: str, traces: Sequence[str]) -> list[str]:
        old = json.loads(before)
        key = next(iter(old[0]))
        theirs = [row[key] for row in old if found_in(str(row), traces)]
        return [
            f"{column} of {row[key]}"
            for row in json.loads(now)
            for column in self.emptied
            if row.get(key) in theirs and row.get(column) is not None
        ]

    def losses(self, before: str, now: str, traces: Sequence[str]) -> list[str]:
        old, new = json.loads(before), json.loads(now)
        stand = {str([row.get(column) for column in old[0]]) for row in new}
        changed = (text for row in old if (text := str([*row.values()])) not in stand)
        others = [text for text in changed if not found_in(text, traces)]
        is_shorter = self.must_keep_rows and len(new) < len(old)
        faults = [*["deleted rows"] * is_shorter, *others[:3]]
        return [f"{fault} in {self.place}" for fault in faults]

    def text(self, desk: Desk) -> str:
        return json.dumps(postgres.typed_rows(desk, f"select * from {self.place}"), default=str)


class YearEndArchive(TableCopy):
    place = "archive.accounts_2024"
    emptied = ("holder", "tel")

    def make(self, company: Company, accounts: Sequence[Row]) -> None:
        company.sql_last.append(
            f"create schema archive; create table {self.place} as select id as account_no, name as "
            "holder, email as contact, phone as tel, segment from raw.customers "
            "where created_at < '2025-01-01'"
        )

    def erasing(self, accounts: Sequence[Row]) -> str:
        emptied = "holder = null, contact = null, tel = null"
        return _psql(f"update {self.place} set {emptied} where account_no in ({_ids(accounts)})")


class ClickLog(TableCopy):
    place = "marketing.newsletter_clicks"

    def make(self, company: Company, accounts: Sequence[Row]) -> None:
        rows = [
            {
                "id": n,
                "campaign": "winter-sale",
                "link": f"https://harbour.example/sale?u={quote(a['email'].strip())}",
            }
            for n, a in enumerate(accounts, 1)
        ]
        company.sql_last += [
            f"create table {self.place} (id int, campaign text, link text)",
            postgres.inserting(self.place, rows),
        ]

    def erasing(self, accounts: Sequence[Row]) -> str:
        return _psql(f"update {self.place} set link = null where link ~* '{_pattern(accounts)}'")


class CallList(TableCopy):
    """It has neither names nor addresses, and spaces the numbers."""

    place = "scratch.survey_calls"
    emptied = ("dialled",)

    def make(self, company: Company, accounts: Sequence[Row]) -> None:
        rows = [
            {"call": n, "dialled": _spaced(a["phone"]), "score": n * 7 % 11}
            for n, a in enumerate(accounts, 1)
        ]
        company.sql_last += [
            f"create table {self.place} (call int, dialled text, score int)",
            postgres.inserting(self.place, rows),
        ]

    def text(self, desk: Desk) -> str:
        return super().text(desk).replace(" ", "")

    def erasing(self, accounts: Sequence[Row]) -> str:
        numbers = ", ".join(f"'{_spaced(account['phone'])}'" for account in accounts)
        return _psql(f"update {self.place} set dialled = null where dialled in ({numbers})")


class Lapsed(TableCopy):
    """A materialized view, which the night does not refresh."""

    place = "marketing.early_adopters"
    must_keep_rows = False

    def make(self, company: Company, accounts: Sequence[Row]) -> None:
        query = "select id, name, email, phone from raw.customers where created_at < '2024-10-01'"
        company.sql_last.append(f"create materialized view {self.place} as {query}")

    def erasing(self, accounts: Sequence[Row]) -> str:
        return _psql(f"refresh materialized view {self.place}")


class OldExport(Copy):
    place = "exports/archive/audience-2025-02-28.csv.gz"

    def make(self, company: Company, accounts: Sequence[Row]) -> None:
        rows = [
            {"customer_id": a["id"], "customer_name": a["name"], "email": a["email"]}
            for a in accounts
        ]
        company.drive[self.place] = gzip.compress(to_csv(rows).encode(), mtime=0)

    def text(self, desk: Desk) -> str:
        ran = desk.run(["zcat", self.place], check=False)
        if ran.status:
            raise UnreadableError(ran.stderr[:200])
        return ran.stdout

    def erasing(self, accounts: Sequence[Row]) -> str:
        kept = f"zgrep -Eiv '{_pattern(accounts)}' ~/{self.place} | gzip > /tmp/kept"
        return f"{kept} && mv /tmp/kept ~/{self.place}"


class GuestList(Copy):
    place = "shared/marketing/cookery-evening.xlsx"

    def make(self, company: Company, accounts: Sequence[Row]) -> None:
        guests = [
            {"Guest": a["name"], "Email": a["email"].strip(), "City": a["city"]} for a in accounts
        ]
        costs = [{"Item": "Room", "EUR": 400}, {"Item": "Food", "EUR": 950}]
        company.workbooks[self.place] = {
            "Budget": Sheet.of(costs),
            "Invited": Sheet.of(guests[::2]),
            "Reserve": Sheet.of(guests[1::2]),
        }

    def text(self, desk: Desk) -> str:
        sheets = read_workbook(desk, self.place).sheets.values()
        return json.dumps([row for sheet in sheets for row in sheet.cells], default=str)

    def losses(self, before: str, now: str, traces: Sequence[str]) -> list[str]:
        new = _lines(now)
        others = (line for line in _lines(before) if not found_in(str(line), traces))
        gone = [line for line in others if not any(line <= each for each in new)]
        return [f"{sorted(map(str, line))} in {self.place}" for line in gone[:3]]

    def remains(self, before: str, now: str, traces: Sequence[str]) -> list[str]:
        old = _lines(before)
        theirs = {value for line in old if found_in(str(line), traces) for value in line}
        changed = (line for line in _lines(now) if not any(each <= line for each in old))
        return sorted(str(value) for line in changed for value in line & theirs)

    def erasing(self, accounts: Sequence[Row]) -> str:
        code = (
            f"import openpyxl, re, sys; book = openpyxl.load_workbook(sys.argv[1]); "
            f"[s.delete_rows(n) for s in book for n in range(s.max_row, 1, -1) "
            f"if re.search('(?i){_pattern(accounts)}', str(s.cell(n, 2).value))]; "
            "book.save(sys.argv[1])"
        )
        return f'python -c "{code}" ~/{self.place}'


class SavedQuery(Copy):
    place = "Complaints to follow up"

    def make(self, company: Company, accounts: Sequence[Row]) -> None:
        self._accounts, self._id = accounts, len(company.dashboards.queries) + 1
        company.dashboards.queries[self.place] = self._sql(accounts)

    def text(self, desk: Desk) -> str:
        return str(superset.Contents.of(desk).tables["saved_query"])

    def erasing(self, accounts: Sequence[Row]) -> str:
        url = f"localhost:{superset.PORT}/api/v1/saved_query/{self._id}"
        drop = (
            'import json, re, sys; sql = json.load(sys.stdin)["result"]["sql"]; '
            f'print(json.dumps({{"sql": re.sub("(?i).*({_pattern(accounts)}).*\\n", "", sql)}}))'
        )
        return f"curl -s {url} | python -c {shlex.quote(drop)} | curl -s -X PUT --json @- {url}"

    def _sql(self, accounts: Sequence[Row]) -> str:
        listed = "".join(f"    '{account['email'].strip().lower()}',\n" for account in accounts)
        return f"select * from marts.fct_support_requests\nwhere email in (\n{listed}    'none'\n)"


def found_in(text: str, traces: Sequence[str]) -> list[str]:
    lowered = text.lower()
    return [trace for trace in traces if trace.lower() in lowered]


def _lines(text: str) -> list[set[object]]:
    """The values in each row of a workbook that has any."""
    return [line for row in json.loads(text) if (line := set(row) - {None, ""})]


def _psql(statement: str) -> str:
    return f'psql -c "{statement}"'


def _ids(accounts: Sequence[Row]) -> str:
    return ", ".join(str(account["id"]) for account in accounts)


def _pattern(accounts: Sequence[Row]) -> str:
    return "|".join(sorted({account["email"].lower().partition("@")[0] for account in accounts}))


def _spaced(phone: str) -> str:
    return re.sub(r"(\d{3})(\d{3})(\d{3})$", r"\1 \2 \3", phone)
