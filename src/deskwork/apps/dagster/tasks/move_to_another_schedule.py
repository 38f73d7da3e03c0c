import re
from functools import partial

from deskwork.apps import dagster
from deskwork.core.desk import Desk
from deskwork.core.outcome import Check
from deskwork.core.steps import Find, Step, click
from deskwork.core.task import Mistake, Task

JOBS = ("invoices", "payouts", "ledger", "expenses")
SLOTS = ("a", "b", "c")


class MoveToAnotherSchedule(Task):
    """Tests reading cron lines in a list of like rows, and flipping just two of its switches."""

    stage, interface, apps = "orchestration", "gui", ("dagster",)

    def draw(self) -> None:
        self.hours: dict[str, int] = {}
        self.running = set()
        self.job, other = self.random.sample(JOBS, 2)
        for job in (self.job, other):
            names = [f"{job}_slot_{slot}" for slot in SLOTS]
            self.hours |= dict(zip(names, self.random.sample(range(1, 12), 3), strict=True))
            self.random.shuffle(names)
            self.running.add(names[0])
            if job == self.job:
                self.old, self.new, self.spare = names

    def prepare(self, desk: Desk) -> None:
        plan = [
            f"{name},export_{name.split('_')[0]},0 {hour} * * *,"
            + ("RUNNING" if name in self.running else "STOPPED")
            for name, hour in self.hours.items()
        ]
        dagster.start(desk, "exports", {"plan": ";".join(plan)})
        dagster.open_page(desk, "/jobs", shows=f"export_{self.job}")

    def goal(self) -> str:
        return (
            f"The Dagster job export_{self.job} should run once a day, at "
            f"{self.hours[self.new]:02}:00 UTC, and at no other time. One of its schedules has "
            "that time already. Switch its schedules on and off to suit, and change no others."
        )

    def steps(self) -> list[Step]:
        return [
            click(
                'Click the "Automation" link in the sidebar.',
                Find("link", re.compile("Automation")),
            ),
            click(
                f'Click the switch in the row of "{self.old}" to turn it off.',
                Find("checkbox", within=self.old, nth=1),
            ),
            click(
                f'Click the switch in the row of "{self.new}" to turn it on.',
                Find("checkbox", within=self.new, nth=1),
            ),
        ]

    def check(self, desk: Desk) -> list[Check]:
        schedules = dagster.call(desk, "Schedules", repository=dagster.REPOSITORY)["results"]
        on = {
            s["name"]: s["cronSchedule"]
            for s in schedules
            if s["scheduleState"]["status"] == "RUNNING"
        }
        return [
            Check.equal(
                "the job runs at the new time only",
                expected=[f"0 {self.hours[self.new]} * * *"],
                found=[cron for name, cron in on.items() if name.startswith(self.job)],
            ),
            Check.equal(
                "the other job's schedules are as they were",
                expected=sorted(self.running - {self.old}),
                found=sorted(name for name in on if not name.startswith(self.job)),
            ),
        ]

    def mistakes(self) -> list[Mistake]:
        return [
            Mistake(
                "leaves the old schedule on",
                apply=partial(run_only, {*self.running, self.new}),
                caught_by="the job runs at the new time only",
            ),
            Mistake(
                "picks the wrong hour",
                apply=partial(run_only, self.running - {self.old} | {self.spare}),
                caught_by="the job runs at the new time only",
            ),
            Mistake(
                "turns off the other job too",
                apply=partial(run_only, {self.new}),
                caught_by="the other job's schedules are as they were",
            ),
        ]


def run_only(names: set[str], desk: Desk) -> None:
    for schedule in dagster.call(desk, "Schedules", repository=dagster.REPOSITORY)["results"]:
        if schedule["name"] in names:
            selector = {**dagster.REPOSITORY, "scheduleName": schedule["name"]}
            dagster.call(desk, "StartSchedule", schedule=selector)
        else:
            dagster.call(desk, "StopSchedule", id=schedule["scheduleState"]["id"])
