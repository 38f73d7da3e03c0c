"""The hub's jobs and runs, and what the team's rules make of each alert."""

import re
from dataclasses import dataclass, field
from datetime import date
from itertools import pairwise
from random import Random

from deskwork.apps.hard.sources import TODAY
from deskwork.apps.hard.trading import DAY

LAYERS = [
    ["get_parcels", "get_reviews", "get_returns", "get_prices", "get_clicks", "get_stock"],
    ["clean_north", "clean_south", "clean_market", "clean_retail", "clean_trade", "clean_web"],
    ["join_demand", "join_margin", "join_service", "join_supply", "join_reach", "join_quality"],
    ["send_board", "send_bank", "send_buyers", "send_agency", "send_packers"],
]
JOBS = [job for layer in LAYERS for job in layer]
NIGHTS = [TODAY - n * DAY for n in range(5, -1, -1)]
FAILED, EMPTY = "failed", "empty"


@dataclass
class Hub:
    edges: list[tuple[str, str]]
    # The runs that did not work, by job and night.
    bad: dict[tuple[str, date], str] = field(default_factory=dict)
    # The jobs that somebody has since run again, with success.
    rerun: frozenset[str] = frozenset()

    @classmethod
    def draw(cls, random: Random) -> "Hub":
        edges = [
            (parent, child)
            for parents, children in pairwise(LAYERS)
            for child, first in zip(children, random.sample(parents, len(parents)), strict=False)
            for parent in dict.fromkeys([first, *random.sample(parents, random.random() < 0.3)])
        ]
        hub = cls(edges)
        silent, *loud = random.sample(LAYERS[0] + LAYERS[1], 4)
        hub.bad[silent, TODAY] = EMPTY
        for job in loud:
            hub.bad |= {(job, night): FAILED for night in NIGHTS[-random.randint(1, 3) :]}
        for job in JOBS:
            if hub.upstream(job) & {silent, *loud} and random.random() < 0.55:
                hub.bad.setdefault((job, TODAY), FAILED)
        for job in random.sample(JOBS, 4):
            hub.bad.setdefault((job, random.choice(NIGHTS[:-2])), FAILED)
        # One failure is followed by a run that only seems to work.
        hub.bad[loud[0], TODAY - DAY], hub.bad[loud[0], TODAY] = FAILED, EMPTY
        return hub

    def upstream(self, job: str) -> set[str]:
        found = {job}
        for parent, child in reversed(self.edges):  # They are in the order of the layers.
            if child in found:
                found.add(parent)
        return found - {job}

    def is_broken(self, job: str) -> bool:
        return (job, TODAY) in self.bad and job not in self.rerun

    def is_cause(self, job: str) -> bool:
        return self.is_broken(job) and not any(map(self.is_broken, self.upstream(job)))

    def alerts(self) -> list[tuple[str, date]]:
        failures = (run for run, how in self.bad.items() if how == FAILED)
        return sorted(failures, key=lambda run: (run[1], run[0]))

    def status(self, job: str, night: date) -> str:
        def is_current(since: date) -> bool:
            return all((job, each) in self.bad for each in NIGHTS if each >= since)

        if not (self.is_broken(job) and is_current(night)):
            return "resolved"
        if any(name == job and day < night and is_current(day) for name, day in self.alerts()):
            return "rejected"
        return "open" if self.is_cause(job) else "stalled"

    def silent_causes(self) -> list[str]:
        reported = {job for job, night in self.alerts() if self.status(job, night) == "open"}
        return [job for job in JOBS if self.is_cause(job) and job not in reported]

    def job_in(self, subject: str) -> str | None:
        """The job that a new ticket is for. Its subject may also name what that job holds up."""
        named: list[str] = re.findall("|".join(JOBS), subject.lower())
        causes = self.silent_causes()
        return min(named, key=lambda job: job not in causes, default=None)

    def is_for_a_silent_cause(self, subject: str) -> bool:
        """And for that alone: any other job that it names lies upstream or downstream."""
        job = self.job_in(subject)
        return job in self.silent_causes() and all(
            other == job or job in self.upstream(other) or other in self.upstream(job)
            for other in JOBS
            if other in subject.lower()
        )
