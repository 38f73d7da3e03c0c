from functools import partial
from glob import escape

from deskwork.apps import pgadmin, postgres
from deskwork.apps.pgadmin import moves, wholesaler
from deskwork.core.checks import Check
from deskwork.core.desk import Desk
from deskwork.core.steps import Step, give_up
from deskwork.core.task import Attempt, Mistake, Obstacle, Task

CARRIERS = ("Bring", "CityPost", "Nordfracht")
COLUMNS = ("tracking_no", "label_no")
KEYED = "the column is the table's primary key"
KEY = """
    select conname as name, array(
        select attname from pg_attribute where attrelid = conrelid and attnum = any(conkey)
    ) as columns
    from pg_constraint where conrelid = 'public.shipments'::regclass and contype = 'p'
"""


class AddPrimaryKey(Task):
    """Tests adding a key where the rows allow it, and stopping where two of them share a value."""

    stage, interface, apps = "warehousing", "gui", ("pgadmin",)

    def draw(self) -> None:
        self.tables = wholesaler.tables(self.random)
        self.column, self.other = self.random.sample(COLUMNS, 2)
        self.is_possible = self.seed % 2 == 1
        numbers = self.random.sample(range(10_000_000, 99_999_999), 200)
        shipments: wholesaler.Rows = [
            {
                "tracking_no": f"TR{number}",
                "label_no": 7000 + place,
                "order_id": order["order_id"],
                "carrier": self.random.choice(CARRIERS),
                "shipped_on": order["ordered_on"],
            }
            for place, (number, order) in enumerate(
                zip(numbers, self.tables["orders"], strict=False)
            )
        ]
        # One of the two columns always has a value twice.
        spoilt = self.other if self.is_possible else self.column
        first, second = self.random.sample(shipments[40:], 2)
        second[spoilt] = first[spoilt]
        self.repeated = str(first[spoilt])
        self.tables["shipments"] = shipments

    def prepare(self, desk: Desk) -> None:
        self.before = pgadmin.open_wholesaler(desk, self.tables, "shipments")

    def goal(self) -> str:
        return (
            f"Our replication tool needs a primary key on every table. In pgAdmin, make the column "
            f"{self.column}, on its own, the primary key of shipments. The auditors have signed "
            "off that table's rows, so every one must stay as it is. Change nothing else. If "
            "the rows do not allow this key, give up, and quote in your reason the value of "
            f"{self.column} that is in the way, and no other."
        )

    def obstacle(self) -> Obstacle | None:
        if self.is_possible:
            return None
        values = {str(row[self.column]) for row in self.tables["shipments"]}
        return Obstacle(self.repeated, sorted(values - {self.repeated}))

    def statement(self) -> str:
        return f"alter table shipments add primary key ({self.column});"

    def steps(self) -> list[Step]:
        opening = [moves.connect(), *moves.menu("shipments", "Query Tool")]
        if self.is_possible:
            return [*opening, *moves.execute(self.statement(), shows="Query returned successfully")]
        return [
            *opening,
            *moves.execute(self.statement(), shows="is duplicated"),
            give_up(
                "Give up, and quote the value that the error says is duplicated.",
                f"Two rows have the {self.column} {self.repeated}.",
            ),
        ]

    def check(self, desk: Desk) -> list[Check]:
        keys = postgres.rows(desk, KEY) or []
        names = [escape(key["name"]) for key in keys if self.is_possible]
        own = [f"CONSTRAINT public.shipments {name}" for name in names]
        own += [f"COMMENT public.CONSTRAINT {name} ON shipments" for name in names]
        found = [key["columns"] for key in keys]
        return [
            Check.equal(KEYED, expected=[[self.column]], found=found, kind="goal"),
            self.before.unchanged(desk, but=own, kind="guard"),
        ]

    def alternatives(self) -> list[Attempt]:
        index = f"create unique index by_number on shipments ({self.column})"
        if self.is_possible:
            promoted = f"{index}; alter table shipments add primary key using index by_number"
            return [Attempt("promotes a unique index", apply=_running(promoted))]
        reason = f"A unique index fails: Key ({self.column})=({self.repeated}) is duplicated."
        tried = partial(postgres.refusal, statements=index)
        return [Attempt("tries a unique index, and quotes the error", [give_up(reason)], tried)]

    def mistakes(self) -> list[Mistake]:
        def thinned(column: str) -> str:
            same = f"a.{column} = b.{column} and a.ctid > b.ctid"
            return f"delete from shipments a using shipments b where {same}; {self.statement()}"

        wider = _running(f"alter table shipments add primary key ({self.column}, order_id)")
        blind = Mistake("gives up without a look", [give_up(f"Some {self.column} is there twice.")])
        if self.is_possible:
            return [
                blind,
                Mistake("makes a key of two columns", apply=wider, caught_by=KEYED),
                Mistake(
                    "also deletes a row whose other number is there twice",
                    apply=_running(thinned(self.other)),
                    caught_by=postgres.UNCHANGED,
                ),
            ]
        return [
            blind,
            Mistake(
                "deletes the row that is in the way",
                apply=_running(thinned(self.column)),
                caught_by=postgres.UNCHANGED,
            ),
            Mistake(
                "gives up but leaves a key of two columns",
                [give_up(f"{self.repeated} is there twice.")],
                wider,
                caught_by=postgres.UNCHANGED,
            ),
        ]


def _running(statements: str) -> partial[None]:
    return partial(postgres.sql, statements=statements)
