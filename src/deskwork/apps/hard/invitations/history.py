"""Who is owed an invitation, by the wiki's rules, and what the job has done so far."""

from dataclasses import dataclass, field
from datetime import date, timedelta
from random import Random

from deskwork.apps.hard.books import returned
from deskwork.apps.hard.sources import TODAY, Row, Sources, day_of

# How many messages the relay took this morning before it hung up.
LIMIT = 25


@dataclass
class History:
    # The last day on which each address was, or may have been, invited.
    invited: dict[str, date] = field(default_factory=dict)
    blocked: set[str] = field(default_factory=set)
    # The rows of ops.invitations, and the lines of the relay's log for each day.
    recorded: list[Row] = field(default_factory=list)
    logs: dict[date, list[str]] = field(default_factory=dict)
    # Addresses that the relay turned away, for now or for good, though they are recorded.
    deferred: dict[str, date] = field(default_factory=dict)
    bounced: set[str] = field(default_factory=set)

    def owed(self, orders: list[Row], day: date, since: int = 14) -> dict[str, int]:
        """Each address with its first order that is due. `orders` are from `candidates`."""
        return {
            order["email"]: order["order_id"]
            for order in reversed(orders)
            if 7 <= (day - order["shipped_on"]).days <= since
            and order["email"] not in self.blocked
            and (day - self.invited.get(order["email"], date.min)).days >= 30
        }

    def night(self, orders: list[Row], day: date, random: Random, refusals: int) -> None:
        """The job as it is: it takes one day's orders, and records whatever it has tried."""
        owed = sorted(self.owed(orders, day, since=7).items(), key=lambda pair: pair[1])
        refused = random.sample([email for email, _ in owed[: LIMIT - 1]], refusals)
        log = self.logs[day] = []
        for number, (email, order) in enumerate(owed[:LIMIT] if day == TODAY else owed, 1):
            if email in refused[::2]:
                answer = "451 Try again later"
                self.deferred[email] = day
            elif email in refused:
                answer = "550 No such user"
                self.bounced.add(email)
                self.blocked.add(email)
            else:
                answer, self.invited[email] = f"250 Queued for order {order}", day
            log.append(f"{day} 04:02:{number // 3:02} to=<{email}> {answer}")
            if day != TODAY:
                self.recorded.append({"order_id": order, "email": email, "sent_on": day})
        if day == TODAY:
            log.append(f"{day} 04:02:09 421 Too many messages on one connection")


def address_of(account: Row) -> str:
    return str(account["email"].strip().lower())


def candidates(sources: Sources) -> list[Row]:
    """The recent orders that will be due, or have been."""
    refunded = returned(sources)
    accounts, first = sources.shop["customers"], TODAY - timedelta(55)
    return [
        {
            "order_id": order["id"],
            "email": address_of(account),
            "shipped_on": day,
            "account": account,
        }
        for order in sources.rows("orders")[-12_000:]
        if order["shipped_at"]
        and order["id"] not in refunded
        and (account := accounts[order["customer_id"]])["marketing_consent"]
        and not account["is_test"]
        and (day := day_of(order["shipped_at"])) >= first
    ]
