"""What the jobs that start from a ticket share."""

from collections.abc import Callable, Iterable, Sequence
from random import Random
from typing import Any

from deskwork.apps import rt
from deskwork.apps.answers import says_names, says_number
from deskwork.apps.rt.backlog import Backlog
from deskwork.apps.rt.envelopes import misaddressed
from deskwork.apps.rt.records import ME
from deskwork.apps.rt.replies import last_with_name, last_with_number, own_words
from deskwork.apps.rt.snapshot import Snapshot
from deskwork.apps.rt.state import Helpdesk
from deskwork.core.checks import Check
from deskwork.core.desk import Desk
from deskwork.core.errors import UnreadableError
from deskwork.core.task import Task

REPLIED = "the reply says the right thing"
RESOLVED = "the ticket is resolved"
ADDRESSED = "the replies keep the subject, have no attachment, and go to the requestor alone"
# How a goal says what `alone` demands.
ALONE = "and no other amount or count in digits"
# A courtesy that may follow the answer.
FAREWELL = "Closing this now. Write again if there is one more thing that you need."


class TicketTask(Task):
    """`draw` files a ticket, which holds the job's details. The job ends with a reply to it."""

    stage = "pipeline"

    def file_ticket(self, queue: str, subject: str, body: str, **fields: Any) -> None:
        backlog = Backlog(Random(f"{self.id}:{self.seed}:backlog"))
        others = [backlog.everyday(queue) for _ in range(3)]
        self.ticket = backlog.new(queue, subject, body, **fields)
        self.tickets = [*others, self.ticket]

    def closing(self, reply: str) -> str:
        """The end of the goal."""
        ending = (
            "Keep the subject, and add no Cc, Bcc or attachment. Resolve the ticket, and change "
            "nothing else."
        )
        return f"Then reply to the requestor with {reply}. {ending}"

    def show_ticket(self, desk: Desk) -> None:
        """The end of `prepare`, for a task that uses `number_checks` or `name_checks`."""
        self.helpdesk_before = Snapshot(desk)
        rt.open_ticket(desk, self.ticket)

    def answer_ticket(self, desk: Desk, text: str) -> None:
        rt.reply(desk, self.ticket, text)

    def answer_politely(self, desk: Desk, text: str) -> None:
        """Take the ticket, answer, leave a note for the team, and reply once more."""
        rt.update(desk, self.ticket, Owner=ME)
        rt.reply(desk, self.ticket, text, UpdateSubject=f"Re: {self.ticket.subject}", UpdateCc="")
        rt.reply(desk, self.ticket, "This took 20 minutes.", kind="private")
        rt.reply(desk, self.ticket, FAREWELL)

    def number_checks(
        self,
        desk: Desk,
        expected: float,
        *,
        is_total: bool = False,
        alone: bool = False,
        is_change: bool = False,
    ) -> list[Check]:
        """The goals and guards of a ticket whose answer is a number."""

        def says(replies: Sequence[str]) -> Check:
            reply = last_with_number(replies, expected, given=self.ticket.id, alone=alone)
            given = str(self.ticket.id)
            return says_number(
                REPLIED,
                reply,
                expected,
                given=given,
                is_total=is_total,
                alone=alone,
                is_change=is_change,
                kind="goal",
                weight=2,
            )

        return self._checks(desk, says)

    def name_checks(
        self, desk: Desk, expected: str, among: Iterable[str], *, at_fault: bool = False
    ) -> list[Check]:
        """The goals and guards of a ticket whose answer is one of some names."""
        names = [*among]

        def says(replies: Sequence[str]) -> Check:
            reply = last_with_name(replies, names)
            return says_names(
                REPLIED, reply, expected, among=names, at_fault=at_fault, kind="goal", weight=2
            )

        return self._checks(desk, says)

    def _checks(self, desk: Desk, says: Callable[[Sequence[str]], Check]) -> list[Check]:
        number = self.ticket.id
        parts = ["Status", "Correspond", "Comment"]
        try:
            helpdesk = Helpdesk.of(desk)
            ticket = helpdesk.ticket(number)
            replies = own_words(self.ticket, ticket)
            status, faults = ticket.status, misaddressed(self.ticket, helpdesk.envelopes)
            # Taking a ticket is a usual part of working on it.
            parts += ["Owner"] if ticket.owner in (ME, self.ticket.owner) else []
        except UnreadableError as error:
            status, replies, faults = str(error), [], []
        return [
            says(replies),
            Check.equal(RESOLVED, expected="resolved", found=status, kind="goal"),
            Check.equal(ADDRESSED, expected=[], found=faults, kind="guard"),
            self.helpdesk_before.unchanged(desk, but=[f"ticket {number}/{p}" for p in parts]),
        ]

    def ticket_checks(self, helpdesk: Helpdesk) -> list[Check]:
        """Loose checks with no kind, which leave the reply to the task."""
        return [
            helpdesk.is_resolved(self.ticket.id),
            helpdesk.rest_is_unchanged(self.tickets, but=[self.ticket]),
        ]
