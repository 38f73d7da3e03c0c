"""Runs at scale, with an agent that only takes time. Its scores mean nothing.

    python benchmarks/scale.py jobs [TASKS...]    8 jobs against 1, at 5 s a step
    python benchmarks/scale.py warm [TASKS...]    the wait between episodes, warmed and not
    python benchmarks/scale.py soak [TASKS...]    200 episodes in a row: is anything growing?

The default task is a desktop with a terminal. --no-screen leaves a desktop task's display out.
"""

import argparse
import os
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import closing
from itertools import pairwise
from pathlib import Path
from statistics import mean, median

import psutil

from deskwork.core.agent import AgentOptions
from deskwork.core.options import EnvOptions, Limits
from deskwork.core.outcome import Outcome
from deskwork.runs.scheduler import Scheduler, open_run
from deskwork.runs.settings import RunSettings
from deskwork.runs.throughput import measured
from deskwork.suites.desktop import DesktopEntry
from deskwork.suites.selection import select

LIGHT_TASK = Path(__file__).parents[1] / "tests/tasks/note.py"


class Thinker:
    seconds, steps = 5.0, 3
    # When each episode's first question came and its last answer went.
    spans: list[list[float]]

    def __init__(self) -> None:
        self.taken, self.span = 0, [time.monotonic(), 0]
        self.spans.append(self.span)

    def act(self, instruction, seen):
        time.sleep(self.seconds)
        self.taken, self.span[1] = self.taken + 1, time.monotonic()
        return {"type": "wait", "seconds": 0} if self.taken < self.steps else {"type": "done"}


class Screenless(DesktopEntry):
    def open(self, seed, options):
        env = super().open(seed, options)
        env.has_screen = False
        return env


def play(entries, episodes: int, jobs: int, warm: bool, invocations: list) -> Iterator[Outcome]:
    Thinker.spans = []
    seeds = range(max(episodes // len(entries), 1))
    settings = RunSettings("__main__:Thinker", AgentOptions(), EnvOptions(), Limits(), seeds)
    pool = settings.pool(entries, jobs, warm)
    with (
        tempfile.TemporaryDirectory() as out,
        closing(open_run(entries, settings, Path(out))) as run,
    ):
        work = Scheduler(run, entries, settings, retries=0).pending(pool, settings.episode)
        with pool, measured(run, pool, here=True) as invocation:
            invocations.append(invocation)
            for outcome in pool.each(work):
                assert outcome.status != "error", outcome.fault
                invocation.episodes += 1
                yield outcome


def jobs(entries, episodes: int | None) -> None:
    invocations, rates = [], []
    for count in (1, 8):
        played = len([*play(entries, (episodes or 3) * count, count, True, invocations)])
        rates.append(3600 * played / invocations[-1].seconds)
        memory = invocations[-1].megabytes_per_job
        print(f"{count} jobs: {played} episodes, {rates[-1]:,.0f} an hour, {memory} MB a job")
    print(f"{rates[1] / rates[0]:.1f} times as fast")


def warm(entries, episodes: int | None) -> None:
    for warming in (False, True):
        [*play(entries, episodes or 5, 1, warming, [])]
        waits = [after[0] - before[1] for before, after in pairwise(Thinker.spans)]
        print(f"warming {warming}: median wait {median(waits):.2f} s, longest {max(waits):.2f} s")


def soak(entries, episodes: int | None) -> None:
    Thinker.seconds, harness, rows = 0, psutil.Process(), []
    used = sum(os.times()[:4])
    for outcome in play(entries, episodes or 200, 1, False, []):
        before, used = used, sum(os.times()[:4])
        held = harness.memory_info().rss / 2**20, harness.num_fds(), threading.active_count()
        rows.append((outcome.seconds, used - before, *held))
    print("episodes    seconds  processor  harness MB  open files  threads")
    for start in range(0, len(rows), size := max(len(rows) // 4, 1)):
        means = (mean(column) for column in zip(*rows[start : start + size], strict=True))
        print(f"{start + 1:>4}-{start + size:<4}", *(f"{value:>10.2f}" for value in means))
    print(f"Processes left: {len(harness.children(recursive=True))}")


def main() -> None:
    measures = {measure.__name__: measure for measure in (jobs, warm, soak)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=measures)
    parser.add_argument("tasks", nargs="*", default=[str(LIGHT_TASK)])
    parser.add_argument("--episodes", type=int, help="for each job")
    parser.add_argument("--no-screen", action="store_true")
    options = parser.parse_intermixed_args()
    entries = select(options.tasks)
    if options.no_screen:
        entries = [Screenless(**vars(entry)) for entry in entries]
    measures[options.measure](entries, options.episodes)


if __name__ == "__main__":
    main()
