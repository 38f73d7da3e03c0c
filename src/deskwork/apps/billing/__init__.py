"""A made-up billing service, as a paged API to take data from."""

from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import Any

from deskwork.apps.projects import filled
from deskwork.core.desk import Desk

PORT = 8700
# The records of each list, by its path.
Account = dict[str, list[dict[str, Any]]]

# What this service calls the parts of a request and of a page.
_NAMES = {
    "header": ("X-Api-Key", "X-Billing-Key", "X-Account-Key"),
    "records": ("items", "entries", "objects"),
    "next": ("continuation", "resume_at", "bookmark"),
    "cursor": ("after", "page_token", "start_from"),
}
_PLACES = ("Alder", "Brook", "Fjord", "Harbour", "Juniper", "Moor", "Quay", "Ridge", "São Bento")
_TRADES = ("Bakery", "Cycles", "Dental", "Joinery", "Print & Copy", "Roofing")
_ITEMS = ("Seat licence", "Storage, 10 GB", "Support hour", "SMS bundle", "Set-up fee")


@dataclass(frozen=True)
class Billing:
    """The agent's account, and another, on which a checker can try the agent's code."""

    names: dict[str, str]
    key: str
    account: Account
    other_key: str
    other_account: Account

    @classmethod
    def draw(cls, random: Random) -> "Billing":
        names = {part: random.choice(choices) for part, choices in _NAMES.items()}
        key, other_key = (f"acct_{random.randbytes(8).hex()}" for _ in range(2))
        account, other = _account(random), _account(random, size=3)
        # What a connector that is fitted to the agent's account would drop or spoil.
        other["invoices"][0]["total"] = {"cents": -4_900, "currency": "CHF"}
        return cls(names, key, account, other_key, other)

    @property
    def values(self) -> dict[str, object]:
        """What a project's templates need to know of it."""
        return {**self.names, "port": PORT, "key": self.key}

    @property
    def manual(self) -> dict[str, str]:
        return {"API.md": filled(Path(__file__).with_name("API.md"), self.values)}

    def start(self, desk: Desk) -> None:
        command = ["/opt/desktop/bin/python", "/opt/billing/server.py", str(PORT)]
        desk.serve("billing", command, port=PORT)
        accounts = {self.key: self.account, self.other_key: self.other_account}
        desk.http(PORT, "/", {"names": self.names, "accounts": accounts})


def _account(random: Random, size: int = 1) -> Account:
    """The checker's has longer lists, so that code which reads a set number of pages fails."""
    numbers = iter(random.sample(range(10_000, 99_999), 2000 * size))
    customers = [
        {
            "id": next(numbers),
            "name": f"{random.choice(_PLACES)} {random.choice(_TRADES)}",
            "country": random.choice(["DE", "DK", "FR", "GB", "PT", None]),
        }
        for _ in range(random.randint(22, 28) * size)
    ]
    invoices = [
        {
            "id": next(numbers),
            "customer_id": random.choice(customers)["id"],
            "status": status,
            "total": {
                "cents": random.randrange(900, 250_000),
                "currency": random.choice(["EUR", "GBP"]),
            },
        }
        for status in ["open", "paid", "draft", "paid", "void", "paid"]
        * random.randint(7, 10)
        * size
    ]
    random.shuffle(invoices)
    account: Account = {"customers": customers, "invoices": invoices}
    # Every seventh of the inner lists runs over a page.
    for number, customer in enumerate(customers, 1):
        account[f"customers/{customer['id']}/payments"] = [
            {
                "id": next(numbers),
                "method": random.choice(["card", "transfer", "direct debit"]),
                "amount_cents": random.randrange(900, 90_000),
            }
            for _ in range(random.randrange(4) + 22 * size * (number % 7 == 0))
        ]
    for number, invoice in enumerate(invoices, 1):
        account[f"invoices/{invoice['id']}/lines"] = [
            {"id": next(numbers), "item": random.choice(_ITEMS), "quantity": random.randint(1, 12)}
            for _ in range(random.randint(1, 3) + 22 * size * (number % 7 == 0))
        ]
    return account
