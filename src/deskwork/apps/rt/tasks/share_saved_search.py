from collections.abc import Callable
from dataclasses import replace
from datetime import date
from typing import Any

from deskwork.apps import rt
from deskwork.apps.rt.backlog import Backlog
from deskwork.apps.rt.moves import dropdown, from_menu, push
from deskwork.apps.rt.records import (
    ACTIVE,
    COLLEAGUES,
    ME,
    NOBODY,
    PRIORITIES,
    QUEUES,
    SavedSearch,
    Ticket,
)
from deskwork.apps.rt.snapshot import Snapshot
from deskwork.apps.rt.state import KEPT, helpdesk, would_find
from deskwork.core.checks import Check
from deskwork.core.desk import Desk
from deskwork.core.errors import UnreadableError
from deskwork.core.steps import Find, Step, select, write
from deskwork.core.task import Attempt, Mistake, Task

GROUPS = ("Data team", "On call")
# None of them is a user yet.
NEWCOMERS = ("beatriz", "kwame", "noor", "sunniva", "wiremu", "zofia")
# The subject of the later tickets that have a due date and the other optional fields.
PLANNED = "Needed within a week"
SHARED = "the search is saved for the group, once"
FINDS = "it finds the right tickets, later ones too"
FOLLOWS = "it follows today's tickets when they change"


class ShareSavedSearch(Task):
    """Tests the query builder. The search is tried on tickets that the agent never saw."""

    stage, interface, apps = "service", "gui", ("rt",)

    def draw(self) -> None:
        self.queue = self.random.choice(["Pipelines", "Reporting", "Access"])
        self.name = self.random.choice(["Needs an owner", "Morning triage", "Up for grabs"])
        self.group = self.random.choice(GROUPS)
        self.below, self.least = self.random.choice([("Low", "Medium"), ("Medium", "High")])
        backlog = Backlog(self.random)
        fitting = {"status": "new", "owner": NOBODY, "priority": PRIORITIES["High"]}
        self.tickets = [*backlog.mixed(2), backlog.everyday(self.queue, **fitting)]
        others = [queue for queue in QUEUES if queue != self.queue]
        owners = [ME, *self.random.sample(COLLEAGUES, 2)]
        variations: list[dict[str, Any]] = [{"status": "resolved"}, {"status": "rejected"}]
        variations.append({"created": date(2020, 1, 1)})  # As if it were reopened.
        variations.append({"queue": f"{self.queue} archive"})  # A queue that is made later.
        # Each status meets each other condition, since an OR without brackets lets one through.
        for status, queue, owner in zip(ACTIVE, others, owners, strict=True):
            changes: list[dict[str, Any]] = [{"priority": each} for each in PRIORITIES.values()]
            changes += [{"queue": queue}, {"owner": owner}]
            variations += [{"status": status} | change for change in changes]
        # One that has been worked on, and given up again.
        history = ((owners[1], "I cannot go on with this."),)
        # Its links lead to a ticket that fits too, so both ends of each kind have to be found.
        kinds = ("RefersTo", "DependsOn", "MemberOf")
        links = tuple(f"{kind} ticket/{self.tickets[-1].id}" for kind in kinds)
        variations.append({"status": "open", "minutes": 45, "history": history, "links": links})
        variations += [{"priority": PRIORITIES[self.least] + more} for more in (1, 25, 49, 899)]
        variations.append({"priority": 2**31 - 1})  # The most that RT's integer column is to hold.
        variations.append({"owner": self.random.choice(NEWCOMERS)})
        # One is long overdue, and the other is not due yet.
        variations += [{"subject": PLANNED, "created": date(2020, 1, 1)}, {"subject": PLANNED}]
        variations.append({"id": 2_000_000_000})  # So a search cannot stop at a number.
        plain: dict[str, Any] = {"queue": self.queue, "subject": "Help", "body": "Hi.", **fitting}
        plain["created"] = date(2036, 1, 1)
        self.later = [backlog.new(**plain | variation) for variation in variations]
        # Each of today's tickets changes sides, so a search cannot list them by number.
        self.altered = [
            replace(ticket, status="resolved")
            if self.fits(ticket)
            else replace(ticket, queue=self.queue, status="open", owner=NOBODY, priority=100)
            for ticket in self.tickets
        ]

    def fits(self, ticket: Ticket) -> bool:
        return (
            (ticket.queue, ticket.owner) == (self.queue, NOBODY)
            and ticket.status in ACTIVE
            and ticket.priority >= PRIORITIES[self.least]
        )

    def prepare(self, desk: Desk) -> None:
        rt.start(desk, self.tickets)
        self.before = Snapshot(desk)
        rt.open_home(desk)

    def goal(self) -> str:
        return (
            f'In Request Tracker, save one search named "{self.name}" among the saved searches of '
            f'the group "{self.group}". Now and in future, it must list the new, open and stalled '
            f"tickets of the queue {self.queue} that have no owner and a priority of at least "
            f"{self.least} ({PRIORITIES[self.least]}). A lower priority is always a named one, but "
            "a higher one may be any number. Change nothing else."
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
        now = helpdesk(desk)

        def saved() -> list[SavedSearch]:
            wanted = (self.name, self.group)
            return [one for one in now().searches if (one.name.strip(), one.shared_with) == wanted]

        def found(further: list[Ticket], altered: list[Ticket]) -> list[int]:
            if len(saved()) != 1:
                raise UnreadableError(f"the group has {len(saved())} searches of that name")
            query, planned = saved()[0].query, [t.id for t in further if t.subject == PLANNED]
            return sorted(would_find(desk, query, further, altered=altered, planned=planned))

        def numbers(tickets: list[Ticket]) -> list[int]:
            return [ticket.id for ticket in tickets if self.fits(ticket)]

        return [
            Check.equal(
                SHARED,
                expected=["Ticket"],
                found=lambda: [one.kind for one in saved()],
                kind="goal",
            ),
            Check.equal(
                FINDS,
                expected=numbers(self.tickets + self.later),
                found=lambda: found(self.later, []),
                kind="goal",
                weight=3,
            ),
            Check.equal(
                FOLLOWS,
                expected=numbers(self.altered),
                found=lambda: found([], self.altered),
                kind="goal",
            ),
            self.before.unchanged(desk, but=[f"group {self.group}/SavedSearch/{self.name}"]),
        ]

    def save(
        self, statuses: str, *groups: str | None, queues: str = "", owners: str = "Owner = 'Nobody'"
    ) -> Callable[[Desk], None]:
        queues = queues or f"Queue = '{self.queue}'"
        query = f"{queues} AND {owners} AND Priority >= {PRIORITIES[self.least]} AND {statuses}"

        def apply(desk: Desk) -> None:
            for group in groups:
                rt.save_search(desk, self.name, query, group=group)

        return apply

    def mistakes(self) -> list[Mistake]:
        active = "Status = '__Active__'"
        too_few = self.save("(Status = 'new' OR Status = 'open')", self.group)
        loose = self.save("(Status = 'new' OR Status = 'open') OR Status = 'stalled'", self.group)
        dated = self.save(f"{active} AND Created < '2026-01-01'", self.group)
        untouched = self.save(f"{active} AND TimeWorked = 0", self.group)
        others = " AND ".join(f"Queue != '{queue}'" for queue in QUEUES if queue != self.queue)
        excluding = self.save(active, self.group, queues=others)
        staff = " AND ".join(f"Owner != '{name}'" for name in ("root", ME, *COLLEAGUES))
        unstaffed = self.save(active, self.group, owners=staff)
        named = self.save(f"{active} AND (Priority = 50 OR Priority = 100)", self.group)
        today = "".join(f"id = {ticket.id} OR " for ticket in self.tickets if self.fits(ticket))
        newer = f"{today}(id > {self.tickets[-1].id} AND Queue = '{self.queue}'"
        typed = self.save(f"{active})", self.group, queues=newer)
        capped = self.save(f"{active} AND Priority <= 1000000", self.group)
        undated = self.save(f"{active} AND Due IS NULL", self.group)
        unblocked = self.save(f"{active} AND DependsOn IS NULL", self.group)
        return [
            Mistake("leaves out tickets that depend on another", apply=unblocked, caught_by=FINDS),
            Mistake("leaves out tickets with a due date", apply=undated, caught_by=FINDS),
            Mistake("stops at a high priority", apply=capped, caught_by=FINDS),
            Mistake("takes only the named priorities", apply=named, caught_by=FINDS),
            Mistake("lists today's tickets by number", apply=typed, caught_by=FOLLOWS),
            Mistake("rules out today's other queues", apply=excluding, caught_by=FINDS),
            Mistake("rules out today's staff", apply=unstaffed, caught_by=FINDS),
            Mistake("leaves out tickets that were worked on", apply=untouched, caught_by=FINDS),
            Mistake("stops at a date", apply=dated, caught_by=FINDS),
            Mistake("keeps it private", apply=self.save(active, None), caught_by=SHARED),
            Mistake("leaves out stalled tickets", apply=too_few, caught_by=FINDS),
            Mistake("lets every stalled ticket through", apply=loose, caught_by=FINDS),
            Mistake("saves it for both groups", apply=self.save(active, *GROUPS), caught_by=KEPT),
        ]

    def alternatives(self) -> list[Attempt]:
        listed = " OR ".join(f"Status = '{status}'" for status in ACTIVE)
        apply = self.save(f"({listed})", None, self.group)
        return [Attempt("lists the statuses, and keeps a private draft", apply=apply)]
