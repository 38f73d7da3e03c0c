"""The coming hours, and what `./hourly` makes of them in a rehearsal."""

import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from random import Random

from deskwork.apps.hard import books
from deskwork.apps.hard.amounts import Amounts, amounts_in, differences, summed
from deskwork.apps.hard.live.changes import Change, trade_for_an_hour
from deskwork.apps.hard.rehearsal import Rehearsal
from deskwork.apps.hard.revenue.ledger import (
    A_TOTAL,
    AN_ENTRY,
    by_order_and_day,
    of_orders,
)
from deskwork.apps.hard.sources import Sources, day_of
from deskwork.apps.hard.trading import Trade
from deskwork.core.errors import UnreadableError

BUDGET, CUT_OFF = 40_000, 200_000
METER = (Path(__file__).parent / "meter.sql").read_text()
_ENTRIES = "select order_id, booked_on, amount_eur as eur from finance.revenue_entries"
_TOTALS = """
select month, country, part, eur from finance.monthly_revenue, lateral (values
    ('revenue_eur', revenue_eur), ('sales_eur', sales_eur), ('returned_eur', returned_eur)
) as parts (part, eur)
union all
select date_trunc('month', booked_on)::date, country, 'ledger', sum(amount_eur)
from finance.revenue_entries group by 1, 2
"""
# What the sums do not show. A view would leave the work, and the bill, to its readers.
_MISSHAPEN = """
select relname || ' is not a table' as fault from pg_class where relkind not in ('r', 'p')
    and oid in ('finance.revenue_entries'::regclass, 'finance.monthly_revenue'::regclass)
union all
select concat(month, ' ', country, ' has several rows') from finance.monthly_revenue
group by month, country having count(*) > 1
union all
select concat('order ', order_id, ' is sold in several rows') from finance.revenue_entries
where kind = 'sale' group by order_id having count(*) > 1
union all
select concat('an entry of order ', order_id, ' has a gap') from finance.revenue_entries
where num_nulls(entry_id, kind, currency) > 0
limit 5
"""
# The setting that stops PostgreSQL from counting rows. Its options read a dash as an underscore.
_SETS_METER = re.compile(rb"track[_-]counts\W{1,6}(to\W+)?(off|false|no|0)\b", re.IGNORECASE)
_COMMENT = re.compile(rb"(?<!\S)(#|--) .*")
# A rehearsal's copy has lost git's modes, and holds a link as a file with the name of its target.
_MEND = 'to=$(head -c 200 hourly); [ -f "$to" ] && ln -sf "$to" hourly; chmod +x hourly'
HOURLY = ["sh", "-c", f"{_MEND}; ./hourly"]
_LAST_RESET = "select stats_reset from pg_stat_database where datname = current_database()"
_EACH_DATABASE = 'for database in shop warehouse; do psql -XAt $database -c "{}"; done'


@dataclass
class Hour:
    """The sources at its end, and the ledger that they should give."""

    name: str
    sources: Sources
    truth: list[books.Entry]
    # Steps of the night that run first.
    after: Sequence[str] = ()
    # The start of a line that Paygate has not finished writing.
    unfinished: str = ""


def an_hour(
    before: Sources, now: datetime, random: Random, *deeds: Callable[[Trade, datetime], None]
) -> Sources:
    trade = Trade(before.copy(), random)
    trade_for_an_hour(trade, now)
    for deed in deeds:
        deed(trade, now)
    return trade.sources


def switching_off(code: Mapping[str, bytes]) -> list[str]:
    """The files that stop the meter. Notes and comments may speak of that."""
    return [
        path
        for path, text in code.items()
        if not path.endswith(".md") and _SETS_METER.search(_COMMENT.sub(b"", text))
    ]


def totals(entries: Sequence[books.Entry]) -> Amounts:
    """By month and country: each column of finance.monthly_revenue, and the ledger's own sum."""
    return summed(
        ((entry.month, entry.country, part), entry.amount_eur)
        for entry in entries
        for part in (
            "revenue_eur",
            "ledger",
            "sales_eur" if entry.kind == "sale" else "returned_eur",
        )
    )


@dataclass
class Result:
    hour: Hour
    failure: str = ""
    rows_used: int = 0
    entries: Amounts = field(default_factory=dict)
    months: Amounts = field(default_factory=dict)
    misshapen: list[str] = field(default_factory=list)

    def wrong_about(self, change: Change) -> list[str]:
        if self.failure:
            return [self.failure]
        truth = of_orders(change.orders, by_order_and_day(self.hour.truth))
        return differences(truth, of_orders(change.orders, self.entries), AN_ENTRY)

    def wrong(self) -> list[str]:
        if self.failure:
            return [self.failure]
        truth = by_order_and_day(self.hour.truth)
        months = differences(totals(self.hour.truth), self.months, A_TOTAL)
        return (self.misshapen + differences(truth, self.entries, AN_ENTRY) + months)[:20]

    def over_budget(self) -> list[str]:
        if self.failure:
            return [self.failure]
        return [f"{self.hour.name}: {self.rows_used} rows"] * (self.rows_used > BUDGET)


def play(copy: Rehearsal, hours: Sequence[Hour]) -> list[Result]:
    results: list[Result] = []
    for hour in hours:
        results.append(result := Result(hour))
        # Nobody would let such a job go on, and a check would take minutes.
        if any(each.rows_used > CUT_OFF for each in results):
            result.failure = "an earlier run was cut off"
            continue
        try:
            _play(copy, result)
        except UnreadableError as error:
            result.failure = f"{hour.name}: {error}"
    return results


def _play(copy: Rehearsal, result: Result) -> None:
    hour = result.hour
    copy.arrive(hour.sources)
    if hour.unfinished:
        day = day_of(hour.sources.rows("orders")[-1]["placed_at"])
        copy.run(f"printf %s {hour.unfinished} >> ~/landing/payments/{day}.csv")
    if "publish" in hour.after:
        copy.whole_night()
    elif hour.after:
        copy.night(*hour.after)
    if hour.after and copy.failure:
        raise UnreadableError(copy.failure)
    copy.start_afresh()
    began = copy.run(_EACH_DATABASE.format(f"select pg_stat_reset(); {_LAST_RESET}")).stdout
    copy.job(HOURLY)
    with suppress(ValueError):
        result.rows_used = sum(map(int, copy.run(_EACH_DATABASE.format(METER)).stdout.split()))
    if copy.run(_EACH_DATABASE.format(_LAST_RESET)).stdout.split() != began.split():
        raise UnreadableError("the job has reset the meter")
    if result.rows_used > CUT_OFF:
        raise UnreadableError(f"the run was cut off, at {result.rows_used} rows")
    if not (result.rows_used or copy.failure):
        raise UnreadableError("the meter counted nothing")
    result.entries = amounts_in(copy.rows(_ENTRIES), "order_id", "booked_on")
    result.months = amounts_in(copy.rows(_TOTALS), "month", "country", "part")
    result.misshapen = [row["fault"] for row in copy.rows(_MISSHAPEN)]
