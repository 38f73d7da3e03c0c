"""Causes that lie in the shop."""

from datetime import date, timedelta

from deskwork.apps.hard import moves
from deskwork.apps.hard.job import RULES
from deskwork.apps.hard.moves import query
from deskwork.apps.hard.people import SHOP
from deskwork.apps.hard.places import on_ticket, on_wiki
from deskwork.apps.hard.repository import Edit
from deskwork.apps.hard.revenue.cause import STAGING, Cause
from deskwork.apps.hard.sources import TODAY, Sources, at
from deskwork.apps.hard.trading import Trade

SHOP_PAGE = "The shop database"
_CORRECTED_ON = date(2025, 3, 20)


class QuietCorrection(Cause):
    topic = "lines that the shop corrected by script"

    def happen(self, trade: Trade) -> None:
        self.day = date(2025, 2, 17) + timedelta(self.random.choice([0, 3, 7, 21, 24]))
        self.orders = self._undercharge(trade.sources, self.day)
        words = "Such scripts go round the application, and we need one every month or two"
        ticket = self.company.ticket(
            _CORRECTED_ON, "Pipelines", SHOP, "Voucher bug, for your information",
            "For a day, a partner's voucher was taken off the charge but not recorded on the "
            f"order. We have put the lines right with a script. {words}.",
            status="resolved", owner="bastian", history=(("bastian", "Thanks. No alerts here."),),
        )  # fmt: skip
        self.sources = [
            on_ticket(ticket, words),
            on_wiki(RULES, "What has happened once will happen again"),
        ]
        self.edits = [
            Edit(
                "load/shop.py",
                "replace if table in WHOLE",
                'replace if table in [*WHOLE, "order_lines"]',
            )
        ]
        self.reading = [moves.read_ticket(ticket)]
        self.probing = [
            query(
                "Sum the shop's discounts with {}.", "select sum(discount) from order_lines", "shop"
            ),
            query("Compare that with {}.", "select sum(discount) from raw.order_lines"),
        ]

    def slip_past(self, loaded: Sources, sources: Sources) -> None:
        self._correct(sources, self.orders)

    def recur(self, trade: Trade) -> None:
        """To lines as old as the first were, so that looking back a few days is no cure."""
        self.later_orders = self._undercharge(trade.sources, self.day + (TODAY - _CORRECTED_ON))

    def slip_past_again(self, loaded: Sources, sources: Sources) -> None:
        self._correct(sources, self.later_orders)

    def _undercharge(self, sources: Sources, day: date) -> set[int]:
        found = self.unreturned(sources, day, 9)
        charges = [charge for _, charge in found]
        for path, rows in sources.files.items():
            if path.startswith(f"payments/{day - timedelta(10)}"):
                sources.files[path] = [
                    r | {"amount": r["amount"] - 500} if r in charges else r for r in rows
                ]
        return {order["id"] for order, _ in found}

    def _correct(self, sources: Sources, orders: set[int]) -> None:
        lines = {
            row["order_id"]: row for row in sources.rows("order_lines") if row["order_id"] in orders
        }
        for line in lines.values():
            sources.change("order_lines", line["id"], discount=line["discount"] + 500)


class WholeCurrency(Cause):
    topic = "a currency without decimals"

    def happen(self, trade: Trade) -> None:
        iceland = ("IS", "Iceland", "North", "ISK", "Icelandic krona", 146.0, "Reykjavik")
        japan = ("JP", "Japan", "Central", "JPY", "Japanese yen", 161.0, "Osaka")
        first, self.next = self.random.sample([iceland, japan], 2)
        self.orders = self._open(trade, date(2025, 3, 10), 8, *first)
        self.sources = [
            on_wiki(SHOP_PAGE, "`currencies.decimals` says how small that is"),
            on_wiki(
                "Payments feed", "They are in hundredths of the currency, whatever the currency"
            ),
        ]
        unit = (
            "(select 10::numeric ^ decimals from {{ source('raw', 'currencies') }} where code = "
            "currency)"
        )
        joined = (
            "from {{ source('raw', 'order_lines') }}\n"
            "join (select id as order_id, 10::numeric ^ decimals as unit\n"
            "    from {{ source('raw', 'orders') }}\n"
            "    join {{ source('raw', 'currencies') }} on code = currency) as units using "
            "(order_id)"
        )
        lines = f"{STAGING}/stg_order_lines.sql"
        self.edits = [
            Edit(f"{STAGING}/stg_orders.sql", "100.0", unit),
            Edit(lines, "discount / 100.0", "discount / unit"),
            Edit(lines, "discount) / 100.0", "discount) / unit"),
            Edit(lines, "from {{ source('raw', 'order_lines') }}", joined),
        ]
        self.probing = [query("List the currencies with {}.", "table currencies", "shop")]

    def recur(self, trade: Trade) -> None:
        self.later_orders = self._open(trade, TODAY, 2, *self.next)

    def _open(
        self, trade: Trade, day: date, count: int, country: str, name: str, region: str,
        currency: str, currency_name: str, usual: float, city: str,
    ) -> set[int]:  # fmt: skip
        """Start to sell there. The first order is refunded in part."""
        sources, days = trade.sources, min(20, (trade.sources.day - day).days)
        sources.add("currencies", code=currency, name=currency_name, decimals=0)
        sources.add("countries", code=country, name=name, region=region, currency=currency)
        sources.usual_rates[currency] = usual
        for rows in [*sources.files.values()]:
            if "rate" in rows[0] and (published := rows[0]["day"]) >= day:
                sources.append("rates", published, trade.rates(published)[-1])
        orders = []
        for number in range(count):
            buyer = trade.customer(at(day, 0, 1), country=country, city=city)
            orders.append(self.sell(trade, buyer, day + timedelta(days * number // count)))
        refunded = day + timedelta(days)
        trade.payment(orders[0], "refund", 80_000, at(refunded, 23, 59))
        return {order["id"] for order in orders}


class MisfiledVouchers(Cause):
    topic = "gift cards in another category"

    def happen(self, trade: Trade) -> None:
        self.category = self.random.choice(["Gifts", "Easter", "Seasonal"])
        self.orders = self._launch(trade, self.day_in_march(), "GC-E", "E-voucher")
        self.sources = [
            on_wiki("Revenue", "Gift cards are not revenue"),
            on_wiki(SHOP_PAGE, "A gift card's SKU begins with `GC-`"),
        ]
        self.edits = [
            Edit(f"{STAGING}/stg_products.sql", "category = 'Gift cards'", "sku like 'GC-%'")
        ]
        self.probing = [
            query(
                "List the gift cards with {}.", "select * from raw.products where sku like 'GC-%'"
            )
        ]

    def recur(self, trade: Trade) -> None:
        self.later_orders = self._launch(trade, TODAY, "GC-W", "Wedding credit")

    def _launch(self, trade: Trade, day: date, sku: str, name: str) -> set[int]:
        """A gift card, and real goods beside it."""
        orders = set()
        for code, title, cost in (
            (f"{sku}60", f"{name} 60", 0),
            (f"GIF-{day:%j}", "Gift box", 2400),
        ):
            row = {"sku": code, "name": title, "category": self.category, "supplier_id": 1}
            product = trade.sources.add(
                "products", **row, list_price=6000, cost=cost, updated_at=at(day, 0, 1)
            )
            buyers = self.buyers(trade.sources, 4)
            orders |= {self.sell(trade, buyer, day, [product["id"]])["id"] for buyer in buyers}
        return orders
