"""What RT holds now, and the checks that many tasks make of it."""

import re
from collections.abc import Callable, Iterable
from dataclasses import asdict
from functools import cache
from pathlib import Path

from pydantic import BaseModel, ValidationError

from deskwork.apps.rt import DATABASE, PORT, as_json
from deskwork.apps.rt.envelopes import Envelope
from deskwork.apps.rt.records import ME, QUEUES, Asset, Queue, SavedSearch, Ticket
from deskwork.core.actions import explain
from deskwork.core.desk import Desk
from deskwork.core.errors import UnreadableError
from deskwork.core.outcome import Check

Record = Ticket | Asset | Queue
KEPT = "the rest of RT is unchanged"

_SCRIPTS = Path(__file__).parent / "scripts"
# RT's "Reply" link on a message quotes it, under a line that says who wrote it.
_QUOTED = re.compile(r"^(>.*|On .* wrote:\s*)$", re.MULTILINE)


class Helpdesk(BaseModel):
    tickets: list[Ticket]
    assets: list[Asset]
    queues: list[Queue]
    searches: list[SavedSearch]
    envelopes: list[Envelope] = []

    @classmethod
    def of(cls, desk: Desk) -> "Helpdesk":
        try:
            return cls.model_validate_json(run_script(desk, "state.pl", DATABASE, ME))
        except ValidationError as error:
            raise UnreadableError(f"RT's database is damaged: {explain(error)}") from None

    def ticket(self, number: int) -> Ticket:
        for ticket in self.tickets:
            if ticket.id == number:
                return ticket
        raise UnreadableError(f"RT has no ticket {number}")

    def asset(self, number: int) -> Asset:
        for asset in self.assets:
            if asset.id == number:
                return asset
        raise UnreadableError(f"RT has no asset {number}")

    def replies(self, number: int) -> list[str]:
        """The user's own words in each of their replies, oldest first."""
        return [_QUOTED.sub("", reply).strip() for reply in self.ticket(number).replies]

    def last_reply(self, number: int) -> str | None:
        return next(reversed(self.replies(number)), None)

    def is_resolved(self, number: int) -> Check:
        found = self.ticket(number).status
        return Check.equal("the ticket is resolved", expected="resolved", found=found)

    def rest_is_unchanged(
        self,
        tickets: Iterable[Ticket],
        assets: Iterable[Asset] = (),
        *,
        but: Iterable[Record] = (),
    ) -> Check:
        """No ticket, asset or queue was added or changed, `but` for those named.

        It is a loose check with no kind. `Snapshot.unchanged` is the strict one.
        """
        queues = [Queue(*queue) for queue in QUEUES.items()]
        before: set[Record] = {*tickets, *assets, *queues}
        after: set[Record] = {*self.tickets, *self.assets, *self.queues}
        changed = sorted({*map(_label, before ^ after)} - {*map(_label, but)})
        return Check.equal(KEPT, expected=[], found=changed)


def helpdesk(desk: Desk) -> Callable[[], Helpdesk]:
    """What RT holds, which is read when a check first asks for it."""
    return cache(lambda: Helpdesk.of(desk))


def would_find(
    desk: Desk,
    query: str,
    further: Iterable[Ticket],
    *,
    altered: Iterable[Ticket] = (),
    planned: Iterable[int] = (),
) -> set[int]:
    """The tickets that a query would find if `further` ones came in. RT itself is not changed.

    `altered` gives present tickets another queue, status, owner and priority. The tickets whose
    numbers are in `planned` get the optional fields: dates, estimates, a Cc and an AdminCc.
    """
    changes = {"altered": [*map(asdict, altered)], "planned": [*planned]}
    given = as_json(further, (), **changes, query=query, user=ME)
    return set(map(int, re.findall(r"\d+", run_script(desk, "try_search.pl", stdin=given))))


def _label(record: Record) -> str:
    key = record.name if isinstance(record, Queue) else record.id
    return f"{type(record).__name__.lower()} {key}"


def run_script(desk: Desk, script: str, *arguments: str, stdin: str = "") -> str:
    desk.await_port(PORT)  # The server loads the records before it listens.
    command = ["/usr/bin/perl", "-e", (_SCRIPTS / script).read_text(), *arguments]
    ran = desk.run(command, stdin=stdin, check=False)
    if ran.status:
        raise UnreadableError(f"RT's database cannot be read: {ran.stderr[-300:]}")
    return ran.stdout
