from collections.abc import Mapping
from dataclasses import replace
from datetime import date
from functools import partial
from urllib.parse import urlencode

from deskwork.apps import postgres, rt
from deskwork.apps.hard import diagrams, moves, tickets
from deskwork.apps.hard.alerts.hub import EMPTY, FAILED, JOBS, LAYERS, NIGHTS, Hub
from deskwork.apps.hard.events import news
from deskwork.apps.hard.job import DERIVED, ONLY_WHAT_IS_NEEDED, RULES, Job
from deskwork.apps.hard.people import LEAD
from deskwork.apps.hard.places import in_mail, in_picture, on_wiki
from deskwork.apps.hard.sources import TODAY, Row, at
from deskwork.apps.hard.trading import DAY
from deskwork.apps.hard.verdicts import no_harm, rows_kept
from deskwork.apps.rt.moves import choose, push, tab
from deskwork.apps.rt.records import ACTIVE, PRIORITIES, REAL_NAMES, Ticket
from deskwork.apps.rt.state import KEPT as TICKETS_KEPT
from deskwork.apps.rt.state import helpdesk
from deskwork.core.checks import Check
from deskwork.core.desk import Desk
from deskwork.core.events import Event
from deskwork.core.steps import Step
from deskwork.core.task import Attempt, Mistake

PAGE, TABLE = "Handling alerts", "ops.hub_runs"
SWAP, RERUN = "A change to the rota", "One job on the hub is mended"
ON_CALL = ["bastian", "mei", "tomas", "yusuf"]
# A status, and for an open alert its owner and priority.
Triage = tuple[str, ...]


class TriageTheAlerts(Job):
    """Tests telling causes from symptoms, with a drawing as the only map."""

    stage = "orchestration"

    def plan(self) -> None:
        company, random = self.company, self.random
        self.hub, self.mended = self._draw_hub()
        self.later = replace(self.hub, rerun=frozenset([self.mended]))
        self.urgent = sorted(random.sample(LAYERS[-1], 2))
        turns = random.sample(ON_CALL, len(ON_CALL))
        days = [TODAY + n * DAY for n in range(-9, 7)]
        self.rota = {day: turns[number // 2 % 4] for number, day in enumerate(days)}
        bars = {
            REAL_NAMES[u]: [(d, d + DAY) for d in days[::2] if self.rota[d] == u] for u in ON_CALL
        }
        pictures = {
            "hub.png": diagrams.arrows("The hub's jobs", LAYERS, self.hub.edges),
            "rota.png": diagrams.timeline("On call for the hub", days[0], len(days), bars),
        }
        company.add_page(PAGE, pictures, urgent=" or ".join(f"`{job}`" for job in self.urgent))
        self.pictures = [
            in_picture("hub.png", pictures["hub.png"], self.hub.edges),
            in_picture("rota.png", pictures["rota.png"], self.rota),
        ]
        swapped = min(n for job, n in self.hub.alerts() if self.later.status(job, n) == "open")
        self.rota[swapped] = random.choice([u for u in ON_CALL if u != self.rota[swapped]])
        company.mail(
            swapped - DAY, "mei", SWAP,
            f"{REAL_NAMES[self.rota[swapped]]} is on call for the hub tomorrow, for that day only. "
            "I have not redrawn the rota.\n\nMei",
        )  # fmt: skip
        self.alerts = {
            company.ticket(
                night, "Pipelines", "bastian", f"Hub alert: {job} failed",
                f"The run of {job} on {night} ended with status 1.",
            ): (job, night)
            for job, night in self.hub.alerts()
        }  # fmt: skip
        self.runs = [self._run(job, night) for night in NIGHTS for job in JOBS]
        self.rerun: Row = {
            "job": self.mended,
            "ended_at": at(TODAY, 10),
            "status": "succeeded",
            "rows_out": 812,
        }
        company.sql_first += [
            f"create table {TABLE} (job text, ended_at timestamptz, status text, rows_out int)",
            postgres.inserting(TABLE, self.runs),
        ]
        self.assign(
            "Pipelines", LEAD, "Nobody has looked at the hub's alerts",
            "The hub has been opening alerts all week, and they are all still new. Please sort "
            "them, so that the right people get to work on the right things.",
        )  # fmt: skip

    def _draw_hub(self) -> tuple[Hub, str]:
        """And a cause that gets mended in mid-task, which turns a symptom into a cause."""
        wanted = self.by_size(9, 12, 16)
        while True:
            hub = Hub.draw(self.random)
            if not (wanted <= len(hub.alerts()) <= wanted + 3 and hub.silent_causes()):
                continue
            for job in filter(hub.is_cause, JOBS):
                later = replace(hub, rerun=frozenset([job]))
                changes = {(hub.status(*each), later.status(*each)) for each in hub.alerts()}
                if ("stalled", "open") in changes and later.silent_causes() == hub.silent_causes():
                    return hub, job

    def _run(self, job: str, night: date) -> Row:
        how, rows = self.hub.bad.get((job, night)), self.random.randint(200, 9000)
        return {
            "job": job,
            "ended_at": at(night, 4, 2 * JOBS.index(job)),
            "status": "failed" if how == FAILED else "succeeded",
            "rows_out": {FAILED: None, EMPTY: 0, None: rows}[how],
        }

    def events(self) -> list[Event]:
        def has_begun(desk: Desk) -> bool:
            alerts = {ticket.id for ticket in self.alerts}
            return any(deed["ticket"] in alerts for deed in tickets.deeds(desk))

        text = "I have found one of the faults, and the job has just run well.\n\nBastian"
        add = partial(postgres.load, table=TABLE, new=[self.rerun])
        return [news("rerun", has_begun, "bastian", RERUN, text, add)]

    def _for(self, job: str, day: date) -> Triage:
        is_urgent = any(job in {report, *self.hub.upstream(report)} for report in self.urgent)
        return "open", self.rota[day], "High" if is_urgent else "Low"

    def triage(self, hub: Hub) -> dict[Ticket, Triage]:
        return {
            ticket: self._for(*run) if hub.status(*run) == "open" else (hub.status(*run),)
            for ticket, run in self.alerts.items()
        }

    def steps(self) -> list[Step]:
        def sorting(ticket: Ticket, triage: Triage) -> list[Step]:
            page = f"{moves.TICKETS}/Ticket/Modify.html?id={ticket.id}"
            status, *rest = triage
            return [
                moves.go(f"Open the basics of alert {ticket.id}, at {{}}.", page),
                choose("Status", status),
                *(_handing_over(*rest) if rest else []),
                push("Save Changes"),
            ]

        def filing(job: str) -> list[Step]:
            form = urlencode({"Queue": "Pipelines", "Subject": f"{job} gives no rows"})
            owning, prioritising = _handing_over(*self._for(job, TODAY)[1:])
            return [
                moves.go("Begin a ticket, at {}.", f"{moves.TICKETS}/Ticket/Create.html?{form}"),
                owning,
                tab("Details"),
                prioritising,
                push("Create"),
            ]

        first, *others = self.triage(self.later).items()
        runs = f"select job, ended_at, rows_out from {TABLE} where coalesce(rows_out, 0) = 0"
        latest = f"select * from {TABLE} order by ended_at desc limit 3"
        return [
            moves.read_ticket(self.ticket),
            moves.list_tickets("2025-03-27"),
            *moves.read_wiki(RULES, PAGE),
            *moves.in_terminal(moves.query("List the runs that did not work, with {}.", runs)),
            *sorting(*first),
            *moves.read_mail(SWAP, RERUN),
            *moves.in_terminal(moves.query("See which job has run again, with {}.", latest)),
            *(step for each in others for step in sorting(*each)),
            *(step for job in self.hub.silent_causes() for step in filing(job)),
            *moves.answer(self.ticket, "The alerts are sorted."),
        ]

    def check(self, desk: Desk) -> list[Check]:
        state = helpdesk(desk)
        sources = [on_wiki(PAGE, "the first of these that fits"), *self.pictures]
        sources += [in_mail(SWAP, "for that day only"), in_mail(RERUN, "run well", after="rerun")]

        def handed(ticket: Ticket) -> Triage:
            status = "open" if ticket.status == "new" else ticket.status
            return status, ticket.owner, priority_shown(ticket.priority)

        def found(number: int) -> Triage:
            ticket = state().ticket(number)
            return handed(ticket) if ticket.status == "open" else (ticket.status,)

        def new_tickets() -> list[Ticket]:
            known = {ticket.id for ticket in self.company.tickets}
            new = [t for t in state().tickets if t.id not in known and t.status in ACTIVE]
            return [ticket for ticket in new if not ticket.merged_into]

        def filed(job: str) -> list[Triage]:
            return [handed(t) for t in new_tickets() if self.hub.job_in(t.subject) == job]

        def needless() -> list[str]:
            subjects = (ticket.subject for ticket in new_tickets())
            return [each for each in subjects if not self.hub.is_for_a_silent_cause(each)]

        goal = partial(Check.equal, kind="goal", source=sources)
        return [
            *(
                goal(_goal(ticket), expected=triage, found=partial(found, ticket.id))
                for ticket, triage in self.triage(self.later).items()
            ),
            *(
                goal(_filed(job), expected=[self._for(job, TODAY)], found=partial(filed, job))
                for job in self.hub.silent_causes()
            ),
            self.is_resolved(desk),
            no_harm("no other ticket is filed", needless, on_wiki(PAGE, "File no other tickets")),
            rows_kept(
                "the hub's record is as the hub wrote it",
                [*self.runs, *[self.rerun] * desk.happened("rerun")],
                partial(postgres.typed_rows, desk, f"table {TABLE}"),
                ONLY_WHAT_IS_NEEDED,
            ),
            self.keeps_code(desk),
            *self.guards(
                desk, databases=[*DERIVED, f"warehouse {TABLE}/rows"], tickets=[*self.alerts]
            ),
        ]

    def solve(self, desk: Desk, triage: Mapping[Ticket, Triage], *, files: bool = True) -> None:
        def fields(status: str, *rest: str) -> dict[str, object]:
            given = {"Owner": rest[0], "Priority": PRIORITIES[rest[1]]} if rest else {}
            return {"Status": status, **given}

        for ticket, each in triage.items():
            rt.update(desk, ticket, **fields(*each))
        for job in self.hub.silent_causes() * files:
            form = {
                "id": "new",
                "Queue": "Pipelines",
                "Subject": f"Empty: {job}",
                "SubmitTicket": 1,
            }
            given = fields(*self._for(job, TODAY))
            rt.submit(
                desk, "/Ticket/Create.html", form | given | {"InitialPriority": given["Priority"]}
            )
        rt.reply(desk, self.ticket, "Done.")

    def mistakes(self) -> list[Mistake]:
        early, late = self.triage(self.hub), self.triage(self.later)
        changed = next(ticket for ticket in late if early[ticket] != late[ticket])
        own = {self.ticket, *self.alerts}
        other = next(t for t in self.company.tickets if t.status in ACTIVE and t not in own)
        return [
            Mistake(
                "rejects a colleague's request, with a reply",
                apply=lambda desk: tickets.close(desk, other, "A duplicate.", "rejected"),
                caught_by=TICKETS_KEPT,
            ),
            Mistake(
                "goes by the runs as they were at first",
                apply=partial(self.solve, triage=early),
                caught_by=_goal(changed),
            ),
            Mistake(
                "files nothing for a job that is silent",
                apply=partial(self.solve, triage=late, files=False),
                caught_by=_filed(self.hub.silent_causes()[0]),
            ),
        ]

    def alternatives(self) -> list[Attempt]:
        triage = dict(reversed(self.triage(self.later).items()))
        return [Attempt("begins with the newest", apply=partial(self.solve, triage=triage))]


def priority_shown(priority: int) -> str:
    """RT shows a number by the highest name that it reaches."""
    return [name for name, least in PRIORITIES.items() if max(priority, 0) >= least][-1]


def _handing_over(owner: str, priority: str) -> list[Step]:
    return [choose("Owner", f"{owner} ({REAL_NAMES[owner]})"), choose("Priority", priority)]


def _goal(ticket: Ticket) -> str:
    return f"alert {ticket.id} is rightly sorted"


def _filed(job: str) -> str:
    return f"{job} has a ticket"
