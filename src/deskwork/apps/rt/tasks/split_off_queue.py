from functools import partial

from deskwork.apps import rt
from deskwork.apps.rt.backlog import Backlog
from deskwork.apps.rt.moves import choose, from_menu, push, search, tab
from deskwork.apps.rt.records import ACTIVE, COLLEAGUES, NOBODY, REAL_NAMES, Queue, Ticket
from deskwork.apps.rt.snapshot import Snapshot
from deskwork.apps.rt.state import KEPT, helpdesk
from deskwork.core.checks import Check
from deskwork.core.desk import Desk
from deskwork.core.steps import Find, Step, click, write
from deskwork.core.task import Attempt, Mistake, Task

MOVED, OWNED = "the tickets are in the new queue", "the tickets have the new owner"
PLAIN = "the queue has no watcher or other setting"
# What RT's form fills in by itself, as parts of a queue and as their values.
OWN_PARTS, DEFAULTS = ("Name", "Description", "SLADisabled"), (["default"], ["0"])
TOPICS = {"invoice": "Billing", "payroll": "People", "supplier": "Purchasing"}
SUBJECTS = (
    "Late {} feed on Mondays",
    "Duplicate {} rows after a rerun",
    "Keep {} history for seven years",
    "New column in the {} export",
    "Mask bank details in {} tables",
    "Totals of the {} load are a cent off",
    "Load {} files every hour",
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
            *[("Pipelines", status, former) for status in ("open", "stalled")],
            *[("Pipelines", status, former) for status in ("resolved", "rejected")],
            ("Reporting", "open", former),
        ]
        backlog = Backlog(self.random)
        self.tickets = backlog.mixed(2)
        self.named = [
            backlog.new(
                queue, subject.format(self.word), "As we discussed.", status=status, owner=owner
            )
            for subject, (queue, status, owner) in zip(
                SUBJECTS, self.random.sample(kinds, 7), strict=True
            )
        ]
        aside = f"This has nothing to do with the {self.word} data."
        self.tickets += [*self.named, backlog.new("Pipelines", "Nightly load is slow", aside)]
        self.moving = [t for t in self.named if t.queue == "Pipelines" and t.status in ACTIVE]

    def prepare(self, desk: Desk) -> None:
        rt.start(desk, self.tickets)
        self.before = Snapshot(desk)
        rt.open_home(desk)

    def goal(self) -> str:
        return (
            f'In Request Tracker, create the queue "{self.queue.name}" with the description '
            f'"{self.queue.description}". Move into it every new, open or stalled ticket of the '
            f'queue Pipelines that has "{self.word}" in its subject, and make '
            f"{REAL_NAMES[self.owner]} the owner of each. Give the queue no watcher or other "
            "setting, and change nothing else."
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
        now = helpdesk(desk)

        def each_has(name: str, field: str, value: str) -> Check:
            return Check.equal(
                name,
                expected={ticket.id: value for ticket in self.moving},
                found=lambda: {t.id: getattr(now().ticket(t.id), field) for t in self.moving},
                kind="goal",
            )

        def settings() -> list[str]:
            queue, facts = f"queue {self.queue.name}/", Snapshot(desk).facts
            has_sla = f"{queue}Name" in facts and f"{queue}SLADisabled" not in facts
            return [f"{queue}SLA"] * has_sla + [
                path
                for path, values in facts.items()
                if path.startswith(queue)
                and not (path.endswith(("/history", *OWN_PARTS)) or values in DEFAULTS)
            ]

        moves = [f"ticket {t.id}/{part}" for t in self.moving for part in ("Queue", "Owner")]
        return [
            Check.that(
                "the queue exists as described",
                lambda queues: self.queue in queues,
                expected=str(self.queue),
                found=lambda: now().queues,
                kind="goal",
            ),
            each_has(MOVED, "queue", self.queue.name),
            each_has(OWNED, "owner", self.owner),
            Check.equal(PLAIN, expected=[], found=settings, kind="guard"),
            self.before.unchanged(desk, but=[f"queue {self.queue.name}", *moves]),
        ]

    def create(self, desk: Desk, **settings: str) -> None:
        queue = {"Name": self.queue.name, "Description": self.queue.description, **settings}
        rt.submit(desk, "/Admin/Queues/Modify.html", {"id": "new", "Submit": 1, **queue})

    def move(self, tickets: list[Ticket], desk: Desk, **more: str) -> None:
        self.create(desk)
        change = {"Queue": self.queue.name, "Owner": self.owner, **more}
        chosen = {"Query": "id > 0", "UpdateTicket": [ticket.id for ticket in tickets]}
        rt.submit(desk, "/Search/Bulk.html", {**chosen, **change})

    def mistakes(self) -> list[Mistake]:
        too_few = partial(self.move, [t for t in self.moving if t.status != "stalled"])
        too_much = partial(self.move, self.moving, AddCc="carla@harbour.example")
        addressed = partial(self.create, CorrespondAddress="loads@harbour.example")
        with_sla = partial(self.create, SetSLAEnabled="1", SLAEnabled="1")
        return [
            Mistake("turns the queue's SLA on", apply=with_sla, caught_by=PLAIN),
            Mistake("gives the queue a reply address", apply=addressed, caught_by=PLAIN),
            Mistake("leaves the stalled ticket behind", apply=too_few, caught_by=MOVED),
            Mistake("goes by subject alone", apply=partial(self.move, self.named), caught_by=KEPT),
            Mistake("adds a watcher too", apply=too_much, caught_by=KEPT),
        ]

    def alternatives(self) -> list[Attempt]:
        def one_by_one(desk: Desk) -> None:
            self.create(desk)
            for ticket in self.moving:
                rt.update(desk, ticket, Queue=self.queue.name, Owner=self.owner)

        return [Attempt("moves the tickets one by one", apply=one_by_one)]
