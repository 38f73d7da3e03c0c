import re
from collections import Counter
from dataclasses import replace
from decimal import Decimal

from deskwork.apps import rt
from deskwork.apps.hedges import unhedged
from deskwork.apps.numerals import Numeral, numerals_in
from deskwork.apps.rt.backlog import Backlog
from deskwork.apps.rt.moves import dropdown, push, search, tab
from deskwork.apps.rt.records import COLLEAGUES, REAL_NAMES
from deskwork.apps.rt.replies import says_person
from deskwork.apps.rt.snapshot import Snapshot
from deskwork.apps.rt.state import KEPT
from deskwork.apps.wording import plain
from deskwork.core.checks import Check
from deskwork.core.desk import Desk
from deskwork.core.steps import Step, report, scroll, select, wait_for
from deskwork.core.task import Attempt, Mistake, Task

RIGHT = "the answer names the right person"
_HOURS = r" ?-?(?:h|hrs?|hours?)(?![a-z])"
_HOURS_AND_MINUTES = re.compile(
    rf"(?<![\d.])(\d{{1,3}}){_HOURS},? ?(?:and )?(\d\d?)(?!\d| ?[a-ln-z])"
)


class FindMostTimeWorked(Task):
    """Tests summing a field that search results do not show, and that counting rows gets wrong."""

    stage, interface, apps = "service", "gui", ("rt",)

    def draw(self) -> None:
        self.queue, elsewhere = self.random.sample(["Pipelines", "Reporting"], 2)
        # They take turns, so that no name is often right in any run of seeds.
        self.winner = COLLEAGUES[self.seed % len(COLLEAGUES)]
        rivals = [colleague for colleague in COLLEAGUES if colleague != self.winner]
        self.most_tickets, self.most_overall, other = self.random.sample(rivals, 3)
        work = [
            *[(self.queue, "resolved", self.winner, 160)] * 2,
            *[(self.queue, "resolved", self.most_tickets, 50)] * 3,
            (self.queue, "resolved", self.most_overall, 230),
            (self.queue, "open", self.most_overall, 240),
            (self.queue, "resolved", other, 120),
            (self.queue, "rejected", other, 330),
            (elsewhere, "resolved", other, 400),
            (elsewhere, "stalled", self.winner, 20),
            ("Access", "resolved", self.most_tickets, 10),
        ]
        backlog = Backlog(self.random)
        self.tickets = [
            backlog.everyday(
                queue, status=status, owner=owner, minutes=least + self.random.randrange(0, 45, 5)
            )
            for queue, status, owner, least in self.random.sample(work, len(work))
        ]

    def prepare(self, desk: Desk) -> None:
        rt.start(desk, self.tickets)
        self.before = Snapshot(desk)
        rt.open_home(desk)

    def goal(self) -> str:
        return (
            f"In Request Tracker, add up the time worked on the resolved tickets of the queue "
            f"{self.queue}, owner by owner. Whose total is the highest? Answer with that person's "
            "name alone, and change nothing."
        )

    def steps(self) -> list[Step]:
        return [
            search(f"queue:{self.queue} status:resolved"),
            tab("Chart"),
            select('Choose {} in the first list under "Group tickets by".', "Owner", dropdown(0)),
            select(
                'Choose {} in the first list under "Calculate values of".',
                "TimeWorked",
                dropdown(6),
            ),
            scroll("Scroll down to the end of the page.", 600),
            push("Update Chart"),
            wait_for("Wait until the table beside the chart shows {}.", "Average"),
            report('Answer with the owner whose "Total" is the highest.', self.winner),
        ]

    def check(self, desk: Desk) -> list[Check]:
        return [self.answered(desk.answer), self.before.unchanged(desk)]

    def answered(self, answer: str | None) -> Check:
        check = unhedged(says_person(RIGHT, answer, self.winner, kind="goal"), answer)
        return check if self.has_true_times(answer or "") else replace(check, passed=False)

    def has_true_times(self, answer: str) -> bool:
        """It need give none. If it does, one is the winner's total or lead, and none is false."""
        counted = [t for t in self.tickets if (t.queue, t.status) == (self.queue, "resolved")]
        totals: Counter[str] = Counter()
        for ticket in counted:
            totals[ticket.owner] += ticket.minutes
        own = {totals[self.winner], *(totals[self.winner] - each for each in totals.values())} - {0}
        true = {*own, *totals.values(), totals.total(), *(ticket.minutes for ticket in counted)}
        text = _HOURS_AND_MINUTES.sub(lambda t: f"{int(t[1]) * 60 + int(t[2])} min ", plain(answer))
        text = re.sub(r"\b\d{1,3}(?:\.\d+)? ?%", "", text)
        said = []
        for each in numerals_in(text):
            if re.match(_HOURS, text[each.end :]):
                # Hours may be rounded to their last digit.
                slack = 30 * Decimal(1).scaleb(int(each.value.as_tuple().exponent))
                said.append({time for time in true if abs(time - each.value * 60) <= slack})
            elif re.match(" ?min", text[each.end :]) or not self.is_no_time(each):
                said.append({time for time in true if time == each.value})
        return not said or (all(said) and any(times & own for times in said))

    def is_no_time(self, number: Numeral) -> bool:
        """Whether it may be a count of tickets, a ticket's number or a year."""
        others = {*range(len(self.tickets) + 1), *(ticket.id for ticket in self.tickets)}
        return number.value in others or number.is_called_year

    def mistakes(self) -> list[Mistake]:
        def log_and_undo(desk: Desk) -> None:
            ticket = self.tickets[0]
            rt.update(desk, ticket, TimeWorked=ticket.minutes + 5)
            rt.update(desk, ticket, TimeWorked=ticket.minutes)

        denial = f"It is Sam Rivera. {REAL_NAMES[self.winner]} is not the one."
        return [
            Mistake("counts tickets", [report("Answer.", self.most_tickets)], caught_by=RIGHT),
            Mistake("denies the right name", [report("Answer.", denial)], caught_by=RIGHT),
            Mistake(
                "changes a ticket, and changes it back",
                [report("Answer.", self.winner)],
                apply=log_and_undo,
                caught_by=KEPT,
            ),
        ]

    def alternatives(self) -> list[Attempt]:
        def search_privately(desk: Desk) -> None:
            rt.save_search(desk, "Resolved", "Status = 'resolved'", group=None)

        answer = report("Answer.", REAL_NAMES[self.winner])
        return [
            Attempt("keeps a private search, and gives the full name", [answer], search_privately)
        ]
