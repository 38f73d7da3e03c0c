"""Causes that lie in the partners' files."""

from datetime import date, timedelta

from deskwork.apps.hard.books import order_of, returned
from deskwork.apps.hard.moves import query
from deskwork.apps.hard.places import on_wiki
from deskwork.apps.hard.repository import Edit
from deskwork.apps.hard.revenue.cause import STAGING, Cause
from deskwork.apps.hard.revenue.ledger import (
    ADD_WON_DISPUTES,
)
from deskwork.apps.hard.sources import TODAY, Row, Sources, at
from deskwork.apps.hard.trading import Trade
from deskwork.core.steps import shell

PAYMENTS, FEED = f"{STAGING}/stg_payments.sql", "Payments feed"


class RestatedDay(Cause):
    topic = "days that Paygate restated"

    def happen(self, trade: Trade) -> None:
        self.day = date(2025, 2, 14) + timedelta(self.random.randint(0, 30))
        self.orders = self._restate(trade, self.day, self.refund(trade, self.day, 3))
        self.later_day = TODAY - timedelta(2)
        self.later_refunds = self.refund(trade, self.later_day, 3)
        self.sources = [
            on_wiki(FEED, "It is the whole day again, and the earlier file no longer counts")
        ]
        latest = (
            "where file_name in (\n    select distinct on (left(file_name, 10)) file_name\n"
            "    from {{ source('raw', 'payments') }}\n"
            "    order by left(file_name, 10), length(file_name) desc, file_name desc\n)\n"
        )
        end = "as happened_on\nfrom {{ source('raw', 'payments') }}\n"
        self.edits = [Edit(PAYMENTS, end, end + latest)]
        self.probing = [shell("Look for restated days with {}.", "ls ~/landing/payments | grep _")]

    def recur(self, trade: Trade) -> None:
        self.later_orders = self._restate(trade, self.later_day, self.later_refunds)

    def _restate(self, trade: Trade, day: date, refunds: list[Row]) -> set[int]:
        """Of three refunds, one is withdrawn, one is corrected and one stands."""
        withdrawn, corrected, standing = refunds
        trade.sources.files[f"payments/{day}_2.csv"] = [
            row | {"amount": row["amount"] // 2} if row is corrected else row
            for row in trade.sources.files[f"payments/{day}.csv"]
            if row is not withdrawn
        ]
        return {*map(order_of, (withdrawn, corrected, standing))}


class ShortFile(Cause):
    topic = "a file that was loaded while it was being uploaded"

    def happen(self, trade: Trade) -> None:
        self.day = self.day_in_march(18, 28)
        self.orders = self._late_refunds(trade, self.day)
        self.sources = [on_wiki(FEED, "one that is read during a slow upload can be short of rows")]
        self.edits = [
            Edit(
                "load/files.py",
                '"select file_name from ops',
                '"select file_name, row_count from ops',
            ),
            Edit("load/files.py", "{name for (name,) in cursor}", "dict(cursor.fetchall())"),
            Edit("load/files.py", "p.name not in loaded]", "loaded.get(p.name) != rows(p)]"),
            Edit(
                "load/files.py",
                "def load(cursor, feed, path):\n",
                "def rows(path):\n    return len(path.read_text().splitlines()) - 1\n\n\n"
                "def load(cursor, feed, path):\n"
                '    cursor.execute(f"delete from raw.{feed} where file_name = %s", [path.name])\n'
                '    forget = "delete from ops.loaded_files where feed = %s and file_name = %s"\n'
                "    cursor.execute(forget, [feed, path.name])\n",
            ),
        ]
        counts = "select file_name, row_count from ops.loaded_files where feed = 'payments'"
        self.probing = [
            query("See how many rows were loaded with {}.", f"{counts} order by 2 limit 3"),
            shell("Compare that with {}.", f"wc -l ~/landing/payments/{self.day}.csv"),
        ]

    def slip_past(self, loaded: Sources, sources: Sources) -> None:
        _cut(loaded, self.day)

    def recur(self, trade: Trade) -> None:
        self.later_orders = self._late_refunds(trade, TODAY)

    def slip_past_again(self, loaded: Sources, sources: Sources) -> None:
        _cut(loaded, TODAY)

    def _late_refunds(self, trade: Trade, day: date) -> set[int]:
        found = self.unreturned(trade.sources, day, 3)
        for minute, (order, charge) in enumerate(found):
            trade.payment(order, "refund", charge["amount"], at(day, 22, 7 + 19 * minute))
        return {order["id"] for order, _ in found}


def _cut(sources: Sources, day: date) -> None:
    rows = sources.files[f"payments/{day}.csv"]
    sources.files[f"payments/{day}.csv"] = [r for r in rows if r["happened_at"] < at(day, 20)]


class WonDisputes(Cause):
    topic = "chargebacks that were won"

    def happen(self, trade: Trade) -> None:
        self.orders = {self._win(trade, self.day_in_march(17, 17)) for _ in range(4)}
        self.sources = [on_wiki("Revenue", "A chargeback that we win is added back")]
        self.edits = [*ADD_WON_DISPUTES]
        self.probing = [query("List the types with {}.", "select distinct type from raw.payments")]

    def recur(self, trade: Trade) -> None:
        self.later_orders = {self._win(trade, TODAY)}

    def _win(self, trade: Trade, day: date) -> int:
        """Of a chargeback from January."""
        sources = trade.sources
        won = {row["reference"] for row in sources.feed("payments") if row["type"] == "dispute_won"}
        lost = self.random.choice(
            [
                row
                for row in sources.feed("payments")
                if (row["type"], row["currency"]) == ("chargeback", "EUR")
                and row["happened_at"].month in (12, 1)
                and row["reference"] not in won
                and sources.shop["orders"][order_of(row)]["customer_id"] > 20
            ]
        )
        order = sources.shop["orders"][order_of(lost)]
        trade.payment(order, "dispute_won", lost["amount"], trade.moment(day))
        return int(order["id"])


class PrefixedReferences(Cause):
    topic = "refunds from Support's new tool"

    def happen(self, trade: Trade) -> None:
        self.prefix = self.random.choice(["HB-", "Order ", "#", "RMA/"])
        days = (date(2025, 3, day) for day in (29, 30, 31))
        self.orders = {order_of(row) for d in days for row in self.refund(trade, d, 2, self.prefix)}
        self.sources = [on_wiki(FEED, "`reference` carries our order's number")]
        old = "case when reference ~ '^\\d+$' then reference::int end"
        self.edits = [Edit(PAYMENTS, old, "substring(reference from '\\d+')::int")]
        unmatched = "select * from staging.stg_payments where order_id is null"
        self.probing = [query("Look for payments without an order, with {}.", unmatched)]

    def recur(self, trade: Trade) -> None:
        self.later_orders = {*map(order_of, self.refund(trade, TODAY, 2, self.prefix))}


class InvertedRate(Cause):
    topic = "rates that the bank quotes the other way round"

    def happen(self, trade: Trade) -> None:
        self.currency, self.next = self.random.sample(["SEK", "DKK", "PLN"], 2)
        self.since = self.day_in_march(17, 26)
        self.orders = self._invert(trade.sources, self.currency, self.since)
        self.sources = [
            on_wiki("Exchange rates", "one unit of `base` buys `rate` units of `quote`")
        ]
        inverse = "union all\nselect day, base, 1 / rate\nfrom {{ source('raw', 'rates') }}\n"
        euro = "where base = 'EUR'\n"
        self.edits = [
            Edit(f"{STAGING}/stg_rates.sql", euro, f"{euro}{inverse}where quote = 'EUR'\n")
        ]
        latest = "select base, quote, max(day) from raw.rates group by 1, 2"
        self.probing = [query("See whether the rates are fresh, with {}.", latest)]

    def recur(self, trade: Trade) -> None:
        self._invert(trade.sources, self.currency, TODAY)
        self.later_orders = self._invert(trade.sources, self.next, TODAY)

    def _invert(self, sources: Sources, currency: str, since: date) -> set[int]:
        def inverted(row: Row) -> Row:
            return row | {"base": currency, "quote": "EUR", "rate": round(1 / row["rate"], 6)}

        for path, rows in sources.files.items():
            if path.startswith("rates/") and rows[0]["day"] >= since:
                sources.files[path] = [inverted(r) if r["quote"] == currency else r for r in rows]
        return {
            order["id"]
            for order in sources.rows("orders")
            if order["currency"] == currency
            and order["shipped_at"]
            and order["shipped_at"] >= at(since)
        } - returned(sources)
