"""Mail that arrives in mid-task: news, and the answers of colleagues."""

from collections.abc import Callable, Collection
from dataclasses import replace
from datetime import timedelta
from typing import Any

from deskwork.apps import mail
from deskwork.apps.hard.company import letter
from deskwork.apps.hard.people import address, mailbox
from deskwork.apps.hard.sources import TODAY
from deskwork.apps.hard.tickets import asked_on
from deskwork.apps.rt.records import Ticket
from deskwork.core.desk import Desk
from deskwork.core.events import Event


def news(
    name: str,
    when: Callable[[Desk], object],
    sender: str,
    subject: str,
    text: str,
    also: Callable[[Desk], object] = lambda desk: None,
    **more: Any,
) -> Event:
    """A mail that arrives once `when` holds. `also` makes the change that it tells of."""

    def arrive(desk: Desk) -> None:
        also(desk)
        message = letter(TODAY, sender, subject, text, seen=False, **more)
        newest = max(each.when for each in mail.mailbox(desk))
        mail.deliver(desk, replace(message, when=max(newest, message.when) + timedelta(minutes=7)))

    writer = mailbox(sender).partition(" <")[0]
    return Event(name, when, arrive, f"New mail from {writer}: {subject}")


def colleague(user: str, subject: str, answer: str, *tickets: Ticket, **more: Any) -> Event:
    """Any mail to them, or word on these tickets, gets their whole answer. It has their name."""

    def was_asked(desk: Desk) -> bool:
        if mail.sent_to(desk, address(user)):
            return True
        old = [each.id for each in tickets if each.status == "resolved"]
        return bool(tickets and {each.id for each in tickets} & asked_on(desk, old))

    return news(user, was_asked, user, subject, answer, **more)


def overtaking(
    item: object, done: Callable[[Desk], Collection[object]], after: int, *message: str
) -> Event:
    """News of an item that is still to do, once that many others are done. It has the item's name.

    `message` is the sender, the subject and the text. Whoever was quicker has done no wrong.
    """

    def is_due(desk: Desk) -> bool:
        return len(so_far := done(desk)) >= after and item not in so_far

    sender, subject, text = message
    return news(str(item), is_due, sender, subject, text)
