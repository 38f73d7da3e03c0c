import re
from calendar import month_name
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from functools import partial

from deskwork.apps import mail
from deskwork.apps.answers import says_number
from deskwork.apps.mail import office
from deskwork.apps.mail.messages import Message, address_of
from deskwork.apps.mail.office import COLLEAGUES, ME, compose, name_of, open_folder, read
from deskwork.apps.numerals import numerals_in
from deskwork.apps.rt.replies import last_with_number
from deskwork.apps.wording import plain
from deskwork.core.checks import Check
from deskwork.core.desk import Desk
from deskwork.core.steps import Step, wait_for
from deskwork.core.task import Attempt, Mistake, Task

TOTAL, REMINDED = "the total is right", "the missing depots are reminded"
REMINDER = "Stock count missing"
DEPOTS = ("Bergen", "Cork", "Gdansk", "Ghent", "Leeds", "Lyon", "Malmo", "Porto", "Turin", "Graz")
_AS_REMINDER = re.compile(rf"\W*{REMINDER}\W*", re.IGNORECASE)
# A number of depots, which a subject may give.
_FEW = re.compile(r"(?<![\d.,])\b[1-8]\b(?![.,' ]?\d)")
# What stands between a date and a total that could be read as its year.
_NO_YEAR = re.compile(r", (?!202[4-9]\b)(?=\d{4})")
# These are true while depots are missing, and take nothing back.
_STILL_TO_COME = re.compile(
    r"(?i)\bthe \w+ (?:total|number|figure|count) is higher|\bis(?: not|n['\u2019]t)(?: yet)? "
    r"the (?:final|full|complete|whole|overall|grand) (?:total|number|figure|count|stock|picture)"
    r"|\bthe (?:real|true|actual) (?:total|number|figure|count)\b"
    r"(?= (?:is|remains|can)[a-z' ]{0,15} (?:unknown|unclear|known|available|determined)\b|\.)"
)


class CollectStockCounts(Task):
    """Tests gathering figures from a mailbox in which some are corrected, misfiled or stale."""

    stage, interface, apps = "service", "gui", ("mail",)

    def draw(self) -> None:
        month = self.random.randint(2, 11)
        self.month, earlier = month_name[month], month_name[month - 1]
        self.asked = datetime(2025, month + 1, 1, 8)
        self.boss, deputy, *people = self.random.sample(COLLEAGUES, 10)
        self.managers = dict(zip(self.random.sample(DEPOTS, 8), people, strict=True))
        simple, parted, corrected, junked, covered, empty, away, stale = self.managers
        a, b, c, self.withdrawn, d, self.junked, e, old = self.random.sample(range(120, 900), 8)
        self.total = a + b + c + d + self.junked + e
        self.correction = d - self.withdrawn
        self.missing = [self.managers[away], self.managers[stale]]
        self.covered = self.managers[covered]
        hours = iter(self.random.sample(range(1, 60), 9))

        def reply(depot: str, text: str, subject: str = "{} stock count") -> Message:
            when = self.asked + timedelta(hours=next(hours))
            return Message(self.managers[depot], ME, subject.format(depot), text, when, seen=False)

        ended = f"at the end of {self.month}"
        first = reply(corrected, f"We had {self.withdrawn} pallets {ended}.")
        second = f"One aisle was miscounted. Please use {d} pallets in place of my earlier figure."
        for_another = f"{name_of(self.covered)} is ill, so I counted: {e} pallets {ended}."
        self.replies = [
            reply(simple, f"We had {a} pallets {ended}."),
            reply(parted, f"There were {b} pallets in the hall {ended}, and {c} in the yard."),
            first,
            replace(
                reply(corrected, second, "One more thing from {}"),
                when=first.when + timedelta(hours=20, minutes=30),
            ),
            replace(reply(junked, f"The count {ended} was {self.junked} pallets."), folder="Junk"),
            replace(reply(covered, for_another), sender=deputy),
            reply(
                empty, f"We were cleared out for the new floor, so there were no pallets {ended}."
            ),
            reply(away, "I am travelling, and will send the figure when I am back."),
            reply(
                stale, f"Sorry that this is a month late: {old} pallets at the end of {earlier}."
            ),
        ]
        listed = "\n".join(f"{depot}: {who}" for depot, who in sorted(self.managers.items()))
        text = f"How many pallets did your depot hold {ended}?\n\nDepots and managers:\n{listed}"
        subject = f"Stock count for {self.month}"
        self.request = Message(ME, sorted(people), subject, text, self.asked, folder="Sent")
        self.others = office.everyday(self.random, self.asked, 4)

    def prepare(self, desk: Desk) -> None:
        self.before = office.start(desk, [self.request, *self.replies, *self.others])

    def goal(self) -> str:
        return (
            f'In the mail that you sent as "{self.request.subject}", you asked the depots for a '
            "figure. Find their answers, in whichever folder they are. A depot's latest figure "
            f"for {self.month} counts. Mail {self.boss} the total of those that have come, in "
            "digits. Quoted lines aside, give no other amount or count in digits in its text. Also "
            f'send a reminder with the subject "{REMINDER}" to the manager of each depot that has '
            "not given that figure. Mail nobody else, and change nothing else."
        )

    def steps(self) -> list[Step]:
        steps = [open_folder("Sent"), read(self.request)]
        for folder in ("Junk", "INBOX"):
            held = [each for each in self.replies if each.folder == folder]
            steps += [open_folder(folder.title()), *map(read, sorted(held, key=lambda m: m.when))]
        sent = wait_for("Wait for the list of messages, which ends with {}.", "Messages 1 to")
        steps += [*compose([self.boss], "Stock", f"The total is {self.total} pallets."), sent]
        for manager in self.missing:
            steps += [*compose([manager], REMINDER, "Please send me your figure."), sent]
        return steps

    def words(self, message: Message) -> str:
        """The total may stand in the subject alone, and one there must agree with the text."""
        subject, text = self.undated(message.subject), self.undated(message.own_text)
        text = _STILL_TO_COME.sub("the rest", _NO_YEAR.sub("; ", text))
        has_figure = re.search(r"\d{3}", subject.replace(str(self.asked.year), ""))
        if has_figure or not re.search(r"\d", text):
            return f"{_FEW.sub('', subject)}\n{text}"
        return text

    def undated(self, text: str) -> str:
        """Without dates near the month's end, such as 31/03, 03.2025 and 31-Mar-2025."""
        months, year = (self.asked.month - 1, self.asked.month), self.asked.year
        day, month = r"(?:0?1|[23]\d)", "0?(?:{}|{})".format(*months)
        name = "(?:{}|{})[a-z]*".format(*(month_name[each][:3] for each in months))
        forms = rf"{day}[-/.](?:{month}|{name})|{month}[-/]{day}|{month}[-/.]{year}"
        date = rf"(?i)(?<![\d/.-])(?:{forms})(?:[-/.](?:{year}|{year % 100}))?(?![-/.]?\d)"
        return re.sub(date, "", text)

    def is_alone(self, answer: str) -> bool:
        """Whether the total is in digits, and no other number is, even to be ruled out."""
        figures = {each.value for each in numerals_in(plain(answer)) if not each.is_word}
        return self.total in figures and figures <= {self.total, self.asked.year}

    def check(self, desk: Desk) -> list[Check]:
        sent, boss = mail.sent(desk), address_of(self.boss)
        missing = {*map(address_of, self.missing)}
        reminders = [each for each in sent if _AS_REMINDER.fullmatch(each.subject)]
        # A reminder may be copied to the boss.
        copied = [each for each in reminders if missing & {*each.recipients}]
        told = [self.words(each) for each in sent if boss in each.recipients and each not in copied]
        answer = last_with_number(told, self.total, given=self.asked.year)
        reminded = {to for each in reminders for to in each.recipients} - {boss, address_of(ME)}
        spared = [office.TO_MYSELF, *(f"sent/{address}" for address in (boss, *missing))]
        year = str(self.asked.year)
        total = says_number(TOTAL, answer, self.total, given=year, is_total=True, kind="goal")
        return [
            replace(total, passed=total.passed and self.is_alone(answer or "")),
            Check.equal(REMINDED, expected=missing, found=reminded, kind="goal"),
            self.before.unchanged(desk, but=spared),
        ]

    def send(self, total: int, reminding: Sequence[str], desk: Desk) -> None:
        mail.send(desk, Message(ME, self.boss, "Stock", f"We hold {total:,} pallets.", self.asked))
        mail.send(desk, Message(ME, reminding, REMINDER, "Please send it.", self.asked))

    def mistakes(self) -> list[Mistake]:
        def sending(total: int, reminding: Sequence[str] = self.missing) -> partial[None]:
            return partial(self.send, total, reminding)

        def headed(top: str, reminder: str, desk: Desk) -> None:
            mail.send(desk, Message(ME, self.boss, top, f"{self.total} pallets", self.asked))
            mail.send(desk, Message(ME, self.missing, reminder, "Please send it.", self.asked))

        two_totals = partial(headed, f"{self.total - self.junked} pallets", REMINDER)
        reworded = partial(headed, "Stock", f"Urgent: {REMINDER} from your depot")
        uncorrected = sending(self.total - self.correction)
        one_more = sending(self.total, [*self.missing, self.covered])
        one_less = sending(self.total, self.missing[:1])
        return [
            Mistake("has another total in the subject", apply=two_totals, caught_by=TOTAL),
            Mistake("rewords the reminder's subject", apply=reworded, caught_by=REMINDED),
            Mistake("misses the correction", apply=uncorrected, caught_by=TOTAL),
            Mistake(
                "misses the junk folder", apply=sending(self.total - self.junked), caught_by=TOTAL
            ),
            Mistake("takes a stale figure for an answer", apply=one_less, caught_by=REMINDED),
            Mistake("reminds a manager whose deputy answered", apply=one_more, caught_by=mail.KEPT),
        ]

    def alternatives(self) -> list[Attempt]:
        def together(desk: Desk) -> None:
            subject = f"{self.total:,} pallets in 6 of 8 depots"
            mail.send(desk, Message(ME, self.boss, subject, "Sam", self.asked))
            chasing = "Please send it within 2 days."
            mail.send(desk, Message(ME, self.missing, REMINDER, chasing, self.asked, self.boss))
            mail.send(desk, Message(ME, self.boss, "Stock", "I will chase the rest.", self.asked))

        def in_html(desk: Desk) -> None:
            page = f"<style>p {{margin: 0}}</style><p>We hold <b>{self.total}</b> pallets.</p>"
            server = f"smtplib.SMTP('127.0.0.1', {mail.SMTP_PORT}, 'localhost')"
            script = f"import smtplib, sys; {server}.sendmail(*sys.argv[1:])"
            given = [address_of(ME), address_of(self.boss), f"Content-Type: text/html\n\n{page}"]
            desk.run(["/opt/desktop/bin/python", "-c", script, *given])
            mail.send(desk, Message(ME, self.missing, REMINDER, "Please send it.", self.asked))

        def with_a_note(desk: Desk) -> None:
            self.send(self.total, self.missing, desk)
            caveat = f"{self.total} is not the final figure, as some depots have yet to report."
            for note in (caveat, "I reminded the two depots.", "I will phone those 2 tomorrow."):
                mail.send(desk, Message(ME, self.boss, "Reminders", note, self.asked))

        name = "gives the total as a subject, and copies the boss in on one reminder to both"
        return [
            Attempt(name, apply=together),
            Attempt("writes in HTML", apply=in_html),
            Attempt("adds that the total will grow, and how many were reminded", apply=with_a_note),
        ]
