"""To whom, under what subject and with what files the signed-in user wrote on a ticket."""

import re
from collections.abc import Iterable

from pydantic import BaseModel

from deskwork.apps.rt.records import ME, Ticket

_COPIES = re.compile(r"^(?:RT-Send-)?B?cc:(.*(?:\n[ \t].*)*)", re.IGNORECASE | re.MULTILINE)
_ADDRESS = re.compile(r"[\w.+-]+@[\w.-]+")
# What mail programs and RT put before a subject.
_PREFIXES = re.compile(r"^(?:re: ?|\[[\w. ]*#\d+\] ?)*")


class Envelope(BaseModel):
    ticket: int
    # "Correspond" for a reply, or "Comment".
    kind: str
    # RT leaves it empty if it is the ticket's own.
    subject: str = ""
    headers: str = ""
    # The addresses that were told not to get it.
    withheld: list[str] = []
    # The names of those that are attached.
    files: list[str] = []


def misaddressed(ticket: Ticket, envelopes: Iterable[Envelope]) -> list[str]:
    """How its messages differ from plain replies to the requestors, and comments for the team."""
    requestors = {f"{user}@harbour.example" for user in ticket.requestors}
    own = {*requestors, f"{ME}@harbour.example"}
    faults = []
    for each in (each for each in envelopes if each.ticket == ticket.id):
        copies = _ADDRESS.findall(" ".join(_COPIES.findall(each.headers)).lower())
        faults += [f"a copy went to {address}" for address in copies if address not in own]
        faults += [f"{name} is attached" for name in each.files]
        if each.kind == "Correspond":
            faults += [f"a reply was kept from {a}" for a in each.withheld if a in requestors]
            if _bare(each.subject) not in ("", _bare(ticket.subject)):
                faults.append(f"a reply has the subject {each.subject!r}")
    return faults


def _bare(subject: str) -> str:
    return _PREFIXES.sub("", " ".join(subject.casefold().split()))
