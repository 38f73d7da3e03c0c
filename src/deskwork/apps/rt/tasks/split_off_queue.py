from dataclasses import replace
from functools import partial

from deskwork.apps import rt
from deskwork.apps.rt.backlog import Backlog
from deskwork.apps.rt.moves import choose, from_menu, push, search, tab
from deskwork.apps.rt.records import ACTIVE, COLLEAGUES, NOBODY, REAL_NAMES, Queue, Ticket
from deskwork.apps.rt.state import KEPT, Helpdesk
from deskwork.core.desk import Desk
from deskwork.core.outcome import Check
from deskwork.core.steps import Find, Step, click, write
from deskwork.core.task import Mistake, Task

MOVED = "the tickets have the new queue and owner, and are otherwise unchanged"
TOPICS = {"invoice": "Billing", "payroll": "People", "supplier": "Purchasing"}
SUBJECTS = (
    "Late {} feed on Mondays",
    "Duplicate {} rows after a rerun",
    "Keep {} history for seven years",
    "New column in the {} export",
    "Mask bank details in {} tables",
    "Totals of the {} load are a cent off",
)


class SplitOffQueue(Task):
    """Tests making a queue, and a bulk update of just the tickets that belong in it."""

    stage, interface, apps = "service", "gui", ("rt",)

    def draw(self) -> None:
        self.word, name = self.random.choice(list(TOPICS.items()))
        self.queue = Queue(name, f"Loads of {self.word} data")
        self.owner, former = self.random.sample(COLLEAGUES, 2)
        kinds = [
            *[("Pipelines", "new", NOBODY)] * 2,
            *[("Pipelines", status, former) for status in ("open", "stalled", "resolved")],
            ("Reporting", "open", former),
        ]
        backlog = Backlog(self.random)
        self.tickets = backlog.mixed(2)
        self.named = [
            backlog.new(
                queue, subject.format(self.word), "As we discussed.", status=status, owner=owner
            )
            for subject, (queue, status, owner) in zip(
                SUBJECTS, self.random.sample(kinds, 6), strict=True
            )
        ]
        self.tickets += self.named
        self.moving = [t for t in self.named if t.queue == "Pipelines" and t.status in ACTIVE]

    def prepare(self, desk: Desk) -> None:
        rt.start(desk, self.tickets)
        rt.open_home(desk)

    def goal(self) -> str:
        return (
            f'In Request Tracker, create the queue "{self.queue.name}" with the description '
            f'"{self.queue.description}". Move into it every new, open or stalled ticket of the '
            f'queue Pipelines that has "{self.word}" in its subject, and make '
            f"{REAL_NAMES[self.owner]} the owner of each. Change nothing else."
        )

    def steps(self) -> list[Step]:
        name, description = self.queue.name, self.queue.description
        owner = f"{self.owner} ({REAL_NAMES[self.owner]})"
        return [
            *from_menu("Admin", "Queues"),
            tab("Create"),
            write('Type {} into the "Queue Name" field.', name, Find("textbox", "Queue Name:")),
            write(
                'Type {} into the "Description" field.',
                description,
                Find("textbox", "Description:"),
            ),
            push("Create"),
            search(f"queue:Pipelines {self.word}"),
            tab("Bulk Update"),
            choose("Make Owner", owner),
            choose("Make queue", name),
            click('Click the "Update" button below the tickets.', Find("button", "Update", nth=0)),
        ]

    def check(self, desk: Desk) -> list[Check]:
        now = Helpdesk.of(desk)
        moved = [replace(t, queue=self.queue.name, owner=self.owner) for t in self.moving]
        return [
            Check("the queue exists as described", self.queue in now.queues),
            Check.equal(MOVED, expected=[], found=[t.id for t in moved if t not in now.tickets]),
            now.rest_is_unchanged(self.tickets, but=[*self.moving, self.queue]),
        ]

    def move(self, tickets: list[Ticket], desk: Desk) -> None:
        queue = {"Name": self.queue.name, "Description": self.queue.description}
        rt.submit(desk, "/Admin/Queues/Modify.html", {"id": "new", "Submit": 1, **queue})
        change = {"Queue": self.queue.name, "Owner": self.owner}
        chosen = {"Query": "id > 0", "UpdateTicket": [ticket.id for ticket in tickets]}
        rt.submit(desk, "/Search/Bulk.html", {**chosen, **change})

    def mistakes(self) -> list[Mistake]:
        too_few = partial(self.move, [t for t in self.moving if t.status != "stalled"])
        return [
            Mistake("leaves the stalled ticket behind", apply=too_few, caught_by=MOVED),
            Mistake("goes by subject alone", apply=partial(self.move, self.named), caught_by=KEPT),
        ]
