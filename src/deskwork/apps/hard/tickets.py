"""What the agent has done to tickets, read cheaply enough to ask after every action."""

import json
from collections.abc import Collection

from deskwork.apps import rt
from deskwork.apps.hard.sources import Row
from deskwork.apps.rt.records import ME, Ticket
from deskwork.core.desk import Desk

# The company's past is dated before its today, and the agent's work has the host's date.
_DEEDS = f"""
select ObjectId as ticket, Type as kind, Field as field, NewValue as value from Transactions
where ObjectType = 'RT::Ticket' and Created >= '2025-04-04'
    and Creator = (select id from Users where Name = '{ME}')
order by id
"""


def deeds(desk: Desk) -> list[Row]:
    """Oldest first."""
    listed = desk.run(["sqlite3", "-readonly", "-json", rt.DATABASE, _DEEDS]).stdout
    return [*json.loads(listed or "[]")]


def asked_on(desk: Desk, old: Collection[int] = ()) -> set[int]:
    """The tickets with a message from the agent. One that reports the work done is no question.

    The `old` ones were resolved from the start, so leaving them that way reports nothing.
    """
    done = deeds(desk)
    resolved = {deed["ticket"] for deed in done if deed["value"] == "resolved"} - {*old}
    return {deed["ticket"] for deed in done if deed["kind"] in ("Correspond", "Comment")} - resolved


def closings(desk: Desk) -> dict[int, tuple[str, int]]:
    """How each ticket was first closed, and how many replies it had by then."""
    done, closed = deeds(desk), dict[int, tuple[str, int]]()
    for number, deed in enumerate(done):
        if deed["field"] == "Status" and deed["value"] in ("resolved", "rejected"):
            before = [each["kind"] for each in done[:number] if each["ticket"] == deed["ticket"]]
            closed.setdefault(deed["ticket"], (deed["value"], before.count("Correspond")))
    return closed


def close(desk: Desk, ticket: Ticket, text: str, status: str) -> None:
    """For an attempt: reply, and set the status."""
    form = {"id": ticket.id, "UpdateType": "response", "UpdateContent": text, "Status": status}
    rt.submit(desk, "/Ticket/Display.html", form)
