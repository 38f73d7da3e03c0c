"""A made-up data team's everyday tickets and laptops, among which a task's own ones lie."""

from dataclasses import replace
from datetime import date, timedelta
from random import Random
from typing import Any

from deskwork.apps.rt.records import COLLEAGUES, NOBODY, PRIORITIES, REQUESTORS, Asset, Ticket

_REQUESTS = {
    "Access": {
        "Read access to the finance schema": "I need it for the quarterly review.",
        "Locked out of the BI tool": "It says that my account is suspended.",
        "Service account for the pricing job": "It only has to read the product tables.",
        "Remove a contractor's accounts": "Their last day was Friday.",
        "VPN certificate has expired": "I cannot reach the warehouse from home.",
    },
    "Hardware": {
        "Second monitor for the support desk": "Any size will do.",
        "Docking station drops the network": "It happens about once an hour.",
        "Headset for customer calls": "Mine crackles.",
        "Meeting room screen stays black": "We have tried both cables.",
    },
    "Pipelines": {
        "Stock snapshot arrives after nine": "The buyers need it by eight.",
        "Add returns to the warehouse": "We still copy them by hand every week.",
        "Currency rates missing for weekends": "Saturday's orders show no euro value.",
        "Archive the old click logs": "Nobody has queried them for a year.",
        "Courier feed changed its date format": "Since Tuesday, day and month are swapped.",
        "Backfill the loyalty points": "January and February are empty.",
        "Alert when a load brings no rows": "Last time we noticed after three days.",
        "Product names lose their accents": "The French catalogue is hard to read.",
        "Drop the unused staging tables": "They fill half of the disk.",
    },
    "Reporting": {
        "Add a country filter to the sales board": "The regional leads keep asking.",
        "Weekly churn mail goes to a leaver": "Please send it to the team's list.",
        "What counts as an active customer?": "Two reports give two numbers.",
        "Margin chart is slow to open": "It takes over a minute.",
        "Extract of last year's refunds": "The auditors want it as a spreadsheet.",
        "Show targets beside actuals": "Finance has the targets by month.",
        "Retire the old funnel report": "The new one has replaced it.",
        "Board pack needs a fiscal calendar": "Our year starts in April.",
        "Export button gives an empty file": "It worked last week.",
    },
}
_STATUSES = ("new", "open", "open", "stalled", "resolved", "resolved", "rejected")
_MODELS = ("Aster 14", "Aster 16", "Birch Pro", "Cedar Air")


class Backlog:
    """Makes tickets whose numbers and dates rise together, and repeats no everyday request."""

    def __init__(self, random: Random) -> None:
        self._random = random
        self._number = random.randrange(200, 900)
        self._day = date(2025, 3, 3)
        self._unused = {
            queue: random.sample(list(requests.items()), len(requests))
            for queue, requests in _REQUESTS.items()
        }

    def new(self, queue: str, subject: str, body: str, **fields: Any) -> Ticket:
        """A ticket that is new and has no owner, unless `fields` say otherwise."""
        self._number += self._random.randint(1, 4)
        self._day += timedelta(self._random.randint(0, 3))
        requestors = (self._random.choice(REQUESTORS),)
        ticket = Ticket(self._number, queue, subject, requestors, body=body, created=self._day)
        return replace(ticket, **fields)

    def everyday(self, queue: str, **fields: Any) -> Ticket:
        status = fields.get("status") or self._random.choice(_STATUSES)
        drawn = {
            "status": status,
            "owner": NOBODY if status == "new" else self._random.choice(COLLEAGUES),
            "priority": self._random.choice(list(PRIORITIES.values())),
        }
        subject, body = self._unused[queue].pop()
        return self.new(queue, subject, body, **drawn | fields)

    def mixed(self, each: int) -> list[Ticket]:
        """That many everyday tickets for each queue."""
        queues = [*_REQUESTS] * each
        return [self.everyday(queue) for queue in self._random.sample(queues, len(queues))]


def laptops(random: Random, kinds: list[tuple[str, str, str | None]]) -> list[Asset]:
    """A laptop for each status, memory and holder, with numbers that tell nothing."""
    numbers = random.sample(range(10, 99), len(kinds))
    return [
        Asset(
            number, f"LT-{4000 + number}", random.choice(_MODELS), status, memory,
            held_by=(holder,) if holder else (),
        )
        for number, (status, memory, holder) in zip(numbers, kinds, strict=True)
    ]  # fmt: skip
