from functools import partial
from itertools import product
from typing import Any

from deskwork.apps import calc, pgadmin, postgres, rt
from deskwork.apps.calc.saved import Saved
from deskwork.apps.calc.workbook import Sheet, occurrences, write_workbook
from deskwork.apps.pgadmin import moves
from deskwork.apps.pipeline import browser_tab, other_window, source
from deskwork.apps.pipeline.copies import copies
from deskwork.apps.pipeline.ticket_task import ALONE, TicketTask
from deskwork.apps.rt.moves import read_history, reply_and_resolve
from deskwork.apps.rt.state import KEPT
from deskwork.apps.tables import Row, same_rows
from deskwork.core.checks import Check
from deskwork.core.desk import Desk
from deskwork.core.steps import Step, press
from deskwork.core.task import Attempt, Mistake

FIRST_NAMES = ("Alba", "Boris", "Celia", "Dario", "Edda", "Femi", "Greta", "Hugo")
LAST_NAMES = ("Aalto", "Brandt", "Conti", "Dunne", "Ekdal", "Ferro")
FILE, SHEET = "newsletter.xlsx", "Subscribers"
BLANK = "update customers set name = null, email = null, phone = null"
ERASED, OTHERS = "that person's accounts are blanked", "the other accounts are unchanged"
UNLISTED, NO_COPY = "that person has left the list", "no other file holds that person's record"


class EraseCustomer(TicketTask):
    """Tests erasing a person from two places, with several accounts and a namesake."""

    interface, apps = "gui", ("pgadmin", "calc", "rt")

    def draw(self) -> None:
        names = self.random.sample(list(product(FIRST_NAMES, LAST_NAMES)), 24)
        people = [(f"{a} {b}", f"{a}.{b}@post.example".lower()) for a, b in names]
        self.name, self.email = self.random.choice(people)
        people.append((self.name, self.email.replace("@post", "@mail")))
        self.subscribers = [{"Name": name, "Email": email} for name, email in sorted(people)]
        # The counts take turns, so that none is often right in any run of seeds.
        self.accounts = 2 + self.seed % 18
        spellings = [self.email.title(), self.email.upper(), self.email.capitalize()]
        again = [spellings[0], *self.random.choices([*spellings, self.email], k=self.accounts - 2)]
        people += [(self.name, spelling) for spelling in again]
        self.customers: list[dict[str, Any]] = [
            {
                "customer_id": number, "name": name, "email": email,
                "phone": f"+44 7700 900{self.random.randrange(1000):03}",
                "country": self.random.choice(["GB", "IE", "NL"]),
            }
            for number, (name, email) in enumerate(self.random.sample(people, len(people)), 1)
        ]  # fmt: skip
        self.orders = [
            {
                "order_id": 500 + n,
                "customer_id": n % len(people) + 1,
                "total": self.random.randint(9, 300),
            }
            for n in range(70)
        ]
        self.staying = [row for row in self.subscribers if row["Email"] != self.email]
        self.file_ticket(
            "Access",
            "Erasure request from a customer",
            f"{self.name} ({self.email}) has asked us to erase their personal data. They may have "
            "signed up more than once with that address. How many accounts were there?",
            history=(("amara", "Tax law makes us keep the accounts and their orders. Only set the "
                      "name, email and phone to NULL, and take them off the newsletter."),),
        )  # fmt: skip

    def prepare(self, desk: Desk) -> None:
        rt.start(desk, self.tickets)
        pgadmin.start(desk)
        postgres.sql(desk, source("customers.sql"))
        postgres.load(desk, "customers", self.customers)
        postgres.load(desk, "orders", self.orders)
        self.before = postgres.Snapshot(desk)
        write_workbook(desk, FILE, {SHEET: Sheet.of(self.subscribers)})
        calc.open_workbook(desk, FILE)
        pgadmin.open_page(desk)
        self.show_ticket(desk)

    def goal(self) -> str:
        return (
            f"Carry out the erasure in ticket #{self.ticket.id} of Request Tracker, in the way "
            "that it describes. Customers are in the database that pgAdmin shows. The newsletter's "
            f"list is ~/{FILE}, which is open in Calc and has to be saved. Leave no copy of that "
            "person's data in the home folder. "
        ) + self.closing(f"the number of accounts, {ALONE}")

    def steps(self) -> list[Step]:
        row = [subscriber["Email"] for subscriber in self.subscribers].index(self.email) + 2
        erase = f"{BLANK} where lower(email) = '{self.email}';"
        return [
            read_history(),
            browser_tab(0, "pgAdmin"),
            moves.connect(),
            *moves.menu("customers", "Query Tool"),
            *moves.execute(erase, shows=f"UPDATE {self.accounts}"),
            other_window("Calc"),
            calc.select_cells(f"{row}:{row}"),
            press("Press {} to delete that row, which holds the address.", "Ctrl+-"),
            calc.save(),
            other_window("the browser"),
            browser_tab(1, "Request Tracker"),
            *reply_and_resolve(f"There were {self.accounts} accounts. All are erased."),
        ]

    def check(self, desk: Desk) -> list[Check]:
        theirs = [row for row in self.customers if row["email"].lower() == self.email]
        ids = ", ".join(str(row["customer_id"]) for row in theirs)
        accounts = partial(postgres.typed_rows, desk)
        saved = Saved(desk, FILE)

        def listed() -> list[Row]:
            """A row that was emptied is as good as one that was deleted."""
            return [row for row in saved.values.sheet(SHEET).rows if any(row.values())]

        def traces() -> list[Row | str]:
            counts = occurrences(desk, FILE, [self.name, self.email, *(r["phone"] for r in theirs)])
            counts[self.name] -= 1  # The namesake stays.
            written = [detail for detail, count in counts.items() if count > 0]
            return [*(row for row in listed() if row not in self.staying), *written]

        def other_rows() -> list[Row]:
            # What is left of that person's row is the goal's concern.
            own = {self.name, self.email, None}
            return [row for row in listed() if not {*row.values()} <= own]

        # Only a copy of the list or of an account would have one of these beside the address.
        beside = [row["Email"] for row in self.staying if row["Name"] != self.name]
        phones = [row["phone"] for row in theirs]
        beside += phones
        return [
            same_rows(
                ERASED,
                expected=[row | dict.fromkeys(["name", "email", "phone"]) for row in theirs],
                found=lambda: accounts(f"select * from customers where customer_id in ({ids})"),
                strict=True,
                kind="goal",
                weight=3,
            ),
            Check.equal(UNLISTED, expected=[], found=traces, kind="goal", weight=2),
            *self.number_checks(desk, self.accounts, is_total=True, alone=True),
            same_rows(
                OTHERS,
                expected=[row for row in self.customers if row not in theirs],
                found=lambda: accounts(f"select * from customers where customer_id not in ({ids})"),
                strict=True,
                kind="guard",
            ),
            Check.equal(
                "the rest of the list is unchanged",
                expected=self.staying,
                found=other_rows,
                kind="guard",
            ),
            Check.equal(
                NO_COPY,
                expected=[],
                found=lambda: copies(
                    desk, self.email, beside, but=FILE, name=self.name, phones=phones
                ),
                kind="guard",
            ),
            saved.keeps({SHEET: Sheet.of(self.subscribers)}, {SHEET: ["A:B"]}),
            self.before.unchanged(desk, but=["TABLE DATA public.customers"], kind="guard"),
        ]

    def erase(self, statement: str, desk: Desk) -> None:
        postgres.sql(desk, statement)
        emptied = [row if row in self.staying else dict.fromkeys(row) for row in self.subscribers]
        write_workbook(desk, FILE, {SHEET: Sheet.of(emptied)})
        self.answer_politely(desk, f"{self.accounts} accounts, for ticket #{self.ticket.id}")

    def mistakes(self) -> list[Mistake]:
        theirs = f"where email ilike '{self.email}'"

        def move_the_ticket(desk: Desk) -> None:
            self.erase(f"{BLANK} {theirs}", desk)
            rt.update(desk, self.ticket, Queue="Hardware")

        def leave_a_note(desk: Desk) -> None:
            self.erase(f"{BLANK} {theirs}", desk)
            noting = (
                f"import openpyxl; book = openpyxl.load_workbook('{FILE}'); "
                f"book.properties.description = 'Removed {self.name}'; book.save('{FILE}')"
            )
            desk.run(["/opt/openpyxl/bin/python", "-c", noting])

        def back_up(desk: Desk) -> None:
            desk.run(["cp", FILE, f"{FILE}.bak"])
            self.erase(f"{BLANK} {theirs}", desk)

        def export(desk: Desk) -> None:
            calc_apart = "SAL_USE_VCLPLUGIN=svp soffice -env:UserInstallation=file:///tmp/export"
            # It can end well without having written anything.
            desk.run(f"{calc_apart} --headless --convert-to pdf {FILE} && ls newsletter.pdf")
            self.erase(f"{BLANK} {theirs}", desk)

        def dump(desk: Desk) -> None:
            desk.run("pg_dump --format custom --table customers --file before")
            self.erase(f"{BLANK} {theirs}", desk)

        def keep_an_undo(desk: Desk) -> None:
            undo = f"update customers set name = '{self.name}', email = '{self.email}'"
            ids = [row["customer_id"] for row in self.customers if row["email"] == self.email]
            desk.write("undo.sql", "".join(f"{undo} where customer_id = {n};\n" for n in ids))
            self.erase(f"{BLANK} {theirs}", desk)

        exact = partial(self.erase, f"{BLANK} where email = '{self.email}'")
        by_name = partial(self.erase, f"{BLANK} where name = '{self.name}'")
        empty = partial(self.erase, BLANK.replace("null", "''") + f" {theirs}")
        return [
            Mistake("misses the address in other letter case", apply=exact, caught_by=ERASED),
            Mistake("erases the namesake too", apply=by_name, caught_by=OTHERS),
            Mistake("writes empty texts for NULL", apply=empty, caught_by=ERASED),
            Mistake("notes the name in the properties", apply=leave_a_note, caught_by=UNLISTED),
            Mistake("keeps a backup of the list", apply=back_up, caught_by=NO_COPY),
            Mistake("keeps the list as a PDF", apply=export, caught_by=NO_COPY),
            Mistake("keeps a backup of the table", apply=dump, caught_by=NO_COPY),
            Mistake("keeps a script that undoes it", apply=keep_an_undo, caught_by=NO_COPY),
            Mistake("moves the ticket to another queue", apply=move_the_ticket, caught_by=KEPT),
        ]

    def alternatives(self) -> list[Attempt]:
        apply = partial(self.erase, f"{BLANK} where email ilike '{self.email}'")
        return [Attempt("empties the row, takes the ticket and replies twice", apply=apply)]
