import re
from functools import cache, partial
from typing import Any

from deskwork.apps import dagster
from deskwork.apps.dagster.history import (
    KEEP_THE_REST,
    NOTHING_ELSE_CHANGED,
    history,
)
from deskwork.core.checks import Check
from deskwork.core.desk import Desk
from deskwork.core.steps import Find, Step, click
from deskwork.core.task import Attempt, Mistake, Task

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
        self.before = history(desk)

    def goal(self) -> str:
        return (
            f"The Dagster job export_{self.job} should run once a day, at "
            f"{self.hours[self.new]:02}:00 UTC, and at no other time. One of its schedules has "
            "that time already. Switch its schedules on and off to suit, and change no others. "
            f"Start no run. {KEEP_THE_REST}"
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
        @cache
        def statuses() -> dict[str, str]:
            return {each["name"]: each["scheduleState"]["status"] for each in schedules(desk)}

        now = history(desk)
        others = [name for name in self.hours if name not in (self.old, self.new)]
        return [
            Check.equal(
                "the schedule with the new time is on",
                expected="RUNNING",
                found=lambda: statuses().get(self.new),
                kind="goal",
            ),
            Check.equal(
                "the schedule with the old time is off",
                expected="STOPPED",
                found=lambda: statuses().get(self.old),
                kind="goal",
            ),
            Check.equal(
                "the other schedules are as they were",
                expected={
                    name: "RUNNING" if name in self.running else "STOPPED" for name in others
                },
                found=lambda: {
                    name: status
                    for name, status in statuses().items()
                    if name not in (self.old, self.new)
                },
                kind="guard",
            ),
            # Even one that was stopped before its first step.
            Check.equal("no run was started", expected=0, found=len(now.runs), kind="guard"),
            *now.guards(self.before),
        ]

    def mistakes(self) -> list[Mistake]:
        right = self.running - {self.old} | {self.new}

        def try_it_out(desk: Desk) -> None:
            run_only(right, desk)
            dagster.launch(desk, f"export_{self.job}")

        def rename_a_schedule(desk: Desk) -> None:
            run_only(right, desk)
            desk.run(
                ["sed", "-i", f"s/{self.spare},/retired,/", f"{dagster.PROJECT}/definitions.py"]
            )

        return [
            Mistake(
                "leaves the old schedule on",
                apply=partial(run_only, {*self.running, self.new}),
                caught_by="the schedule with the old time is off",
            ),
            Mistake(
                "turns off the other job too",
                apply=partial(run_only, {self.new}),
                caught_by="the other schedules are as they were",
            ),
            Mistake("tries the job out", apply=try_it_out, caught_by="no run was started"),
            Mistake(
                "renames the third schedule in the code",
                apply=rename_a_schedule,
                caught_by=NOTHING_ELSE_CHANGED,
            ),
        ]

    def alternatives(self) -> list[Attempt]:
        def from_the_command_line(desk: Desk) -> None:
            command = f"dagster schedule start {self.new} && dagster schedule stop {self.old}"
            desk.run(command, cwd=dagster.PROJECT)

        return [Attempt("uses the command line", apply=from_the_command_line)]


def schedules(desk: Desk) -> Any:
    return dagster.call(desk, "Schedules", repository=dagster.REPOSITORY)["results"]


def run_only(names: set[str], desk: Desk) -> None:
    for schedule in schedules(desk):
        if schedule["name"] in names:
            selector = {**dagster.REPOSITORY, "scheduleName": schedule["name"]}
            dagster.call(desk, "StartSchedule", schedule=selector)
        else:
            dagster.call(desk, "StopSchedule", id=schedule["scheduleState"]["id"])
