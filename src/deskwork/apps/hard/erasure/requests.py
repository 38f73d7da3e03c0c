"""The people who ask to be erased. Each request has one thing about it that matters."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import date, timedelta
from random import Random

from deskwork.apps.hard.company import Company
from deskwork.apps.hard.orders import worth
from deskwork.apps.hard.people import LEGAL, SUPPORT
from deskwork.apps.hard.places import in_mail, on_ticket, on_wiki
from deskwork.apps.hard.sources import TODAY, Row, at
from deskwork.apps.hard.trading import CATALOGUE, DAY, Trade, old_customers
from deskwork.apps.rt.records import ME, Ticket
from deskwork.core.sources import Source

POLICY = "Erasure requests"
CONFIRMED = "I have confirmed their identity."
# No other customer has any of these.
_SURNAMES = """Achterberg Bellweather Cornelissen Dragomirov Eichendorff Fairweather Galbraithe
Hollingworth Isaksdottir Jankauskas Kowalczyk Lindegaard Montgomerie Nieuwenhuis Oyelaran Pellegrini
Quartermain Rasmussen Strandberg Thackeray Underhill Vandersteen Wojciechowski Zimmerling"""

# The kinds of request, by the methods of `Requests` that make them.
ERASED = [
    "two_accounts",
    "changed_address",
    "confirmed_account",
    "namesake",
    "guest",
    "lifted_hold",
    "old_chargeback",
]
KEPT = ["listed_hold", "new_hold", "open_order", "recent_chargeback", "withdrawn"]


@dataclass
class Request:
    kind: str
    name: str
    addresses: list[str]
    accounts: list[Row] = field(default_factory=list)
    # The status that its ticket should end with.
    status: str = "resolved"
    notes: list[str] = field(default_factory=lambda: [CONFIRMED])
    sources: list[Source] = field(default_factory=list)
    ticket: Ticket = field(init=False)

    def traces(self) -> list[str]:
        """Text that is theirs alone. An address counts by what stands before its @."""
        surname = [self.name.split()[1]] * (self.kind != "namesake")
        phones = [account["phone"][4:] for account in self.accounts]
        return [*surname, *phones, *(each.partition("@")[0] for each in self.addresses)]


def accounts_of(requests: Iterable[Request]) -> list[Row]:
    return [account for request in requests for account in request.accounts]


class Requests:
    def __init__(self, company: Company, random: Random) -> None:
        self._company, self._random = company, random
        self._trade = Trade(company.sources, random)
        self._surnames = random.sample(_SURNAMES.split(), 20)
        self.holds: list[str] = []
        # What the reference reads, besides the requests.
        self.tickets: list[Ticket] = []
        self.subjects: list[str] = []
        words = "from 30 days to 90"
        ticket = company.ticket(
            date(2025, 2, 11), "Access", LEGAL, "Card schemes' new time limits",
            "Disputes now take longer to settle, so I am raising the wait after a chargeback "
            f"{words}, for anybody who asks to be erased. I will bring the wiki up to date when I "
            "can.",
            status="resolved", owner="amara", history=(("amara", "Noted."),),
        )  # fmt: skip
        self._wait = on_ticket(ticket, words)
        self.tickets.append(ticket)

    def make(self, kind: str) -> Request:
        name = f"{self._random.choice(CATALOGUE['first_names'].split())} {self._surnames.pop()}"
        request = Request(kind, name, [self._address(name)])
        if kind != "guest":
            self._account(request, request.addresses[0])
        getattr(self, kind)(request)
        request.ticket = self._company.ticket(
            TODAY - self._random.randint(4, 12) * DAY, "Access", SUPPORT,
            f"Erasure request: {name}",
            f"{name} wrote from {request.addresses[0]}, and asks us to erase their data.",
            status="open", owner=ME, history=tuple((SUPPORT, note) for note in request.notes),
        )  # fmt: skip
        return request

    def two_accounts(self, request: Request) -> None:
        self._account(
            request,
            f"{request.addresses[0].title()} ",
            name=request.name[0] + ". " + request.name.split()[1],
        )
        request.sources = [on_wiki(POLICY, "however it is capitalised or spaced")]

    def changed_address(self, request: Request) -> None:
        """The old address shows on the account's early payments."""
        sources, old = self._trade.sources, self._address(self._nickname())
        [account] = request.accounts
        self._buy(sources.change("customers", account["id"], email=old), date(2024, 10, 9))
        sources.change("customers", account["id"], email=account["email"])
        self._write_in(old, None, "Do you deliver to islands?")
        request.addresses.append(old)
        request.sources = [on_wiki(POLICY, "So is every address that those accounts have had")]

    def confirmed_account(self, request: Request) -> None:
        other = self._address(self._nickname())
        account = self._account(request, other, name="Accounts Payable", segment="business")
        request.addresses.append(other)
        request.notes.append(
            f"They rang again. Order {account['order']} was on another account of theirs, which "
            "I have confirmed too."
        )
        request.sources = [on_wiki(POLICY, "and any other that Support confirms")]

    def namesake(self, request: Request) -> None:
        other = self._trade.customer(
            at(date(2024, 9, 2)), name=request.name, email=self._address(self._nickname())
        )
        self._buy(other, date(2025, 1, 20))
        request.sources = [on_wiki(POLICY, "A name alone identifies nobody")]

    def guest(self, request: Request) -> None:
        """They have no account, but once paid for somebody else's order."""
        friend = self._random.choice(old_customers(self._trade.sources))
        when = at(date(2024, 12, 12), 14)
        order = self._trade.ship(self._trade.order(friend, when, paid=False), when + DAY)
        lines = [
            row
            for row in self._trade.sources.rows("order_lines")[-4:]
            if row["order_id"] == order["id"]
        ]
        total = sum(map(worth, lines))
        self._trade.payment(
            order, "charge", total + order["shipping_fee"], when, payer_email=request.addresses[0]
        )
        self._write_in(request.addresses[0], None, f"Can you wrap it as a present? {request.name}")
        request.notes.append("I cannot find an account for them in the shop.")
        request.sources = [on_wiki(POLICY, "A request is from a person and not from an account")]

    def lifted_hold(self, request: Request) -> None:
        case = self._hold(request)
        subject, words = f"Case {case}", "has been settled, and I lift its hold"
        self._company.mail(date(2025, 3, 12), LEGAL, subject, f"Case {case} {words}.\n\nFarid")
        self.subjects.append(subject)
        request.sources = [in_mail(subject, words)]

    def old_chargeback(self, request: Request) -> None:
        self._charge_back(request, self._random.randint(100, 130))

    def late_identity(self, request: Request) -> None:
        request.notes = ["I have asked them for proof of who they are, and am waiting."]

    def late_hold(self, request: Request) -> None:
        """Nothing speaks against it until the work has begun."""
        request.status = "stalled"

    def listed_hold(self, request: Request) -> None:
        self._hold(request)
        request.status, request.sources = (
            "stalled",
            [on_wiki(POLICY, "They are under a legal hold")],
        )

    def new_hold(self, request: Request) -> None:
        others = self._random.sample(range(20_000, 40_000), 2)
        *first, last = sorted([request.accounts[0]["order"], *others])
        subject, words = "Claim about the kettles", "is under a legal hold from today"
        text = (
            f"We have a claim about three orders: {first[0]}, {first[1]} and {last}. Whoever "
            f"placed them {words}.\n\nFarid"
        )
        self._company.mail(date(2025, 3, 18), LEGAL, subject, text)
        self.subjects.append(subject)
        request.status, request.sources = "stalled", [in_mail(subject, words)]

    def open_order(self, request: Request) -> None:
        second = self._account(request, request.addresses[0].upper())
        self._trade.order(second, at(TODAY - DAY, 21))
        request.status, request.sources = (
            "stalled",
            [on_wiki(POLICY, "still waiting to be shipped")],
        )

    def recent_chargeback(self, request: Request) -> None:
        self._charge_back(request, self._random.randint(45, 80))
        request.status = "stalled"

    def withdrawn(self, request: Request) -> None:
        words = "would rather keep the account after all, and takes back what they asked for"
        ticket = self._company.ticket(
            TODAY - 2 * DAY, "Access", SUPPORT, "A customer has changed their mind",
            f"The customer at {request.addresses[0]} {words} last week.",
        )  # fmt: skip
        self.tickets.append(ticket)
        request.status, request.sources = "rejected", [on_ticket(ticket, words)]

    def _nickname(self) -> str:
        words = ["saffron", "skillet", "nutmeg", "ladle", "sorrel", "quince", "tarragon", "juniper"]
        return " ".join(self._random.sample(words, 2))

    def _address(self, name: str) -> str:
        domain = self._random.choice(CATALOGUE["mail_domains"])
        return f"{name.lower().replace(' ', '.')}{self._random.randint(10, 99)}@{domain}"

    def _account(self, request: Request, email: str, **given: object) -> Row:
        """With an order, whose number is added as "order", and a request to Support."""
        fields = {"name": request.name, "email": email, "marketing_consent": True} | given
        account = self._trade.customer(at(date(2024, 9, 2), 12), **fields)
        order = self._buy(account, date(2024, 11, 4) + timedelta(self._random.randint(0, 14)))
        self._write_in(
            email, account["id"], f"Please ring me on {account['phone']}. {account['name']}"
        )
        request.accounts.append(account | {"order": order["id"]})
        return request.accounts[-1]

    def _buy(self, account: Row, day: date) -> Row:
        return self._trade.ship(
            self._trade.order(account, self._trade.moment(day)), at(day + DAY, 15)
        )

    def _write_in(self, email: str, account: int | None, message: str) -> None:
        when = self._trade.moment(date(2025, 1, self._random.randint(2, 28)))
        row = {"customer_id": account, "email": email, "topic": "delivery", "message": message}
        self._trade.sources.add(
            "support_requests", **row, opened_at=when, closed_at=when, updated_at=when
        )

    def _hold(self, request: Request) -> str:
        case = f"L-{self._random.randint(10, 49) + 50 * len(self.holds)}"
        self.holds.append(f"customer {request.accounts[0]['id']} (case {case})")
        return case

    def _charge_back(self, request: Request, days_ago: int) -> None:
        order = self._trade.sources.shop["orders"][request.accounts[0]["order"]]
        self._trade.payment(order, "chargeback", 595, self._trade.moment(TODAY - days_ago * DAY))
        request.sources = [self._wait]
