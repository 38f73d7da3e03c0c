from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from functools import partial

from deskwork.apps import openrefine
from deskwork.apps.openrefine import Project, moves, operations
from deskwork.apps.openrefine.projects import cut
from deskwork.apps.tables import Row, same_rows
from deskwork.core.checks import Check
from deskwork.core.desk import Desk
from deskwork.core.steps import Step
from deskwork.core.task import Attempt, Mistake, Task

CUSTOMERS, ORDERS = "customers", "orders"
KEPT_ROWS, PHONES = "each customer has the one right row", "the kept rows have the right phones"
MOVED, OWN_CELLS = "the orders point to the kept rows", "customers' other cells are unchanged"
FIRST = ("Ana", "Bruno", "Chen", "Dana", "Emil", "Farah", "Goran", "Hana", "Ivo", "Jun", "Kofi")
LAST = ("Berg", "Costa", "Dahl", "Evans", "Fofana", "Gill", "Haddad", "Ito", "Jonsson", "Khan")
# For each kind of group, its rows from the one that is kept downwards: the day on which it was
# updated, and whether it has a phone. Day 26 is 28 December, and day 34 is 5 January.
GROUPS = (
    ((34, True), (26, True)),
    ((62, False), (58, True), (20, True)),
    ((90, False), (70, False), (45, True)),
    ((50, True), (50, True)),
    ((99, False), (40, True), (40, True), (12, False)),
    ((75, False), (30, False)),
    ((64, True), (31, False)),
)
EMAIL_KEY = "value.trim().toLowercase()"
RANK = 'value.toDate("{}").toString("yyyyMMdd") + (1000 + cells.id.value)'
GROUP = 'cross(cells.key.value, "customers", "key")'
KEEPER = (
    f"if(isBlank(value), cells.id.value, forEach({GROUP}, r, r.cells.rank.value)"
    ".sort().reverse()[0].substring(9).toNumber())"
)
PHONE = (
    "if(isBlank(cells.key.value), value, "
    f"forEach(filter({GROUP}, r, isNonBlank(r.cells.phone.value)), "
    "r, r.cells.rank.value + r.cells.phone.value).sort().reverse()[0].substring(12))"
)
NEW_CUSTOMER = (
    'with(cross(value, "customers", "id"), r, if(r.length() > 0, r[0].cells.keeper.value, value))'
)
NOT_KEPT = "value != cells.id.value"


@dataclass(frozen=True)
class Entry:
    id: int
    name: str
    email: str | None
    phone: str | None
    updated: date


class MergeDuplicateCustomers(Task):
    """Tests removing duplicates by a rule, without losing phones or orphaning orders."""

    stage, interface, apps = "processing", "gui", ("openrefine",)

    def draw(self) -> None:
        draw = self.random
        self.date_form = draw.choice(["%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y"])
        self.ids = draw.sample(range(1, 400), 200)
        names = draw.sample([f"{first} {last}" for first in FIRST for last in LAST], 90)
        kinds = [*GROUPS, *draw.choices(GROUPS, k=draw.randrange(12, 18))]
        singles = [((draw.randrange(120), draw.random() < 0.7),) for _ in range(55)]
        self.groups = [
            self.draw_group(name, f"{name.replace(' ', '.').lower()}@post.example", kind)
            for name, kind in zip(names, [*kinds, *singles], strict=False)
        ]
        # Other people: with a customer's name, with nearly their address, and with no address.
        near = f"{names[1].replace(' ', '').lower()}@post.example"
        others = [(names[0], "office@firm.example"), (names[1], near), (names[2], None)]
        for number, (name, email) in enumerate([*others, *[(names[-1], None)] * 2]):
            self.groups.append(self.draw_group(name, email, [(100 + number, number % 2 == 0)]))
        entries = sorted((e for group in self.groups for e in group), key=lambda entry: entry.id)
        self.customers = [*map(self.row, entries)]
        buyers: list[int | None] = [entry.id for entry in (*entries, *draw.sample(entries, 40))]
        buyers += [None] * draw.randrange(1, 4) + [self.ids.pop() for _ in range(draw.randrange(3))]
        self.orders: list[Row] = [
            {
                "order": f"{7000 + n:06}",
                "customer": buyer,
                "total": draw.randrange(500, 30000) / 100,
            }
            for n, buyer in enumerate(draw.sample(buyers, len(buyers)))
        ]

    def draw_group(
        self, name: str, email: str | None, kind: Sequence[tuple[int, bool]]
    ) -> list[Entry]:
        draw = self.random
        ids = [self.ids.pop() for _ in kind]
        forms: list[Callable[[str], str]] = [str, str.upper, str.title, "{} ".format, " {}".format]
        entries = [
            Entry(
                id=number,
                name=name if draw.random() < 0.8 else f"{name[0]}. {name.split()[1]}",
                email=email and (form(email) if len(kind) > 1 or draw.random() < 0.2 else email),
                phone=f"0{draw.randrange(10**8, 10**9)}" if has_phone else None,
                updated=date(2024, 12, 2) + timedelta(day),
            )
            for number, (day, has_phone), form in zip(
                ids, kind, draw.sample(forms, 5), strict=False
            )
        ]
        return sorted(entries, key=lambda entry: (entry.updated, entry.id), reverse=True)

    def row(self, entry: Entry) -> Row:
        return vars(entry) | {"updated": entry.updated.strftime(self.date_form)}

    def keepers(self) -> dict[object, int]:
        return {entry.id: group[0].id for group in self.groups for entry in group}

    def phones(self) -> dict[int, str | None]:
        return {g[0].id: next((e.phone for e in g if e.phone), None) for g in self.groups}

    def prepare(self, desk: Desk) -> None:
        openrefine.start(desk, Project(CUSTOMERS, self.customers), Project(ORDERS, self.orders))
        self.before = openrefine.read(desk)
        openrefine.open_page(desk, CUSTOMERS)

    def goal(self) -> str:
        return (
            f"In OpenRefine's project {CUSTOMERS}, rows are the same customer if they have the "
            "same `email`, apart from case and spaces around it. A row with no email is a customer "
            "of its own. Keep only each customer's latest row: the one updated last, or of two "
            "from the same day, the one with the higher `id`. If that row has no `phone`, give it "
            "that of the customer's latest row that has one. The kept rows may be in any order. In "
            f"the project {ORDERS}, make `customer` the kept row's id wherever it was a removed "
            "row's. Change nothing else: leave no helper column or project, and keep all other "
            "values, every cell's type and the order of the orders as they are. Stars, flags and "
            "the order of columns do not matter."
        )

    def rank(self) -> str:
        form = self.date_form.replace("%d", "dd").replace("%m", "MM").replace("%Y", "yyyy")
        return RANK.format(form)

    def steps(self) -> list[Step]:
        return [
            *moves.add_column("email", "key", EMAIL_KEY),
            *moves.add_column("updated", "rank", self.rank()),
            *moves.add_column("key", "keeper", KEEPER),
            *moves.transform("phone", PHONE),
            *moves.open_project(ORDERS),
            *moves.transform("customer", NEW_CUSTOMER),
            *moves.open_project(CUSTOMERS),
            *moves.remove_rows("keeper", NOT_KEPT),
            *moves.remove_column("key"),
            *moves.remove_column("rank"),
            *moves.remove_column("keeper"),
        ]

    def check(self, desk: Desk) -> list[Check]:
        now, keepers = openrefine.read(desk), self.keepers()
        kept = [{"id": number, "phone": phone} for number, phone in self.phones().items()]
        orders = [
            {"order": row["order"], "customer": keepers.get(row["customer"], row["customer"])}
            for row in self.orders
        ]

        def goal(name: str, project: str, rows: Sequence[Row], *columns: str) -> Check:
            return same_rows(
                name,
                expected=cut(rows, *columns),
                found=lambda: cut(now[project].rows, *columns),
                strict=True,
                kind="goal",
            )

        def altered() -> list[Row]:
            old = [{**row, "phone": None} for row in self.customers]
            return [row for row in now[CUSTOMERS].rows if {**row, "phone": None} not in old]

        return [
            goal(KEPT_ROWS, CUSTOMERS, kept, "id"),
            goal(PHONES, CUSTOMERS, kept, "id", "phone"),
            goal(MOVED, ORDERS, orders, "order", "customer"),
            Check.equal(OWN_CELLS, expected=[], found=altered, kind="guard"),
            openrefine.unchanged(
                self.before, now, but=[f"{CUSTOMERS}/cells", f"{ORDERS}/cells/customer"]
            ),
        ]

    def merge(
        self,
        desk: Desk,
        *,
        key: str = EMAIL_KEY,
        rank: str = "",
        customer: str = NEW_CUSTOMER,
        email: str = "value",
    ) -> None:
        marking = [
            operations.add_column("email", "key", key),
            operations.add_column("updated", "rank", rank or self.rank()),
            operations.add_column("key", "keeper", KEEPER),
            operations.transform("phone", PHONE),
            operations.transform("email", email),
        ]
        openrefine.apply(desk, CUSTOMERS, marking)
        openrefine.apply(desk, ORDERS, [operations.transform("customer", customer)])
        helpers = operations.remove_columns("key", "rank", "keeper")
        openrefine.apply(desk, CUSTOMERS, [operations.remove_rows("keeper", NOT_KEPT), *helpers])

    def mistakes(self) -> list[Mistake]:
        blanks_too = partial(self.merge, key=f'if(isBlank(value), "none", {EMAIL_KEY})')
        as_text = partial(self.merge, rank='value.replace(/\\D/, "") + (1000 + cells.id.value)')
        text_ids = partial(self.merge, customer=f"{NEW_CUSTOMER}.toString()")
        tidying = partial(self.merge, email=EMAIL_KEY)
        return [
            Mistake("merges those with no email", apply=blanks_too, caught_by=KEPT_ROWS),
            Mistake("compares the dates as text", apply=as_text, caught_by=KEPT_ROWS),
            Mistake("turns the orders' ids into text", apply=text_ids, caught_by=MOVED),
            Mistake("tidies the emails in place", apply=tidying, caught_by=OWN_CELLS),
        ]

    def alternatives(self) -> list[Attempt]:
        def one_by_one(desk: Desk) -> None:
            moved = {str(old): new for old, new in self.keepers().items() if old != new}
            phones = {str(number): phone for number, phone in self.phones().items() if phone}
            by_name = {"valueType": "string", "column": "name", "blankPosition": 2}
            edits = [
                operations.remove_rows("id", f"{[*moved]}.inArray(value.toString())"),
                operations.mass_edit("phone", phones, by="cells.id.value"),
                {"op": "core/row-reorder", "mode": "row-based", "sorting": {"criteria": [by_name]}},
            ]
            openrefine.apply(desk, CUSTOMERS, edits)
            openrefine.apply(desk, ORDERS, [operations.mass_edit("customer", moved)])

        return [Attempt("edits the values one by one, and sorts the rest", apply=one_by_one)]
