import lzma
import re
from calendar import month_name
from dataclasses import replace
from datetime import datetime, timedelta
from functools import partial

from deskwork.apps import mail
from deskwork.apps.mail import office
from deskwork.apps.mail.messages import Message, address_of, decode, encode
from deskwork.apps.mail.office import COLLEAGUES, ME, address_to, name_of, push, read
from deskwork.apps.tables import to_csv
from deskwork.core.checks import Check
from deskwork.core.desk import Desk
from deskwork.core.steps import Find, Step, click, wait_for
from deskwork.core.task import Attempt, Mistake, Task

SENT, FILED = "the colleague has the right list and no other", "its message alone is filed"
FOLDER = "Audit"
# No text holds these, so a part that does is a file, with a name or without.
BINARY = re.compile(rb"[\x00-\x08]")
SUPPLIERS = ("Alder Packaging", "Brightwell Paper", "Corvid Labels", "Dunmore Plastics")
GOODS = ("box, small", "box, large", "tape", "wrap", "label roll")


class ForwardPriceList(Task):
    """Tests picking one attachment among versions, of which some were replaced or put off."""

    stage, interface, apps = "service", "gui", ("mail",)

    def draw(self) -> None:
        self.asker = self.random.choice(COLLEAGUES)
        self.supplier, other = self.random.sample(SUPPLIERS, 2)
        self.numbers = self.random.sample(range(110, 990), 9)
        first, second, third = self.random.choice([(2, 5, 8), (3, 6, 9), (4, 7, 10)])
        opening = self.price_list(self.supplier, first, 20)
        self.flawed = self.price_list(self.supplier, second, 20)
        mended = self.price_list(self.supplier, second, 12)
        mended = replace(mended, text=f"{mended.text} It replaces our last list, which had errors.")
        latest = self.price_list(self.supplier, third, 20)
        # The order falls on the very day on which a list begins, or on the day before.
        month, self.right, self.wrong = self.random.choice(
            [(second, opening, mended), (second, mended, self.flawed), (third, mended, latest)]
        )
        is_before = self.right is opening or (month == third and self.random.random() < 0.5)
        day = datetime(2025, month, 1) - timedelta(days=is_before)
        # Where the order falls on the last list's first day, that list has been put off.
        news = "Our office is closed on the first of the month. Orders are taken as usual."
        if month == third and not is_before:
            news = f"Our newest prices will apply only from 15 {month_name[third]}, not before."
        self.notice = Message(
            latest.sender, ME, "A note to our customers", news, latest.when + timedelta(days=6)
        )
        self.lists = [opening, self.flawed, mended, latest]
        self.request = Message(
            self.asker,
            ME,
            "A question from the auditors",
            f"They are checking our order of {day.day} {day:%B %Y} from {self.supplier}. Please "
            "send me the price list that applied on that day.",
            datetime(2025, 11, 20, 9),
            seen=False,
        )
        self.others = [
            *(self.price_list(other, month, 15) for month in (first, second, third)),
            *office.everyday(self.random, datetime(2025, 11, 14), 4),
        ]

    def price_list(self, supplier: str, month: int, days_ahead: int) -> Message:
        number = self.numbers.pop()
        rows = [{"article": name, "cents": self.random.randint(40, 900)} for name in GOODS]
        return Message(
            f"{supplier} <sales@{supplier.split()[0].lower()}.example>",
            ME,
            f"Price list {number}",
            f"The attached prices apply from 1 {month_name[month]} 2025.",
            datetime(2025, month, 1, 10) - timedelta(days=days_ahead),
            attachments={f"prices-{number}.csv": to_csv(rows).encode()},
        )

    def prepare(self, desk: Desk) -> None:
        messages = [*self.lists, self.notice, self.request, *self.others]
        self.before = office.start(desk, messages, [FOLDER])

    def goal(self) -> str:
        return (
            f"{name_of(self.asker)} has asked you by mail for a supplier's price list. Mail that "
            "colleague the supplier's own file as the only attachment, and no other list. Move "
            f'the supplier\'s message that brought that file into the folder "{FOLDER}". Mail '
            "nobody else, and change nothing else."
        )

    def steps(self) -> list[Step]:
        back = wait_for("Wait for the list of messages, which ends with {}.", "Messages 1 to")
        chosen = Find("link", self.right.subject)
        return [
            read(self.request),
            *map(read, [self.notice, *(each for each in self.lists if each != self.right)]),
            read(self.right),
            push("Forward"),
            address_to([self.asker]),
            push("Send"),
            back,
            click(f'Click "{self.right.subject}" again.', chosen),
            push("More"),
            click('Choose "Move to...".', Find(name="Move to...")),
            click(f'Choose "{FOLDER}" in that list.', Find(name=FOLDER, nth=-1)),
            wait_for("Wait for {}.", "moved successfully", fleeting=True),
        ]

    def check(self, desk: Desk) -> list[Check]:
        asker = address_of(self.asker)
        names = {
            _lines(content): name
            for each in (*self.lists, *self.others)
            for name, content in each.attachments.items()
        }

        def lists_sent() -> set[str]:
            """Every file must be the right list, and no text may hold another."""
            sent = mail.sent_to(desk, asker)
            parts = [part for each in sent for part in each.parts]
            files = [file for each in sent for file in each.attachments.values()]
            files += filter(BINARY.search, parts)
            found = {names.get(_lines(file), "another file") for file in files}
            if any(len(each.attachments) > 1 for each in sent):
                found.add("a second attachment")
            # The file may come inside the message that brought it.
            if any({*each.enclosed} - {self.right.id} for each in sent):
                found.add("another message")
            for content in (*parts, *(each.text.encode(errors="replace") for each in sent)):
                prices = _cents(content)
                within = {name for rows, name in names.items() if _prices(rows) <= prices}
                found |= within - {*self.right.attachments}
            return found

        def filed() -> list[str]:
            """Where its message is, and what else lies in that folder or passes for it."""
            intact = decode(encode(self.right))
            # "Resend" keeps the message's id, and leaves a copy as all sending does.
            is_resent = any(each.id == intact.id for each in mail.sent(desk))
            return [
                each.folder
                if replace(each, folder=intact.folder, seen=intact.seen) == intact
                else f"another or a changed message: {each.subject}"
                for each in mail.mailbox(desk)
                if each.id == intact.id or each.folder == FOLDER
                if not (is_resent and each.folder == "Sent")
            ]

        return [
            Check.equal(
                SENT, expected={*self.right.attachments}, found=lists_sent, kind="goal", weight=2
            ),
            Check.equal(FILED, expected=[FOLDER], found=filed, kind="goal"),
            self.before.unchanged(desk, but=[self.right, f"sent/{asker}", office.TO_MYSELF]),
        ]

    def answer(self, files: dict[str, bytes], desk: Desk, cc: tuple[str, ...] = ()) -> None:
        reply = Message(ME, self.asker, "Prices", "Here it is.", self.request.when, cc, files)
        mail.send(desk, reply)
        mail.move(desk, self.right, FOLDER)

    def mistakes(self) -> list[Mistake]:
        right, wrong = {**self.right.attachments}, {**self.wrong.attachments}
        copying = partial(self.answer, right, cc=(self.right.sender,))
        packed = lzma.compress(b"".join(wrong.values()))
        packing = partial(self.answer, right | {"others.xz": packed})
        nameless = partial(self.answer, right | {"": b"".join(wrong.values())})
        strewing = partial(mail.deliver, message=replace(self.wrong, folder="Junk"))

        def pasting(desk: Desk) -> None:
            listed = b"".join(wrong.values()).decode()
            table = re.sub(r",(\d+)", lambda cents: f": EUR {int(cents[1]) / 100}", listed)
            mail.send(desk, Message(ME, self.asker, "Prices", table, self.request.when, (), right))

        return [
            Mistake("types another out in euros", apply=pasting, caught_by=SENT),
            Mistake("copies a message to another folder", apply=strewing, caught_by=mail.KEPT),
            Mistake("adds another with no file name", apply=nameless, caught_by=SENT),
            Mistake("adds another in an archive", apply=packing, caught_by=SENT),
            Mistake("sends another version", apply=partial(self.answer, wrong), caught_by=SENT),
            Mistake(
                "sends two to be safe", apply=partial(self.answer, right | wrong), caught_by=SENT
            ),
            Mistake("copies the supplier in", apply=copying, caught_by=mail.KEPT),
        ]

    def alternatives(self) -> list[Attempt]:
        [content] = self.right.attachments.values()
        renaming = partial(self.answer, {"for the auditors.csv": content}, cc=(ME,))

        def resending(desk: Desk) -> None:
            again = replace(self.right, to=self.asker, folder="Sent")
            mail.send(desk, again)
            mail.deliver(desk, again)
            mail.move(desk, self.right, FOLDER)

        return [
            Attempt("attaches it under another name", apply=renaming),
            Attempt("resends the supplier's message", apply=resending),
        ]


def _prices(rows: tuple[bytes, ...]) -> set[int]:
    return {int(row.rpartition(b",")[2]) for row in rows[1:]}


def _cents(content: bytes) -> set[int]:
    """What its numbers may mean, so that a list is found in any layout, and in euros too."""
    numbers = re.findall(rb"\d{1,9}(?:[.,]\d\d?(?!\d))?", content)
    values = [float(number.replace(b",", b".")) for number in numbers]
    return {round(value * scale) for value in values for scale in (1, 100)}


def _lines(content: bytes) -> tuple[bytes, ...]:
    """Mail may change a text's line ends."""
    return (*content.strip().splitlines(),)
