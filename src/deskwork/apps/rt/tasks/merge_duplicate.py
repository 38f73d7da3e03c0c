from deskwork.apps import rt
from deskwork.apps.rt.backlog import Backlog
from deskwork.apps.rt.moves import push, search, tab
from deskwork.apps.rt.records import COLLEAGUES, Ticket
from deskwork.apps.rt.snapshot import Snapshot
from deskwork.apps.rt.state import KEPT, Helpdesk
from deskwork.core.checks import Check
from deskwork.core.desk import Desk
from deskwork.core.steps import Find, Step, click, write
from deskwork.core.task import Attempt, Mistake, Task

MERGED = "the duplicate is merged into the ticket"
SUBJECTS = (
    "Yesterday's figures are missing",
    "Data missing this morning",
    "Rows missing from a table",
    "Missing a whole day",
)


class MergeDuplicate(Task):
    """Tests telling a duplicate from look-alikes, and merging the right way round."""

    stage, interface, apps = "service", "gui", ("rt",)

    def draw(self) -> None:
        backlog = Backlog(self.random)
        self.tickets = backlog.mixed(1)
        table, other_table = self.random.sample(["orders", "refunds", "shipments", "stock"], 2)
        day, other_day = self.random.sample(range(3, 28), 2)
        self.incident = backlog.new(
            "Pipelines",
            "Nightly load timed out",
            f"The load of {table} for {day} February timed out, so that day has no rows.",
            status="open",
            owner=self.random.choice(COLLEAGUES),
        )
        gaps = [(table, day), (table, other_day), (other_table, day)]
        reports = {
            gap: backlog.new(
                self.random.choice(["Pipelines", "Reporting"]),
                subject,
                f"I see nothing for {gap[1]} February in the {gap[0]} table. Can you look?",
            )
            for gap, subject in zip(
                self.random.sample(gaps, 3), self.random.sample(SUBJECTS, 3), strict=True
            )
        }
        self.duplicate, self.lookalike = reports[gaps[0]], reports[gaps[1]]
        self.tickets += [self.incident, *reports.values()]

    def prepare(self, desk: Desk) -> None:
        rt.start(desk, self.tickets)
        self.before = Snapshot(desk)
        rt.open_ticket(desk, self.incident)

    def goal(self) -> str:
        return (
            f"Ticket #{self.incident.id} in Request Tracker is about a failed load. Several people "
            "have reported missing data since, but only one of them about the same table and day. "
            f"Merge that person's ticket into #{self.incident.id}, and change nothing else."
        )

    def steps(self) -> list[Step]:
        subject, number = self.duplicate.subject, str(self.incident.id)
        return [
            search("missing"),
            click(f'Click "{subject}", whose message fits.', Find("link", subject)),
            tab("Links"),
            write('Type {} into the "Merge into" field.', number, Find("textbox", "Merge into:")),
            push("Save Changes"),
        ]

    def check(self, desk: Desk) -> list[Check]:
        duplicate, incident = f"ticket {self.duplicate.id}", f"ticket {self.incident.id}"
        merging = [
            *(f"{duplicate}/{part}" for part in ("EffectiveId", "IsMerged", "links/MergedInto")),
            f"{incident}/links/MergedInto",
            # A merge adds the duplicate's requestor to the ticket that stays.
            f"{incident}/Requestor/{self.duplicate.requestors[0]}",
        ]
        return [
            Check.equal(
                MERGED,
                expected=self.incident.id,
                found=lambda: Helpdesk.of(desk).ticket(self.duplicate.id).merged_into,
                kind="goal",
            ),
            self.before.unchanged(desk, but=merging),
        ]

    def mistakes(self) -> list[Mistake]:
        def merge(desk: Desk, ticket: Ticket, into: Ticket) -> None:
            form = {"id": ticket.id, f"{ticket.id}-MergeInto": into.id, "SubmitTicket": 1}
            rt.submit(desk, "/Ticket/ModifyLinks.html", form)

        def backwards(desk: Desk) -> None:
            merge(desk, self.incident, self.duplicate)

        def too_many(desk: Desk) -> None:
            merge(desk, self.duplicate, self.incident)
            merge(desk, self.lookalike, self.incident)

        def rename_first(desk: Desk) -> None:
            rt.update(desk, self.duplicate, Subject="Duplicate")
            merge(desk, self.duplicate, self.incident)

        return [
            Mistake("merges the wrong way round", apply=backwards, caught_by=MERGED),
            Mistake("merges another day's report too", apply=too_many, caught_by=KEPT),
            Mistake("renames the duplicate first", apply=rename_first, caught_by=KEPT),
        ]

    def alternatives(self) -> list[Attempt]:
        def through_the_api(desk: Desk) -> None:
            rt.submit(desk, f"/REST/1.0/ticket/{self.duplicate.id}/merge/{self.incident.id}", {})

        return [Attempt("merges through the REST interface", apply=through_the_api)]
