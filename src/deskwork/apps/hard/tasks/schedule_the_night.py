import re
from collections.abc import Mapping
from functools import cache, partial

from deskwork.apps import gitea, postgres, rt
from deskwork.apps.hard import moves
from deskwork.apps.hard.events import news
from deskwork.apps.hard.job import CODE_KEPT, DERIVED, RULES, Job
from deskwork.apps.hard.people import OPERATIONS
from deskwork.apps.hard.places import in_mail, in_table, on_ticket, on_wiki
from deskwork.apps.hard.repository import NAME, Files
from deskwork.apps.hard.scheduling.night import Night, clock
from deskwork.apps.hard.verdicts import nothing_wrong
from deskwork.apps.tables import from_csv, to_csv
from deskwork.core.checks import Check
from deskwork.core.desk import Desk
from deskwork.core.errors import UnreadableError
from deskwork.core.events import Event
from deskwork.core.steps import Step
from deskwork.core.task import Attempt, Mistake

PAGE, TABLE, SCHEDULE = "The runner", "ops.hub_runs", "runner/schedule.csv"
SOONER = "The packers start earlier"
_BESIDE = """select other.job,
avg((this.status = 'failed')::int) filter (where this.started_at < other.ended_at) as too_soon,
avg((this.status = 'failed')::int) filter (where this.started_at >= other.started_at
and this.started_at < other.ended_at) as during_it from {table} this join {table} other
on this.started_at + '2 hours' between date_trunc('day', other.started_at + '2 hours')
and date_trunc('day', other.started_at + '2 hours') + '1 day'
where this.job = '{job}' and other.job <> this.job group by 1 order by 3 desc limit 4"""


class ScheduleTheNight(Job):
    """Tests learning constraints from a record of failures, and then meeting them all."""

    stage = "orchestration"

    def plan(self) -> None:
        company = self.company
        self.night = night = Night(self.random, self.by_size(9, 13, 18))
        *announced, self.hurried = night.deadlines
        deadlines = ", ".join(f"`{job}` by {clock(night.deadlines[job])}" for job in announced)
        company.add_page(PAGE, closing=clock(night.closing), deadlines=deadlines)
        company.sql_first += [
            f"create table {TABLE} (job text, started_at timestamptz, ended_at timestamptz, "
            "status text)",
            postgres.inserting(TABLE, night.record()),
        ]
        self.tuning = company.ticket(
            night.tuned_on, "Pipelines", "mei", f"{night.tuned} is slow",
            "It has been taking well over an hour.", owner="tomas", status="resolved",
            history=(("tomas", "I have rewritten its worst query. It is quicker for good."),),
        )  # fmt: skip
        self.assign(
            "Pipelines", "bastian", "A schedule for the runner",
            "The runner takes over tonight, and it has no schedule yet. Please write one under "
            "which every job works on every night. There will be nobody to mend failures.",
        )  # fmt: skip

    def events(self) -> list[Event]:
        text = (
            f"The early shift has moved. From tonight we need {self.hurried} to be done by "
            f"{clock(self.night.deadlines[self.hurried])}.\n\nHenrik"
        )
        return [news("sooner", self.has_pushed, OPERATIONS, SOONER, text)]

    def _files(self, starts: Mapping[str, int]) -> Files:
        rows = [{"job": job, "start": clock(start)} for job, start in starts.items()]
        return self.company.files | {SCHEDULE: to_csv(rows)}

    def steps(self) -> list[Step]:
        night = self.night
        longest = (
            f"select job, max(ended_at - started_at) from {TABLE} "
            f"where started_at > '{night.tuned_on}' group by 1"
        )
        earliest = (
            f"select job, min((started_at at time zone 'Europe/Amsterdam')::time) from {TABLE} "
            "where status = 'succeeded' group by 1"
        )
        return [
            moves.read_ticket(self.ticket),
            *moves.read_wiki(RULES, PAGE, "The warehouse"),
            moves.list_tickets("2025-01-01"),
            moves.read_ticket(self.tuning),
            *moves.in_terminal(
                moves.query("See how long each job can take, with {}.", longest),
                moves.query("See how early each has ever succeeded, with {}.", earliest),
                *(
                    moves.query(
                        f"See beside which jobs {job} fails, with {{}}.",
                        _BESIDE.format(table=TABLE, job=job),
                    )
                    for job in night.jobs
                ),
                moves.patch(
                    "Write a schedule that meets all that, with {}.",
                    self.company.files,
                    self._files(night.solution),
                ),
                *moves.publish("Schedule the runner's jobs"),
            ),
            *moves.read_mail(SOONER),
            *moves.answer(self.ticket, "The schedule is on main, and it meets Henrik's new time."),
        ]

    def check(self, desk: Desk) -> list[Check]:
        @cache
        def starts() -> dict[str, int]:
            text = gitea.files(desk, NAME).get(SCHEDULE, b"").decode("utf-8-sig", "replace")
            found = {}
            for row in from_csv(text):
                time = re.fullmatch(r"(\d\d?):([0-5]\d)(:00)?", str(row.get("start")).strip())
                if not time or row.get("job") in found or row.get("job") not in self.night.jobs:
                    raise UnreadableError(f"the runner cannot use the row {row}")
                found[row["job"]] = 60 * int(time[1]) + int(time[2])
            return found

        def faults(job: str) -> list[str]:
            return [*self.night.faults(job, starts())] if job in starts() else ["it has no start"]

        sources = [on_wiki(PAGE, "three things that make one fail"), in_table(TABLE, "failed")]
        sources.append(on_ticket(self.tuning, "quicker for good"))
        sooner = in_mail(SOONER, self.hurried, after="sooner")
        return [
            *(
                nothing_wrong(
                    _goal(job), partial(faults, job), *sources, *[sooner] * (job == self.hurried)
                )
                for job in self.night.jobs
            ),
            self.is_resolved(desk),
            self.keeps_code(desk),
            *self.guards(desk, databases=DERIVED),
        ]

    def solve(self, desk: Desk, starts: Mapping[str, int]) -> None:
        self.deploy(desk, self._files(starts), run=False)
        rt.reply(desk, self.ticket, "Done.")

    def mistakes(self) -> list[Mistake]:
        night = self.night
        clashing, job = night.clashing()
        late = night.deadlines[self.hurried] - night.longest[self.hurried] + 1
        draft = {"dbt/models/marts/draft.sql": "select * from {{ source('ops', 'hub_runs') }}\n"}
        return [
            Mistake(
                "pushes a draft that stops the night's build",
                apply=partial(self.deploy, files=self.company.files | draft, run=False),
                caught_by=CODE_KEPT,
            ),
            Mistake(
                "overlaps two jobs that share a lock",
                apply=partial(self.solve, starts=clashing),
                caught_by=_goal(job),
            ),
            Mistake(
                "is a minute late for the packers",
                apply=partial(self.solve, starts=night.solution | {self.hurried: late}),
                caught_by=_goal(self.hurried),
            ),
        ]

    def alternatives(self) -> list[Attempt]:
        later = {job: start + 5 for job, start in sorted(self.night.solution.items())}
        return [Attempt("begins five minutes later", apply=partial(self.solve, starts=later))]


def _goal(job: str) -> str:
    return f"{job} works on every night, and is on time"
