"""The processor time of a reset, counting every process, alone or beside another checkout's.

    python benchmarks/reset_cost.py [--rounds 3] [CHECKOUT [TASKS...]]

Each reset is in a new process, and two checkouts take turns. With no TASKS it takes one task each
of seven web applications.
"""

import argparse
import json
import os
import subprocess
import sys
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path
from statistics import median

import psutil

import deskwork

TASKS = (
    "airflow/pause-for-maintenance",
    "dagster/materialize-one-asset",
    "jupyter/chart-return-rates",
    "pgadmin/add-primary-key",
    "rt/find-most-time-worked",
    "superset/add-calculated-column",
    "dbt/extract-macro",
)
# Unmeasured resets of this checkout. The browser keeps scripts after one, and their code after two.
WARMING = 2
HERE = Path(__file__).parents[1]


def seconds_by_part(task):
    """Up to the first observation. A process that has ended counts with the one that reaped it."""
    env, began = deskwork.task(task), time.process_time()
    with env:
        env.observe()
        used = Counter(rest=time.process_time() - began)
        for process in psutil.Process().children(recursive=True):
            with suppress(psutil.NoSuchProcess):
                part = "browser" if process.name().startswith("chrom") else "rest"
                used[part] += sum(process.cpu_times()[:4])
    return used


def reset_in(checkout, task):
    env = os.environ | {"PYTHONPATH": str(checkout.resolve() / "src")}
    command = [sys.executable, __file__, str(checkout), task, "--once"]
    return Counter(json.loads(subprocess.check_output(command, env=env)))


def warm(task):
    for _ in range(WARMING):
        reset_in(HERE, task)


def medians(resets):
    total, browser = median(map(Counter.total, resets)), median(r["browser"] for r in resets)
    return f"{total:.1f} | {browser:.1f}"


def measure(tasks, rounds):
    print("| Task | Total | Its browser |\n" + "|---" * 3 + "|")
    for task in tasks:
        warm(task)
        resets = [reset_in(HERE, task) for _ in range(rounds)]
        print(f"| `{task}` | {medians(resets)} |", flush=True)


def compare(before, tasks, rounds):
    ratios, checkouts = [], (before, HERE)
    print("| Task | Before | Its browser | Now | Its browser | Ratio |\n" + "|---" * 6 + "|")
    for task in tasks:
        warm(task)
        pairs = [[reset_in(checkout, task) for checkout in checkouts] for _ in range(rounds)]
        ratios.append(median(now.total() / then.total() for then, now in pairs))
        cells = map(medians, zip(*pairs, strict=True))
        print(f"| `{task}` | {' | '.join(cells)} | {ratios[-1]:.2f} |", flush=True)
    print(f"The median ratio: {median(ratios):.2f}. The machine's load: {os.getloadavg()[0]:.1f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkout", type=Path, nargs="?")
    parser.add_argument("tasks", nargs="*", default=TASKS)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--once", action="store_true", help=argparse.SUPPRESS)
    given = parser.parse_args()
    if given.once:
        print(json.dumps(seconds_by_part(*given.tasks)))
    elif given.checkout:
        compare(given.checkout, given.tasks, given.rounds)
    else:
        measure(given.tasks, given.rounds)
