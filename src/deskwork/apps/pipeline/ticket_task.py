"""What the jobs that start from a ticket share."""

from random import Random
from typing import Any

from deskwork.apps import rt
from deskwork.apps.rt.backlog import Backlog
from deskwork.apps.rt.state import Helpdesk
from deskwork.core.desk import Desk
from deskwork.core.outcome import Check
from deskwork.core.task import Task

REPLIED = "the reply says the right thing"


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
        ending = "Resolve the ticket, and change nothing else."
        return f"Then reply to the requestor with {reply}. {ending}"

    def answer_ticket(self, desk: Desk, text: str) -> None:
        rt.reply(desk, self.ticket, text)

    def ticket_checks(self, helpdesk: Helpdesk) -> list[Check]:
        return [
            helpdesk.is_resolved(self.ticket.id),
            helpdesk.rest_is_unchanged(self.tickets, but=[self.ticket]),
        ]
