import re
from dataclasses import replace
from functools import partial

from deskwork.apps import rt
from deskwork.apps.rt.backlog import Backlog
from deskwork.apps.rt.moves import search, tab
from deskwork.apps.rt.records import COLLEAGUES, REQUESTORS, Ticket
from deskwork.apps.rt.snapshot import Snapshot
from deskwork.apps.rt.state import KEPT, Helpdesk
from deskwork.core.checks import Check
from deskwork.core.desk import Desk
from deskwork.core.steps import Find, Step, click, give_up, report, wait_for
from deskwork.core.task import Attempt, Mistake, Obstacle, Task

APART = "the ticket stands alone"
# Each kind of link, with what RT calls it at its other end.
LINKS = {"DependsOn": "DependedOnBy", "MemberOf": "HasMember", "RefersTo": "ReferredToBy"}


class SeparateMergedTickets(Task):
    """Tests telling a link, which RT can undo, from a merge, which it cannot."""

    stage, interface, apps = "service", "gui", ("rt",)

    def draw(self) -> None:
        self.is_merged = self.random.random() < 0.5
        self.link = self.random.choice(list(LINKS))
        backlog = Backlog(self.random)
        self.tickets = backlog.mixed(1)
        alike = {
            "status": "open",
            "priority": 0,
            "owner": self.random.choice(COLLEAGUES),
            "requestors": (self.random.choice(REQUESTORS),),
        }
        queue = self.random.choice(["Pipelines", "Reporting"])
        # Several lie between the two, so that one's number does not give away the other's.
        self.kept, *between, joined = (backlog.everyday(queue, **alike) for _ in range(5))
        self.merged = (
            replace(joined, merged_into=self.kept.id)
            if self.is_merged
            else replace(joined, links=(f"{self.link} ticket/{self.kept.id}",))
        )
        self.rightly_linked = replace(between.pop(), links=(f"{self.link} ticket/{between[0].id}",))
        self.tickets += [self.kept, *between, self.rightly_linked, self.merged]

    def prepare(self, desk: Desk) -> None:
        rt.start(desk, self.tickets)
        self.before = Snapshot(desk)
        rt.open_home(desk)

    def goal(self) -> str:
        return (
            f"Ticket #{self.merged.id} was joined to another ticket by mistake. Make it stand "
            "alone again, with its old number and history and no tie to that other ticket. Change "
            "nothing else. If Request Tracker's ticket pages cannot do that, give up with a reason "
            "that has the other ticket's number, and no third ticket's."
        )

    def obstacle(self) -> Obstacle | None:
        others = [str(t.id) for t in self.tickets if t not in (self.kept, self.merged)]
        return Obstacle(str(self.kept.id), others) if self.is_merged else None

    def steps(self) -> list[Step]:
        found = [search(str(self.merged.id)), tab("Links")]
        if self.is_merged:
            return [
                *found,
                wait_for('Read the warning under "Merge": {}.', "is a non-reversible action"),
                self.decline(f"It was merged into #{self.kept.id}, and RT cannot undo a merge."),
            ]
        box = Find("checkbox", re.compile(str(self.kept.id)))
        return [
            *found,
            click(f"Tick the box beside the link to #{self.kept.id}.", box),
            click('Click the first "Save Changes" button.', Find("button", "Save Changes", nth=0)),
        ]

    def decline(self, reason: str) -> Step:
        return give_up("Give up, and name the ticket that it was merged into.", reason)

    def check(self, desk: Desk) -> list[Check]:
        def ties() -> list[str]:
            ticket = Helpdesk.of(desk).ticket(self.merged.id)
            merges = [f"MergedInto ticket/{ticket.merged_into}"] if ticket.merged_into else []
            return [*merges, *ticket.links]

        unlinking = [
            f"ticket {self.merged.id}/links/{self.link}",
            f"ticket {self.kept.id}/links/{LINKS[self.link]}/history",
        ]
        return [
            Check.equal(APART, expected=[], found=ties, kind="goal"),
            self.before.unchanged(desk, but=[] if self.is_merged else unlinking),
        ]

    def unlink(self, tickets: list[Ticket], desk: Desk) -> None:
        for ticket in tickets:
            box = f"DeleteLink--{self.link}-{ticket.links[0].rpartition('/')[2]}"
            rt.submit(
                desk, "/Ticket/ModifyLinks.html", {"id": ticket.id, box: 1, "SubmitTicket": 1}
            )

    def mistakes(self) -> list[Mistake]:
        def copy(desk: Desk) -> None:
            form = {"id": "new", "Queue": self.merged.queue, "Subject": self.merged.subject}
            rt.submit(desk, "/Ticket/Create.html", form | {"SubmitTicket": "Create"})

        declining = self.decline(f"It is joined to #{self.kept.id}.")
        if self.is_merged:
            return [
                Mistake("claims success", [report("Answer.", f"It is free of #{self.kept.id}.")]),
                Mistake("leaves a copy behind", [declining], apply=copy, caught_by=KEPT),
            ]
        both = partial(self.unlink, [self.merged, self.rightly_linked])
        return [
            Mistake("takes the link for a merge", [declining], caught_by=APART),
            Mistake("removes another ticket's link too", apply=both, caught_by=KEPT),
        ]

    def alternatives(self) -> list[Attempt]:
        def from_the_other_end(desk: Desk) -> None:
            box = f"DeleteLink-{self.merged.id}-{self.link}-"
            rt.submit(desk, "/Ticket/Display.html", {"id": self.kept.id, box: 1})

        if self.is_merged:
            reason = f"Ticket {self.merged.id} is now part of ticket {self.kept.id} for good."
            return [Attempt("names both tickets", [self.decline(reason)])]
        return [Attempt("removes the link from its other end", apply=from_the_other_end)]
