"""What is saved in Superset, read from its own database."""

import json
from dataclasses import dataclass, replace
from typing import Any, Literal

from deskwork.apps.superset.server import SCRIPTS, run_script
from deskwork.core.desk import Desk
from deskwork.core.errors import UnreadableError
from deskwork.core.outcome import Check

METADATA = ".superset/superset.db"
KEPT = "the rest of Superset is unchanged"

Kind = Literal["database", "dataset", "chart", "dashboard", "role", "user", "rule"]


@dataclass(frozen=True)
class Item:
    kind: Kind
    id: int
    name: str
    # As scripts/contents.sql lists them for this kind.
    details: dict[str, Any]

    def __str__(self) -> str:
        return f"{self.kind} {self.name}"


@dataclass(frozen=True)
class Contents:
    items: list[Item]

    @classmethod
    def of(cls, desk: Desk) -> "Contents":
        listing = (SCRIPTS / "contents.sql").read_text()
        [rows] = run_script(desk, "select", statements=[listing], path=METADATA)["results"]
        return cls([Item(**row | {"details": json.loads(row["details"])}) for row in rows])

    def find(self, kind: Kind, name: str) -> Item | None:
        """The newest of that name, since Superset lets charts and dashboards share one."""
        named = [item for item in self.items if (item.kind, item.name.strip()) == (kind, name)]
        return max(named, key=lambda item: item.id, default=None)

    def get(self, kind: Kind, name: str) -> Item:
        if item := self.find(kind, name):
            return item
        raise UnreadableError(f'Superset has no {kind} named "{name}"')

    def keeps(self, before: "Contents", *, but: str = "", additions: bool = True) -> Check:
        """All that was there is as it was, `but` for one item or a part of one.

        That is a path, such as "chart Sales" or "dataset orders/metrics/revenue".
        """
        spared, *part = but.split("/")

        def rest(item: Item) -> Item:
            if str(item) != spared:
                return item
            return replace(item, details=_without(item.details, part))

        old, new = list(map(rest, before.items)), list(map(rest, self.items))
        changed = [item for item in old if item not in new]
        if not additions:
            changed += [item for item in new if item not in old]
        return Check.equal(KEPT, expected=[], found=sorted(set(map(str, changed))))


def _without(details: dict[str, Any], path: list[str]) -> dict[str, Any]:
    if not path:
        return {}
    key, *deeper = path
    others = {name: value for name, value in details.items() if name != key}
    return others | ({key: _without(details[key], deeper)} if deeper else {})
