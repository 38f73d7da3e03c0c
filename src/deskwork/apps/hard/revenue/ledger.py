"""The ledger's model: changes to it, reading it, and how near to the truth it must be."""

from collections.abc import Collection, Iterable
from decimal import Decimal

from deskwork.apps.hard.amounts import Amounts, summed
from deskwork.apps.hard.books import Entry
from deskwork.apps.hard.repository import Edit

LEDGER = "dbt/models/finance/revenue_entries.sql"
MONTHS = "select month, country, revenue_eur as eur from finance.monthly_revenue"
# Two sound ways to divide by a rate can round an entry differently.
AN_ENTRY, A_TOTAL = Decimal("0.02"), Decimal("0.50")

_SIGNED = "case payments.type when 'dispute_won' then 1 else -1 end * payments.amount"
ADD_WON_DISPUTES = (
    Edit(LEDGER, "'chargeback')", "'chargeback', 'dispute_won')"),
    Edit(LEDGER, "-payments.amount", _SIGNED),
)


def leaving_out(channel: str) -> Edit:
    shipped = "where shipped_on is not null"
    return Edit(LEDGER, shipped, f"{shipped} and channel <> '{channel}'")


def by_order_and_day(entries: Iterable[Entry]) -> Amounts:
    return summed(((entry.order_id, entry.booked_on), entry.amount_eur) for entry in entries)


def of_orders(orders: Collection[int], amounts: Amounts) -> Amounts:
    """Of amounts by order and day."""
    return {key: eur for key, eur in amounts.items() if key[0] in orders}
