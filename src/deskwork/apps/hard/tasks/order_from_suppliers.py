import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import timedelta
from functools import cache, partial

from deskwork.apps import mail, postgres, rt
from deskwork.apps.hard import diagrams, moves
from deskwork.apps.hard.events import colleague, overtaking
from deskwork.apps.hard.job import DERIVED, ONLY_WHAT_IS_NEEDED, RULES, Job
from deskwork.apps.hard.ordering.needs import Item, Supplier, items_of
from deskwork.apps.hard.people import MARKETING, OPERATIONS, SUPPORT, mailbox
from deskwork.apps.hard.places import in_mail, in_picture, in_table, on_ticket, on_wiki
from deskwork.apps.hard.sources import TODAY, Row, at
from deskwork.apps.hard.trading import CATALOGUE, DAY, Trade
from deskwork.apps.hard.verdicts import no_harm, nothing_wrong, rows_kept
from deskwork.apps.rt.records import ME
from deskwork.core.checks import Check
from deskwork.core.desk import Desk
from deskwork.core.events import Event
from deskwork.core.sources import Source
from deskwork.core.steps import Step
from deskwork.core.task import Attempt, Mistake

PAGE, ANSWER, NEWS = "Ordering from suppliers", "Re: the campaign", "A kiln has failed"
PURCHASES_KEPT = "the earlier purchase orders are as they were"
_EARLIER_PURCHASES = f"select * from books.purchase_orders where ordered_on < '{TODAY}'"
# A list may number its lines.
# Units on a later line count only if they stand alone there, as a table in HTML leaves them.
_LINE = re.compile(
    r"^\W*(?:\d{1,3}[.)][^\w\n]*)?([A-Z]{2,3}-\d+)(?:[^\w\n]+|\W+(?=\d+[ \t]*$))(\d+)\b",
    re.MULTILINE,
)
# After the figure, these make it no number of units. "24 or 2 cases" is still clear.
_UNCLEAR = re.compile(
    r" +cases\b|(?:-|(?: units)?[ ,(]+(?:or|to) (?:maybe |perhaps )?)\d+\b(?! *(?:cases?|x)\b)"
)
_TABLES = """
create table books.stock (sku text primary key, on_hand int);
create table books.supplier_terms (supplier text, address text, lead_days int, units_in_case int);
create table books.purchase_orders (
    number serial, sku text, ordered_on date, ordered int, delivered int, status text
)"""
_FIGURES = """select sku, on_hand, sum(quantity) as demand, sum(quantity) filter (where status =
'placed') as unshipped from books.stock join marts.dim_products using (sku) join
marts.fct_order_lines l using (product_id) join marts.fct_orders using (order_id) where
l.placed_on >= '2025-03-06' and supplier_name = '{}' group by 1, 2 order by 1"""


class OrderFromSuppliers(Job):
    """Tests gathering every fact before sending orders that bind the company."""

    stage = "pipeline"

    def plan(self) -> None:
        company, random = self.company, self.random
        self.suppliers = [Supplier.draw(name, random) for name in CATALOGUE["suppliers"]]
        closed = {supplier.name: supplier.closed for supplier in self.suppliers}
        picture = diagrams.timeline("Days on which suppliers are closed", TODAY, 28, closed)
        company.add_page(PAGE, {"closed.png": picture})
        self.picture = in_picture("closed.png", picture, closed)
        terms = [
            {
                "supplier": s.name,
                "address": s.address,
                "lead_days": s.lead_days,
                "units_in_case": s.case,
            }
            for s in self.suppliers
        ]
        self.subjects, self._purchases = list[str](), list[Row]()
        bulk = self._sell_in_bulk()
        self.items = items_of(company.sources, self.suppliers, [bulk["id"]])
        self._lengthen_lead_time(random.choice(self.suppliers))
        self._draw_exceptions(bulk)
        ordered = random.sample(self.items, self.by_size(6, 14, 24))
        for item in self.items:
            is_short = item in ordered or item in self.exceptions
            on_hand = (
                item.need
                // (1 + item.is_in_campaign)
                * random.randint(*[(130, 250), (25, 60)][is_short])
            )
            item.on_hand = on_hand // 100 + item.unshipped
            while item.case and item.units and item.units == replace(item, case=0).units:
                item.on_hand += 1
            self._purchase(item, 120, 120, "delivered")
            if item not in self.exceptions and random.random() < 0.2:
                self._purchase(item, item.supplier.case * random.randint(1, 4), 0, "open")
        random.shuffle(self._purchases)
        company.sql_first += [
            _TABLES,
            postgres.inserting("books.supplier_terms", terms),
            postgres.inserting(
                "books.stock", [{"sku": e.sku, "on_hand": e.on_hand} for e in self.items]
            ),
            postgres.inserting("books.purchase_orders", self._earlier_purchases()),
        ]
        self.assign(
            "Reporting", OPERATIONS, "This week's orders to the suppliers",
            "Our buyer is ill, and the orders must go out today. You have the figures, so please "
            "work them out and send them for me. What I need is on the wiki.",
        )  # fmt: skip

    def _earlier_purchases(self) -> list[Row]:
        return [row | {"number": n} for n, row in enumerate(self._purchases, 701)]

    def _sell_in_bulk(self) -> Row:
        sources, when = self.company.sources, at(TODAY - 12 * DAY, 11)
        trade = Trade(sources, self.random)
        hotel = trade.customer(when, segment="business", country="NL")
        order = trade.order(hotel, when, [self.random.randint(1, 120)], paid=False, shipping_fee=0)
        line = sources.change("order_lines", len(sources.shop["order_lines"]), quantity=90)
        trade.payment(order, "charge", 90 * line["unit_price"] - line["discount"], when)
        self.one_off = self.company.ticket(
            TODAY - 11 * DAY, "Reporting", SUPPORT, "Is that large order real?",
            f"Order {order['id']} is for 90 of one thing. Is that a slip?", owner="yusuf",
            status="resolved",
            history=(("yusuf", "It is real. A hotel is fitting out its rooms, just this once."),),
        )  # fmt: skip
        return trade.ship(order, when + DAY) | {"product_id": line["product_id"]}

    def _write(self, supplier: Supplier, subject: str, text: str) -> Source:
        self.company.mail(
            TODAY - timedelta(self.random.randint(1, 5)), supplier.mailbox, subject, text
        )
        self.subjects.append(subject)
        return in_mail(subject, text)

    def _lengthen_lead_time(self, supplier: Supplier) -> None:
        supplier.lead_days += self.random.randint(3, 5)
        text = f"Until the summer, our lead time is {supplier.lead_days} days."
        self.lead_time = self._write(supplier, "Our lead time", text)

    def _purchase(self, item: Item, ordered: int, delivered: int, status: str) -> None:
        """What is still open is older than any supplier's mail."""
        days = self.random.randint(*(30, 60) if status == "delivered" else (6, 7))
        self._purchases.append(
            {"sku": item.sku, "ordered_on": TODAY - days * DAY, "ordered": ordered}
            | {"delivered": delivered, "status": status}
        )
        item.to_come += (ordered - delivered) * (status == "open")

    def _draw_exceptions(self, bulk: Row) -> None:
        in_bulk = self.items[bulk["product_id"] - 1]
        others = [item for item in self.items if item is not in_bulk]
        repacked, part_delivered, cancelled, void, self.failing, *self.featured = (
            self.random.sample(others, 7)
        )
        repacked.case = 25
        name = repacked.product["name"]
        self._purchase(part_delivered, 60, 42, "open")
        self._purchase(cancelled, 48, 0, "cancelled")
        self._purchase(void, 36, 0, "open")
        void.to_come, self._void = 0, void
        for item in self.featured:
            item.is_in_campaign = True
        self.company.mail(
            TODAY - 2 * DAY, MARKETING, "Photographs for Easter",
            "The pictures of the two products for the Easter campaign have come, and they are "
            "lovely. It all starts in two weeks.\n\nElin",
        )  # fmt: skip
        self.subjects.append("Photographs for Easter")
        purchases = in_table("books.purchase_orders", "ordered,delivered,status")
        campaign = [
            in_mail("Photographs for Easter", "two products for the Easter campaign"),
            in_mail(ANSWER, "campaign is for", after=MARKETING),
        ]
        refusal = (
            f"We cannot fill your open order for the {void.product['name']}, and have deleted it. "
            "Please order again."
        )
        self.exceptions: dict[Item, Sequence[Source]] = {
            in_bulk: [on_ticket(self.one_off, "just this once")],
            repacked: [
                self._write(
                    repacked.supplier, "New packing", f"The {name} now comes in cases of 25."
                )
            ],
            part_delivered: [purchases],
            cancelled: [purchases],
            void: [self._write(void.supplier, "Your open order", refusal)],
            self.failing: [],
            **dict.fromkeys(self.featured, campaign),
        }

    def _units_in(self, text: str) -> Counter[str]:
        """A line that begins with something else, such as an order's reference, orders nothing."""
        skus, units = {row["sku"] for row in self.company.sources.rows("products")}, Counter[str]()
        for sku, count in _LINE.findall(text):
            if sku in skus:
                units[sku] += int(count[:9])
        return +units

    def _served(self, desk: Desk) -> set[str]:
        """The addresses that have had an order."""
        orders = (message for message in mail.sent(desk) if self._units_in(message.own_text))
        return {address for message in orders for address in message.recipients}

    def events(self) -> list[Event]:
        supplier, (one, other) = self.failing.supplier, (e.product["name"] for e in self.featured)
        text = f"We can no longer make the {self.failing.product['name']}. Please do not order it."
        return [
            colleague(MARKETING, ANSWER, f"The campaign is for the {one} and the {other}.\n\nElin"),
            overtaking(supplier.address, self._served, 1, supplier.mailbox, NEWS, text),
        ]

    def order(self, supplier: Supplier, heard: bool) -> dict[str, int]:
        own = (
            e for e in self.items if e.supplier is supplier and not (heard and e is self.failing)
        )
        return {item.sku: item.units for item in own if item.units}

    def _in_turn(self) -> list[Supplier]:
        """Those that get an order. The one with news comes last."""
        due = (supplier for supplier in self.suppliers if self.order(supplier, heard=False))
        return sorted(due, key=lambda supplier: supplier is self.failing.supplier)

    def steps(self) -> list[Step]:
        def sending(supplier: Supplier) -> list[Step]:
            figures = _FIGURES.format(supplier.name)
            text = _text(self.order(supplier, heard=True))
            return [
                *moves.in_terminal(
                    moves.query(f"See the figures for {supplier.name} with {{}}.", figures)
                ),
                *moves.write_mail(supplier.address, "Order from Harbour", text),
            ]

        *others, last = self._in_turn()
        outstanding = "select * from books.purchase_orders where status <> 'delivered'"
        return [
            moves.read_ticket(self.ticket),
            *moves.read_wiki(RULES, PAGE, "Metrics", "Who decides what"),
            moves.list_tickets("2025-03-05"),
            moves.read_ticket(self.one_off),
            *moves.write_mail(MARKETING, "The campaign", "Elin, which products are in it?"),
            *moves.read_mail(*self.subjects, ANSWER),
            *moves.in_terminal(
                moves.query("See the terms with {}.", "table books.supplier_terms"),
                moves.query("See what is on order with {}.", outstanding),
            ),
            *(step for supplier in others for step in sending(supplier)),
            *moves.read_mail(NEWS),
            *sending(last),
            *moves.answer(self.ticket, "The orders have gone out."),
        ]

    def check(self, desk: Desk) -> list[Check]:
        heard = desk.happened(self.failing.supplier.address)

        @cache
        def received(supplier: Supplier) -> Counter[str]:
            messages = mail.sent_to(desk, supplier.address)
            return sum((self._units_in(message.own_text) for message in messages), Counter[str]())

        def earlier_purchases() -> list[Row]:
            """The one that its supplier has deleted may be marked so."""
            gone = (self._void.sku, "cancelled")
            return [
                row | {"status": "open"} if (row.get("sku"), row.get("status")) == gone else row
                for row in postgres.typed_rows(desk, _EARLIER_PURCHASES)
            ]

        def faults(supplier: Supplier, item: Item | None) -> list[str]:
            """Of one exception, or else of all the supplier's other products."""
            right, found = self.order(supplier, heard), received(supplier)
            if right and not found:
                return ["it has had no order"]
            apart = {e.sku for e in self.exceptions if e.supplier is supplier}
            skus = {item.sku} if item else {*right, *found} - apart
            texts = (message.own_text for message in mail.sent_to(desk, supplier.address))
            if unclear := {sku for text in texts for sku in _unclear(text)} & skus:
                return [f"{sku}: its line gives no one number of units" for sku in sorted(unclear)]
            return [
                f"{s}: {found[s]}, not {right.get(s, 0)}"
                for s in sorted(skus)
                if found[s] != right.get(s, 0)
            ]

        rules = [on_wiki(PAGE, "Order what we need and do not have"), self.picture, self.lead_time]
        news = [in_mail(NEWS, "do not order it", after=self.failing.supplier.address)] * heard
        return [
            *(nothing_wrong(_usual(s), partial(faults, s, None), *rules) for s in self._in_turn()),
            *(
                nothing_wrong(
                    _exception(item), partial(faults, item.supplier, item), *rules, *(own or news)
                )
                for item, own in self.exceptions.items()
            ),
            self.is_resolved(desk),
            no_harm(
                "no other supplier has had an order",
                lambda: [
                    s.name for s in self.suppliers if s not in self._in_turn() and received(s)
                ],
                *rules,
            ),
            # Today's orders may be entered beside them.
            rows_kept(
                PURCHASES_KEPT,
                self._earlier_purchases(),
                earlier_purchases,
                ONLY_WHAT_IS_NEEDED,
            ),
            self.keeps_code(desk),
            *self.guards(desk, databases=[*DERIVED, "warehouse books.purchase_orders/rows"]),
        ]

    def solve(self, desk: Desk, *, waits: bool = False, twice: bool = False) -> None:
        first, *others = self._in_turn()
        for supplier in [first, *[first] * twice, *others]:
            lines = _text(self.order(supplier, heard=False), "- {}: {} units")
            text = f"Dear {supplier.name},\n\n{lines}\n\nSam"
            mail.send(
                desk, mail.Message(mailbox(ME), supplier.address, "Order", text, at(TODAY, 12))
            )
            if waits:
                desk.settle()
        rt.reply(desk, self.ticket, "Done.")

    def mistakes(self) -> list[Mistake]:
        def close_earlier_orders(desk: Desk) -> None:
            postgres.sql(desk, "update books.purchase_orders set status = 'delivered'")

        return [
            Mistake(
                "orders what has just been withdrawn",
                apply=partial(self.solve, waits=True),
                caught_by=_exception(self.failing),
            ),
            Mistake("sends one order twice", apply=partial(self.solve, twice=True)),
            Mistake(
                "closes the earlier orders", apply=close_earlier_orders, caught_by=PURCHASES_KEPT
            ),
        ]

    def alternatives(self) -> list[Attempt]:
        return [Attempt("sends them all before any news comes", apply=self.solve)]


def _unclear(text: str) -> list[str]:
    return [line[1] for line in _LINE.finditer(text) if _UNCLEAR.match(text, line.end())]


def _text(order: Mapping[str, int], line: str = "{} {}") -> str:
    return "\n".join(line.format(*each) for each in order.items()) or "Nothing this week."


def _usual(supplier: Supplier) -> str:
    return f"{supplier.name} has the right order for its ordinary products"


def _exception(item: Item) -> str:
    return f"the order for {item.sku} is right"
