import re
from functools import cache, partial
from string import Template

from deskwork.apps import superset
from deskwork.apps.superset import courier, moves
from deskwork.apps.superset.contents import Item
from deskwork.apps.superset.courier_task import CourierTask
from deskwork.apps.superset.server import SCRIPTS
from deskwork.apps.tables import Row, same_rows
from deskwork.core.checks import Check
from deskwork.core.desk import Desk
from deskwork.core.errors import UnreadableError
from deskwork.core.steps import Find, Step, click, wait_for, write
from deskwork.core.task import Attempt, Mistake

COLUMNS = ["customer", "shipments", "claimed"]
RIGHT = "it has the right rows"
ELSEWHERE = "it is right on other data too"
TEXT_OR_COMMENT = re.compile(r"""(?s)'[^']*'|"[^"]*"|--[^\n]*|/\*.*?(?:\*/|\Z)""")
# A subquery's limit is followed by its bracket, and a negative one is no limit.
LAST_LIMIT = re.compile(r"(?i)\blimit\s+(?:\d+\s*,\s*)?\d+(?:\s+offset\s+\d+)?[\s;]*\Z")
# A subquery may pick one row, but any other limit is a cap that more rows would outgrow.
CAP = re.compile(r"(?i)\blimit\b(?!\s*(?:-\s*\d+\s*(?:[);]|offset\b|\Z)|1\s*(?:\)|offset\b)))")


class SaveVirtualDataset(CourierTask):
    """Tests a query in SQL Lab whose join multiplies rows, and saving it as a dataset."""

    def draw(self) -> None:
        self.segment = self.random.choice(courier.SEGMENTS)
        self.name = f"{self.segment.lower()}_{self.random.choice(['claims', 'accounts', 'risk'])}"
        self.plant(self.data)

    def plant(self, data: courier.Warehouse) -> courier.Warehouse:
        """One customer sends parcels and claims nothing, and another claims one amount thrice.

        Two more have the same name.
        """
        sent = courier.grouped(data.shipments, "customer_id")
        customers = courier.grouped(data.customers, "segment")[self.segment]
        content, unlucky, one, namesake, *_ = customers
        namesake["customer"] = one["customer"]
        spared = {shipment["shipment_id"] for shipment in sent[content["customer_id"]]}
        data.claims[:] = [claim for claim in data.claims if claim["shipment_id"] not in spared]
        first, second, *_ = sent[unlucky["customer_id"]]
        for number, shipment in enumerate([first, first, second], 51):
            claim = {"claim_id": number, "shipment_id": shipment["shipment_id"], "amount": 24.5}
            data.claims.append(claim)
        return data

    def other_data(self) -> courier.Warehouse:
        """It has more customers, some of whose rows are alike, and a segment with a like name."""
        other = self.plant(super().other_data())
        for number, segment in enumerate([self.segment] * 100 + [f"{self.segment} export"], 101):
            other.customers.append({"customer_id": number, "customer": "Yew", "segment": segment})
        return other

    def furnish(self, desk: Desk) -> tuple[str, str]:
        return f"/sqllab/?dbid={self.database}&schema=main&new=true", "Untitled Query"

    def goal(self) -> str:
        return (
            f"In Superset, save a virtual dataset named {self.name} on the database Courier, from "
            "its tables customers, shipments and claims. It has one row for every customer in the "
            f"segment {self.segment}, and three columns: customer (the name, which two may share), "
            "shipments (how many they sent, whatever the status) and claimed (the total amount of "
            "the claims on those shipments). Both numbers are 0 where there is nothing to count. "
            "It must stay right when the tables' rows change. Add or change nothing else."
        )

    def sql(self, count: str = "COUNT(DISTINCT s.shipment_id)") -> str:
        text = (SCRIPTS / "claims_by_customer.sql").read_text().strip()
        return Template(text).substitute(count=count, segment=self.segment)

    def steps(self) -> list[Step]:
        return [
            write("Replace the text in the SQL editor with {}.", self.sql(), moves.EDITOR),
            click('Click the "Run" button.', Find("button", "Run")),
            wait_for("Wait until the results show {}.", "8 rows"),
            click('Click the "Save dataset" button.', Find("button", "Save dataset")),
            write("Type {} as the name.", self.name, Find("textbox", "Dataset name")),
            click('Click "Save & Explore".', Find("button", "Save & Explore")),
            wait_for("Wait until a new tab shows {}.", "Chart Source"),
        ]

    def rows(self, data: courier.Warehouse) -> list[Row]:
        sent = courier.grouped(data.shipments, "customer_id")
        rows: list[Row] = []
        for customer in courier.grouped(data.customers, "segment")[self.segment]:
            ids = {shipment["shipment_id"] for shipment in sent.get(customer["customer_id"], [])}
            claimed = sum(claim["amount"] for claim in data.claims if claim["shipment_id"] in ids)
            rows.append(dict(zip(COLUMNS, (customer["customer"], len(ids), claimed), strict=True)))
        return rows

    def check(self, desk: Desk) -> list[Check]:
        @cache
        def dataset() -> Item:
            return superset.Contents.of(desk).get("dataset", self.name)

        def described() -> tuple[int, bool, list[str]]:
            details = dataset().details
            columns = sorted(name.lower() for name in details["columns"])
            return details["database"], bool(details["sql"]), columns

        found = cache(lambda: superset.query(desk, dataset().id, [*dataset().details["columns"]]))
        other = self.other_data()
        same = partial(same_rows, places=2, strict=True, kind="goal", weight=2)

        def elsewhere() -> list[Row]:
            # Enough customers would pass any limit, but so many could time a right query out.
            if is_limited(dataset().details["sql"] or ""):
                raise UnreadableError("its LIMIT would drop customers once there are more")
            return other.rerun(desk, found()).readable()

        return [
            Check.equal(
                "it is a virtual dataset on Courier, with the three columns",
                expected=(self.database, True, sorted(COLUMNS)),
                found=described,
                kind="goal",
            ),
            same(RIGHT, expected=self.rows(self.data), found=lambda: found().readable()),
            same(ELSEWHERE, expected=self.rows(other), found=elsewhere),
            *self.guards(desk, but=[f"dataset {self.name}"]),
        ]

    def save(self, desk: Desk, sql: str) -> None:
        superset.add_dataset(desk, self.database, self.name, sql=sql)

    def mistakes(self) -> list[Mistake]:
        rows = (list(row.values()) for row in self.rows(self.data))
        by_hand = " UNION ALL ".join(
            "SELECT '{}' AS customer, {} AS shipments, {} AS claimed".format(*row) for row in rows
        )
        customers = courier.grouped(self.data.customers, "segment")[self.segment]
        ids = tuple(customer["customer_id"] for customer in customers)
        listed = self.sql().replace(f"segment = '{self.segment}'", f"customer_id IN {ids}")
        return [
            Mistake(
                "lists the segment's customers by id",
                apply=partial(self.save, sql=listed),
                caught_by=ELSEWHERE,
            ),
            Mistake(
                "counts a shipment once for each claim",
                apply=partial(self.save, sql=self.sql(count="COUNT(s.shipment_id)")),
                caught_by=RIGHT,
            ),
            Mistake(
                "adds equal amounts once",
                apply=partial(self.save, sql=self.sql().replace("SUM(", "SUM(DISTINCT ")),
                caught_by=RIGHT,
            ),
            Mistake(
                "has the text 0 where nothing was claimed",
                apply=partial(self.save, sql=self.sql().replace(", 0)", ", '0')")),
                caught_by=RIGHT,
            ),
            Mistake(
                "leaves a limit on",
                apply=partial(self.save, sql=f"{self.sql()} LIMIT 1000"),
                caught_by=ELSEWHERE,
            ),
            Mistake(
                "types the rows in",
                apply=partial(self.save, sql=by_hand),
                caught_by=ELSEWHERE,
            ),
        ]

    def alternatives(self) -> list[Attempt]:
        count = "(SELECT COUNT(*) FROM shipments WHERE customer_id = c.customer_id)"
        return [Attempt("counts in a subquery", apply=partial(self.save, sql=self.sql(count)))]


def is_limited(sql: str) -> bool:
    """Whether the query, or a subquery that gives several rows, stops at a number of rows."""
    code = TEXT_OR_COMMENT.sub(" ", sql)
    return bool(LAST_LIMIT.search(code) or CAP.search(code))
