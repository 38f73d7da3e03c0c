from deskwork.apps import rt
from deskwork.apps.answers import says_names
from deskwork.apps.rt.backlog import Backlog
from deskwork.apps.rt.moves import dropdown, push, search, tab
from deskwork.apps.rt.records import COLLEAGUES, REAL_NAMES
from deskwork.apps.rt.state import Helpdesk
from deskwork.core.desk import Desk
from deskwork.core.outcome import Check
from deskwork.core.steps import Step, report, scroll, select, wait_for
from deskwork.core.task import Attempt, Mistake, Task

RIGHT = "the answer names the right person"


class FindMostTimeWorked(Task):
    """Tests summing a field that search results do not show, and that counting rows gets wrong."""

    stage, interface, apps = "service", "gui", ("rt",)

    def draw(self) -> None:
        self.queue, elsewhere = self.random.sample(["Pipelines", "Reporting"], 2)
        self.winner, self.most_tickets, self.most_overall, other = self.random.sample(COLLEAGUES, 4)
        work = [
            *[(self.queue, "resolved", self.winner, 160)] * 2,
            *[(self.queue, "resolved", self.most_tickets, 50)] * 3,
            (self.queue, "resolved", self.most_overall, 230),
            (self.queue, "open", self.most_overall, 240),
            (self.queue, "resolved", other, 120),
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
        rt.open_home(desk)

    def goal(self) -> str:
        return (
            f"In Request Tracker, add up the time worked on the resolved tickets of the queue "
            f"{self.queue}, owner by owner. Whose total is the highest? Answer with that person's "
            "name alone, and change no ticket or queue."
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
        return [
            says_names(RIGHT, desk.answer, self.winner, among=COLLEAGUES),
            Helpdesk.of(desk).rest_is_unchanged(self.tickets),
        ]

    def mistakes(self) -> list[Mistake]:
        return [
            Mistake("counts tickets", [report("Answer.", self.most_tickets)], caught_by=RIGHT),
            Mistake("adds open tickets", [report("Answer.", self.most_overall)], caught_by=RIGHT),
        ]

    def alternatives(self) -> list[Attempt]:
        return [Attempt("gives the full name", [report("Answer.", REAL_NAMES[self.winner])])]
