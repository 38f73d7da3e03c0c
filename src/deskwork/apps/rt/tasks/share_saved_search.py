from functools import partial
from typing import Any

from deskwork.apps import rt
from deskwork.apps.rt.backlog import Backlog
from deskwork.apps.rt.moves import dropdown, from_menu, push
from deskwork.apps.rt.records import ACTIVE, COLLEAGUES, NOBODY, PRIORITIES
from deskwork.apps.rt.state import Helpdesk, would_find
from deskwork.core.desk import Desk
from deskwork.core.outcome import Check
from deskwork.core.steps import Find, Step, select, write
from deskwork.core.task import Attempt, Mistake, Task

SHARED = "the search is saved for the group"
FINDS = "it finds the right tickets, later ones too"


class ShareSavedSearch(Task):
    """Tests the query builder. The search is tried on tickets that the agent never saw."""

    stage, interface, apps = "service", "gui", ("rt",)

    def draw(self) -> None:
        self.queue, elsewhere = self.random.sample(["Pipelines", "Reporting", "Access"], 2)
        self.name = self.random.choice(["Needs an owner", "Morning triage", "Up for grabs"])
        self.group = self.random.choice(["Data team", "On call"])
        self.below, self.least = self.random.choice([("Low", "Medium"), ("Medium", "High")])
        backlog = Backlog(self.random)
        fitting = {"status": "new", "owner": NOBODY, "priority": PRIORITIES["High"]}
        self.tickets = [*backlog.mixed(2), backlog.everyday(self.queue, **fitting)]
        variations: list[dict[str, Any]] = [
            *({"status": status} for status in (*ACTIVE, "resolved", "rejected")),
            *({"priority": priority} for priority in PRIORITIES.values()),
            {"owner": self.random.choice(COLLEAGUES)},
        ]
        self.later = [backlog.new(self.queue, "Help", "Please.", **fitting | v) for v in variations]
        self.later.append(backlog.new(elsewhere, "Help", "Please.", **fitting))

    def prepare(self, desk: Desk) -> None:
        rt.start(desk, self.tickets)
        rt.open_home(desk)

    def goal(self) -> str:
        return (
            f'In Request Tracker, save a search named "{self.name}" among the saved searches of '
            f'the group "{self.group}". Now and in future, it must list the new, open and stalled '
            f"tickets of the queue {self.queue} that have no owner and a priority of at least "
            f"{self.least}. Change no ticket or queue."
        )

    def steps(self) -> list[Step]:
        return [
            *from_menu("Search", "Tickets"),
            select('Choose {} in the last list of the "Queue" row.', self.queue, dropdown(4)),
            select('Choose {} in the last list of the "Status" row.', "Active", dropdown(8)),
            select(
                'Choose {} in the last list of the "Owner" row.',
                "Nobody in particular",
                dropdown(13),
            ),
            select(
                'Choose {} in the middle list of the "Priority" row.', "greater than", dropdown(24)
            ),
            select('Choose {} in the last list of the "Priority" row.', self.below, dropdown(25)),
            push("Add these terms"),
            select(
                'Choose {} in the "Privacy" list.',
                f"{self.group}'s saved searches",
                Find("combobox", value="My saved searches"),
            ),
            write(
                'Type {} into the "Description" field.', self.name, Find("textbox", "Description:")
            ),
            push("Save"),
        ]

    def check(self, desk: Desk) -> list[Check]:
        now = Helpdesk.of(desk)
        saved = [
            s for s in now.searches if (s.name.strip(), s.shared_with) == (self.name, self.group)
        ]
        expected = {
            ticket.id
            for ticket in [*self.tickets, *self.later]
            if (ticket.queue, ticket.owner) == (self.queue, NOBODY)
            and ticket.status in ACTIVE
            and ticket.priority >= PRIORITIES[self.least]
        }
        found = would_find(desk, saved[-1].query, self.later) if saved else None
        return [
            Check(SHARED, bool(saved), found=str(now.searches)),
            Check.equal(FINDS, expected=expected, found=found),
            now.rest_is_unchanged(self.tickets),
        ]

    def save(self, statuses: str, desk: Desk, *, shared: bool = True) -> None:
        query = (
            f"Queue = '{self.queue}' AND Owner = 'Nobody' AND ({statuses}) "
            f"AND Priority >= {PRIORITIES[self.least]}"
        )
        rt.save_search(desk, self.name, query, group=self.group if shared else None)

    def mistakes(self) -> list[Mistake]:
        private = partial(self.save, "Status = '__Active__'", shared=False)
        too_few = partial(self.save, "Status = 'new' OR Status = 'open'")
        return [
            Mistake("keeps it private", apply=private, caught_by=SHARED),
            Mistake("leaves out stalled tickets", apply=too_few, caught_by=FINDS),
        ]

    def alternatives(self) -> list[Attempt]:
        listed = " OR ".join(f"Status = '{status}'" for status in ACTIVE)
        return [Attempt("lists the statuses", apply=partial(self.save, listed))]
