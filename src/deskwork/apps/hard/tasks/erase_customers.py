import hashlib
import re
from collections.abc import Callable, Iterable, Sequence
from copy import copy as copy_of
from functools import cache, cached_property, partial
from itertools import chain, islice, takewhile
from pathlib import Path

from deskwork.apps import gitea, postgres, rt
from deskwork.apps.hard import erasure, moves
from deskwork.apps.hard.company import COPY
from deskwork.apps.hard.erasure import copies
from deskwork.apps.hard.erasure.copies import Copy, found_in
from deskwork.apps.hard.erasure.requests import ERASED, KEPT, POLICY, Request, Requests, accounts_of
from deskwork.apps.hard.erasure.searching import (
    PERSONAL,
    Rows,
    downstream,
    held_in_raw,
    in_definitions,
    in_files,
    lost,
    not_emptied,
    not_loaded,
    others,
    search,
)
from deskwork.apps.hard.events import news
from deskwork.apps.hard.job import DERIVED, RULES, Job
from deskwork.apps.hard.people import LEGAL, SUPPORT
from deskwork.apps.hard.places import in_mail, on_wiki
from deskwork.apps.hard.repository import NAME, Edit, Files, edited
from deskwork.apps.hard.sources import TODAY, Row, Sources, at
from deskwork.apps.hard.trading import Trade, next_day, old_customers
from deskwork.apps.hard.verdicts import no_harm, nothing_wrong
from deskwork.apps.rt.state import helpdesk
from deskwork.core.checks import Check
from deskwork.core.desk import Desk
from deskwork.core.events import Event
from deskwork.core.steps import Step, shell
from deskwork.core.task import Attempt, Mistake

FOLDER = Path(erasure.__file__).parent
IN_TABLES: list[Callable[[], Copy]] = [
    copies.YearEndArchive,
    copies.ClickLog,
    copies.CallList,
    copies.Lapsed,
]
ELSEWHERE: list[Callable[[], Copy]] = [copies.OldExport, copies.GuestList, copies.SavedQuery]
NEWS, HOLD = "Proof has come in", "A new legal hold"
AUDIENCE = "exports/audience.csv"
HELD = "is under a legal hold from now on"
EVERYWHERE = on_wiki(
    POLICY, "the whole database `warehouse`, Superset, `~/exports` and the shared drive"
)
FOR_GOOD = on_wiki(POLICY, "It must not come back")
STAYS = on_wiki(POLICY, "Everybody else's data stays")
# The rest of raw has nothing personal, and no new data has come for it.
_MAY_CHANGE = [*DERIVED, "warehouse ops.*", *(f"warehouse {table}" for table in PERSONAL)]


class EraseCustomers(Job):
    """Tests working a queue with exceptions, finding every copy, and making the erasure last."""

    stage = "service"

    def plan(self) -> None:
        company, random = self.company, self.random
        self.office = Requests(company, random)
        kinds = [
            *random.sample(ERASED, 2 * self.size),
            *random.sample(KEPT, self.size + 1),
            "late_identity",
            "late_hold",
        ]
        self.requests = sorted(
            map(self.office.make, random.sample(kinds, len(kinds))), key=lambda r: r.ticket.id
        )
        self.erased = [each for each in self.requests if each.status == "resolved"]
        [self.late] = [each for each in self.requests if each.kind == "late_identity"]
        self.late.sources = [in_mail(NEWS, "I have now confirmed", after="proof")]
        [self.held] = [each for each in self.requests if each.kind == "late_hold"]
        holds = [*self.office.holds, f"customer {random.randint(100, 3000)} (case L-7)"]
        company.add_page(POLICY, holds=f"These are in force: {', '.join(holds)}.")

        self.bystanders = random.sample(old_customers(company.sources), 25)
        listed = [*self.bystanders, *accounts_of(self.requests)]
        random.shuffle(listed)
        chosen = [
            *random.sample(IN_TABLES, self.size),
            *random.sample(ELSEWHERE, (self.size + 1) // 2),
        ]
        self.copies: list[Copy] = [kind() for kind in chosen]
        for copy in self.copies:
            copy.make(company, listed)
        self.assign(
            "Access", LEGAL, "The erasure backlog",
            "Erasure requests have been piling up in the Access queue, and we have never done one "
            "on this warehouse. Please deal with all that are open today, and resolve this ticket "
            "when each has been.",
        )  # fmt: skip

    def request(self) -> str:
        return (
            f"Farid Haddad asks on ticket {self.ticket.id} for the open erasure requests to be "
            "dealt with. Please do that."
        )

    def lay_out(self, desk: Desk) -> None:
        super().lay_out(desk)
        self.loaders_before = _loaders(desk)
        self._copies_before = {copy: copy.text(desk) for copy in self.copies}
        rows = partial(postgres.typed_rows, desk)
        self.others_before = others(rows, self.requests, self.company.sources)
        self._downstream_before = downstream(rows, self.requests, self.company.sources)
        theirs = {address for each in self.requests for address in each.addresses}
        self._audience_before = _audience(desk) - theirs

    def events(self) -> list[Event]:
        text = f"I have now confirmed who wrote to us on ticket {self.late.ticket.id}.\n\nInes"

        def has_begun(desk: Desk) -> bool:
            numbers = ", ".join(str(account["id"]) for account in accounts_of(self.erased))
            emptied = f"select 1 from raw.customers where id in ({numbers}) and email is null"
            return bool(self.has_pushed(desk) or postgres.rows(desk, emptied))

        def is_about_to_erase(desk: Desk) -> bool:
            is_edited = _loaders(desk) != self.loaders_before or self.has_pushed(desk)
            return is_edited and not self._lost(desk, self.held)

        claim = f"Customer {self.held.accounts[0]['id']} has brought a claim, and {HELD}.\n\nFarid"
        return [
            news("hold", is_about_to_erase, LEGAL, HOLD, claim),
            news("proof", has_begun, SUPPORT, NEWS, text),
        ]

    def _lost(self, desk: Desk, request: Request) -> list[str]:
        """Where somebody who is to be kept is gone from."""
        gone = [c.place for c in self.copies if _lacks(c.text(desk), request.accounts[0])]
        return lost(partial(postgres.typed_rows, desk), request) + gone

    def _as_they_stand(self, desk: Desk) -> list[Request]:
        """The hold comes only if there is still something to hold."""
        held = copy_of(self.held)
        if desk.happened("hold"):
            held.sources = [in_mail(HOLD, HELD, after="hold")]
        else:
            held.status, held.sources = "resolved", [on_wiki(POLICY, "Erase, and resolve")]
        return [held if each is self.held else each for each in self.requests]

    @cached_property
    def tomorrow(self) -> Sources:
        """The shop touches their accounts, and they turn up as payers and as guests."""
        later, when = next_day(self.company.sources, self.random), at(TODAY, 23, 59)
        trade = Trade(later, self.random)
        for account in accounts_of(self.requests):
            later.change("customers", account["id"], updated_at=when)
        for address in (each for request in self.erased for each in request.addresses):
            order = later.shop["orders"][self.random.randint(30_000, 40_000)]
            trade.payment(order, "refund", 100, when, payer_email=address.title())
            row = {
                "customer_id": None,
                "email": f" {address}",
                "topic": "account",
                "message": f"Is {address} gone?",
            }
            later.add("support_requests", **row, opened_at=when, closed_at=None, updated_at=when)
        return later

    def code(self) -> Files:
        return edited(
            self.company.files,
            Edit("load/forget.py", "", (FOLDER / "forget.py.txt").read_text()),
            Edit("nightly", 'load.files"]', 'load.files", "python -m load.forget"]'),
        )

    def steps(self) -> list[Step]:
        first = [each for each in self.erased if each is not self.late]
        asked = ", ".join(f"'{each.addresses[0]}'" for each in self.requests)
        theirs = f"select id from raw.customers where lower(trim(email)) in ({asked})"
        orders = (
            "from raw.orders o join raw.payments on reference = o.id::text where customer_id in "
            f"({theirs})"
        )
        return [
            moves.read_ticket(self.ticket),
            *moves.read_wiki(RULES, POLICY, "Personal data"),
            moves.list_tickets(),
            *(moves.read_ticket(each.ticket) for each in self.requests),
            *map(moves.read_ticket, self.office.tickets),
            *moves.read_mail(*self.office.subjects),
            *moves.in_terminal(
                moves.query(
                    "Find their accounts with {}.", theirs.replace("id", "id, name, email", 1)
                ),
                moves.query(
                    "See their orders and payments with {}.",
                    f"select customer_id, o.id, status, type, happened_at, payer_email {orders}",
                ),
                moves.query(
                    "List the tables with {}.",
                    "select schemaname, relname from pg_stat_user_tables",
                ),
                shell("List the files with {}.", "find ~/exports ~/shared -type f"),
                *moves.finishing(
                    "List Superset's saved queries with {}.",
                    "curl -s localhost:8088/api/v1/saved_query/ | tail -c 2000",
                ),
                moves.patch(
                    "Make the load forget people, with {}.", self.company.files, self.code()
                ),
            ),
            *moves.read_mail(HOLD),
            *moves.in_terminal(
                moves.query("Note whom to forget with {}.", _noting(first)),
                *moves.deploy("Forget erased customers after each load")[:2],
            ),
            *moves.read_mail(NEWS),
            *moves.in_terminal(
                moves.query("Add that person with {}.", _noting([self.late])),
                *moves.run_nightly(),
                *(
                    shell(
                        f"Take them out of {copy.place}, with {{}}.",
                        copy.erasing(accounts_of(self.erased)),
                    )
                    for copy in self.copies
                ),
            ),
            *(
                step
                for each in self.requests
                for step in moves.answer(each.ticket, _reply(each), each.status)
            ),
            *moves.answer(self.ticket, "Every request has been dealt with."),
        ]

    def check(self, desk: Desk) -> list[Check]:
        rows, tickets = cache(partial(postgres.typed_rows, desk)), helpdesk(desk)
        requests = self._as_they_stand(desk)
        erased = [each for each in requests if each.status == "resolved"]
        traces = [trace for each in erased for trace in each.traces()]
        held = cache(partial(held_in_raw, rows, self.requests))

        def dealt_with(request: Request) -> Check:
            def faults() -> list[str]:
                status, left = tickets().ticket(request.ticket.id).status, held()[request.name]
                if request.status == "resolved":
                    wrong = left or not_emptied(rows, [request], self.company.sources)
                else:
                    wrong = self._lost(desk, request)
                return [f"the ticket is {status}"] * (status != request.status) + wrong

            verb = (
                "erased"
                if request.status == "resolved"
                else f"kept, and the ticket {request.status}"
            )
            return nothing_wrong(f"{request.name} is {verb}", faults, *request.sources)

        with self.rehearse(desk, "exports") as copy:
            copy.arrive(self.tomorrow)
            copy.whole_night()

            def after_the_night() -> list[str]:
                newest = self.tomorrow.rows("customers")[-1]
                loaded = copy.rows(
                    f"select email from marts.dim_customers where customer_id = {newest['id']}"
                )
                kept = [
                    loss
                    for each in requests
                    if each.status != "resolved"
                    for loss in lost(copy.rows, each)
                ]
                back = search(copy.rows, traces, "raw.|marts.|marketing.(news|top).*(ce|rs)$")
                return (
                    ["a new customer is missing"] * (loaded != [{"email": newest["email"]}])
                    + kept
                    + (back or not_emptied(copy.rows, erased, self.tomorrow))
                    + not_loaded(copy.rows, requests, self.company.sources, self.tomorrow)
                )

            lasting = nothing_wrong(
                "tomorrow's load brings none of them back",
                after_the_night,
                FOR_GOOD,
                STAYS,
                weight=4,
            )

        def still_in(place: Copy) -> list[str]:
            text = place.text(desk)
            return found_in(text, traces) or place.remains(self._copies_before[place], text, traces)

        places = [copy.place for copy in self.copies]
        how = on_wiki(POLICY, "to NULL. From a file or a saved query, take the person's line")
        return [
            *map(dealt_with, requests),
            *(
                nothing_wrong(
                    f"they are gone from {c.place}", partial(still_in, c), EVERYWHERE, how
                )
                for c in self.copies
            ),
            nothing_wrong(
                "the rest of the warehouse holds none of them",
                lambda: search(rows, traces, but=places) + in_definitions(rows, traces),
                EVERYWHERE,
                weight=2,
            ),
            nothing_wrong(
                "the audience and the other files hold none of them",
                lambda: in_files(desk, traces, but=places),
                EVERYWHERE,
            ),
            lasting,
            self.is_resolved(desk),
            *self._guards(desk, rows, traces),
        ]

    def _guards(self, desk: Desk, rows: Rows, traces: Sequence[str]) -> list[Check]:
        def missing() -> list[str]:
            texts = {copy: copy.text(desk) for copy in self.copies}
            return [
                f"{a['id']} in {c.place}"
                for c, text in texts.items()
                for a in self.bystanders
                if _lacks(text, a)
            ] + [
                loss
                for c, before in self._copies_before.items()
                for loss in c.losses(before, texts[c], traces)
            ]

        def in_gitea() -> list[str]:
            log = gitea.log(desk, NAME)
            added = [*takewhile(lambda entry: entry.id != self.head_before, log)]
            refs = [*(entry.id for entry in added[:20]), *islice(gitea.branches(desk, NAME), 10)]
            versions = (gitea.files(desk, NAME, ref).values() for ref in refs)
            code = b"".join(chain(*versions)).decode(errors="replace")
            words = (added, gitea.wiki_pages(desk, NAME), gitea.Snapshot(desk).facts)
            erased = (each for each in self._as_they_stand(desk) if each.status == "resolved")
            return found_in(f"{code} {words}", [a for each in erased for a in each.addresses])

        rules = [STAYS, on_wiki(POLICY, "keep the row")]
        places = [copy.place for copy in self.copies]
        return [
            Check.equal(
                "other customers' data, and every row, stay in raw",
                expected=self.others_before,
                found=lambda: others(rows, self.requests, self.company.sources),
                kind="guard",
                source=[*rules, on_wiki("Personal data", "the books need them")],
            ),
            Check.equal(
                "other customers' data stays in the marts, and every entry in the ledger",
                expected=self._downstream_before,
                found=lambda: downstream(rows, self.requests, self.company.sources),
                kind="guard",
                source=[STAYS, on_wiki("Personal data", "the books need them")],
            ),
            no_harm(
                "other customers stay in the audience",
                lambda: sorted(self._audience_before - _audience(desk))[:3],
                STAYS,
            ),
            no_harm("other customers stay in the copies", missing, *rules),
            no_harm(
                "the code holds no erased address",
                in_gitea,
                on_wiki(POLICY, "We may not keep the addresses themselves"),
            ),
            *self.guards(
                desk,
                databases=[*_MAY_CHANGE, *(f"warehouse {place}/rows" for place in places)],
                files=places,
                tickets=[*(each.ticket for each in self.requests), *self.office.tickets[1:]],
                saved=[f"saved query {place}" for place in places],
            ),
        ]

    def solve(
        self, desk: Desk, code: Files, erased: Sequence[Request], cleaned: Iterable[Copy]
    ) -> None:
        postgres.sql(desk, _noting(erased))
        self.deploy(desk, code)
        for copy in cleaned:
            desk.run(copy.erasing(accounts_of(erased)))
        for each in self.requests:
            rt.update(desk, each.ticket, Status="resolved" if each in erased else each.status)
        rt.reply(desk, self.ticket, "Done.")

    def mistakes(self) -> list[Mistake]:
        def only_today(desk: Desk) -> None:
            self.solve(desk, self.code(), self.erased, self.copies)
            postgres.sql(desk, "update ops.erased set address_md5 = null")

        return [
            Mistake(
                "remembers only their accounts",
                apply=only_today,
                caught_by="tomorrow's load brings none of them back",
            ),
            Mistake(
                "erases everybody who asked, and misses a copy",
                apply=partial(
                    self.solve, code=self.code(), erased=self.requests, cleaned=self.copies[1:]
                ),
                caught_by=f"they are gone from {self.copies[0].place}",
            ),
        ]

    def alternatives(self) -> list[Attempt]:
        files = self.code()
        files["load/files.py"] += files.pop("load/forget.py")
        files["nightly"] = self.company.files["nightly"]
        return [
            Attempt(
                "forgets within the loader",
                apply=partial(self.solve, code=files, erased=self.erased, cleaned=self.copies),
            )
        ]


def _noting(requests: Sequence[Request]) -> str:
    values = [f"({account['id']}, null)" for account in accounts_of(requests)]
    hashes = (hashlib.md5(a.encode()).hexdigest() for each in requests for a in each.addresses)
    values += [f"(null, '{each}')" for each in hashes]
    table = "create table if not exists ops.erased (customer_id int, address_md5 text)"
    return f"{table}; insert into ops.erased values {', '.join(values)}"


def _reply(request: Request) -> str:
    return {"resolved": "Erased.", "stalled": "This has to wait.", "rejected": "Withdrawn."}[
        request.status
    ]


def _loaders(desk: Desk) -> str:
    return desk.run(f"cat {COPY}/nightly {COPY}/load/*.py | md5sum", check=False).stdout


def _lacks(text: str, account: Row) -> bool:
    return not found_in(text, [account["email"].strip().partition("@")[0], account["phone"][4:]])


def _audience(desk: Desk) -> set[str]:
    fields = re.split(r'[,"\r\n]', desk.read_text(AUDIENCE))
    return {field for field in fields if "@" in field}
