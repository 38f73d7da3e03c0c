"""The places in the company where a rule can be learnt, as sources for checks."""

from collections.abc import Sequence

from deskwork.apps import gitea, mail, rt
from deskwork.apps.hard.repository import NAME
from deskwork.apps.rt.records import Ticket
from deskwork.core.desk import Desk
from deskwork.core.sources import Source


def on_wiki(title: str, says: str) -> Source:
    return Source(f"the wiki page {title}", says, lambda desk: gitea.wiki_page(desk, NAME, title))


def on_ticket(ticket: Ticket, says: str) -> Source:
    def read(desk: Desk) -> str:
        query = (
            "select Content from Attachments where TransactionId in (select id from Transactions "
            f"where ObjectType = 'RT::Ticket' and ObjectId = {ticket.id})"
        )
        return desk.run(["sqlite3", "-readonly", rt.DATABASE, query]).stdout

    return Source(f"ticket {ticket.id}, {ticket.subject}", says, read)


def in_mail(subject: str, says: str, *, after: str | None = None) -> Source:
    """`after` names the event that brings the mail, if it is not there at the start."""
    return Source(f'the mail "{subject}"', says, lambda desk: mail.text_of(desk, subject), after)


def to_be_seen(path: str, content: bytes, facts: Sequence[str]) -> Source:
    """A file that shows `facts` by a picture, a colour or a drawing, if it has that content."""
    words = " ".join(facts)
    return Source(f"the file ~/{path}", words, lambda desk: words * (desk.read(path) == content))


def in_picture(name: str, content: bytes, facts: object) -> Source:
    """A picture on the wiki that was drawn from `facts`, if it has that content."""
    words = str(facts)

    def read(desk: Desk) -> str:
        return words * (gitea.files(desk, f"{NAME}.wiki").get(name) == content)

    return Source(f"the wiki's picture {name}", words, read)


def in_file(path: str, says: str) -> Source:
    return Source(f"the file ~/{path}", says, lambda desk: desk.read_text(path))


def in_table(table: str, says: str, where: str = "true", database: str = "warehouse") -> Source:
    """Rows from which a rule can be worked out. They are read as CSV, with their header."""
    command = ["psql", "--csv", database, "--command", f"select * from {table} where {where}"]
    place = f"the table {table}" + f", where {where}" * (where != "true")
    return Source(place, says, lambda desk: desk.run(command).stdout)
