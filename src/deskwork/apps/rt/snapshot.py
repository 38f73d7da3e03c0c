"""All that RT holds, as facts that can be compared with those of another time.

A fact's path is a thing and a part of it: "ticket 12/Status", "ticket 12/Requestor/carla",
"ticket 12/links/RefersTo", "asset 3/HeldBy/dev", "queue Access/Description", "user mei/RealName",
"group On call/SavedSearch/Triage" or "ACL 7/RightName". A part's history lies below it, so a change
that was undone still shows. Messages are "ticket 12/Correspond" and "ticket 12/Comment".
"""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from fnmatch import fnmatchcase
from typing import Any

from deskwork.apps.changes import changed_paths
from deskwork.apps.rt import DATABASE
from deskwork.apps.rt.records import ME, NOBODY
from deskwork.apps.rt.state import KEPT, run_script
from deskwork.core.checks import Check
from deskwork.core.desk import Desk

Row = Mapping[str, Any]
Fact = tuple[str, object]

# The tables of things that have parts, with the column that names them.
_THINGS = {"Ticket": "id", "Asset": "id", "Queue": "Name", "User": "Name", "Group": "Name"}
# RT sets these by itself. Setting a date by hand shows in the history.
_BOOKKEEPING = {
    "id", "Created", "Creator", "LastUpdated", "LastUpdatedBy", "Started", "Resolved", "Told",
    "AuthToken",
}  # fmt: skip
_UNSET = (None, "", 0, "1970-01-01 00:00:00")
_CACHES = ("*CacheNeedsUpdate", "User-*-SeenUpTo")
# The user whose changes are the work of RT's own rules.
_SYSTEM = 1


class Snapshot:
    def __init__(self, desk: Desk) -> None:
        self.facts: dict[str, list[object]] = defaultdict(list)
        for path, value in _Database(json.loads(run_script(desk, "tables.pl", DATABASE))).facts():
            self.facts[path].append(value)

    def unchanged(self, desk: Desk, *, but: Sequence[str] = ()) -> Check:
        """A guard: nothing was added, deleted or altered since, `but` at or below these globs.

        The signed-in user's preferences, bookmarks, tokens and private searches do not count.
        """

        def changed() -> list[str]:
            return changed_paths(self.facts, Snapshot(desk).facts, but)

        return Check.equal(KEPT, expected=[], found=changed, kind="guard")


class _Database:
    def __init__(self, tables: dict[str, list[Row]]) -> None:
        self._tables = tables
        self._paths = {
            (f"RT::{kind}", row["id"]): f"{kind.lower()} {_name(row[column])}"
            for kind, column in _THINGS.items()
            for row in tables[f"{kind}s"]
        }
        # RT keeps the people in a role as a group, which it makes when it first needs it.
        self._roles = {
            row["id"]: f"{self._path(row['Domain'].removesuffix('-Role'), row['Instance'])}/"
            f"{row['Name']}"
            for row in tables["Groups"]
            if row["Domain"].endswith("-Role")
        }
        self._hidden = {row["id"] for row in tables["Groups"] if row["Domain"] == "ACLEquivalence"}
        self._hidden |= self._roles.keys()

    def facts(self) -> Iterator[Fact]:
        readers = {
            "Attributes": self._attribute,
            "AuthTokens": self._token,
            "GroupMembers": self._member,
            "Links": self._link,
            "Principals": self._principal,
            "Transactions": self._transaction,
        }
        for table, rows in self._tables.items():
            for row in rows:
                yield from readers[table](row) if table in readers else self._columns(table, row)

    def _path(self, kind: str, number: int) -> str:
        return self._paths.get((kind, number), f"{kind} {number}")

    def _person(self, number: int) -> str:
        return self._paths.get(("RT::User", number)) or self._path("RT::Group", number)

    def _columns(self, table: str, row: Row) -> Iterator[Fact]:
        if table == "Groups" and row["id"] in self._hidden:
            return
        path = self._paths.get((f"RT::{table[:-1]}", row["id"]), f"{table} {row['id']}")
        yield path, True
        for column, value in row.items():
            # A form that is saved as it is turns a null into an empty text.
            if column not in _BOOKKEEPING and value not in _UNSET:
                yield f"{path}/{column}", value

    def _attribute(self, row: Row) -> Iterator[Fact]:
        path = self._path(row["ObjectType"], row["ObjectId"])
        is_record = row["ObjectType"] in ("RT::Attribute", "RT::Transaction")
        is_cache = any(fnmatchcase(row["Name"], glob) for glob in _CACHES)
        if not (path == f"user {ME}" or is_record or is_cache):
            yield f"{path}/{row['Name']}/{_name(row['Description'])}", row["Content"]

    def _token(self, row: Row) -> Iterator[Fact]:
        if (owner := self._person(row["Owner"])) != f"user {ME}":
            yield f"{owner}/tokens", row["id"]

    def _member(self, row: Row) -> Iterator[Fact]:
        group = self._roles.get(row["GroupId"]) or self._path("RT::Group", row["GroupId"])
        member = self._person(row["MemberId"]).removeprefix("user ")
        if member != NOBODY:
            yield f"{group}/{member}", True

    def _link(self, row: Row) -> Iterator[Fact]:
        # A private dashboard is linked to its searches.
        if not row["Base"].startswith("attribute:"):
            is_ticket = row["Base"].startswith("fsck.com-rt:")
            base = f"ticket {row['Base'].rpartition('/')[2]}" if is_ticket else _name(row["Base"])
            yield f"{base}/links/{row['Type']}", row["Target"]

    def _principal(self, row: Row) -> Iterator[Fact]:
        if row["Disabled"]:
            yield f"{self._person(row['id'])}/Disabled", True

    def _transaction(self, row: Row) -> Iterator[Fact]:
        kind, number = row["ObjectType"], row["ObjectId"]
        is_unseen = kind in ("RT::Attribute", "RT::AuthToken")
        is_unseen |= kind == "RT::Group" and number in self._hidden
        if not (is_unseen or row["Creator"] == _SYSTEM or row["Field"] == "AuthToken"):
            part = "links/" * row["Type"].endswith("Link") + (row["Field"] or row["Type"])
            yield f"{self._path(kind, number)}/{part}/history", row["NewValue"]


def _name(value: object) -> str:
    return str(value).strip().replace("/", "\N{DIVISION SLASH}")
